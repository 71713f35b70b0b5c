//! The recent samples of a stream.

use std::ops::Range;

use burn::tensor::Tensor;

use super::chunk::{cut, join, len_of};

/// Samples by their position in the stream, in segments that are joined only when they are read
/// together. One buffer would be copied for each chunk, as would its gradient.
#[derive(Clone, Debug)]
pub struct History<const D: usize> {
    dim: usize,
    /// Each with the position of its first sample, in order and with no gaps.
    segments: Vec<(usize, Tensor<D>)>,
    end: usize,
}

impl<const D: usize> History<D> {
    pub fn new(dim: usize) -> Self {
        Self {
            dim,
            segments: Vec::new(),
            end: 0,
        }
    }

    /// The position of the next sample.
    pub fn end(&self) -> usize {
        self.end
    }

    pub fn push(&mut self, samples: Tensor<D>) {
        let start = self.end;
        self.end += samples.dims()[self.dim];
        self.segments.push((start, samples));
    }

    /// Counts samples that have no rows, and so are never read.
    pub fn skip(&mut self, len: usize) {
        self.end += len;
    }

    /// The samples in `range`, which are one segment from now on.
    pub fn read(&mut self, range: Range<usize>) -> Tensor<D> {
        let (first, last) = (self.split(range.start), self.split(range.end));
        let segments = self.segments.drain(first..last);
        let samples = join(segments.map(|(_, samples)| samples), self.dim);
        self.segments.insert(first, (range.start, samples.clone()));
        samples
    }

    /// Removes the samples from `position` on, and returns them if there are any.
    pub fn take_from(&mut self, position: usize) -> Option<Tensor<D>> {
        let first = self.split(position);
        self.end = position;
        let later = self.segments.drain(first..).map(|(_, samples)| samples);
        (later.len() > 0).then(|| join(later, self.dim))
    }

    /// Forgets all but `latest`, which ends at `end`.
    pub fn restart(&mut self, end: usize, latest: Option<Tensor<D>>) {
        let start = end - len_of(&latest, self.dim);
        self.segments = Vec::from_iter(latest.map(|samples| (start, samples)));
        self.end = end;
    }

    pub fn forget_before(&mut self, position: usize) {
        let dim = self.dim;
        self.segments
            .retain(|(start, samples)| start + samples.dims()[dim] > position);
        if let Some((start, samples)) = self.segments.first_mut()
            && *start < position
        {
            let kept = position - *start..samples.dims()[dim];
            (*start, *samples) = (position, cut(samples.clone(), dim, kept));
        }
    }

    /// Makes `position` a boundary, and returns the number of segments before it.
    fn split(&mut self, position: usize) -> usize {
        let index = self
            .segments
            .partition_point(|(start, _)| *start < position);
        let next = self.segments.get(index).map_or(self.end, |next| next.0);
        if position < next {
            let (start, samples) = &mut self.segments[index - 1];
            let later = cut(samples.clone(), self.dim, position - *start..next - *start);
            *samples = cut(samples.clone(), self.dim, 0..position - *start);
            self.segments.insert(index, (position, later));
        }
        index
    }
}
