//! Checking, cutting and joining chunks.

use std::ops::Range;

use burn::tensor::{DType, Device, Tensor};
use butterfly_plan::op::{Op, Splice};

use crate::check::{self, MAX_LEN};
use crate::{empty, operand, ops};

/// The longest chunk, and the longest kernel. One of each fits a transform.
pub const MAX_CHUNK: usize = MAX_LEN / 2;

/// What the chunks of one stream have in common.
#[derive(Clone, Debug)]
pub struct Format<const D: usize> {
    /// The axis of time.
    pub dim: usize,
    pub dtype: DType,
    pub device: Device,
    /// The argument of the constructor that has set the dtype and the device.
    source: &'static str,
    /// The shape of the first chunk.
    pub first: Option<[usize; D]>,
}

impl<const D: usize> Format<D> {
    pub fn of<const E: usize>((source, weights): (&'static str, &Tensor<E>), dim: usize) -> Self {
        Self {
            dim,
            dtype: weights.dtype(),
            device: weights.device(),
            source,
            first: None,
        }
    }

    /// Panics, and changes nothing, unless the argument `x` can be the next chunk.
    #[track_caller]
    pub fn admit(&mut self, function: &str, x: &Tensor<D>) {
        let (shape, dim, source) = (x.dims(), self.dim, self.source);
        assert!(
            x.dtype() == self.dtype,
            "{function}: `x` has dtype {:?} and `{source}` has dtype {:?}; they must be the same",
            x.dtype(),
            self.dtype,
        );
        operand::same_device(function, ("x", x.device()), (source, self.device.clone()));
        assert!(
            shape[dim] <= MAX_CHUNK,
            "{function}: `x` with shape {shape:?} has length {} along axis {dim}; it must be at \
             most 2^26 ({MAX_CHUNK})",
            shape[dim],
        );
        check::extent(function, "`x`", &shape, [dim]);
        let first = *self.first.get_or_insert(shape);
        assert!(
            with_len(first, dim, shape[dim]) == shape,
            "{function}: `x` has shape {shape:?} and the first chunk had shape {first:?}; they \
             may differ only along axis {dim}"
        );
    }

    /// The rows of the chunks' first axis, or 0 if none has come.
    pub fn batch(&self) -> usize {
        self.first.map_or(0, |shape| shape[0])
    }

    pub fn zeros<const E: usize>(&self, shape: [usize; E]) -> Tensor<E> {
        Tensor::zeros(shape, (&self.device, self.dtype))
    }
}

pub fn with_len<const D: usize>(mut shape: [usize; D], dim: usize, len: usize) -> [usize; D] {
    shape[dim] = len;
    shape
}

/// `len` zeros along `dim` for each row of `x`.
pub fn silence<const D: usize>(x: &Tensor<D>, dim: usize, len: usize) -> Tensor<D> {
    Tensor::zeros(with_len(x.dims(), dim, len), (&x.device(), x.dtype()))
}

/// A slice, which costs nothing if it is the whole.
pub fn cut<const D: usize>(x: Tensor<D>, dim: usize, range: Range<usize>) -> Tensor<D> {
    match range.len() == x.dims()[dim] {
        true => x,
        false => empty::sliced(x, dim, range),
    }
}

/// At least one piece end to end, which costs nothing if only one has values.
pub fn join<const D: usize>(pieces: impl IntoIterator<Item = Tensor<D>>, dim: usize) -> Tensor<D> {
    let (mut full, mut empty): (Vec<_>, Vec<_>) =
        pieces.into_iter().partition(|piece| piece.dims()[dim] > 0);
    match full.len() {
        0 => empty.swap_remove(0),
        1 => full.swap_remove(0),
        _ => Tensor::cat(full, dim),
    }
}

/// Lays each of `pieces` along `dim` from its start on, and returns `ranges` of their sum, in one call
/// at most. An empty range gives `None`. Every other meets a piece.
pub fn splice<const D: usize, const N: usize>(
    dim: usize,
    pieces: impl IntoIterator<Item = (usize, Option<Tensor<D>>)>,
    ranges: [Range<usize>; N],
) -> [Option<Tensor<D>>; N] {
    let place = |(start, piece): (usize, Option<Tensor<D>>)| {
        piece.map(|piece| (start..start + piece.dims()[dim], piece))
    };
    let mut pieces = Vec::from_iter(pieces.into_iter().filter_map(place));
    let meet = |a: &Range<usize>, b: &Range<usize>| a.start.max(b.start) < a.end.min(b.end);
    let mut results = ranges.each_ref().map(|range| {
        let mut terms = pieces.iter().filter(|(place, _)| meet(place, range));
        let only = terms
            .next()
            .filter(|(place, _)| place == range && terms.next().is_none());
        only.map(|(_, piece)| piece.clone())
    });
    let (outputs, missing): (Vec<_>, Vec<_>) = std::iter::zip(ranges, &mut results)
        .filter(|(range, result)| result.is_none() && !range.is_empty())
        .unzip();
    if !outputs.is_empty() {
        pieces.retain(|(place, _)| outputs.iter().any(|range| meet(place, range)));
        let (inputs, tensors): (_, Vec<_>) = pieces.into_iter().unzip();
        let map = Splice {
            dim,
            inputs,
            outputs,
        };
        for (result, part) in std::iter::zip(missing, ops::several(Op::Splice(map), tensors)) {
            *result = Some(part);
        }
    }
    results
}

/// The length along `dim`, or 0.
pub fn len_of<const D: usize>(x: &Option<Tensor<D>>, dim: usize) -> usize {
    x.as_ref().map_or(0, |x| x.dims()[dim])
}
