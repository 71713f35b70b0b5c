//! What a program pays for lengths that it has not seen. Each story runs in a new process, with no
//! kernel on disk, and its cases build on each other.

use std::env;
use std::iter::zip;
use std::process::{Command, Stdio};
use std::time::Instant;

use burn::module::Module;
use burn::tensor::{DType, Device, Distribution, Int, Tensor};
use burn_butterfly::filter::{Mode, convolve};
use burn_butterfly::nn::{LongConvConfig, MultiResolutionStftLossConfig, NttConv1dConfig};
use burn_butterfly::ntt::{Kind, NttConfig, Rns, find_primes};
use burn_butterfly::{Norm, fft};

use crate::Outcome;
use crate::cases::programs::{gradient, log_mel};
use crate::cases::workload::{host_noise, relative_error, values};
use crate::report::{FirstCall, Format, Line};
use crate::target::{Backend, Target, TargetOptions};

const STORIES: &[fn(&Story)] = &[clips, long_conv, stft_loss, ntt_conv, levels];

pub fn run_each_in_a_new_process(
    target: &TargetOptions,
    print: impl Fn(Line) -> Outcome<()>,
) -> Outcome<()> {
    for index in 0..STORIES.len() {
        let mut child = Command::new(env::current_exe()?);
        child
            .arg("story")
            .args(target.arguments())
            .arg(index.to_string());
        let output = child
            .env("CUDA_CACHE_DISABLE", "1")
            .stderr(Stdio::inherit())
            .output()?;
        for line in serde_json::Deserializer::from_slice(&output.stdout).into_iter() {
            print(line?)?;
        }
        if !output.status.success() {
            return Err("a case of the group `first` failed".into());
        }
    }
    Ok(())
}

pub fn run(target: &Target, index: usize) -> Outcome<()> {
    if target.backend == Backend::Flex {
        return Err(target.lacks_a_gpu("first"));
    }
    let story = STORIES.get(index).ok_or("there is no such story")?;
    story(&Story {
        device: target.device.clone(),
        target,
    });
    Ok(())
}

struct Story<'a> {
    device: Device,
    target: &'a Target,
}

impl Story<'_> {
    /// Prints the sum of the times of `work` on each of `inputs`, waiting for each.
    fn case<const D: usize, const E: usize>(
        &self,
        (name, tolerance): (&str, f64),
        inputs: &[Tensor<D>],
        work: impl Fn(Tensor<D>) -> Vec<Tensor<E>>,
    ) {
        let (mut ms, mut outputs) = (0.0, Vec::new());
        for input in self.uploaded(inputs) {
            let start = Instant::now();
            outputs.push(work(input));
            self.wait();
            ms += start.elapsed().as_secs_f64() * 1e3;
        }
        let error = |(input, output): (&Tensor<D>, Vec<Tensor<E>>)| {
            relative_error(values(output), values(work(input.clone().cast(DType::F64))))
        };
        let error = zip(inputs, outputs).map(error).max_by(f64::total_cmp);
        let error = error.expect("a case has an input").abs();
        assert!(
            error <= tolerance,
            "{name} is wrong: relative error {error:e}"
        );
        self.report(name, ms, error);
    }

    fn uploaded<const D: usize>(&self, inputs: &[Tensor<D>]) -> Vec<Tensor<D>> {
        let uploaded = Vec::from_iter(
            inputs
                .iter()
                .map(|x| Tensor::from_data(x.to_data(), &self.device)),
        );
        self.wait();
        uploaded
    }

    /// `module` for the GPU and for the CPU, picked by where a tensor is.
    fn on_both<M: Module>(&self, module: M) -> impl Fn(&Device) -> M {
        let on_the_gpu = module.clone().to_device(&self.device);
        self.wait();
        move |device| if is_cpu(device) { &module } else { &on_the_gpu }.clone()
    }

    fn wait(&self) {
        self.target.wait();
    }

    fn report(&self, case: &str, ms: f64, error: f64) {
        let checked = FirstCall {
            error: Some(error),
            ..FirstCall::default()
        };
        Format::Json
            .print(&Line::new(case, ms, checked, self.target))
            .expect("the parent reads the line");
    }
}

fn is_cpu(device: &Device) -> bool {
    device.clone().without_autodiff() == Device::flex()
}

fn clips(story: &Story) {
    let rfft = |x| {
        Vec::from(<[Tensor<2>; 2]>::from(
            fft::rfft(x, -1, None, Norm::Backward).into_parts(),
        ))
    };
    let lens = [1024, 400, 1000, 1009, 4096, 48_000, 480_000, 100_003];
    story.case(
        ("first/8-lengths", 5e-7),
        &lens.map(|n| host_noise([8, n])),
        rfft,
    );

    let clip = |i: usize| host_noise([1, 16_000 + (7919 * i * i + 160 * i) % 176_000]);
    let clips = Vec::from_iter((0..200).map(clip));
    story.case(("first/40-clips-rfft", 5e-7), &clips[..40], rfft);

    let response = host_noise([1, 48_000]);
    let responses = [
        response.clone().cast(DType::F64),
        story.uploaded(&[response]).remove(0),
    ];
    let reverb = |x: Tensor<2>, taps: usize| {
        let response = responses[usize::from(!is_cpu(&x.device()))].clone();
        vec![convolve(x, response.narrow(1, 0, taps), -1, Mode::Full)]
    };
    story.case(("first/40-clips-reverb", 2e-6), &clips[..40], |x| {
        reverb(x, 8000)
    });

    let first_pass = Vec::from_iter(story.uploaded(&clips).into_iter().map(rfft));
    story.wait();
    drop(first_pass);
    story.case(("first/200-clips-again", 5e-7), &clips, rfft);

    let layers = [log_mel(&story.device), log_mel(&Device::flex())];
    story.case(("first/log-mel", 2e-6), &[host_noise([1, 480_000])], |x| {
        vec![layers[usize::from(is_cpu(&x.device()))](x)]
    });

    story.case(("first/200-clips-padded", 1e-6), &clips, |x| {
        let n = Some(fft::next_fast_len(x.dims()[1]));
        vec![fft::irfft(
            fft::rfft(x, -1, n, Norm::Backward),
            -1,
            n,
            Norm::Backward,
        )]
    });
    story.case(("first/200-reverbs", 2e-6), &clips, |x| {
        let taps = x.dims()[1] / 4;
        reverb(x, taps)
    });
}

fn long_conv(story: &Story) {
    let layer = story.on_both(LongConvConfig::new(64, 1024).init(&Device::flex()));
    let prefixes = Vec::from_iter((1..=1024).map(|len| host_noise([1, 64, len])));
    story.case(("first/1024-prefixes", 2e-6), &prefixes, |x| {
        vec![layer(&x.device()).forward(x)]
    });
}

fn stft_loss(story: &Story) {
    let loss = story.on_both(MultiResolutionStftLossConfig::new().init(&Device::flex()));
    let target = host_noise([16, 24_000]);
    let targets = [
        target.clone().cast(DType::F64),
        story.uploaded(&[target]).remove(0),
    ];
    story.case(
        ("first/loss-train", 2e-3),
        &[host_noise([16, 24_000])],
        |x| {
            let (loss, target) = (
                loss(&x.device()),
                targets[usize::from(!is_cpu(&x.device()))].clone(),
            );
            vec![gradient(&x, |x| {
                loss.forward(x, Tensor::from_inner(target.clone()))
            })]
        },
    );
}

/// A rounding may tip a level, so the tolerance is loose.
fn ntt_conv(story: &Story) {
    let layer = story.on_both(NttConv1dConfig::new(16, 33).init(&Device::flex()));
    story.case(
        ("first/ntt-conv", 1e-3),
        &[host_noise([8, 16, 1000])],
        |x| vec![layer(&x.device()).forward(x)],
    );
}

/// The transforms of a CKKS product at each level: into the special primes too, and back.
fn levels(story: &Story) {
    const LEN: usize = 1 << 16;
    let primes = find_primes(LEN, &[50; 30]).expect("there are that many primes");
    let limb = |&prime: &u64| {
        NttConfig::new(LEN, prime)
            .with_kind(Kind::Negacyclic)
            .init()
            .expect("it is a prime")
    };
    let limbs = Vec::from_iter(primes.iter().map(limb));
    let level = |level: usize| {
        let rns = Rns::new(&[&limbs[..level], &limbs[24..]].concat()).expect("the limbs are alike");
        let shape = [2, level + 6, LEN];
        let x = Tensor::<3, Int>::random(shape, Distribution::Uniform(0.0, 1e9), &Device::flex());
        (rns, x.into_data().convert::<u64>())
    };
    let levels = Vec::from_iter((2..=24).rev().map(level));
    for case in ["first/23-levels", "first/23-levels-again"] {
        let mut ms = 0.0;
        for (rns, data) in &levels {
            let x = Tensor::<3, Int>::from_data(data.clone(), (&story.device, DType::U64));
            story.wait();
            let start = Instant::now();
            let restored = rns.inverse(rns.forward(x, 2, 1), 2, 1);
            story.wait();
            ms += start.elapsed().as_secs_f64() * 1e3;
            assert!(restored.into_data() == *data, "{case} is wrong");
        }
        story.report(case, ms, 0.0);
    }
}
