//! The operations that cross from the public functions into Burn's backends.

// The code that the macro writes names Burn's deprecated NdArray backend.
#![cfg_attr(feature = "ndarray", allow(deprecated))]

use burn::backend::tensor::{FloatTensor, IntTensor};
use burn::backend::{Backend, Dispatch, TensorMetadata, backend_extension};
use burn::tensor::{Int, Tensor};

use crate::map::{ExactMap, LinearMap};

/// What an adapter implements. The inputs of one call share a shape, a dtype and a device.
///
/// Burn has a `linear` of its own on every backend, so callers write `<B as Execute>::linear`.
pub trait Execute: Backend {
    /// Returns the map's output parts, the real one first.
    fn linear(map: &LinearMap, inputs: Vec<FloatTensor<Self>>) -> Vec<FloatTensor<Self>>;

    /// Returns the map's one output.
    fn exact(map: &ExactMap, inputs: Vec<IntTensor<Self>>) -> IntTensor<Self>;
}

/// [`Execute`] with one method for each arity, because the macro routes no `Vec` of tensors.
#[backend_extension(
    Flex: cfg(feature = "flex"),
    NdArray: cfg(feature = "ndarray"),
    Cube: cfg(feature = "_gpu"),
    Autodiff,
)]
trait ButterflyOps: Backend {
    fn real_to_real(map: &LinearMap, x: FloatTensor<Self>) -> FloatTensor<Self>;

    fn real_to_complex(
        map: &LinearMap,
        x: FloatTensor<Self>,
    ) -> (FloatTensor<Self>, FloatTensor<Self>);

    fn complex_to_real(
        map: &LinearMap,
        re: FloatTensor<Self>,
        im: FloatTensor<Self>,
    ) -> FloatTensor<Self>;

    fn complex_to_complex(
        map: &LinearMap,
        re: FloatTensor<Self>,
        im: FloatTensor<Self>,
    ) -> (FloatTensor<Self>, FloatTensor<Self>);

    fn exact_unary(map: &ExactMap, x: IntTensor<Self>) -> IntTensor<Self>;

    fn exact_binary(map: &ExactMap, a: IntTensor<Self>, b: IntTensor<Self>) -> IntTensor<Self>;
}

impl<B: Execute> ButterflyOps for B {
    fn real_to_real(map: &LinearMap, x: FloatTensor<B>) -> FloatTensor<B> {
        let [output] = apply::<B, _>(map, vec![x]);
        output
    }

    fn real_to_complex(map: &LinearMap, x: FloatTensor<B>) -> (FloatTensor<B>, FloatTensor<B>) {
        apply::<B, _>(map, vec![x]).into()
    }

    fn complex_to_real(map: &LinearMap, re: FloatTensor<B>, im: FloatTensor<B>) -> FloatTensor<B> {
        let [output] = apply::<B, _>(map, vec![re, im]);
        output
    }

    fn complex_to_complex(
        map: &LinearMap,
        re: FloatTensor<B>,
        im: FloatTensor<B>,
    ) -> (FloatTensor<B>, FloatTensor<B>) {
        apply::<B, _>(map, vec![re, im]).into()
    }

    fn exact_unary(map: &ExactMap, x: IntTensor<B>) -> IntTensor<B> {
        B::exact(map, vec![x])
    }

    fn exact_binary(map: &ExactMap, a: IntTensor<B>, b: IntTensor<B>) -> IntTensor<B> {
        B::exact(map, vec![a, b])
    }
}

fn apply<B: Execute, const N: usize>(
    map: &LinearMap,
    inputs: Vec<FloatTensor<B>>,
) -> [FloatTensor<B>; N] {
    // Burn's fusion trusts declared shapes, so test builds hold every adapter to the map's.
    let shape = cfg!(debug_assertions).then(|| map.output_shape(&inputs[0].shape()));
    let outputs = <B as Execute>::linear(map, inputs);
    if let Some(shape) = shape {
        assert!(outputs.iter().all(|output| output.shape()[..] == shape[..]));
    }
    parts(outputs)
}

/// The tensors of a list whose length the map fixes.
pub fn parts<T, const N: usize>(tensors: Vec<T>) -> [T; N] {
    tensors
        .try_into()
        .unwrap_or_else(|found: Vec<T>| unreachable!("{} parts where {N} belong", found.len()))
}

/// The real and the imaginary part of a complex tensor.
type Pair<const D: usize> = (Tensor<D>, Tensor<D>);

pub fn real_to_real<const D: usize>(map: &LinearMap, x: Tensor<D>) -> Tensor<D> {
    Tensor::from_dispatch(Dispatch::real_to_real(map, x.into_dispatch()))
}

pub fn real_to_complex<const D: usize>(map: &LinearMap, x: Tensor<D>) -> Pair<D> {
    let (re, im) = Dispatch::real_to_complex(map, x.into_dispatch());
    (Tensor::from_dispatch(re), Tensor::from_dispatch(im))
}

pub fn complex_to_real<const D: usize>(map: &LinearMap, (re, im): Pair<D>) -> Tensor<D> {
    let output = Dispatch::complex_to_real(map, re.into_dispatch(), im.into_dispatch());
    Tensor::from_dispatch(output)
}

pub fn complex_to_complex<const D: usize>(map: &LinearMap, (re, im): Pair<D>) -> Pair<D> {
    let (re, im) = Dispatch::complex_to_complex(map, re.into_dispatch(), im.into_dispatch());
    (Tensor::from_dispatch(re), Tensor::from_dispatch(im))
}

pub fn exact_unary<const D: usize>(map: &ExactMap, x: Tensor<D, Int>) -> Tensor<D, Int> {
    Tensor::from_dispatch(Dispatch::exact_unary(map, x.into_dispatch()))
}

pub fn exact_binary<const D: usize>(
    map: &ExactMap,
    a: Tensor<D, Int>,
    b: Tensor<D, Int>,
) -> Tensor<D, Int> {
    let output = Dispatch::exact_binary(map, a.into_dispatch(), b.into_dispatch());
    Tensor::from_dispatch(output)
}
