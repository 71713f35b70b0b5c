//! One call of a float transform along one axis, and three ways to compute it.

use std::f64::consts::TAU;
use std::iter::zip;

use burn::tensor::Tensor;
use burn_butterfly::{Norm, cpu, fft, hadamard};
use ndarray::{ArrayD, Axis};
use num_complex::Complex64;

use super::Transform;
use super::floats::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Fft,
    Ifft,
    Rfft,
    Irfft,
    Hfft,
    Ihfft,
    Fwht,
    Ifwht,
}

impl Op {
    pub fn input_parts(self) -> usize {
        match self {
            Op::Fft | Op::Ifft | Op::Irfft | Op::Hfft => 2,
            Op::Rfft | Op::Ihfft | Op::Fwht | Op::Ifwht => 1,
        }
    }

    fn output_parts(self) -> usize {
        self.inverse().input_parts()
    }

    pub fn inverse(self) -> Op {
        match self {
            Op::Fft => Op::Ifft,
            Op::Ifft => Op::Fft,
            Op::Rfft => Op::Irfft,
            Op::Irfft => Op::Rfft,
            Op::Hfft => Op::Ihfft,
            Op::Ihfft => Op::Hfft,
            Op::Fwht => Op::Ifwht,
            Op::Ifwht => Op::Fwht,
        }
    }

    /// How many values a transform of length `n` reads.
    pub fn input_len(self, n: usize) -> usize {
        if self.reads_half() { n / 2 + 1 } else { n }
    }

    pub fn reads_half(self) -> bool {
        matches!(self, Op::Irfft | Op::Hfft)
    }

    fn is_inverse(self) -> bool {
        matches!(self, Op::Ifft | Op::Irfft | Op::Ihfft | Op::Ifwht)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub op: Op,
    pub dim: isize,
    pub n: Option<usize>,
    pub norm: Norm,
}

impl Call {
    /// Along the last axis, with the default norm.
    pub fn new(op: Op, n: usize) -> Self {
        let (dim, n, norm) = (-1, Some(n), Norm::Backward);
        Self { op, dim, n, norm }
    }

    pub fn along(self, dim: isize) -> Self {
        Self { dim, ..self }
    }

    pub fn with_norm(self, norm: Norm) -> Self {
        Self { norm, ..self }
    }

    /// Seeded input whose transformed axis has just the length that the call reads.
    pub fn random_input(self, shape: &[usize]) -> Parts {
        let mut shape = shape.to_vec();
        let dim = self.axis(shape.len()).index();
        shape[dim] = self.op.input_len(shape[dim]);
        random_parts(self.op.input_parts(), &shape, shape[dim] as u64)
    }

    fn axis(self, rank: usize) -> Axis {
        Axis(self.dim.rem_euclid(rank as isize) as usize)
    }

    fn scale(self, n: usize) -> f64 {
        match (self.norm, self.op.is_inverse()) {
            (Norm::Ortho, _) => 1.0 / (n as f64).sqrt(),
            (Norm::Backward, true) | (Norm::Forward, false) => 1.0 / n as f64,
            _ => 1.0,
        }
    }
}

impl Transform for Call {
    fn on_tensors<const D: usize>(self, mut parts: Vec<Tensor<D>>) -> Vec<Tensor<D>> {
        let Self { op, dim, n, norm } = self;
        match op {
            Op::Fft => unpair(fft::fft(pair(parts), dim, n, norm)),
            Op::Ifft => unpair(fft::ifft(pair(parts), dim, n, norm)),
            Op::Rfft => unpair(fft::rfft(parts.remove(0), dim, n, norm)),
            Op::Irfft => vec![fft::irfft(pair(parts), dim, n, norm)],
            Op::Hfft => vec![fft::hfft(pair(parts), dim, n, norm)],
            Op::Ihfft => unpair(fft::ihfft(parts.remove(0), dim, n, norm)),
            Op::Fwht => vec![hadamard::fwht(parts.remove(0), dim, norm)],
            Op::Ifwht => vec![hadamard::ifwht(parts.remove(0), dim, norm)],
        }
    }

    fn on_cpu(self, input: &[ArrayD<f64>]) -> Parts {
        let Self { op, dim, n, norm } = self;
        match op {
            Op::Fft => split(&cpu::fft(&join(input), dim, n, norm)),
            Op::Ifft => split(&cpu::ifft(&join(input), dim, n, norm)),
            Op::Rfft => split(&cpu::rfft(&input[0], dim, n, norm)),
            Op::Irfft => vec![cpu::irfft(&join(input), dim, n, norm)],
            Op::Hfft => vec![cpu::hfft(&join(input), dim, n, norm)],
            Op::Ihfft => split(&cpu::ihfft(&input[0], dim, n, norm)),
            Op::Fwht => vec![cpu::fwht(&input[0], dim, norm)],
            Op::Ifwht => vec![cpu::ifwht(&input[0], dim, norm)],
        }
    }

    fn by_definition(self, input: &[ArrayD<f64>]) -> Parts {
        let (op, input) = (self.op, join(input));
        let axis = self.axis(input.ndim());
        let n = self.n.unwrap_or(match op.reads_half() {
            true => 2 * input.len_of(axis).saturating_sub(1),
            false => input.len_of(axis),
        });
        let roots = roots_of_unity(n, if op.is_inverse() { 1.0 } else { -1.0 });
        let mut shape = input.shape().to_vec();
        shape[axis.index()] = op.inverse().input_len(n);
        let mut output = ArrayD::<Complex64>::zeros(shape);
        for (row, mut sums) in zip(input.lanes(axis), output.lanes_mut(axis)) {
            let at = |j| row.get(j).copied().unwrap_or_default();
            let values = Vec::from_iter((0..n).map(|j| match op.reads_half() && j > n / 2 {
                true => at(n - j).conj(),
                false => at(j),
            }));
            for (k, sum) in sums.iter_mut().enumerate() {
                *sum = self.scale(n)
                    * match op {
                        Op::Fwht | Op::Ifwht => hadamard_sum(&values, k),
                        _ => fourier_sum(&values, &roots, k),
                    };
            }
        }
        let mut parts = split(&output);
        parts.truncate(op.output_parts());
        parts
    }
}

/// exp(sign·2πi·j/n) for each j, from the angle nearest to zero, which is rounded least.
fn roots_of_unity(n: usize, sign: f64) -> Vec<Complex64> {
    let turns = |j| (j as f64 - if 2 * j > n { n as f64 } else { 0.0 }) / n as f64;
    Vec::from_iter((0..n).map(|j| Complex64::cis(sign * TAU * turns(j))))
}

/// Σ x[j]·roots[jk mod n]. Adding in blocks keeps its own error well under 1e-15.
fn fourier_sum(x: &[Complex64], roots: &[Complex64], k: usize) -> Complex64 {
    let (mut sum, mut jk) = (Complex64::ZERO, 0);
    for block in x.chunks(32) {
        let mut block_sum = Complex64::ZERO;
        for value in block {
            block_sum += value * roots[jk];
            jk += k;
            if jk >= x.len() {
                jk -= x.len();
            }
        }
        sum += block_sum;
    }
    sum
}

/// Σ (-1)^popcount(j & k)·x[j], added by halves for the same reason.
fn hadamard_sum(x: &[Complex64], k: usize) -> Complex64 {
    match x.split_at(x.len() / 2) {
        ([], only) => only[0],
        (low, high) if k & low.len() == 0 => hadamard_sum(low, k) + hadamard_sum(high, k),
        (low, high) => hadamard_sum(low, k) - hadamard_sum(high, k),
    }
}
