//! Real convolution and correlation along several axes.

use burn::tensor::{AsIndex, Tensor};

use super::{Mode, steps};
use crate::check::convolution_nd::{Along, Call};
use crate::fft::indices;

/// The convolution of `x` and `kernel` along all of `dims`, as `scipy.signal.fftconvolve` gives it:
/// `y[t] = Σ x[t - j]·kernel[j]`, where t and j have an index for each of those axes.
///
/// A kernel of at most 16 values, such as 3×3, is a direct sum, so a NaN in `x` reaches only the values
/// that it is a term of. A larger one takes a transform of each operand and one back, and the backward
/// pass saves their spectra. An axis along which either operand has one value is not transformed.
///
/// # Shapes
///
/// [`Mode`] gives the length of the result along each of `dims`. The other axes broadcast.
///
/// # Panics
///
/// If `dims` is empty or names an axis twice, or as [`convolve`](super::convolve) does along any of
/// them. Also if neither operand of [`Mode::Valid`] lies inside the other, or if a transform along one
/// of several axes would be longer than 2^27.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::filter::{self, Mode};
///
/// let device = Device::flex();
/// let images = Tensor::<3>::ones([8, 32, 32], &device);
/// let blur = Tensor::<3>::full([1, 9, 9], 1.0 / 81.0, &device);
/// let blurred = filter::convolve_nd(images, blur, &[1, 2], Mode::Valid);
/// assert_eq!(blurred.dims(), [8, 24, 24]);
/// assert!((blurred - 1.0).abs().max().into_scalar::<f32>() < 1e-5);
/// ```
#[track_caller]
pub fn convolve_nd<const D: usize>(
    x: Tensor<D>,
    kernel: Tensor<D>,
    dims: &[impl AsIndex],
    mode: Mode,
) -> Tensor<D> {
    let dims = indices(dims);
    let call = Call {
        function: "convolve_nd",
        along: Along::Dims(&dims),
        mode,
        is_correlation: false,
    };
    steps::real(call, x, kernel)
}

/// The correlation of `x` and `kernel` along all of `dims`: [`convolve_nd`] with the kernel backwards
/// along each, as in SciPy. [`Mode::Circular`] gives `y[t] = Σ x[(t + j) mod N]·kernel[j]`.
///
/// # Shapes
///
/// [`Mode`] gives the length of the result along each of `dims`. The other axes broadcast.
///
/// # Panics
///
/// As [`convolve_nd`] does.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::filter::{self, Mode};
///
/// let device = Device::flex();
/// let x = Tensor::<2>::from_floats([[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]], &device);
/// let kernel = Tensor::<2>::from_floats([[10.0, 0.0], [0.0, 1.0]], &device);
/// let y = filter::correlate_nd(x, kernel, &[0, 1], Mode::Valid);
/// assert_eq!(y.try_into_vec_as::<f32>().unwrap(), [15.0, 26.0]);
/// ```
#[track_caller]
pub fn correlate_nd<const D: usize>(
    x: Tensor<D>,
    kernel: Tensor<D>,
    dims: &[impl AsIndex],
    mode: Mode,
) -> Tensor<D> {
    let dims = indices(dims);
    let call = Call {
        function: "correlate_nd",
        along: Along::Dims(&dims),
        mode,
        is_correlation: true,
    };
    steps::real(call, x, kernel)
}
