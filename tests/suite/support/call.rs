//! One call of a float transform, and three ways to compute it.

use std::f64::consts::TAU;
use std::iter::zip;

use burn::tensor::{Device, Tensor};
use burn_butterfly::{ComplexTensor, Norm, cpu, fft, hadamard};
use ndarray::{ArrayD, Axis, Zip};
use num_complex::Complex64;

use super::floats::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Fft,
    Ifft,
    Rfft,
    Irfft,
    Fwht,
    Ifwht,
}

impl Op {
    pub fn input_parts(self) -> usize {
        match self {
            Op::Fft | Op::Ifft | Op::Irfft => 2,
            Op::Rfft | Op::Fwht | Op::Ifwht => 1,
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
            Op::Fwht => Op::Ifwht,
            Op::Ifwht => Op::Fwht,
        }
    }

    /// How many values a transform of length `n` reads.
    pub fn input_len(self, n: usize) -> usize {
        if self == Op::Irfft { n / 2 + 1 } else { n }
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

    pub fn on_tensors<const D: usize>(self, parts: Vec<Tensor<D>>) -> Vec<Tensor<D>> {
        let Self { op, dim, n, norm } = self;
        let mut parts = parts.into_iter();
        let x = parts.next().unwrap();
        let complex = |re| ComplexTensor::from_parts(re, parts.last().unwrap());
        let split = |z: ComplexTensor<D>| <[_; 2]>::from(z.into_parts()).to_vec();
        match op {
            Op::Fft => split(fft::fft(complex(x), dim, n, norm)),
            Op::Ifft => split(fft::ifft(complex(x), dim, n, norm)),
            Op::Rfft => split(fft::rfft(x, dim, n, norm)),
            Op::Irfft => vec![fft::irfft(complex(x), dim, n, norm)],
            Op::Fwht => vec![hadamard::fwht(x, dim, norm)],
            Op::Ifwht => vec![hadamard::ifwht(x, dim, norm)],
        }
    }

    pub fn on_device<const D: usize>(self, input: &[ArrayD<f64>], device: &Device) -> Parts {
        download_parts(self.on_tensors::<D>(upload_parts(input, device)))
    }

    /// The public CPU path, in f64.
    pub fn on_cpu(self, input: &[ArrayD<f64>]) -> Parts {
        let Self { op, dim, n, norm } = self;
        match op {
            Op::Fft => split(&cpu::fft(&join(input), dim, n, norm)),
            Op::Ifft => split(&cpu::ifft(&join(input), dim, n, norm)),
            Op::Rfft => split(&cpu::rfft(&input[0], dim, n, norm)),
            Op::Irfft => vec![cpu::irfft(&join(input), dim, n, norm)],
            Op::Fwht => vec![cpu::fwht(&input[0], dim, norm)],
            Op::Ifwht => vec![cpu::ifwht(&input[0], dim, norm)],
        }
    }

    /// The O(n²) sum, which shares nothing with the library.
    pub fn by_definition(self, input: &[ArrayD<f64>]) -> Parts {
        let input = join(input);
        let axis = self.axis(input.ndim());
        let n = self.n.unwrap_or(match self.op {
            Op::Irfft => 2 * input.len_of(axis).saturating_sub(1),
            _ => input.len_of(axis),
        });
        let mut shape = input.shape().to_vec();
        shape[axis.index()] = self.op.inverse().input_len(n);
        let mut output = ArrayD::<Complex64>::zeros(shape);
        for (row, mut sums) in zip(input.lanes(axis), output.lanes_mut(axis)) {
            let at = |j| row.get(j).copied().unwrap_or_default();
            let value = |j| match self.op {
                Op::Irfft if j > n / 2 => at(n - j).conj(),
                _ => at(j),
            };
            for (k, sum) in sums.iter_mut().enumerate() {
                let terms = (0..n).map(|j| value(j) * self.matrix_entry(j, k, n));
                *sum = terms.sum::<Complex64>() * self.scale(n);
            }
        }
        let mut parts = split(&output);
        parts.truncate(self.op.output_parts());
        parts
    }

    /// The gradients of `⟨output, weights⟩`. A part without weights stays out of the loss.
    pub fn gradients<const D: usize>(
        self,
        input: Vec<Tensor<D>>,
        weights: Vec<Option<Tensor<D>>>,
    ) -> Parts {
        let input: Vec<_> = input.into_iter().map(Tensor::require_grad).collect();
        let terms = zip(self.on_tensors(input.clone()), weights);
        let terms = terms.filter_map(|(part, weights)| Some(part * weights?));
        let gradients = terms.reduce(Tensor::add).unwrap().sum().backward();
        download_parts(input.iter().map(|part| part.grad(&gradients).unwrap()))
    }

    /// Checks the call on `device` against its definition.
    #[track_caller]
    pub fn assert_matches_definition<const D: usize>(self, input: &[ArrayD<f64>], device: &Device) {
        let (actual, expected) = (
            self.on_device::<D>(input, device),
            self.by_definition(input),
        );
        assert_close(&actual, &expected, TOLERANCE, &format!("{self:?}"));
    }

    fn axis(self, rank: usize) -> Axis {
        Axis(self.dim.rem_euclid(rank as isize) as usize)
    }

    fn matrix_entry(self, j: usize, k: usize, n: usize) -> Complex64 {
        let angle = TAU * (j * k % n) as f64 / n as f64;
        match self.op {
            Op::Fft | Op::Rfft => Complex64::cis(-angle),
            Op::Ifft | Op::Irfft => Complex64::cis(angle),
            Op::Fwht | Op::Ifwht => (-1f64).powi((j & k).count_ones() as i32).into(),
        }
    }

    fn scale(self, n: usize) -> f64 {
        let is_inverse = matches!(self.op, Op::Ifft | Op::Irfft | Op::Ifwht);
        match (self.norm, is_inverse) {
            (Norm::Ortho, _) => 1.0 / (n as f64).sqrt(),
            (Norm::Backward, true) | (Norm::Forward, false) => 1.0 / n as f64,
            _ => 1.0,
        }
    }
}

fn join(parts: &[ArrayD<f64>]) -> ArrayD<Complex64> {
    match parts {
        [re, im] => Zip::from(re)
            .and(im)
            .map_collect(|&re, &im| Complex64::new(re, im)),
        _ => parts[0].mapv(Complex64::from),
    }
}

fn split(z: &ArrayD<Complex64>) -> Parts {
    vec![z.mapv(|z| z.re), z.mapv(|z| z.im)]
}
