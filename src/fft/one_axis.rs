//! The transforms along one axis.

use burn::tensor::{AsIndex, Int, Tensor};

use super::{complex_to_complex, complex_to_real, real_to_complex};
use crate::check::{Axes, Fourier, fourier_map};
use crate::{ComplexTensor, Norm, ops};

/// The discrete Fourier transform along `dim`: `X[k] = Σ x[j]·exp(-2πi·jk/n)`, scaled by `norm`.
///
/// `x` is a [`ComplexTensor`] or a real tensor. For a real one, [`rfft`] does half the work.
///
/// # Shapes
///
/// Axis `dim` is padded with zeros or cut to `n`, which is its own length by default. The result
/// has `n` bins there.
///
/// # Panics
///
/// If `dim` is not an axis of `x`, `n` is not from 1 to 2^27, or `x` is not F16, BF16, F32 or F64.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::{Norm, fft};
///
/// let delayed = Tensor::<1>::from_floats([0.0, 1.0], &Device::flex());
/// let (re, im) = fft::fft(delayed, 0, Some(4), Norm::Backward).into_parts();
/// assert_eq!(re.try_into_vec_as::<f32>().unwrap(), [1.0, 0.0, -1.0, 0.0]);
/// assert_eq!(im.try_into_vec_as::<f32>().unwrap(), [0.0, -1.0, 0.0, 1.0]);
/// ```
#[track_caller]
pub fn fft<const D: usize>(
    x: impl Into<ComplexTensor<D>>,
    dim: impl AsIndex,
    n: Option<usize>,
    norm: Norm,
) -> ComplexTensor<D> {
    let axes = Axes::One(dim.as_index(), n);
    complex_to_complex("fft", Fourier::Fft, x.into(), axes, norm)
}

/// The inverse of [`fft`] along `dim`: `x[j] = Σ X[k]·exp(2πi·jk/n)`, scaled by `norm` (by 1/n for
/// [`Norm::Backward`]).
///
/// # Shapes
///
/// Axis `dim` is padded with zeros or cut to `n`, which is its own length by default. The result
/// has `n` values there.
///
/// # Panics
///
/// If `dim` is not an axis of `x`, `n` is not from 1 to 2^27, or `x` is not F16, BF16, F32 or F64.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::{Norm, fft};
///
/// let flat = Tensor::<1>::ones([4], &Device::flex());
/// let impulse = fft::ifft(flat, 0, None, Norm::Backward).re();
/// assert_eq!(impulse.try_into_vec_as::<f32>().unwrap(), [1.0, 0.0, 0.0, 0.0]);
/// ```
#[track_caller]
pub fn ifft<const D: usize>(
    x: impl Into<ComplexTensor<D>>,
    dim: impl AsIndex,
    n: Option<usize>,
    norm: Norm,
) -> ComplexTensor<D> {
    let axes = Axes::One(dim.as_index(), n);
    complex_to_complex("ifft", Fourier::Ifft, x.into(), axes, norm)
}

/// The Fourier transform of a real tensor along `dim`: the bins `k ≤ n/2` of [`fft`]. The others
/// are their conjugates.
///
/// The imaginary parts of bin 0 and, for even `n`, of bin `n/2` are exactly zero.
///
/// # Shapes
///
/// Axis `dim` is padded with zeros or cut to `n`, which is its own length by default. The result
/// has `n/2 + 1` bins there.
///
/// # Panics
///
/// If `dim` is not an axis of `x`, `n` is not from 1 to 2^27, or `x` is not F16, BF16, F32 or F64.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::{Norm, fft};
///
/// let frames = Tensor::<2>::ones([10, 400], &Device::flex());
/// let spectra = fft::rfft(frames, -1, Some(512), Norm::Backward);
/// assert_eq!(spectra.dims(), [10, 257]);
/// assert_eq!(spectra.re().max().into_scalar::<f32>(), 400.0);
/// ```
#[track_caller]
pub fn rfft<const D: usize>(
    x: Tensor<D>,
    dim: impl AsIndex,
    n: Option<usize>,
    norm: Norm,
) -> ComplexTensor<D> {
    let axes = Axes::One(dim.as_index(), n);
    real_to_complex("rfft", Fourier::Rfft, x, axes, norm)
}

/// [`rfft`] of integer samples of any dtype, taken at their value. The result is F32.
///
/// A GPU converts each sample as it reads it, so no float copy of `x` is made.
///
/// # Shapes
///
/// As for [`rfft`].
///
/// # Panics
///
/// If `dim` is not an axis of `x`, or `n` is not from 1 to 2^27.
///
/// # Example
///
/// ```
/// use burn::tensor::{DType, Device, Int, Tensor};
/// use burn_butterfly::{Norm, fft};
///
/// let pcm = Tensor::<1, Int>::from_data([30_000, -30_000], (&Device::flex(), DType::I16));
/// let spectrum = fft::rfft_int(pcm, 0, None, Norm::Backward);
/// assert_eq!(spectrum.re().try_into_vec_as::<f32>().unwrap(), [0.0, 60_000.0]);
/// ```
#[track_caller]
pub fn rfft_int<const D: usize>(
    x: Tensor<D, Int>,
    dim: impl AsIndex,
    n: Option<usize>,
    norm: Norm,
) -> ComplexTensor<D> {
    let axes = Axes::One(dim.as_index(), n);
    let map = fourier_map("rfft_int", Fourier::Rfft, &x.dims(), axes, norm);
    ComplexTensor::from_like_parts(ops::complex(&map, x))
}

/// The inverse of [`rfft`] along `dim`: [`ifft`] of the spectrum that `X[n - k] = conj(X[k])`
/// completes.
///
/// The imaginary parts of bin 0 and, for even `n`, of bin `n/2` are ignored.
///
/// # Shapes
///
/// Axis `dim` is padded with zeros or cut to `n/2 + 1` bins, and the result has `n` values there.
/// `n` is `2·(bins - 1)` by default, so a signal of odd length needs it given.
///
/// # Panics
///
/// If `dim` is not an axis of `x`, `n` is not from 1 to 2^27, or `x` is not F16, BF16, F32 or F64.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::{Norm, fft};
///
/// let signal = Tensor::<1>::from_floats([1.0, 2.0, 3.0, 4.0], &Device::flex());
/// let spectrum = fft::rfft(signal, 0, None, Norm::Backward);
/// let restored = fft::irfft(spectrum, 0, None, Norm::Backward);
/// assert_eq!(restored.try_into_vec_as::<f32>().unwrap(), [1.0, 2.0, 3.0, 4.0]);
/// ```
#[track_caller]
pub fn irfft<const D: usize>(
    x: ComplexTensor<D>,
    dim: impl AsIndex,
    n: Option<usize>,
    norm: Norm,
) -> Tensor<D> {
    let axes = Axes::One(dim.as_index(), n);
    complex_to_real("irfft", Fourier::Irfft, x, axes, norm)
}

/// The Fourier transform along `dim` of a signal with `x[n - j] = conj(x[j])`, given its first half:
/// `X[k] = Σ x[j]·exp(-2πi·jk/n)`, which is real, scaled by `norm`.
///
/// The imaginary parts of value 0 and, for even `n`, of value `n/2` are ignored.
///
/// # Shapes
///
/// Axis `dim` is padded with zeros or cut to `n/2 + 1` values, and the result has `n` bins there.
/// `n` is `2·(values - 1)` by default, so an odd length must be given.
///
/// # Panics
///
/// As [`fft`] does.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::{Norm, fft};
///
/// let spectrum = Tensor::<1>::from_floats([1.0, 2.0, 3.0, 4.0], &Device::flex());
/// let half_signal = fft::ihfft(spectrum, 0, None, Norm::Backward);
/// assert_eq!(half_signal.dims(), [3]);
/// let restored = fft::hfft(half_signal, 0, None, Norm::Backward);
/// assert_eq!(restored.try_into_vec_as::<f32>().unwrap(), [1.0, 2.0, 3.0, 4.0]);
/// ```
#[track_caller]
pub fn hfft<const D: usize>(
    x: ComplexTensor<D>,
    dim: impl AsIndex,
    n: Option<usize>,
    norm: Norm,
) -> Tensor<D> {
    let axes = Axes::One(dim.as_index(), n);
    complex_to_real("hfft", Fourier::Hfft, x, axes, norm)
}

/// The inverse of [`hfft`] along `dim`: the values `j ≤ n/2` of the [`ifft`] of a real tensor.
///
/// # Shapes
///
/// Axis `dim` is padded with zeros or cut to `n`, which is its own length by default. The result
/// has `n/2 + 1` values there.
///
/// # Panics
///
/// As [`fft`] does.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::{Norm, fft};
///
/// let spectrum = Tensor::<1>::from_floats([0.0, 4.0, 0.0, 0.0], &Device::flex());
/// let (re, im) = fft::ihfft(spectrum, 0, None, Norm::Backward).into_parts();
/// assert_eq!(re.try_into_vec_as::<f32>().unwrap(), [1.0, 0.0, -1.0]);
/// assert_eq!(im.try_into_vec_as::<f32>().unwrap(), [0.0, 1.0, 0.0]);
/// ```
#[track_caller]
pub fn ihfft<const D: usize>(
    x: Tensor<D>,
    dim: impl AsIndex,
    n: Option<usize>,
    norm: Norm,
) -> ComplexTensor<D> {
    let axes = Axes::One(dim.as_index(), n);
    real_to_complex("ihfft", Fourier::Ihfft, x, axes, norm)
}
