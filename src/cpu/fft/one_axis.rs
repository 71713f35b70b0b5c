//! The transforms along one axis.

use ndarray::{Array, AsArray, Dimension};
use num_complex::Complex;

use super::{complex_to_complex, complex_to_real, real_to_complex};
use crate::Norm;
use crate::check::{Axes, Fourier};
use crate::cpu::Real;

/// The discrete Fourier transform along `dim`: X\[k\] = Σ x\[j\]·exp(-2πi·jk/n).
///
/// `n` pads the axis with zeros or cuts it, and is its length by default.
///
/// # Panics
///
/// If `dim` is not an axis of `x`, or `n` is not from 1 to 2^27.
///
/// # Example
///
/// ```
/// use burn_butterfly::{Norm, cpu};
/// use ndarray::array;
/// use num_complex::c32;
///
/// let x = array![c32(1.0, 0.0), c32(0.0, 1.0)];
/// let spectrum = cpu::fft(&x, 0, None, Norm::Backward);
/// assert_eq!(spectrum, array![c32(1.0, 1.0), c32(1.0, -1.0)]);
/// ```
#[track_caller]
pub fn fft<'a, F: Real, D: Dimension>(
    x: impl AsArray<'a, Complex<F>, D>,
    dim: isize,
    n: Option<usize>,
    norm: Norm,
) -> Array<Complex<F>, D> {
    let axes = Axes::One(dim, n);
    complex_to_complex("cpu::fft", Fourier::Fft, x.into(), axes, norm)
}

/// The inverse of [`fft`]: x\[j\] = Σ X\[k\]·exp(2πi·jk/n), divided by n under [`Norm::Backward`].
///
/// `n` pads the axis with zeros or cuts it, and is its length by default.
///
/// # Panics
///
/// If `dim` is not an axis of `x`, or `n` is not from 1 to 2^27.
///
/// # Example
///
/// ```
/// use burn_butterfly::{Norm, cpu};
/// use ndarray::array;
/// use num_complex::c32;
///
/// let spectrum = array![c32(1.0, 1.0), c32(1.0, -1.0)];
/// let x = cpu::ifft(&spectrum, 0, None, Norm::Backward);
/// assert_eq!(x, array![c32(1.0, 0.0), c32(0.0, 1.0)]);
/// ```
#[track_caller]
pub fn ifft<'a, F: Real, D: Dimension>(
    x: impl AsArray<'a, Complex<F>, D>,
    dim: isize,
    n: Option<usize>,
    norm: Norm,
) -> Array<Complex<F>, D> {
    let axes = Axes::One(dim, n);
    complex_to_complex("cpu::ifft", Fourier::Ifft, x.into(), axes, norm)
}

/// The first n/2 + 1 bins of the [`fft`] of a real signal. The others are their conjugates.
///
/// `n` pads the axis with zeros or cuts it, and is its length by default. The imaginary parts of
/// bin 0 and, for an even n, of bin n/2 are exactly zero.
///
/// # Panics
///
/// If `dim` is not an axis of `x`, or `n` is not from 1 to 2^27.
///
/// # Example
///
/// ```
/// use burn_butterfly::{Norm, cpu};
/// use ndarray::array;
/// use num_complex::c64;
///
/// let spectrum = cpu::rfft(&array![1.0, 2.0], 0, Some(4), Norm::Backward);
/// assert_eq!(spectrum, array![c64(3.0, 0.0), c64(1.0, -2.0), c64(-1.0, 0.0)]);
/// ```
#[track_caller]
pub fn rfft<'a, F: Real, D: Dimension>(
    x: impl AsArray<'a, F, D>,
    dim: isize,
    n: Option<usize>,
    norm: Norm,
) -> Array<Complex<F>, D> {
    let axes = Axes::One(dim, n);
    real_to_complex("cpu::rfft", Fourier::Rfft, x.into(), axes, norm)
}

/// The inverse of [`rfft`]: the real signal of length `n` whose first bins are `x`.
///
/// `n` is 2·(bins - 1) by default, so an odd length must be given. The axis is padded with zeros or
/// cut to n/2 + 1 bins. The imaginary parts of bin 0 and, for an even n, of bin n/2 are ignored.
///
/// # Panics
///
/// If `dim` is not an axis of `x`, or `n` is not from 1 to 2^27.
///
/// # Example
///
/// ```
/// use burn_butterfly::{Norm, cpu};
/// use ndarray::array;
/// use num_complex::c64;
///
/// let spectrum = array![c64(3.0, 0.0), c64(1.0, -2.0), c64(-1.0, 0.0)];
/// let x = cpu::irfft(&spectrum, 0, None, Norm::Backward);
/// assert_eq!(x, array![1.0, 2.0, 0.0, 0.0]);
/// ```
#[track_caller]
pub fn irfft<'a, F: Real, D: Dimension>(
    x: impl AsArray<'a, Complex<F>, D>,
    dim: isize,
    n: Option<usize>,
    norm: Norm,
) -> Array<F, D> {
    let axes = Axes::One(dim, n);
    complex_to_real("cpu::irfft", Fourier::Irfft, x.into(), axes, norm)
}

/// The real [`fft`], of length `n`, of a signal with x\[n - j\] = conj(x\[j\]) whose first half is `x`.
///
/// Its shapes and panics are those of [`irfft`].
///
/// # Example
///
/// ```
/// use burn_butterfly::{Norm, cpu};
/// use ndarray::array;
/// use num_complex::Complex64;
///
/// let half = array![2.0, 1.0, 0.0].mapv(Complex64::from);
/// assert_eq!(cpu::hfft(&half, 0, None, Norm::Backward), array![4.0, 2.0, 0.0, 2.0]);
/// ```
#[track_caller]
pub fn hfft<'a, F: Real, D: Dimension>(
    x: impl AsArray<'a, Complex<F>, D>,
    dim: isize,
    n: Option<usize>,
    norm: Norm,
) -> Array<F, D> {
    let axes = Axes::One(dim, n);
    complex_to_real("cpu::hfft", Fourier::Hfft, x.into(), axes, norm)
}

/// The inverse of [`hfft`]: the first n/2 + 1 values of the [`ifft`] of a real spectrum.
///
/// Its shapes and panics are those of [`rfft`].
///
/// # Example
///
/// ```
/// use burn_butterfly::{Norm, cpu};
/// use ndarray::array;
/// use num_complex::Complex64;
///
/// let half = cpu::ihfft(&array![4.0, 2.0, 0.0, 2.0], 0, None, Norm::Backward);
/// assert_eq!(half, array![2.0, 1.0, 0.0].mapv(Complex64::from));
/// ```
#[track_caller]
pub fn ihfft<'a, F: Real, D: Dimension>(
    x: impl AsArray<'a, F, D>,
    dim: isize,
    n: Option<usize>,
    norm: Norm,
) -> Array<Complex<F>, D> {
    let axes = Axes::One(dim, n);
    real_to_complex("cpu::ihfft", Fourier::Ihfft, x.into(), axes, norm)
}
