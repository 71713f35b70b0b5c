//! This library and burn-signal, through Burn.

use std::{cell::RefCell, ops::Deref, time::Instant};

use burn::tensor::{DType, Device, Distribution, Tensor, TensorData, capture};
use burn_butterfly::{ComplexTensor, Norm, fft, hadamard::Hadamard};
use serde::Serialize;

use crate::cases::{Case, Work};
use crate::timing::{GRAPH_CALLS, median_ms};

const KEPT_RESULTS: usize = 64;
const CHECKED_COLUMNS: usize = 32;

#[derive(Serialize)]
pub struct Checked {
    /// Relative L2 error of the first and last items, against the CPU path in f64.
    pub error: f64,
    /// Planning, tables, compilation and one run.
    pub first_call_ms: f64,
    /// What the device's pool held after the first call, inputs included, where that is of interest.
    pub peak_bytes: Option<u64>,
    /// Of every bit of the outputs. The inputs are seeded, so it changes only when the results do.
    pub hash: String,
}

/// The standard library's hasher may change between releases of Rust.
pub fn hash<B: Deref<Target = [u8]>>(outputs: impl IntoIterator<Item = B>) -> String {
    let step = |hash: u64, word: &[u8]| {
        let word = word
            .iter()
            .fold(0, |word, &byte| word << 8 | u64::from(byte));
        (hash ^ word).wrapping_mul(0x100_0000_01b3).rotate_left(29)
    };
    let feed = |hash, bytes: B| bytes.chunks(8).fold(hash, step);
    format!(
        "{:016x}",
        outputs.into_iter().fold(0xcbf2_9ce4_8422_2325, feed)
    )
}

pub fn hash_tensors<const D: usize>(outputs: &[Tensor<D>]) -> String {
    hash(outputs.iter().map(|output| output.to_data().into_bytes()))
}

pub fn time(case: &Case, device: &Device) -> f64 {
    let inputs = random_parts(case, device);
    time_calls(case, device, || transform(case, &inputs))
}

pub fn check(case: &Case, device: &Device) -> Checked {
    let sample = |x: &Tensor<4>| {
        let item = |item| on_cpu(checked_columns(case, x.clone().narrow(0, item, 1)).into_data());
        Tensor::cat(case.checked_items().map(item).collect(), 0)
    };
    let inputs = random_parts(case, device);
    let run = || transform(case, &inputs);
    let (outputs, first_call_ms) = first_call(device, run);
    let expected = transform(case, &Vec::from_iter(inputs.iter().map(sample)));
    Checked {
        error: relative_error(&values(outputs.iter().map(sample)), &values(expected)),
        first_call_ms,
        peak_bytes: None,
        hash: hash_tensors(&outputs),
    }
}

/// The first and the last columns, if the case transforms many.
fn checked_columns(case: &Case, x: Tensor<4>) -> Tensor<4> {
    match case.shape[3].checked_sub(CHECKED_COLUMNS) {
        Some(last) if case.last_dim() != 3 => {
            let ends = [0, last].map(|first| x.clone().narrow(3, first, CHECKED_COLUMNS));
            Tensor::cat(ends.into(), 3)
        }
        _ => x,
    }
}

/// The time of burn-signal, which has only real f32 transforms of one power-of-two length.
pub fn burn_signal(case: &Case, device: &Device) -> Option<f64> {
    let dim = case.last_dim();
    let is_real = matches!(case.work, Work::Rfft | Work::Irfft);
    let served = is_real && !case.is_replayed() && case.dims.len() == 1 && case.dtype == DType::F32;
    (served && case.shape[dim].is_power_of_two()).then(|| match &random_parts(case, device)[..] {
        [re, im] => time_calls(case, device, || {
            burn::signal::irfft(re.clone(), im.clone(), dim, None)
        }),
        x => time_calls(case, device, || burn::signal::rfft(x[0].clone(), dim, None)),
    })
}

fn random_parts(case: &Case, device: &Device) -> Vec<Tensor<4>> {
    let [(parts, shape), _] = case.ends();
    let part =
        |_| Tensor::<4>::random(shape, Distribution::Uniform(-1.0, 1.0), device).cast(case.dtype);
    (0..parts).map(part).collect()
}

/// A float case, from the parts of its input to the parts of its output.
pub fn transform(case: &Case, parts: &[Tensor<4>]) -> Vec<Tensor<4>> {
    let (dims, norm) = (&case.dims[..], Norm::Backward);
    let real = || parts[0].clone();
    let complex = || ComplexTensor::from_parts(real(), parts[1].clone());
    let split = |x: ComplexTensor<4>| Vec::from(<[_; 2]>::from(x.into_parts()));
    match case.work {
        Work::Fft => split(fft::fftn(complex(), dims, None, norm)),
        Work::Rfft => split(fft::rfftn(real(), dims, None, norm)),
        Work::Irfft => vec![fft::irfftn(complex(), dims, Some(&case.lens()), norm)],
        Work::Fwht => {
            let hadamard = Hadamard::new(case.len).expect("the length has a Hadamard matrix");
            vec![hadamard.forward(real(), case.last_dim(), norm)]
        }
        other => unreachable!("{other:?} is no plain float transform"),
    }
}

/// F32 on the CPU, which reaches a GPU with no kernel.
pub fn host_noise<const D: usize>(shape: [usize; D]) -> Tensor<D> {
    Tensor::random(shape, Distribution::Uniform(-1.0, 1.0), &Device::flex())
}

pub fn on_cpu(data: TensorData) -> Tensor<4> {
    Tensor::from_data(data, (&Device::flex(), DType::F64))
}

/// The numbers of each part in turn.
pub fn values<const D: usize>(parts: impl IntoIterator<Item = Tensor<D>>) -> Vec<f64> {
    let numbers = |part: Tensor<D>| {
        part.into_data()
            .try_into_vec()
            .expect("the CPU works in f64")
    };
    parts.into_iter().flat_map(numbers).collect()
}

pub fn relative_error(found: &[f64], expected: &[f64]) -> f64 {
    assert_eq!(found.len(), expected.len());
    let wrong: f64 = found
        .iter()
        .zip(expected)
        .map(|(a, b)| (a - b).powi(2))
        .sum();
    (wrong / expected.iter().map(|b| b * b).sum::<f64>()).sqrt()
}

fn wait(device: &Device) {
    device.sync().expect("the device runs the case");
}

pub fn first_call<T>(device: &Device, run: impl Fn() -> T) -> (T, f64) {
    wait(device);
    let start = Instant::now();
    let output = run();
    wait(device);
    (output, start.elapsed().as_secs_f64() * 1e3)
}

/// Fusion may skip work whose result is dropped while it is still queued. So results are kept until
/// their work has been submitted: large ones one at a time, and small ones in groups.
pub fn time_calls<T>(case: &Case, device: &Device, run: impl Fn() -> T) -> f64 {
    if case.is_replayed() {
        let mut graph = capture(device, || [(); GRAPH_CALLS].map(|()| run()));
        assert!(graph.is_hardware(), "{} was not captured", case.name);
        // SAFETY: `run` borrows the inputs, the graph holds the outputs, and one thread uses both.
        let replay = || _ = unsafe { graph.replay() };
        return median_ms(replay, || wait(device)) / GRAPH_CALLS as f64;
    }
    let kept = RefCell::new(Vec::new());
    let call = || {
        kept.borrow_mut().push(run());
        if !case.is_single_call() || kept.borrow().len() == KEPT_RESULTS {
            device.flush().expect("the device runs the case");
            kept.borrow_mut().clear();
        }
    };
    median_ms(call, || {
        wait(device);
        kept.borrow_mut().clear();
    })
}
