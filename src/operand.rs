//! Checks on what only a Burn tensor has: a dtype and a device. [`crate::check`] sees to shapes.

use burn::tensor::kind::Basic;
use burn::tensor::{DType, Device, Int, Tensor};

use crate::check::WordType;

#[track_caller]
pub fn float<const D: usize>(function: &str, argument: &str, tensor: &Tensor<D>) {
    float_dtype(function, argument, tensor.dtype());
}

#[track_caller]
pub fn float_dtype(function: &str, argument: &str, dtype: DType) {
    assert!(
        matches!(dtype, DType::F16 | DType::BF16 | DType::F32 | DType::F64),
        "{function}: `{argument}` has dtype {dtype:?}; it must be F16, BF16, F32 or F64"
    );
}

#[track_caller]
pub fn word<const D: usize>(function: &str, argument: &str, tensor: &Tensor<D, Int>) -> WordType {
    let dtype = tensor.dtype();
    assert!(
        matches!(dtype, DType::I32 | DType::U32 | DType::I64 | DType::U64),
        "{function}: `{argument}` has dtype {dtype:?}; it must be I32, U32, I64 or U64"
    );
    WordType {
        bits: 8 * dtype.size() as u32,
        signed: matches!(dtype, DType::I32 | DType::I64),
    }
}

/// Two named arguments must share a dtype and a device.
#[track_caller]
pub fn alike<const D: usize, const E: usize, K: Basic>(
    function: &str,
    (a_name, a): (&str, &Tensor<D, K>),
    (b_name, b): (&str, &Tensor<E, K>),
) {
    assert!(
        a.dtype() == b.dtype(),
        "{function}: `{a_name}` has dtype {:?} and `{b_name}` has dtype {:?}; they must be the same",
        a.dtype(),
        b.dtype(),
    );
    same_device(function, (a_name, a.device()), (b_name, b.device()));
}

#[track_caller]
pub fn same_device(function: &str, (a_name, a): (&str, Device), (b_name, b): (&str, Device)) {
    assert!(
        a == b,
        "{function}: `{a_name}` is on {a:?} and `{b_name}` is on {b:?}; they must be on one device"
    );
}
