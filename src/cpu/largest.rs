//! The largest value along an axis.

use ndarray::{ArrayD, ArrayViewD, Axis};

use super::Float;

/// A NaN wins. The axis is not empty, and stays with a length of 1.
pub(crate) fn largest<F: Float>(dim: usize, x: &ArrayViewD<F>) -> ArrayD<F> {
    let larger = |a: F, &b: &F| match b.widened() > a.widened() || b.widened().is_nan() {
        true => b,
        false => a,
    };
    let least = F::rounded(f64::NEG_INFINITY);
    let largest = x.map_axis(Axis(dim), |row| row.iter().fold(least, larger));
    largest
        .insert_axis(Axis(dim))
        .as_standard_layout()
        .into_owned()
}
