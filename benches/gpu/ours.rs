//! This library and burn-signal, through Burn.

use std::time::Instant;

use burn::tensor::{DType, Device, Distribution, Int, Tensor, TensorData};
use burn_butterfly::{
    ComplexTensor, Norm, fft, hadamard,
    ntt::{Kind, NttConfig, Order},
};

use crate::cases::{Case, Work};
use crate::timing::median_ms;

pub struct Measured {
    pub ms: f64,
    /// Relative L2 error of the first and last rows, against the CPU path in f64.
    pub error: f64,
    /// Planning, tables, compilation and one run.
    pub first_call_ms: f64,
}

pub fn measure(case: &Case, device: &Device) -> Measured {
    let Work::Ntt { modulus } = case.work else {
        let inputs = random_parts(case, device);
        let run = || transform(case, inputs.clone());
        let (outputs, first_call_ms) = first_call(device, run);
        let expected = transform(case, inputs.iter().map(end_rows).collect());
        let error = relative_error(&values(outputs.iter().map(end_rows)), &values(expected));
        return Measured {
            ms: time(device, run),
            error,
            first_call_ms,
        };
    };

    let config = NttConfig::new(case.len, modulus).with_kind(Kind::Negacyclic);
    let ntt = config
        .with_order(Order::BitReversed)
        .init()
        .expect("the prime serves the length");
    let x = Tensor::<2, Int>::random(
        [case.rows, case.len],
        Distribution::Uniform(0.0, modulus as f64),
        device,
    );
    let run = || ntt.forward(x.clone(), -1);
    let (output, first_call_ms) = first_call(device, run);
    let ends = |x: &Tensor<2, Int>| {
        let rows = [0, case.rows - 1].map(|row| x.clone().narrow(0, row, 1).into_data());
        Tensor::<2, Int>::cat(
            rows.map(|row| Tensor::from_data(row, &Device::flex()))
                .into(),
            0,
        )
    };
    let numbers = |x: Tensor<2, Int>| x.into_data().iter().collect::<Vec<f64>>();
    let error = relative_error(&numbers(ends(&output)), &numbers(ntt.forward(ends(&x), -1)));
    Measured {
        ms: time(device, run),
        error,
        first_call_ms,
    }
}

/// The time of burn-signal, which has only real transforms of power-of-two length.
pub fn burn_signal(case: &Case, device: &Device) -> Option<f64> {
    let parts = || random_parts(case, device);
    match case.work {
        _ if !case.len.is_power_of_two() => None,
        Work::Rfft => {
            let x = parts();
            Some(time(device, || burn::signal::rfft(x[0].clone(), 1, None)))
        }
        Work::Irfft => {
            let x = parts();
            Some(time(device, || {
                burn::signal::irfft(x[0].clone(), x[1].clone(), 1, None)
            }))
        }
        _ => None,
    }
}

fn random_parts(case: &Case, device: &Device) -> Vec<Tensor<2>> {
    let (parts, len) = match case.work {
        Work::Fft => (2, case.len),
        Work::Irfft => (2, case.len / 2 + 1),
        _ => (1, case.len),
    };
    let part = |_| Tensor::random([case.rows, len], Distribution::Uniform(-1.0, 1.0), device);
    (0..parts).map(part).collect()
}

/// A float case, from the parts of its input to the parts of its output.
pub fn transform(case: &Case, parts: Vec<Tensor<2>>) -> Vec<Tensor<2>> {
    let real = || parts[0].clone();
    let complex = || ComplexTensor::from_parts(real(), parts[1].clone());
    let split = |x: ComplexTensor<2>| Vec::from(<[_; 2]>::from(x.into_parts()));
    match case.work {
        Work::Fft => split(fft::fft(complex(), -1, None, Norm::Backward)),
        Work::Rfft => split(fft::rfft(real(), -1, None, Norm::Backward)),
        Work::Irfft => vec![fft::irfft(complex(), -1, Some(case.len), Norm::Backward)],
        Work::Fwht => vec![hadamard::fwht(real(), -1, Norm::Backward)],
        Work::Ntt { .. } => unreachable!("an NTT takes integers"),
    }
}

/// The first and the last row, on the CPU in f64.
fn end_rows(x: &Tensor<2>) -> Tensor<2> {
    let row = |row| on_cpu(x.clone().narrow(0, row, 1).into_data());
    Tensor::cat(vec![row(0), row(x.dims()[0] - 1)], 0)
}

pub fn on_cpu(data: TensorData) -> Tensor<2> {
    Tensor::from_data(data, (&Device::flex(), DType::F64))
}

/// The numbers of each part in turn.
pub fn values(parts: impl IntoIterator<Item = Tensor<2>>) -> Vec<f64> {
    let numbers = |part: Tensor<2>| part.into_data().iter().collect::<Vec<f64>>();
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

fn first_call<T>(device: &Device, run: impl Fn() -> T) -> (T, f64) {
    wait(device);
    let start = Instant::now();
    let output = run();
    wait(device);
    (output, start.elapsed().as_secs_f64() * 1e3)
}

fn time<T>(device: &Device, run: impl Fn() -> T) -> f64 {
    // Fusion may skip work whose result is dropped while it is still queued.
    let call = || {
        let output = run();
        device.flush().expect("the device runs the case");
        drop(output);
    };
    median_ms(call, || wait(device))
}
