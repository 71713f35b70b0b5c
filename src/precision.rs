//! Half precision is storage: arithmetic that takes several steps is done in f32.

use burn::tensor::{DType, Tensor};

/// `x` in the dtype that its arithmetic uses.
pub fn widen<const D: usize>(x: Tensor<D>) -> Tensor<D> {
    match x.dtype() {
        DType::F16 | DType::BF16 => x.cast(DType::F32),
        _ => x,
    }
}
