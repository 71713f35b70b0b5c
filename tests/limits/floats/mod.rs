//! A Fourier transform, a filter or a layer refuses a size past its limits before it allocates.

mod costs;
mod layers;
mod transforms;

use burn::tensor::{DType, Device, Shape, Tensor};

use crate::assert_refused_at_once;

const MAX_LEN: usize = 1 << 27;

/// `call` must be refused by a message that starts with `function` and goes on with `cause`.
#[track_caller]
fn refused<T>(function: &str, cause: &str, call: impl FnOnce() -> T) {
    assert_refused_at_once(&format!("{function}: {cause}"), || drop(call()));
}

fn too_long(argument: &str, len: usize) -> String {
    format!("`{argument}` = {len} must be from 1 to 2^27")
}

fn too_many(what: &str, shape: &[usize], origin: &str) -> String {
    format!("shape {shape:?}, from {origin}, has too many {what}")
}

/// One value, broadcast. It is F16, so that a call which widens it too soon is caught.
fn real<const D: usize>(shape: [usize; D]) -> Tensor<D> {
    Tensor::<D>::zeros([1; D], (&Device::flex(), DType::F16)).expand(Shape::new(shape))
}
