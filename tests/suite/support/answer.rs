//! What a function of a signal and weights gives: its output, and both gradients.

use std::iter::zip;

use burn::tensor::{DType, Device, Tensor};
use ndarray::ArrayD;

use super::floats::*;

/// The signal and the weights. Each is real or complex.
pub type Operands = [Parts; 2];

#[derive(Debug, PartialEq)]
pub struct Answer {
    pub output: Parts,
    /// Of `⟨output, cotangent⟩`, for the signal and for the weights.
    pub gradients: Operands,
}

/// Seeded, and exact in every float type.
pub fn coarse(count: usize, shape: &[usize], seed: u64) -> Parts {
    let round = |part: ArrayD<f64>| (part * 128.0).round() / 128.0;
    Vec::from_iter(random_parts(count, shape, seed).into_iter().map(round))
}

/// The cotangent of a test that names none.
pub fn cotangent(count: usize, shape: &[usize]) -> Parts {
    coarse(count, shape, 99)
}

impl Answer {
    /// Calls `function` on `device`, and checks that all it gives has the operands' dtype.
    pub fn of<const X: usize, const W: usize, const Y: usize>(
        function: impl FnOnce(Vec<Tensor<X>>, Vec<Tensor<W>>) -> Vec<Tensor<Y>>,
        [x, w]: &Operands,
        given_cotangent: Option<&Parts>,
        (device, dtype): (&Device, DType),
    ) -> Self {
        let device = match device.is_autodiff() {
            true => device.clone(),
            false => device.clone().autodiff(),
        };
        let (x, w) = (leaves(x, &device, dtype), leaves(w, &device, dtype));
        let output = function(x.clone(), w.clone());
        let cotangent = match given_cotangent {
            Some(given) => given.clone(),
            None => cotangent(output.len(), &output[0].dims()),
        };
        let terms = zip(output.clone(), upload_parts_as(&cotangent, &device, dtype));
        let loss = terms.map(|(a, b)| a * b).reduce(Tensor::add).unwrap().sum();
        let gradients = loss.backward();
        Self {
            output: download_as(output, dtype),
            gradients: [
                download_as(x.iter().map(|x| x.grad(&gradients).unwrap()), dtype),
                download_as(w.iter().map(|w| w.grad(&gradients).unwrap()), dtype),
            ],
        }
    }

    #[track_caller]
    pub fn assert_matches(&self, expected: &Self, dtype: DType, what: &str) {
        assert_near(&self.output, &expected.output, dtype, what);
        let pairs = zip(&self.gradients, &expected.gradients);
        for (name, (actual, expected)) in zip(["signal", "weights"], pairs) {
            let what = format!("gradient for the {name} of {what}");
            assert_near(actual, expected, dtype, &what);
        }
    }
}

/// As [`assert_accurate`], with room for three transforms and a sum.
#[track_caller]
pub fn assert_near(actual: &[ArrayD<f64>], expected: &[ArrayD<f64>], dtype: DType, what: &str) {
    match dtype {
        DType::F64 => assert_close(actual, expected, 10.0 * F64_TOLERANCE, what),
        DType::F32 => assert_close(actual, expected, 4.0 * TOLERANCE, what),
        _ => assert_accurate(actual, expected, dtype, what),
    }
}

fn leaves<const D: usize>(parts: &Parts, device: &Device, dtype: DType) -> Vec<Tensor<D>> {
    let parts = upload_parts_as(parts, device, dtype).into_iter();
    parts.map(Tensor::require_grad).collect()
}

fn download_as<const D: usize>(parts: impl IntoIterator<Item = Tensor<D>>, dtype: DType) -> Parts {
    let check = |part: &Tensor<D>| assert_eq!(part.dtype(), dtype);
    download_parts(parts.into_iter().inspect(check))
}
