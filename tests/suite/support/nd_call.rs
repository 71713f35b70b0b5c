//! One call of a Fourier transform along several axes.

use burn::tensor::Tensor;
use burn_butterfly::{Norm, cpu, fft};
use ndarray::ArrayD;

use super::floats::*;
use super::{Call, Op, Transform};

/// `fftn`, `ifftn`, `rfftn` or `irfftn`.
#[derive(Clone, Copy, Debug)]
pub struct NdCall<'a> {
    pub op: Op,
    pub dims: &'a [isize],
    pub sizes: Option<&'a [usize]>,
    pub norm: Norm,
}

impl<'a> NdCall<'a> {
    /// With the default norm.
    pub fn new(op: Op, dims: &'a [isize], sizes: Option<&'a [usize]>) -> Self {
        let norm = Norm::Backward;
        Self {
            op,
            dims,
            sizes,
            norm,
        }
    }

    /// Seeded input of just this shape.
    pub fn random_input(self, shape: &[usize]) -> Parts {
        random_parts(self.op.input_parts(), shape, 1)
    }
}

impl Transform for NdCall<'_> {
    fn on_tensors<const D: usize>(self, mut parts: Vec<Tensor<D>>) -> Vec<Tensor<D>> {
        let Self {
            op,
            dims,
            sizes,
            norm,
        } = self;
        match op {
            Op::Fft => unpair(fft::fftn(pair(parts), dims, sizes, norm)),
            Op::Ifft => unpair(fft::ifftn(pair(parts), dims, sizes, norm)),
            Op::Rfft => unpair(fft::rfftn(parts.remove(0), dims, sizes, norm)),
            Op::Irfft => vec![fft::irfftn(pair(parts), dims, sizes, norm)],
            _ => unreachable!("{op:?} takes one axis"),
        }
    }

    fn on_cpu(self, input: &[ArrayD<f64>]) -> Parts {
        let Self {
            op,
            dims,
            sizes,
            norm,
        } = self;
        match op {
            Op::Fft => split(&cpu::fftn(&join(input), dims, sizes, norm)),
            Op::Ifft => split(&cpu::ifftn(&join(input), dims, sizes, norm)),
            Op::Rfft => split(&cpu::rfftn(&input[0], dims, sizes, norm)),
            Op::Irfft => vec![cpu::irfftn(&join(input), dims, sizes, norm)],
            _ => unreachable!("{op:?} takes one axis"),
        }
    }

    /// One axis after another, with the halved one next to the real data.
    fn by_definition(self, input: &[ArrayD<f64>]) -> Parts {
        let along_others = match self.op {
            Op::Fft | Op::Rfft => Op::Fft,
            _ => Op::Ifft,
        };
        let call = |(position, &dim)| Call {
            op: if position + 1 == self.dims.len() {
                self.op
            } else {
                along_others
            },
            dim,
            n: self.sizes.map(|sizes| sizes[position]),
            norm: self.norm,
        };
        let mut calls = Vec::from_iter(self.dims.iter().enumerate().map(call));
        if self.op == Op::Rfft {
            calls.reverse();
        }
        calls
            .into_iter()
            .fold(input.to_vec(), |parts, call| call.by_definition(&parts))
    }
}
