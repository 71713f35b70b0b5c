//! Changes of shape that keep an empty tensor in the autodiff graph.
//!
//! Burn's `slice` returns a new, untracked tensor when its result is empty.

use std::ops::Range;

use burn::backend::{Dispatch, ops::FloatTensorOps};
use burn::tensor::{Tensor, ops::PadMode};

/// `Tensor::reshape` would take an empty axis to mean the length that the axis had.
pub fn reshaped<const D: usize, const E: usize>(
    x: Tensor<D>,
    shape: impl AsRef<[usize]>,
) -> Tensor<E> {
    Tensor::from_dispatch(Dispatch::float_reshape(
        x.into_dispatch(),
        shape.as_ref().into(),
    ))
}

/// The part of `x` in `range` along `dim`.
pub fn sliced<const D: usize>(x: Tensor<D>, dim: usize, range: Range<usize>) -> Tensor<D> {
    let mut shape = x.dims();
    if !shape.contains(&0) {
        return x.slice_dim(dim, range);
    }
    shape[dim] = range.len();
    reshaped(x, shape)
}

/// `x`, cut or followed by zeros to have length `len` along `dim`.
pub fn resized<const D: usize>(x: Tensor<D>, dim: usize, len: usize) -> Tensor<D> {
    let mut shape = x.dims();
    let given = std::mem::replace(&mut shape[dim], len);
    if given == len {
        x
    } else if shape.contains(&0) {
        reshaped(x, shape)
    } else if given > len {
        x.slice_dim(dim, 0..len)
    } else {
        let mut margins = [(0, 0); D];
        margins[dim].1 = len - given;
        x.pad(margins, PadMode::Constant(0.0))
    }
}
