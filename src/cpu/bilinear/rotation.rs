//! A [`Rotation`] and its two gradients.

use std::iter::zip;

use butterfly_plan::op::{Operand, Rotation};
use ndarray::{ArrayD, ArrayViewD, Axis};

use crate::cpu::{Float, hadamard};

pub(super) fn rotation<F: Float>(
    output: Operand,
    form: &Rotation,
    inputs: &[ArrayViewD<F>],
) -> ArrayD<F> {
    let (dim, first, second) = (form.dim, &inputs[0], &inputs[1]);
    let shape = match (output, form.weights_last) {
        (Operand::Result, _) | (Operand::Weights, true) => form.shape.clone(),
        (Operand::Signal, _) | (Operand::Weights, false) => form.shape.transposed(),
    };
    let transform = |x: &ArrayViewD<F>| hadamard::along_axis(x, dim, &shape, form.scale);
    match (output, form.weights_last) {
        (Operand::Result, false) => transform(&(first * second).view()),
        (Operand::Result, true) => transform(first) * second,
        (Operand::Signal, false) => transform(second) * first,
        (Operand::Signal, true) => transform(&(second * first).view()),
        (Operand::Weights, false) => summed_products(first, &transform(second).view(), dim),
        (Operand::Weights, true) => summed_products(&transform(first).view(), second, dim),
    }
}

/// a·b summed over every axis but `dim`: in f64, or the error would grow with the batch.
fn summed_products<F: Float>(a: &ArrayViewD<F>, b: &ArrayViewD<F>, dim: usize) -> ArrayD<F> {
    let mut shape = vec![1; a.ndim()];
    shape[dim] = a.shape()[dim];
    let mut sums = vec![0.0; shape[dim]];
    for (a, b) in zip(a.lanes(Axis(dim)), b.lanes(Axis(dim))) {
        for (sum, (a, b)) in zip(&mut sums, zip(a, b)) {
            *sum += a.widened() * b.widened();
        }
    }
    let sums = sums.into_iter().map(F::rounded).collect();
    ArrayD::from_shape_vec(shape, sums).expect("there is a sum for each weight")
}
