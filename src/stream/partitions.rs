//! A kernel, as it acts on blocks whose lengths are powers of two.

use std::{ops::Range, sync::OnceLock};

use burn::tensor::Tensor;
use butterfly_plan::op::{Convolution, Form, Operand};

use super::chunk::{cut, join, silence};
use crate::check::{convolution_map, filter_map};
use crate::filter::{self, Mode};
use crate::{ComplexTensor, Norm, fft, ops};

/// The shortest block. A direct sum over it costs less than the transforms of shorter ones.
pub const MIN_BLOCK: usize = 32;

/// Each spectrum is made on its first use, so a short stream does not pay for a long kernel.
#[derive(Debug)]
pub struct Partitions<const D: usize> {
    kernel: Tensor<D>,
    dim: usize,
    /// These three are indexed by the logarithm of a block's length.
    first_taps: Vec<OnceLock<Tensor<D>>>,
    within: Vec<OnceLock<ComplexTensor<D>>>,
    onto_next: Vec<OnceLock<ComplexTensor<D>>>,
}

impl<const D: usize> Partitions<D> {
    pub fn new(kernel: Tensor<D>, dim: usize) -> Self {
        let levels = (kernel.dims()[dim] - 1).next_power_of_two().ilog2() as usize + 1;
        Self {
            kernel,
            dim,
            first_taps: vec![OnceLock::new(); levels],
            within: vec![OnceLock::new(); levels],
            onto_next: vec![OnceLock::new(); levels],
        }
    }

    pub fn dims(&self) -> [usize; D] {
        self.kernel.dims()
    }

    /// The number of earlier samples that a result has as terms.
    pub fn reach(&self) -> usize {
        self.dims()[self.dim] - 1
    }

    /// The longest block, which reaches no further than the next.
    pub fn period(&self) -> usize {
        self.reach().next_power_of_two()
    }

    /// The causal convolution of `x` with the whole kernel, without its first `skipped` values.
    pub fn whole(&self, function: &str, x: Tensor<D>, skipped: usize) -> Tensor<D> {
        let results = skipped..x.dims()[self.dim];
        self.convolved(function, x, self.kernel.clone(), results)
    }

    /// The first `block` values of the full convolution of an `x` that is no longer.
    pub fn within(&self, function: &str, block: usize, x: Tensor<D>) -> Tensor<D> {
        let (dim, level) = (self.dim, block.ilog2() as usize);
        if x.dims()[dim] <= MIN_BLOCK / 2 {
            let taps = self.first_taps[level].get_or_init(|| self.taps(0, block));
            let results = block.min(x.dims()[dim] + self.reach());
            return self.convolved(function, x, taps.clone(), 0..results);
        }
        let response = self.within[level]
            .get_or_init(|| fft::rfft(self.taps(0, block), dim, Some(2 * block), Norm::Backward));
        let (signal, bins) = (x.dims(), response.dims());
        let (mut map, _) = filter_map(function, &signal, &bins, dim as isize, Some(2 * block));
        map.shapes[Operand::Result as usize][dim] = block;
        ops::real(&map, (x, response.clone().into_parts()))
    }

    /// What the block `x` adds to the results of the block after it.
    pub fn onto_next(&self, x: Tensor<D>) -> Tensor<D> {
        let (dim, block) = (self.dim, x.dims()[self.dim]);
        let response = self.onto_next[block.ilog2() as usize].get_or_init(|| {
            // With the halves of the taps swapped, the later block is the half that a filter keeps.
            let later = self.taps(block, block);
            let gap = silence(&later, dim, block - later.dims()[dim]);
            let taps = join([later, gap, self.taps(0, block)], dim);
            fft::rfft(taps, dim, Some(2 * block), Norm::Backward)
        });
        filter::filter(x, response.clone(), dim, Some(2 * block))
    }

    /// Up to `count` taps from `first` on.
    fn taps(&self, first: usize, count: usize) -> Tensor<D> {
        let len = self.reach() + 1;
        match first < len {
            true => cut(self.kernel.clone(), self.dim, first..len.min(first + count)),
            false => silence(&self.kernel, self.dim, 0),
        }
    }

    /// Those `results` of the full convolution.
    fn convolved(
        &self,
        function: &str,
        x: Tensor<D>,
        taps: Tensor<D>,
        results: Range<usize>,
    ) -> Tensor<D> {
        let dim = self.dim as isize;
        let (mut map, form) =
            convolution_map(function, &x.dims(), &taps.dims(), dim, Mode::Causal, false);
        map.form = Form::Convolution(Convolution {
            offset: results.start,
            ..form
        });
        map.shapes[Operand::Result as usize][self.dim] = results.len();
        ops::real(&map, (x, taps))
    }
}
