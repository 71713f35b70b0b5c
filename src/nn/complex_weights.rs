//! The complex parameter that the spectral layers keep as two real ones.

use burn::module::Param;
use burn::tensor::{DType, Tensor};

use crate::{check, operand};

/// A layer's weights, in the dtype of the arithmetic on `input`.
///
/// The fields are public and backends trust a map, so the parts are checked at every call.
#[track_caller]
pub fn complex_weights<const D: usize, const W: usize>(
    function: &str,
    input: &Tensor<D>,
    weight_re: &Param<Tensor<W>>,
    weight_im: &Param<Tensor<W>>,
) -> (Tensor<W>, Tensor<W>) {
    operand::float(function, "input", input);
    let (re, im) = (weight_re.val().dequantize(), weight_im.val().dequantize());
    let (re_shape, im_shape) = (re.dims(), im.dims());
    assert!(
        re_shape == im_shape && !re_shape.contains(&0),
        "{function}: `weight_re` has shape {re_shape:?} and `weight_im` has shape {im_shape:?}; \
         they must be the same, and not empty"
    );
    check::elements(function, "`weight_re`", &re_shape);
    for (name, part) in [("weight_re", &re), ("weight_im", &im)] {
        operand::float(function, name, part);
        operand::same_device(function, ("input", input.device()), (name, part.device()));
    }
    let dtype = match input.dtype() {
        DType::F64 => DType::F64,
        _ => DType::F32,
    };
    (re.cast(dtype), im.cast(dtype))
}
