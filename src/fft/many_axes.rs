//! The transforms along several axes.

use burn::tensor::{AsIndex, Tensor};

use super::{complex_to_complex, complex_to_real, indices, real_to_complex};
use crate::check::{Axes, Fourier};
use crate::{ComplexTensor, Norm};

/// The Fourier transform along each of `dims`: `X[k] = Σ x[j]·exp(-2πi·Σₐ jₐkₐ/nₐ)`, scaled by `norm`
/// with n the product of the lengths nₐ.
///
/// `x` is a [`ComplexTensor`] or a real tensor. For a real one, [`rfftn`] does half the work.
///
/// # Shapes
///
/// Axis `dims[a]` is padded with zeros or cut to `sizes[a]`, which is its own length by default. The
/// result has that many bins there.
///
/// # Panics
///
/// If `dims` is empty, or names an axis twice or one that `x` lacks; if `sizes` has not one entry
/// for each of `dims`, or a length is not from 1 to 2^27; or if `x` is not F16, BF16, F32 or F64.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::{Norm, fft};
///
/// let volumes = Tensor::<4>::ones([2, 4, 6, 5], &Device::flex());
/// let spectra = fft::fftn(volumes, &[1, 2, 3], Some(&[4, 8, 8]), Norm::Ortho);
/// assert_eq!(spectra.dims(), [2, 4, 8, 8]);
/// let padded_volumes = fft::ifftn(spectra, &[1, 2, 3], None, Norm::Ortho);
/// assert!((padded_volumes.re().mean().into_scalar::<f32>() - 30.0 / 64.0).abs() < 1e-5);
/// ```
#[track_caller]
pub fn fftn<const D: usize>(
    x: impl Into<ComplexTensor<D>>,
    dims: &[impl AsIndex],
    sizes: Option<&[usize]>,
    norm: Norm,
) -> ComplexTensor<D> {
    let axes = Axes::Listed(&indices(dims), sizes);
    complex_to_complex("fftn", Fourier::Fft, x.into(), axes, norm)
}

/// The inverse of [`fftn`]: `x[j] = Σ X[k]·exp(2πi·Σₐ jₐkₐ/nₐ)`, scaled by `norm`.
///
/// Its shapes and panics are those of [`fftn`].
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::{Norm, fft};
///
/// let flat = Tensor::<3>::ones([2, 1, 2], &Device::flex());
/// let impulse = fft::ifftn(flat, &[0, 2], None, Norm::Backward).re();
/// assert_eq!(impulse.try_into_vec_as::<f32>().unwrap(), [1.0, 0.0, 0.0, 0.0]);
/// ```
#[track_caller]
pub fn ifftn<const D: usize>(
    x: impl Into<ComplexTensor<D>>,
    dims: &[impl AsIndex],
    sizes: Option<&[usize]>,
    norm: Norm,
) -> ComplexTensor<D> {
    let axes = Axes::Listed(&indices(dims), sizes);
    complex_to_complex("ifftn", Fourier::Ifft, x.into(), axes, norm)
}

/// The [`fftn`] of a real tensor, with only the bins `k ≤ n/2` along the last of `dims`. The others
/// are their conjugates.
///
/// # Shapes
///
/// Axis `dims[a]` is padded with zeros or cut to `sizes[a]`, which is its own length by default. The
/// result has `n/2 + 1` bins along the last of `dims`, and `sizes[a]` along the others.
///
/// # Panics
///
/// As [`fftn`] does.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::{Norm, fft};
///
/// let channels_last = Tensor::<4>::ones([2, 7, 7, 16], &Device::flex());
/// let spectra = fft::rfftn(channels_last, &[1, 2], None, Norm::Ortho);
/// assert_eq!(spectra.dims(), [2, 7, 4, 16]);
/// let restored = fft::irfftn(spectra, &[1, 2], Some(&[7, 7]), Norm::Ortho);
/// assert_eq!(restored.dims(), [2, 7, 7, 16]);
/// ```
#[track_caller]
pub fn rfftn<const D: usize>(
    x: Tensor<D>,
    dims: &[impl AsIndex],
    sizes: Option<&[usize]>,
    norm: Norm,
) -> ComplexTensor<D> {
    let axes = Axes::Listed(&indices(dims), sizes);
    real_to_complex("rfftn", Fourier::Rfft, x, axes, norm)
}

/// The inverse of [`rfftn`]: [`ifftn`] along all but the last of
/// `dims`, then [`irfft`](super::irfft) along the last.
///
/// # Shapes
///
/// The result has the lengths `sizes` along `dims`. The last of `dims` is padded with zeros or cut to
/// `n/2 + 1` bins, and the others to their sizes. The last size is `2·(bins - 1)` by default, so an
/// odd one must be given; the others default to their axes' lengths.
///
/// # Panics
///
/// As [`fftn`] does.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::{Norm, fft};
///
/// let odd = Tensor::<2>::ones([3, 2], &Device::flex());
/// let spectrum = fft::rfftn(odd.clone(), &[1, 0], None, Norm::Backward);
/// let restored = fft::irfftn(spectrum, &[1, 0], Some(&[2, 3]), Norm::Backward);
/// assert!((restored - odd).abs().max().into_scalar::<f32>() < 1e-6);
/// ```
#[track_caller]
pub fn irfftn<const D: usize>(
    x: ComplexTensor<D>,
    dims: &[impl AsIndex],
    sizes: Option<&[usize]>,
    norm: Norm,
) -> Tensor<D> {
    let axes = Axes::Listed(&indices(dims), sizes);
    complex_to_real("irfftn", Fourier::Irfft, x, axes, norm)
}

/// [`fftn`] along the last two axes.
///
/// # Panics
///
/// If `x` has fewer than two axes, a length is not from 1 to 2^27, or `x` is not F16, BF16, F32 or
/// F64.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::{Norm, fft};
///
/// let image = Tensor::<2>::from_floats([[1.0, 2.0], [3.0, 4.0]], &Device::flex());
/// let spectrum = fft::fft2(image.clone(), None, Norm::Backward);
/// assert_eq!(spectrum.re().try_into_vec_as::<f32>().unwrap(), [10.0, -2.0, -4.0, 0.0]);
/// ```
#[track_caller]
pub fn fft2<const D: usize>(
    x: impl Into<ComplexTensor<D>>,
    sizes: Option<[usize; 2]>,
    norm: Norm,
) -> ComplexTensor<D> {
    complex_to_complex("fft2", Fourier::Fft, x.into(), Axes::LastTwo(sizes), norm)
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
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::{Norm, fft};
///
/// let spectrum = Tensor::<2>::from_floats([[10.0, -2.0], [-4.0, 0.0]], &Device::flex());
/// let image = fft::ifft2(spectrum, None, Norm::Backward).re();
/// assert_eq!(image.try_into_vec_as::<f32>().unwrap(), [1.0, 2.0, 3.0, 4.0]);
/// ```
#[track_caller]
pub fn ifft2<const D: usize>(
    x: impl Into<ComplexTensor<D>>,
    sizes: Option<[usize; 2]>,
    norm: Norm,
) -> ComplexTensor<D> {
    complex_to_complex("ifft2", Fourier::Ifft, x.into(), Axes::LastTwo(sizes), norm)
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
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::{Norm, fft};
///
/// let image = Tensor::<2>::from_floats([[1.0, 2.0], [3.0, 4.0]], &Device::flex());
/// let half = fft::rfft2(image, Some([4, 8]), Norm::Backward);
/// assert_eq!(half.dims(), [4, 5]);
/// assert_eq!(half.re().max().into_scalar::<f32>(), 10.0);
/// ```
#[track_caller]
pub fn rfft2<const D: usize>(
    x: Tensor<D>,
    sizes: Option<[usize; 2]>,
    norm: Norm,
) -> ComplexTensor<D> {
    real_to_complex("rfft2", Fourier::Rfft, x, Axes::LastTwo(sizes), norm)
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
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::{Norm, fft};
///
/// let image = Tensor::<2>::from_floats([[1.0, 2.0], [3.0, 4.0]], &Device::flex());
/// let restored = fft::irfft2(fft::rfft2(image, None, Norm::Ortho), None, Norm::Ortho);
/// assert_eq!(restored.try_into_vec_as::<f32>().unwrap(), [1.0, 2.0, 3.0, 4.0]);
/// ```
#[track_caller]
pub fn irfft2<const D: usize>(
    x: ComplexTensor<D>,
    sizes: Option<[usize; 2]>,
    norm: Norm,
) -> Tensor<D> {
    complex_to_real("irfft2", Fourier::Irfft, x, Axes::LastTwo(sizes), norm)
}
