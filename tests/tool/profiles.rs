//! No profile that a device accepts changes a result by more than rounding.

#[path = "../../kernels/plan/src/tests/random_choice.rs"]
mod random_choice;

use std::env;
use std::sync::{Mutex, MutexGuard, PoisonError};

use burn::backend::DispatchDevice;
use burn::tensor::{DType, Device, Distribution, Tensor, TensorData};
use burn_butterfly::filter::{Mode, convolve, filter};
use burn_butterfly::hadamard::Hadamard;
use burn_butterfly::ntt::{self, Domain, Kind as NttKind, NttConfig, Order, Rns};
use burn_butterfly::{ComplexTensor, Norm, fft, profile};
use burn_cubecl::cubecl::{ir::FloatKind, prelude::*};
use butterfly_plan::profile::{Entry, Kind, Subject, Tuning};
use butterfly_plan::recipe::Decision;
use butterfly_plan::tile::{Choice, PassChoice};
use cubecl_butterfly::fft::{DeviceArray, FftConfig};
use cubecl_butterfly::{Direction, plugin};
use rand::{SeedableRng, rngs::StdRng};
use rstest::rstest;

use self::random_choice::random_choice;
use crate::{assert_contains, device};

/// A GPU whose profile only this test changes, and whose small calls take the kernels of large ones.
struct Gpu {
    device: Device,
    client: Client,
    state: &'static plugin::Device,
    _turn: MutexGuard<'static, ()>,
}

impl Gpu {
    fn new() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        plugin::use_own_kernels();
        let device = device::device();
        let DispatchDevice::Cube(gpu) = device.as_dispatch() else {
            panic!("BUTTERFLY_DEVICE must name a GPU");
        };
        let client = gpu.client();
        Self {
            state: plugin::Device::of(&client).unwrap(),
            device,
            client,
            _turn,
        }
    }

    /// With chains where they can run.
    fn untuned(&self) -> Tuning {
        let mut tuning = Tuning::new(self.state.identity.clone());
        tuning.constants.l2_bytes = usize::from(self.state.limits.cubes_may_wait) << 20;
        tuning
    }

    fn run(&self, work: Work, x: &Tensor<3>) -> Vec<TensorData> {
        let results = work(Tensor::from_data(x.to_data(), &self.device));
        results.into_iter().map(Tensor::into_data).collect()
    }

    fn decisions(&self) -> Vec<Decision> {
        self.state
            .recipes()
            .into_iter()
            .flat_map(|recipe| recipe.decisions)
            .collect()
    }

    fn select(&self, tuning: &Tuning) -> Result<(), burn_butterfly::Error> {
        profile::select(&self.device, &tuning.to_string().parse()?)
    }
}

const WIDE_PRIME: u64 = 576_460_756_061_519_873;

type Work = fn(Tensor<3>) -> Vec<Tensor<3>>;

fn complex(x: Tensor<3>) -> ComplexTensor<3> {
    ComplexTensor::from_parts(x.clone(), x.flip([0]))
}

fn parts(z: ComplexTensor<3>) -> Vec<Tensor<3>> {
    <[_; 2]>::from(z.into_parts()).into()
}

fn real_round_trip(x: Tensor<3>) -> Vec<Tensor<3>> {
    let len = x.dims()[2];
    let mut results = parts(fft::rfft(x.clone(), 2, None, Norm::Ortho));
    results.push(fft::irfft(
        complex(x.narrow(2, 0, len / 2 + 1)),
        2,
        Some(len),
        Norm::Ortho,
    ));
    results
}

/// The result, and the gradient of its energy in the weights.
fn trained(
    x: Tensor<3>,
    taps: usize,
    apply: fn(Tensor<3>, Tensor<3>) -> Tensor<3>,
) -> Vec<Tensor<3>> {
    let weights = Tensor::from_inner(x.clone().narrow(0, 0, 1).narrow(2, 0, taps)).require_grad();
    let result = apply(Tensor::from_inner(x), weights.clone());
    let gradient = weights.grad(&result.clone().square().backward()).unwrap();
    vec![result.inner(), gradient]
}

/// The residues come from the same integers on any device, and return as small exact floats.
fn exact(x: Tensor<3>, modulus: u64, order: Order) -> Vec<Tensor<3>> {
    let config = NttConfig::new(x.dims()[2], modulus).with_kind(NttKind::Negacyclic);
    let (ntt, x) = (
        config.with_order(order).init().unwrap(),
        (x * 1024.0).int().cast(DType::I64),
    );
    let results = [
        ntt.forward(x.clone(), 2),
        ntt.inverse(x.clone(), 2),
        ntt.multiply(x.clone(), x.flip([0]), 2),
    ];
    results
        .map(|residues| residues.bitwise_and_scalar(255).float())
        .into()
}

/// `BUTTERFLY_PROFILES` gives the range of seeds, such as `0..100`.
#[rstest]
#[case::complex([5, 1, 2880], |x| parts(fft::fft(complex(x), 2, None, Norm::Ortho)))]
#[case::columns([2, 360, 9], |x| parts(fft::fft(complex(x), 1, None, Norm::Ortho)))]
#[case::prime([5, 1, 251], |x| parts(fft::fft(complex(x), 2, None, Norm::Ortho)))]
#[case::even_real([5, 1, 1200], real_round_trip)]
#[case::odd_real([5, 1, 945], real_round_trip)]
#[case::image([3, 12, 40], |x| parts(fft::rfft2(x, None, Norm::Ortho)))]
#[case::filter([5, 1, 600], |x| trained(x, 301, |x, h| filter(x, complex(h), 2, None)))]
#[case::convolution([5, 1, 700], |x| trained(x, 700, |x, h| convolve(x, h, 2, Mode::Causal)))]
#[case::hadamard([5, 1, 2048], |x| vec![Hadamard::new(2048).unwrap().forward(x, 2, Norm::Ortho)])]
#[case::with_a_base([5, 1, 768], |x| vec![Hadamard::new(768).unwrap().forward(x, 2, Norm::Ortho)])]
#[case::narrow_ntt([3, 1, 1024], |x| exact(x, ntt::BABY_BEAR, Order::Natural))]
#[case::wide_ntt([3, 1, 256], |x| exact(x, WIDE_PRIME, Order::BitReversed))]
fn any_accepted_entries_give_the_right_result(#[case] shape: [usize; 3], #[case] work: Work) {
    let seeds = env::var("BUTTERFLY_PROFILES").unwrap_or("0..1".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let gpu = Gpu::new();
    gpu.select(&gpu.untuned()).unwrap();
    gpu.run(work, &Tensor::zeros(shape, &Device::flex()));
    let decisions = gpu.decisions();

    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let (mut tuning, random) = (gpu.untuned(), &mut StdRng::seed_from_u64(seed));
        for subject in decisions.iter().map(|decision| &decision.subject) {
            let is_accepted = (0..10_000).any(|_| {
                tuning.set(Entry {
                    subject: subject.clone(),
                    choice: random_choice(subject, random),
                });
                gpu.select(&tuning).is_ok()
            });
            assert!(is_accepted, "{subject}");
        }
        assert_right(&gpu, (shape, seed), work, &tuning);
    }
}

/// The rules take Bluestein's algorithm for these primes, and no radix above 32.
#[rstest]
fn an_entry_may_take_a_radix_that_the_rules_do_not(#[values(37, 47, 49)] radix: usize) {
    let (gpu, len) = (Gpu::new(), 2 * radix);
    let mut tuning = gpu.untuned();
    let pass = PassChoice {
        radices: vec![2, radix],
        columns: 4,
        units: 64,
    };
    tuning.set(Entry {
        subject: Subject {
            transform: Kind::Fft,
            lens: vec![len],
            bytes: [8, 4],
            neighbours: [1; 2],
            max_rows: None,
        },
        choice: Choice {
            passes: vec![pass],
            ..Choice::default()
        },
    });
    gpu.select(&tuning).unwrap();
    assert_right(
        &gpu,
        ([5, 1, len], 0),
        |x| parts(fft::fft(complex(x), 2, None, Norm::Ortho)),
        &tuning,
    );
}

/// The rules chain no NTT. With two limbs, each transform of a rescaling has one and may chain too.
#[rstest]
#[case::transforms(|x| exact(x, WIDE_PRIME, Order::BitReversed))]
#[case::rescaling(rescaled)]
fn an_entry_may_chain_an_ntt(#[case] work: Work) {
    let gpu = Gpu::new();
    let shape = [
        if gpu.state.limits.cubes_may_wait {
            33
        } else {
            1
        },
        2,
        1 << 15,
    ];
    let mut tuning = gpu.untuned();
    tuning.constants.l2_bytes *= 16;
    gpu.select(&tuning).unwrap();
    gpu.run(work, &Tensor::zeros(shape, &Device::flex()));
    for decision in gpu.decisions() {
        tuning.set(Entry {
            subject: decision.subject,
            choice: Choice {
                chain: decision.may_chain,
                ..decision.choice
            },
        });
    }
    gpu.select(&tuning).unwrap();
    assert_right(&gpu, (shape, 0), work, &tuning);
    let has_chained = gpu.decisions().iter().any(|decision| decision.choice.chain);
    assert_eq!(has_chained, gpu.state.limits.cubes_may_wait);
}

fn rescaled(x: Tensor<3>) -> Vec<Tensor<3>> {
    let limb = |prime| {
        let config = NttConfig::new(x.dims()[2], prime).with_kind(NttKind::Negacyclic);
        config.with_order(Order::BitReversed).init().unwrap()
    };
    let rns = Rns::new(&[WIDE_PRIME, ntt::GOLDILOCKS].map(limb)).unwrap();
    let spectra = (x.abs() * 1024.0).int().cast(DType::U64);
    let residues = rns.rescale(spectra, Domain::Spectrum, 2, 1).unwrap();
    vec![residues.bitwise_and_scalar(255).float()]
}

/// Each seed gives other inputs, so that memory does not already hold the right values.
fn assert_right(gpu: &Gpu, (shape, seed): ([usize; 3], u64), work: Work, tuning: &Tuning) {
    Device::flex().seed(seed);
    let x = Tensor::<3>::random(shape, Distribution::Uniform(-1.0, 1.0), &Device::flex());
    for (found, expected) in gpu.run(work, &x).into_iter().zip(work(x)) {
        let difference = Tensor::from_data(found, &Device::flex()) - expected.clone();
        let [error, size] = [difference, expected].map(|x| x.square().sum().into_scalar::<f32>());
        assert!(
            error <= 1e-11 * size,
            "off by {} under\n{tuning}",
            (error / size).sqrt()
        );
    }
    assert!(
        gpu.decisions()
            .iter()
            .any(|decision| decision.is_from_entry),
        "{tuning}"
    );
}

#[test]
fn a_refused_profile_leaves_the_earlier_one_and_reset_undoes_it() {
    let gpu = Gpu::new();
    let mut tuning = gpu.untuned();
    gpu.select(&tuning).unwrap();
    tuning.constants.cube_units = 3;
    assert_contains(
        &gpu.select(&tuning).unwrap_err().to_string(),
        "`cube_units` is 3",
    );
    assert_eq!(gpu.state.selection().unwrap().tuning, gpu.untuned());
    profile::reset(&gpu.device).unwrap();
    assert_ne!(
        gpu.state.selection().unwrap().origin,
        plugin::Origin::Selected
    );
}

/// The later profile would need scratch memory, and the two plans have one key in the cache.
#[test]
fn a_plan_keeps_the_profile_that_it_was_made_with() {
    let (gpu, len) = (Gpu::new(), 64);
    let mut tuning = gpu.untuned();
    gpu.select(&tuning).unwrap();
    let plan = || {
        FftConfig::new(len, 1)
            .complex::<f32>(&gpu.client, Direction::Forward)
            .unwrap()
    };
    let earlier = plan();
    let pass = PassChoice {
        radices: vec![8],
        columns: 8,
        units: 64,
    };
    tuning.set(Entry {
        subject: gpu.decisions()[0].subject.clone(),
        choice: Choice {
            passes: vec![pass; 2],
            ..Choice::default()
        },
    });
    gpu.select(&tuning).unwrap();
    let later = plan();
    assert!(earlier.scratch_bytes() == 0 && later.scratch_bytes() > 0);

    for plan in [later, earlier] {
        let values = gpu
            .client
            .create_from_slice(f32::as_bytes(&[1.0, 0.0].repeat(len)));
        let array = DeviceArray::interleaved(&values, FloatKind::F32.into());
        plan.launch(array.clone(), array, None).unwrap();
        let bins = gpu.client.read_one(values).unwrap();
        assert_eq!(f32::from_bytes(&bins)[..4], [len as f32, 0.0, 0.0, 0.0]);
    }
}
