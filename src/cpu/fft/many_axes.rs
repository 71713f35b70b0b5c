//! The transforms along several axes.

use ndarray::{Array, AsArray, Dimension};
use num_complex::Complex;

use super::{complex_to_complex, complex_to_real, real_to_complex};
use crate::Norm;
use crate::check::{Axes, Fourier};
use crate::cpu::Real;

/// The Fourier transform along each of `dims`: `X[k] = Σ x[j]·exp(-2πi·Σₐ jₐkₐ/nₐ)`.
///
/// `sizes` pads those axes with zeros or cuts them, and is their lengths by default.
///
/// # Panics
///
/// If `dims` is empty, or names an axis twice or one that `x` lacks; or if `sizes` has not one entry
/// for each of `dims`, or a length is not from 1 to 2^27.
///
/// # Example
///
/// ```
/// use burn_butterfly::{Norm, cpu};
/// use ndarray::array;
/// use num_complex::Complex64;
///
/// let image = array![[1.0, 2.0], [3.0, 4.0]].mapv(Complex64::from);
/// let spectrum = cpu::fftn(&image, &[0, 1], None, Norm::Backward);
/// assert_eq!(spectrum, array![[10.0, -2.0], [-4.0, 0.0]].mapv(Complex64::from));
/// ```
#[track_caller]
pub fn fftn<'a, F: Real, D: Dimension>(
    x: impl AsArray<'a, Complex<F>, D>,
    dims: &[isize],
    sizes: Option<&[usize]>,
    norm: Norm,
) -> Array<Complex<F>, D> {
    let axes = Axes::Listed(dims, sizes);
    complex_to_complex("cpu::fftn", Fourier::Fft, x.into(), axes, norm)
}

/// The inverse of [`fftn`]: `x[j] = Σ X[k]·exp(2πi·Σₐ jₐkₐ/nₐ)`, divided by the product of the
/// lengths under [`Norm::Backward`].
///
/// Its shapes and panics are those of [`fftn`].
///
/// # Example
///
/// ```
/// use burn_butterfly::{Norm, cpu};
/// use ndarray::array;
/// use num_complex::Complex64;
///
/// let spectrum = array![[10.0, -2.0], [-4.0, 0.0]].mapv(Complex64::from);
/// let image = cpu::ifftn(&spectrum, &[0, 1], None, Norm::Backward);
/// assert_eq!(image, array![[1.0, 2.0], [3.0, 4.0]].mapv(Complex64::from));
/// ```
#[track_caller]
pub fn ifftn<'a, F: Real, D: Dimension>(
    x: impl AsArray<'a, Complex<F>, D>,
    dims: &[isize],
    sizes: Option<&[usize]>,
    norm: Norm,
) -> Array<Complex<F>, D> {
    let axes = Axes::Listed(dims, sizes);
    complex_to_complex("cpu::ifftn", Fourier::Ifft, x.into(), axes, norm)
}

/// The [`fftn`] of a real array, with only the first n/2 + 1 bins along the last of `dims`.
///
/// # Panics
///
/// As [`fftn`] does.
///
/// # Example
///
/// ```
/// use burn_butterfly::{Norm, cpu};
/// use ndarray::array;
///
/// let image = array![[1.0, 2.0], [3.0, 4.0], [5.0, 6.0], [7.0, 8.0]];
/// let spectrum = cpu::rfftn(&image, &[1, 0], None, Norm::Backward);
/// assert_eq!(spectrum.dim(), (3, 2));
/// assert_eq!(cpu::irfftn(&spectrum, &[1, 0], None, Norm::Backward), image);
/// ```
#[track_caller]
pub fn rfftn<'a, F: Real, D: Dimension>(
    x: impl AsArray<'a, F, D>,
    dims: &[isize],
    sizes: Option<&[usize]>,
    norm: Norm,
) -> Array<Complex<F>, D> {
    let axes = Axes::Listed(dims, sizes);
    real_to_complex("cpu::rfftn", Fourier::Rfft, x.into(), axes, norm)
}

/// The inverse of [`rfftn`]: the real array with the lengths `sizes` along `dims`.
///
/// The last size is 2·(bins - 1) by default, so an odd one must be given. The others default to
/// their axes' lengths.
///
/// # Panics
///
/// As [`fftn`] does.
///
/// # Example
///
/// ```
/// use burn_butterfly::{Norm, cpu};
/// use ndarray::array;
/// use num_complex::Complex64;
///
/// let spectrum = array![[10.0, -2.0], [-4.0, 0.0]].mapv(Complex64::from);
/// let image = cpu::irfftn(&spectrum, &[0, 1], None, Norm::Backward);
/// assert_eq!(image, array![[1.0, 2.0], [3.0, 4.0]]);
/// ```
#[track_caller]
pub fn irfftn<'a, F: Real, D: Dimension>(
    x: impl AsArray<'a, Complex<F>, D>,
    dims: &[isize],
    sizes: Option<&[usize]>,
    norm: Norm,
) -> Array<F, D> {
    let axes = Axes::Listed(dims, sizes);
    complex_to_real("cpu::irfftn", Fourier::Irfft, x.into(), axes, norm)
}

/// [`fftn`] along the last two axes.
///
/// # Panics
///
/// If `x` has fewer than two axes, or a length is not from 1 to 2^27.
///
/// # Example
///
/// ```
/// use burn_butterfly::{Norm, cpu};
/// use ndarray::array;
/// use num_complex::Complex64;
///
/// let image = array![[1.0, 2.0], [3.0, 4.0]].mapv(Complex64::from);
/// let spectrum = cpu::fft2(&image, None, Norm::Backward);
/// assert_eq!(spectrum, array![[10.0, -2.0], [-4.0, 0.0]].mapv(Complex64::from));
/// ```
#[track_caller]
pub fn fft2<'a, F: Real, D: Dimension>(
    x: impl AsArray<'a, Complex<F>, D>,
    sizes: Option<[usize; 2]>,
    norm: Norm,
) -> Array<Complex<F>, D> {
    let axes = Axes::LastTwo(sizes);
    complex_to_complex("cpu::fft2", Fourier::Fft, x.into(), axes, norm)
}

/// [`ifftn`] along the last two axes.
///
/// # Panics
///
/// As [`fft2`] does.
///
/// # Example
///
/// ```
/// use burn_butterfly::{Norm, cpu};
/// use ndarray::array;
/// use num_complex::Complex64;
///
/// let spectrum = array![[10.0, -2.0], [-4.0, 0.0]].mapv(Complex64::from);
/// let image = cpu::ifft2(&spectrum, None, Norm::Backward);
/// assert_eq!(image, array![[1.0, 2.0], [3.0, 4.0]].mapv(Complex64::from));
/// ```
#[track_caller]
pub fn ifft2<'a, F: Real, D: Dimension>(
    x: impl AsArray<'a, Complex<F>, D>,
    sizes: Option<[usize; 2]>,
    norm: Norm,
) -> Array<Complex<F>, D> {
    let axes = Axes::LastTwo(sizes);
    complex_to_complex("cpu::ifft2", Fourier::Ifft, x.into(), axes, norm)
}

/// [`rfftn`] along the last two axes, of which it halves the last.
///
/// # Panics
///
/// As [`fft2`] does.
///
/// # Example
///
/// ```
/// use burn_butterfly::{Norm, cpu};
/// use ndarray::array;
///
/// let half = cpu::rfft2(&array![[1.0, 2.0], [3.0, 4.0]], Some([4, 8]), Norm::Backward);
/// assert_eq!((half.dim(), half[[0, 0]].re), ((4, 5), 10.0));
/// ```
#[track_caller]
pub fn rfft2<'a, F: Real, D: Dimension>(
    x: impl AsArray<'a, F, D>,
    sizes: Option<[usize; 2]>,
    norm: Norm,
) -> Array<Complex<F>, D> {
    let axes = Axes::LastTwo(sizes);
    real_to_complex("cpu::rfft2", Fourier::Rfft, x.into(), axes, norm)
}

/// [`irfftn`] along the last two axes.
///
/// # Panics
///
/// As [`fft2`] does.
///
/// # Example
///
/// ```
/// use burn_butterfly::{Norm, cpu};
/// use ndarray::array;
/// use num_complex::Complex64;
///
/// let spectrum = array![[10.0, -2.0], [-4.0, 0.0]].mapv(Complex64::from);
/// let image = cpu::irfft2(&spectrum, None, Norm::Backward);
/// assert_eq!(image, array![[1.0, 2.0], [3.0, 4.0]]);
/// ```
#[track_caller]
pub fn irfft2<'a, F: Real, D: Dimension>(
    x: impl AsArray<'a, Complex<F>, D>,
    sizes: Option<[usize; 2]>,
    norm: Norm,
) -> Array<F, D> {
    let axes = Axes::LastTwo(sizes);
    complex_to_real("cpu::irfft2", Fourier::Irfft, x.into(), axes, norm)
}
