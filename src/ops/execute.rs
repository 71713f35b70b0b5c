//! The backend extension: the operations that cross into Burn, and what an adapter implements.

// The code that the macro writes names Burn's deprecated NdArray backend.
#![cfg_attr(feature = "ndarray", allow(deprecated))]

use burn::backend::tensor::{FloatTensor, IntTensor};
use burn::backend::{Backend, TensorMetadata, backend_extension};

use crate::map::{BilinearMap, ExactMap, LinearMap, StageMap, parts};

/// What an adapter implements. The inputs of one call share a device, and those of one kind a
/// dtype. Each map says how their shapes agree.
///
/// Burn has a `linear` of its own on every backend, so callers write `<B as Execute>::linear`.
pub trait Execute: Backend {
    /// Returns the map's output parts, the real one first.
    fn linear(map: &LinearMap, inputs: Vec<FloatTensor<Self>>) -> Vec<FloatTensor<Self>>;

    /// A real-to-complex map along one axis, of integers taken at their value. The parts are F32.
    fn linear_int(map: &LinearMap, samples: IntTensor<Self>) -> Vec<FloatTensor<Self>>;

    /// Returns the parts of the map's output, in the dtype of `inputs`.
    ///
    /// `samples` is the signal of a `Frames` form, and `inputs` then holds only the other operand.
    /// If an operand is empty, the output is empty or zeros.
    fn bilinear(
        map: &BilinearMap,
        samples: Option<IntTensor<Self>>,
        inputs: Vec<FloatTensor<Self>>,
    ) -> Vec<FloatTensor<Self>>;

    /// Returns the map's one output.
    fn exact(map: &ExactMap, inputs: Vec<IntTensor<Self>>) -> IntTensor<Self>;

    /// Returns the map's output, in the shape of `x`.
    fn stages(
        map: &StageMap,
        x: FloatTensor<Self>,
        weights: FloatTensor<Self>,
    ) -> FloatTensor<Self>;

    /// Returns the gradients of `x` and of the weights, from that of the output of
    /// [`Self::stages`]. For an empty batch the weights' gradient is zeros.
    fn stage_gradients(
        map: &StageMap,
        x: FloatTensor<Self>,
        weights: FloatTensor<Self>,
        gradient: FloatTensor<Self>,
    ) -> [FloatTensor<Self>; 2];
}

/// [`Execute`] with one method for each arity, because the macro routes no `Vec` of tensors.
#[backend_extension(
    Flex: cfg(feature = "flex"),
    NdArray: cfg(feature = "ndarray"),
    Cube: cfg(feature = "_gpu"),
    Remote: cfg(feature = "remote"),
    Autodiff,
)]
pub trait ButterflyOps: Backend {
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

    fn int_to_complex(
        map: &LinearMap,
        x: IntTensor<Self>,
    ) -> (FloatTensor<Self>, FloatTensor<Self>);

    fn two_to_real(
        map: &BilinearMap,
        a: FloatTensor<Self>,
        b: FloatTensor<Self>,
    ) -> FloatTensor<Self>;

    fn three_to_real(
        map: &BilinearMap,
        a: FloatTensor<Self>,
        re: FloatTensor<Self>,
        im: FloatTensor<Self>,
    ) -> FloatTensor<Self>;

    fn four_to_real(
        map: &BilinearMap,
        a: FloatTensor<Self>,
        b: FloatTensor<Self>,
        c: FloatTensor<Self>,
        d: FloatTensor<Self>,
    ) -> FloatTensor<Self>;

    fn four_to_complex(
        map: &BilinearMap,
        a: FloatTensor<Self>,
        b: FloatTensor<Self>,
        c: FloatTensor<Self>,
        d: FloatTensor<Self>,
    ) -> (FloatTensor<Self>, FloatTensor<Self>);

    fn two_to_complex(
        map: &BilinearMap,
        a: FloatTensor<Self>,
        b: FloatTensor<Self>,
    ) -> (FloatTensor<Self>, FloatTensor<Self>);

    fn samples_to_complex(
        map: &BilinearMap,
        samples: IntTensor<Self>,
        weights: FloatTensor<Self>,
    ) -> (FloatTensor<Self>, FloatTensor<Self>);

    fn exact_unary(map: &ExactMap, x: IntTensor<Self>) -> IntTensor<Self>;

    fn exact_binary(map: &ExactMap, a: IntTensor<Self>, b: IntTensor<Self>) -> IntTensor<Self>;

    fn through_stages(
        map: &StageMap,
        x: FloatTensor<Self>,
        weights: FloatTensor<Self>,
    ) -> FloatTensor<Self>;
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

    fn int_to_complex(map: &LinearMap, x: IntTensor<B>) -> (FloatTensor<B>, FloatTensor<B>) {
        let shape = map.output_shape(&x.shape());
        shaped::<B, _>(B::linear_int(map, x), &shape).into()
    }

    fn two_to_real(map: &BilinearMap, a: FloatTensor<B>, b: FloatTensor<B>) -> FloatTensor<B> {
        let [output] = combine::<B, _>(map, None, vec![a, b]);
        output
    }

    fn three_to_real(
        map: &BilinearMap,
        a: FloatTensor<B>,
        re: FloatTensor<B>,
        im: FloatTensor<B>,
    ) -> FloatTensor<B> {
        let [output] = combine::<B, _>(map, None, vec![a, re, im]);
        output
    }

    fn four_to_real(
        map: &BilinearMap,
        a: FloatTensor<B>,
        b: FloatTensor<B>,
        c: FloatTensor<B>,
        d: FloatTensor<B>,
    ) -> FloatTensor<B> {
        let [output] = combine::<B, _>(map, None, vec![a, b, c, d]);
        output
    }

    fn four_to_complex(
        map: &BilinearMap,
        a: FloatTensor<B>,
        b: FloatTensor<B>,
        c: FloatTensor<B>,
        d: FloatTensor<B>,
    ) -> (FloatTensor<B>, FloatTensor<B>) {
        combine::<B, _>(map, None, vec![a, b, c, d]).into()
    }

    fn two_to_complex(
        map: &BilinearMap,
        a: FloatTensor<B>,
        b: FloatTensor<B>,
    ) -> (FloatTensor<B>, FloatTensor<B>) {
        combine::<B, _>(map, None, vec![a, b]).into()
    }

    fn samples_to_complex(
        map: &BilinearMap,
        samples: IntTensor<B>,
        weights: FloatTensor<B>,
    ) -> (FloatTensor<B>, FloatTensor<B>) {
        combine::<B, _>(map, Some(samples), vec![weights]).into()
    }

    fn exact_unary(map: &ExactMap, x: IntTensor<B>) -> IntTensor<B> {
        B::exact(map, vec![x])
    }

    fn exact_binary(map: &ExactMap, a: IntTensor<B>, b: IntTensor<B>) -> IntTensor<B> {
        B::exact(map, vec![a, b])
    }

    fn through_stages(
        map: &StageMap,
        x: FloatTensor<B>,
        weights: FloatTensor<B>,
    ) -> FloatTensor<B> {
        let shape = x.shape();
        let [output] = shaped::<B, _>(vec![B::stages(map, x, weights)], &shape);
        output
    }
}

fn apply<B: Execute, const N: usize>(
    map: &LinearMap,
    inputs: Vec<FloatTensor<B>>,
) -> [FloatTensor<B>; N] {
    let shape = map.output_shape(&inputs[0].shape());
    shaped::<B, N>(<B as Execute>::linear(map, inputs), &shape)
}

fn combine<B: Execute, const N: usize>(
    map: &BilinearMap,
    samples: Option<IntTensor<B>>,
    inputs: Vec<FloatTensor<B>>,
) -> [FloatTensor<B>; N] {
    shaped::<B, N>(B::bilinear(map, samples, inputs), map.shape(map.output))
}

/// Burn's fusion trusts declared shapes, so test builds hold every adapter to the map's.
fn shaped<B: Backend, const N: usize>(
    outputs: Vec<FloatTensor<B>>,
    shape: &[usize],
) -> [FloatTensor<B>; N] {
    debug_assert!(outputs.iter().all(|output| output.shape()[..] == *shape));
    parts(outputs)
}
