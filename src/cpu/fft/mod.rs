//! The public Fourier transforms.

mod many_axes;
mod one_axis;

use ndarray::{Array, ArrayView, Dimension};
use num_complex::Complex;

pub use self::many_axes::{fft2, fftn, ifft2, ifftn, irfft2, irfftn, rfft2, rfftn};
pub use self::one_axis::{fft, hfft, ifft, ihfft, irfft, rfft};
use super::{Real, with_rank};
use crate::Norm;
use crate::check::{Axes, Fourier, fourier_map};

#[track_caller]
fn complex_to_complex<F: Real, D: Dimension>(
    function: &str,
    kind: Fourier,
    x: ArrayView<Complex<F>, D>,
    axes: Axes,
    norm: Norm,
) -> Array<Complex<F>, D> {
    let map = fourier_map(function, kind, x.shape(), axes, norm);
    with_rank(F::complex_to_complex(&map, x.into_dyn()))
}

#[track_caller]
fn real_to_complex<F: Real, D: Dimension>(
    function: &str,
    kind: Fourier,
    x: ArrayView<F, D>,
    axes: Axes,
    norm: Norm,
) -> Array<Complex<F>, D> {
    let map = fourier_map(function, kind, x.shape(), axes, norm);
    with_rank(F::real_to_complex(&map, x.into_dyn()))
}

#[track_caller]
fn complex_to_real<F: Real, D: Dimension>(
    function: &str,
    kind: Fourier,
    x: ArrayView<Complex<F>, D>,
    axes: Axes,
    norm: Norm,
) -> Array<F, D> {
    let map = fourier_map(function, kind, x.shape(), axes, norm);
    with_rank(F::complex_to_real(&map, x.into_dyn()))
}
