//! The Walsh-Hadamard transform.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod butterflies;

use ndarray::{Array, ArrayD, ArrayViewD, AsArray, Dimension};

pub(super) use self::butterflies::transform_row;
use super::rows::{Pass, map_rows};
use super::{Float, Real, with_rank};
use crate::Norm;
use crate::check::hadamard_map;
use crate::map::{Direction, MapAxis};

/// The Walsh-Hadamard transform along `dim`, in Sylvester order:
/// X\[k\] = Σ x\[j\]·(-1)^popcount(j & k).
///
/// # Panics
///
/// If `dim` is not an axis of `x`, or its length is not a power of two from 1 to 2^27.
///
/// # Example
///
/// ```
/// use burn_butterfly::{Norm, cpu};
/// use ndarray::array;
///
/// let x = array![1.0f32, 2.0, 3.0, 4.0];
/// assert_eq!(cpu::fwht(&x, 0, Norm::Backward), array![10.0, -2.0, -4.0, 0.0]);
/// ```
#[track_caller]
pub fn fwht<'a, F: Real, D: Dimension>(
    x: impl AsArray<'a, F, D>,
    dim: isize,
    norm: Norm,
) -> Array<F, D> {
    let x = x.into().into_dyn();
    let map = hadamard_map("cpu::fwht", x.shape(), dim, norm, Direction::Forward);
    with_rank(F::real_to_real(&map, x))
}

/// The inverse of [`fwht`]: the same sums, divided by n under [`Norm::Backward`].
///
/// # Panics
///
/// If `dim` is not an axis of `x`, or its length is not a power of two from 1 to 2^27.
///
/// # Example
///
/// ```
/// use burn_butterfly::{Norm, cpu};
/// use ndarray::array;
///
/// let spectrum = array![10.0f32, -2.0, -4.0, 0.0];
/// assert_eq!(cpu::ifwht(&spectrum, 0, Norm::Backward), array![1.0, 2.0, 3.0, 4.0]);
/// ```
#[track_caller]
pub fn ifwht<'a, F: Real, D: Dimension>(
    x: impl AsArray<'a, F, D>,
    dim: isize,
    norm: Norm,
) -> Array<F, D> {
    let x = x.into().into_dyn();
    let map = hadamard_map("cpu::ifwht", x.shape(), dim, norm, Direction::Inverse);
    with_rank(F::real_to_real(&map, x))
}

/// [`Transform::Hadamard`](crate::map::Transform::Hadamard) along one axis.
pub(super) fn along_axis<F: Float>(
    inputs: &[ArrayViewD<F>],
    axis: MapAxis,
    scale: f64,
) -> Vec<ArrayD<F>> {
    let (len, scale) = (axis.len, F::rounded(scale));
    map_rows(inputs, Pass::new(axis, len, len, 1), &|| {
        let buffer_if = |needed: bool| needed.then(|| vec![F::zero(); len]);
        let mut padded = buffer_if(axis.input_len < len);
        let mut uncut = buffer_if(axis.output_len < len);
        Box::new(move |[input, _], [output, _]| {
            if let Some(padded) = &mut padded {
                padded[..input.len()].copy_from_slice(input);
            }
            let input = padded.as_deref().unwrap_or(input);
            F::hadamard_row(input, uncut.as_deref_mut().unwrap_or(output), scale);
            if let Some(uncut) = &uncut {
                output.copy_from_slice(&uncut[..output.len()]);
            }
        })
    })
}
