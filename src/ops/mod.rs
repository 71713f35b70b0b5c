//! What the public functions call: each takes Burn tensors to the adapter of their device.

mod execute;

use burn::backend::{Dispatch, DispatchTensor, TensorMetadata};
use burn::tensor::kind::Basic;
use burn::tensor::{Int, Tensor};

use self::execute::ButterflyOps;
pub use self::execute::Execute;
use crate::features;
use crate::map::{BilinearMap, ExactMap, Form, LinearMap, Operand, StageMap};

/// The real and the imaginary part of a complex tensor.
type Pair<const D: usize> = (Tensor<D>, Tensor<D>);

pub fn real_to_real<const D: usize>(map: &LinearMap, x: Tensor<D>) -> Tensor<D> {
    Tensor::from_dispatch(Dispatch::real_to_real(map, lower(x)))
}

pub fn real_to_complex<const D: usize>(map: &LinearMap, x: Tensor<D>) -> Pair<D> {
    let (re, im) = Dispatch::real_to_complex(map, lower(x));
    (Tensor::from_dispatch(re), Tensor::from_dispatch(im))
}

pub fn complex_to_real<const D: usize>(map: &LinearMap, (re, im): Pair<D>) -> Tensor<D> {
    let output = Dispatch::complex_to_real(map, lower(re), lower(im));
    Tensor::from_dispatch(output)
}

pub fn complex_to_complex<const D: usize>(map: &LinearMap, (re, im): Pair<D>) -> Pair<D> {
    let (re, im) = Dispatch::complex_to_complex(map, lower(re), lower(im));
    (Tensor::from_dispatch(re), Tensor::from_dispatch(im))
}

pub fn int_to_complex<const D: usize>(map: &LinearMap, x: Tensor<D, Int>) -> Pair<D> {
    let (re, im) = Dispatch::int_to_complex(map, lower(x));
    (Tensor::from_dispatch(re), Tensor::from_dispatch(im))
}

pub fn convolve<const D: usize>(map: &BilinearMap, x: Tensor<D>, kernel: Tensor<D>) -> Tensor<D> {
    gated_convolve(map, x, kernel, [None, None])
}

/// `gates` are those that the map names.
pub fn gated_convolve<const D: usize>(
    map: &BilinearMap,
    x: Tensor<D>,
    kernel: Tensor<D>,
    gates: [Option<Tensor<D>>; 2],
) -> Tensor<D> {
    let (x, kernel) = (lower(x), lower(kernel));
    Tensor::from_dispatch(match gates.map(|gate| gate.map(lower)) {
        [None, None] => Dispatch::two_to_real(map, x, kernel),
        [Some(gate), None] | [None, Some(gate)] => Dispatch::three_to_real(map, x, kernel, gate),
        [Some(first), Some(last)] => Dispatch::four_to_real(map, x, kernel, first, last),
    })
}

pub fn mix<const D: usize>(signal: Pair<D>, weights: Pair<D>) -> Pair<D> {
    let mut shapes = [&signal.0, &weights.0, &signal.0].map(|part| part.dims().to_vec());
    shapes[2][1] = shapes[1][1];
    let map = BilinearMap {
        form: Form::Mix,
        shapes,
        output: Operand::Result,
    };
    complex_product(&map, signal, weights)
}

pub fn complex_product<const D: usize>(
    map: &BilinearMap,
    signal: Pair<D>,
    weights: Pair<D>,
) -> Pair<D> {
    let [a, b, c, d] = [signal.0, signal.1, weights.0, weights.1].map(lower);
    let (re, im) = Dispatch::four_to_complex(map, a, b, c, d);
    (Tensor::from_dispatch(re), Tensor::from_dispatch(im))
}

pub fn filter<const D: usize>(map: &BilinearMap, x: Tensor<D>, (re, im): Pair<D>) -> Tensor<D> {
    let (re, im) = (lower(re), lower(im));
    Tensor::from_dispatch(Dispatch::three_to_real(map, lower(x), re, im))
}

pub fn frames(map: &BilinearMap, x: Tensor<2>, window: Tensor<1>) -> Pair<3> {
    let (re, im) = Dispatch::two_to_complex(map, lower(x), lower(window));
    (Tensor::from_dispatch(re), Tensor::from_dispatch(im))
}

pub fn frames_int(map: &BilinearMap, x: Tensor<2, Int>, window: Tensor<1>) -> Pair<3> {
    let (re, im) = Dispatch::samples_to_complex(map, lower(x), lower(window));
    (Tensor::from_dispatch(re), Tensor::from_dispatch(im))
}

pub fn overlap_add(map: &BilinearMap, window: Tensor<1>, (re, im): Pair<3>) -> Tensor<2> {
    let (re, im) = (lower(re), lower(im));
    Tensor::from_dispatch(Dispatch::three_to_real(map, lower(window), re, im))
}

pub fn exact_unary<const D: usize>(map: &ExactMap, x: Tensor<D, Int>) -> Tensor<D, Int> {
    Tensor::from_dispatch(Dispatch::exact_unary(map, lower(x)))
}

pub fn exact_binary<const D: usize>(
    map: &ExactMap,
    a: Tensor<D, Int>,
    b: Tensor<D, Int>,
) -> Tensor<D, Int> {
    let output = Dispatch::exact_binary(map, lower(a), lower(b));
    Tensor::from_dispatch(output)
}

pub fn stages<const D: usize, const W: usize>(
    map: &StageMap,
    x: Tensor<D>,
    weights: Tensor<W>,
) -> Tensor<D> {
    let output = Dispatch::through_stages(map, lower(x), lower(weights));
    Tensor::from_dispatch(output)
}

fn lower<const D: usize, K: Basic>(tensor: Tensor<D, K>) -> DispatchTensor {
    let tensor = tensor.into_dispatch();
    features::require(&tensor.device());
    tensor
}
