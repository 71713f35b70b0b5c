//! A call to `staged` or `butterfly`, and its references.

use burn::tensor::{DType, Device, Tensor};
use burn_butterfly::butterfly::{self, StrideOrder};
use ndarray::{Array2, ArrayD, Axis};

use super::answer::*;
use super::floats::*;

/// Every form, with both orders.
pub const STAGINGS: [Staging; 6] = [
    Staging::Staged,
    Staging::Repeated,
    Staging::Butterfly(StrideOrder::Increasing),
    Staging::Butterfly(StrideOrder::Decreasing),
    Staging::Transposed(StrideOrder::Increasing),
    Staging::Transposed(StrideOrder::Decreasing),
];

/// Weights are of rank 4 here: those of `staged` have one pair.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Staging {
    Staged,
    /// `staged` with one matrix for every stage.
    Repeated,
    /// `staged_inverse`.
    Inverse,
    Butterfly(StrideOrder),
    Transposed(StrideOrder),
}

impl Staging {
    pub fn on_tensors<const D: usize>(self, x: Tensor<D>, w: Tensor<4>, dim: usize) -> Tensor<D> {
        match self {
            Self::Staged | Self::Repeated => butterfly::staged(x, w.squeeze_dim(1), dim),
            Self::Inverse => butterfly::staged_inverse(x, w.squeeze_dim(1), dim),
            Self::Butterfly(order) => butterfly::butterfly(x, w, dim, order),
            Self::Transposed(order) => butterfly::butterfly_transposed(x, w, dim, order),
        }
    }

    /// Near rotations, which keep a long product well conditioned. Every float type holds them.
    pub fn weights(self, n: usize) -> ArrayD<f64> {
        let steps = n.ilog2() as usize;
        let [steps, pairs] = match self {
            Self::Staged | Self::Inverse => [steps, 1],
            Self::Repeated => [1, 1],
            _ => [steps, n / 2],
        };
        let mut weights = random(&[steps, pairs, 2, 2], 3);
        for matrix in weights.as_slice_mut().unwrap().as_chunks_mut().0 {
            let [a, b, c, d] = *matrix;
            let (sin, cos) = (100.0 * a).sin_cos();
            let entries = [cos, b / 8.0 - sin, c / 8.0 + sin, d / 8.0 + cos];
            *matrix = entries.map(|entry| (entry * 128.0).round() / 128.0);
        }
        weights
    }

    pub fn operands(self, shape: &[usize], dim: usize) -> Operands {
        [coarse(1, shape, 1), vec![self.weights(shape[dim])]]
    }

    pub fn answer<const D: usize>(
        self,
        operands: &Operands,
        dim: usize,
        on: (&Device, DType),
    ) -> Answer {
        let call = |mut x: Vec<_>, mut w: Vec<_>| {
            vec![self.on_tensors::<D>(x.remove(0), w.remove(0), dim)]
        };
        Answer::of(call, operands, None, on)
    }

    /// The CPU path in f64.
    pub fn expected<const D: usize>(self, operands: &Operands, dim: usize) -> Answer {
        self.answer::<D>(operands, dim, (&Device::flex(), DType::F64))
    }

    /// Checks the output and both gradients against the CPU path.
    #[track_caller]
    pub fn check<const D: usize>(self, shape: [usize; D], dim: usize, on: (&Device, DType)) {
        let operands = self.operands(&shape, dim);
        let expected = self.expected::<D>(&operands, dim);
        let what = format!("{self:?} of {shape:?} along {dim}");
        self.answer::<D>(&operands, dim, on)
            .assert_matches(&expected, on.1, &what);
    }

    /// The n×n matrix, as the product of one matrix for each step.
    pub fn dense(self, weights: &ArrayD<f64>, n: usize) -> Array2<f64> {
        let (steps, shape) = (n.ilog2() as usize, weights.shape());
        let mut product = Array2::eye(n);
        for step in 0..steps {
            let stride = match self {
                Self::Butterfly(StrideOrder::Decreasing)
                | Self::Transposed(StrideOrder::Decreasing) => n >> (step + 1),
                _ => 1 << step,
            };
            let mut factor = Array2::zeros((n, n));
            for (pair, i) in (0..n).filter(|i| i & stride == 0).enumerate() {
                let [a, b, c, d] =
                    [0, 1, 2, 3].map(|k| weights[[step % shape[0], pair % shape[1], k / 2, k % 2]]);
                let entries = match self {
                    Self::Inverse => [d, -b, -c, a].map(|entry| entry / (a * d - b * c)),
                    _ => [a, b, c, d],
                };
                for (k, entry) in entries.into_iter().enumerate() {
                    factor[[i + k / 2 * stride, i + k % 2 * stride]] = entry;
                }
            }
            product = factor.dot(&product);
        }
        match self {
            Self::Transposed(_) => product.reversed_axes(),
            _ => product,
        }
    }

    pub fn by_definition(self, x: &ArrayD<f64>, weights: &ArrayD<f64>, dim: usize) -> ArrayD<f64> {
        let (matrix, mut y) = (self.dense(weights, x.shape()[dim]), x.clone());
        for mut row in y.lanes_mut(Axis(dim)) {
            let product = matrix.dot(&row);
            row.assign(&product);
        }
        y
    }
}
