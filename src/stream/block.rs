//! The block of a convolution that its chunks are filling.

use std::ops::Range;

use burn::tensor::Tensor;

use super::chunk::{cut, splice, with_len};

/// Both tensors move along with each chunk, so chunks of one length all make the same call.
#[derive(Clone, Debug)]
pub struct Block<const D: usize> {
    dim: usize,
    pub range: Range<usize>,
    /// The position of the next sample.
    pub next: usize,
    /// The samples so far, after as many zeros as make up the block's length.
    samples: Option<Tensor<D>>,
    /// For the results from the next one on, the sums over all samples so far.
    sums: Option<Tensor<D>>,
}

impl<const D: usize> Block<D> {
    /// `sums` has what the samples before `range` add to its results.
    pub fn new(dim: usize, range: Range<usize>, sums: Option<Tensor<D>>) -> Self {
        Self {
            dim,
            next: range.start,
            range,
            samples: None,
            sums,
        }
    }

    pub fn is_full(&self) -> bool {
        self.next == self.range.end
    }

    /// The results of `x`, which adds `terms` to a block's length of results from its first on.
    pub fn push(&mut self, x: Tensor<D>, terms: Tensor<D>) -> Tensor<D> {
        let (dim, len, size) = (self.dim, x.dims()[self.dim], self.range.len());
        self.next += len;
        let are_alike = with_len(x.dims(), dim, 0) == with_len(terms.dims(), dim, 0)
            && x.is_tracked() == terms.is_tracked();
        // The sums lie beyond the samples on the splice's line, so that one call can move both.
        let (first, later) = (2 * size, 2 * size + len);
        let samples = [(0, self.samples.take()), (size, Some(x))];
        let sums = [(first, self.sums.take()), (first, Some(terms))];
        let (latest, own) = (len..len + size, first..later);
        let rest = later..later + if self.is_full() { 0 } else { size };
        let results;
        if are_alike {
            let pieces = samples.into_iter().chain(sums);
            [self.samples, results, self.sums] = splice(dim, pieces, [latest, own, rest]);
        } else {
            [self.samples] = splice(dim, samples, [latest]);
            [results, self.sums] = splice(dim, sums, [own, rest]);
        }
        results.expect("a chunk has samples")
    }

    pub fn into_samples(self) -> Option<Tensor<D>> {
        let filled = self.range.end - self.next..self.range.len();
        self.samples.map(|samples| cut(samples, self.dim, filled))
    }
}
