//! The cases on integers, through Burn.

use burn::tensor::{DType, Device, Int, Tensor, TensorData};
use burn_butterfly::{
    ntt::{self, Kind, Ntt, NttConfig, Order},
    zeta,
};
use rand::{RngExt, SeedableRng, rngs::SmallRng};

use crate::cases::{Case, Exact, PATTERN_VALUES};
use crate::ours::{Checked, first_call, hash, time_calls};

type Integers = Tensor<4, Int>;

pub fn time(case: &Case, work: Exact, modulus: u64, device: &Device) -> f64 {
    let inputs = inputs(case, work, modulus, device);
    let apply = operation(case, work, modulus);
    time_calls(case, device, || apply(&inputs))
}

/// The error is the share of wrong values in the first and last items, against the CPU path.
pub fn check(case: &Case, work: Exact, modulus: u64, device: &Device) -> Checked {
    let inputs = inputs(case, work, modulus, device);
    let apply = operation(case, work, modulus);
    let run = || apply(&inputs);
    let (output, first_call_ms) = first_call(device, run);

    let sample = |x: &Integers| {
        let item = |item| x.clone().narrow(0, item, 1).into_data();
        let on_cpu = |data| Integers::from_data(data, (&Device::flex(), case.dtype));
        Tensor::cat(case.checked_items().map(item).map(on_cpu).collect(), 0)
    };
    let found = sample(&output).into_data();
    let expected = apply(&Vec::from_iter(inputs.iter().map(sample))).into_data();
    assert_eq!(found.shape(), expected.shape());
    let pairs = found.iter::<u64>().zip(expected.iter::<u64>());
    Checked {
        error: pairs.filter(|(a, b)| a != b).count() as f64 / found.num_elements() as f64,
        first_call_ms,
        peak_bytes: None,
        hash: hash([output.into_data().into_bytes()]),
    }
}

fn inputs(case: &Case, work: Exact, modulus: u64, device: &Device) -> Vec<Integers> {
    let operands = match work {
        Exact::Multiply | Exact::MlKem | Exact::Pointwise => 2,
        _ => 1,
    };
    Vec::from_iter((0..operands).map(|seed| residues(case, modulus, seed, device)))
}

/// Drawing and uploading them all would take longer than the case, so they repeat.
fn residues(case: &Case, modulus: u64, seed: u64, device: &Device) -> Integers {
    let mut rng = SmallRng::seed_from_u64(seed);
    let values = (0..PATTERN_VALUES).map(|_| rng.random_range(0..modulus));
    let data = match case.dtype {
        DType::U32 => TensorData::new(values.map(|value| value as u32).collect(), [PATTERN_VALUES]),
        _ => TensorData::new(values.collect(), [PATTERN_VALUES]),
    };
    let count: usize = case.shape.iter().product();
    let pattern = Tensor::<1, Int>::from_data(data, (device, case.dtype));
    let repeated = pattern.repeat_dim(0, count.div_ceil(PATTERN_VALUES));
    repeated.narrow(0, 0, count).reshape(case.shape)
}

fn operation(case: &Case, work: Exact, modulus: u64) -> impl Fn(&[Integers]) -> Integers {
    let (dim, len) = (case.last_dim(), case.len);
    let init = |config: NttConfig| config.init().expect("the prime serves the length");
    let reversed = |len, kind| {
        let config = NttConfig::new(len, modulus).with_kind(kind);
        init(config.with_order(Order::BitReversed))
    };
    let transforms = match work {
        Exact::Zeta => vec![],
        Exact::MlKem => vec![Ntt::ml_kem()],
        Exact::Natural => vec![init(NttConfig::new(len, modulus))],
        Exact::Extend => vec![
            init(NttConfig::new(len, modulus)),
            reversed(2 * len, Kind::Coset(ntt::BABY_BEAR / 3)),
        ],
        _ => vec![reversed(len, Kind::Negacyclic)],
    };
    move |inputs| {
        let (x, y) = (inputs[0].clone(), inputs[inputs.len() - 1].clone());
        match work {
            Exact::Zeta => zeta::subset_zeta(x, dim),
            Exact::Forward | Exact::Natural => transforms[0].forward(x, dim),
            Exact::Inverse => transforms[0].inverse(x, dim),
            Exact::Multiply | Exact::MlKem => transforms[0].multiply(x, y, dim),
            Exact::Pointwise => transforms[0].pointwise(x, y, dim),
            Exact::Extend => transforms[0].extend(x, dim, &transforms[1]),
        }
    }
}
