//! Complex convolution and correlation.

use burn::tensor::AsIndex;

use super::{Mode, steps};
use crate::ComplexTensor;
use crate::check::convolution_nd::{Along, Call};
use crate::fft::indices;

/// [`convolve`](super::convolve) of complex operands, with its shapes and its panics.
///
/// It costs four real convolutions. Either operand may be a real tensor, though `convolve` of that
/// with each part of the other costs half as much.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::ComplexTensor;
/// use burn_butterfly::filter::{self, Mode};
///
/// let part = |values: [f32; 2]| Tensor::<1>::from_floats(values, &Device::flex());
/// let z = ComplexTensor::from_parts(part([1.0, 0.0]), part([0.0, 1.0]));
/// // (1 + i·t)² = 1 + 2i·t - t²
/// let (re, im) = filter::convolve_complex(z.clone(), z, 0, Mode::Full).into_parts();
/// assert_eq!(re.try_into_vec_as::<f32>().unwrap(), [1.0, 0.0, -1.0]);
/// assert_eq!(im.try_into_vec_as::<f32>().unwrap(), [0.0, 2.0, 0.0]);
/// ```
#[track_caller]
pub fn convolve_complex<const D: usize>(
    x: impl Into<ComplexTensor<D>>,
    kernel: impl Into<ComplexTensor<D>>,
    dim: impl AsIndex,
    mode: Mode,
) -> ComplexTensor<D> {
    let call = Call {
        function: "convolve_complex",
        along: Along::Dim(dim.as_index()),
        mode,
        is_correlation: false,
    };
    steps::complex(call, x.into(), kernel.into())
}

/// [`correlate`](super::correlate) of complex operands, with its shapes and its panics.
///
/// As in SciPy, the kernel is conjugated: this is [`convolve_complex`] with its conjugate backwards.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::ComplexTensor;
/// use burn_butterfly::filter::{self, Mode};
///
/// let part = |values: [f32; 2]| Tensor::<1>::from_floats(values, &Device::flex());
/// let z = ComplexTensor::from_parts(part([1.0, 0.0]), part([0.0, 1.0]));
/// let energy = filter::correlate_complex(z.clone(), z, 0, Mode::Valid);
/// assert_eq!(energy.re().into_scalar::<f32>(), 2.0);
/// ```
#[track_caller]
pub fn correlate_complex<const D: usize>(
    x: impl Into<ComplexTensor<D>>,
    kernel: impl Into<ComplexTensor<D>>,
    dim: impl AsIndex,
    mode: Mode,
) -> ComplexTensor<D> {
    let call = Call {
        function: "correlate_complex",
        along: Along::Dim(dim.as_index()),
        mode,
        is_correlation: true,
    };
    steps::complex(call, x.into(), kernel.into())
}

/// [`convolve_nd`](super::convolve_nd) of complex operands, with its shapes, its methods and its panics.
///
/// Either operand may be a real tensor.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::ComplexTensor;
/// use burn_butterfly::filter::{self, Mode};
///
/// let ones = Tensor::<2>::ones([2, 2], &Device::flex());
/// let z = ComplexTensor::from_parts(ones.clone(), ones);
/// // Four times (1 + i)².
/// let y = filter::convolve_nd_complex(z.clone(), z, &[0, 1], Mode::Valid);
/// assert_eq!(y.im().into_scalar::<f32>(), 8.0);
/// ```
#[track_caller]
pub fn convolve_nd_complex<const D: usize>(
    x: impl Into<ComplexTensor<D>>,
    kernel: impl Into<ComplexTensor<D>>,
    dims: &[impl AsIndex],
    mode: Mode,
) -> ComplexTensor<D> {
    let dims = indices(dims);
    let call = Call {
        function: "convolve_nd_complex",
        along: Along::Dims(&dims),
        mode,
        is_correlation: false,
    };
    steps::complex(call, x.into(), kernel.into())
}

/// [`correlate_nd`](super::correlate_nd) of complex operands, with its shapes and its panics.
///
/// As in SciPy, the kernel is conjugated. Either operand may be a real tensor.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::ComplexTensor;
/// use burn_butterfly::filter::{self, Mode};
///
/// let ones = Tensor::<2>::ones([2, 2], &Device::flex());
/// let z = ComplexTensor::from_parts(ones.clone(), ones);
/// let energy = filter::correlate_nd_complex(z.clone(), z, &[0, 1], Mode::Valid);
/// assert_eq!(energy.re().into_scalar::<f32>(), 8.0);
/// ```
#[track_caller]
pub fn correlate_nd_complex<const D: usize>(
    x: impl Into<ComplexTensor<D>>,
    kernel: impl Into<ComplexTensor<D>>,
    dims: &[impl AsIndex],
    mode: Mode,
) -> ComplexTensor<D> {
    let dims = indices(dims);
    let call = Call {
        function: "correlate_nd_complex",
        along: Along::Dims(&dims),
        mode,
        is_correlation: true,
    };
    steps::complex(call, x.into(), kernel.into())
}
