//! Fourier transforms along one axis, with the meaning of `torch.fft`.
//!
//! The forward sign is exp(-2πi·jk/n). The argument `n` pads the input with zeros or cuts it, at
//! no extra cost, and [`Norm`] says which direction is scaled. The backward pass of each function
//! is one more transform, and saves no tensor.

use burn::tensor::{AsIndex, Tensor};

use crate::check::{self, Fourier};
use crate::map::LinearMap;
use crate::{ComplexTensor, Norm, operand, ops};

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
/// If `dim` is not an axis of `x`, or `n` is not from 1 to 2^27.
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
    let x = x.into();
    let map = along_one_axis("fft", &x.dims(), dim, n, norm, Fourier::Fft);
    ComplexTensor::from_like_parts(ops::complex_to_complex(&map, x.into_parts()))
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
/// If `dim` is not an axis of `x`, or `n` is not from 1 to 2^27.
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
    let x = x.into();
    let map = along_one_axis("ifft", &x.dims(), dim, n, norm, Fourier::Ifft);
    ComplexTensor::from_like_parts(ops::complex_to_complex(&map, x.into_parts()))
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
/// ```
#[track_caller]
pub fn rfft<const D: usize>(
    x: Tensor<D>,
    dim: impl AsIndex,
    n: Option<usize>,
    norm: Norm,
) -> ComplexTensor<D> {
    operand::float("rfft", "x", &x);
    let map = along_one_axis("rfft", &x.dims(), dim, n, norm, Fourier::Rfft);
    ComplexTensor::from_like_parts(ops::real_to_complex(&map, x))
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
/// If `dim` is not an axis of `x`, or `n` is not from 1 to 2^27.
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
    let map = along_one_axis("irfft", &x.dims(), dim, n, norm, Fourier::Irfft);
    ops::complex_to_real(&map, x.into_parts())
}

#[track_caller]
fn along_one_axis(
    function: &str,
    shape: &[usize],
    dim: impl AsIndex,
    n: Option<usize>,
    norm: Norm,
    kind: Fourier,
) -> LinearMap {
    let sizes = n.as_ref().map(std::slice::from_ref);
    check::fourier_map(function, shape, &[dim.as_index()], sizes, norm, kind)
}
