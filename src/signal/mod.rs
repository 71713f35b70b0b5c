//! Resampling and the analytic signal, with the meaning of `scipy.signal`.
//!
//! Both take a row to be one period of a signal, so its end leaks into its start unless you pad it.
//! A NaN may spoil all of its own row, and spoils no other. The
//! [limits of a transform](crate::fft#limits) apply.

use burn::tensor::{AsIndex, Tensor};
use butterfly_plan::op::MapAxis;

use crate::check::{analytic_maps, resample_maps};
use crate::precision::widen;
use crate::{ComplexTensor, empty, filter, operand, ops};

/// `x` at `length` equally spaced points along `dim`, by the Fourier method of
/// `scipy.signal.resample`.
///
/// The first sample stays in its place. Frequencies above half of the lower rate are removed, and
/// all others keep their amplitude. The cost is one real transform at each of the two lengths.
///
/// # Shapes
///
/// The result has `length` values along `dim`.
///
/// # Panics
///
/// If `dim` is not an axis of `x`, `length` or the length of that axis is not from 1 to 2^27, or the
/// dtype is not F16, BF16, F32 or F64.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::signal;
///
/// // Two channels of one second, from 44.1 kHz to 16 kHz.
/// let audio = Tensor::<2>::ones([2, 44_100], &Device::flex());
/// let resampled = signal::resample(audio, -1, 16_000);
/// assert_eq!(resampled.dims(), [2, 16_000]);
/// assert!((resampled - 1.0).abs().max().into_scalar::<f32>() < 1e-5);
/// ```
#[track_caller]
pub fn resample<const D: usize>(x: Tensor<D>, dim: impl AsIndex, length: usize) -> Tensor<D> {
    const FUNCTION: &str = "resample";
    operand::float(FUNCTION, "x", &x);
    let Some([there, back]) = resample_maps(FUNCTION, &x.dims(), dim.as_index(), length) else {
        return x;
    };
    let dtype = x.dtype();
    ops::real(&back, ops::complex::<D>(&there, widen(x))).cast(dtype)
}

/// The analytic signal of `x` along `dim`, as `scipy.signal.hilbert` gives it: the real part is `x`,
/// and the imaginary part is its Hilbert transform.
///
/// The magnitude of the result is the envelope of `x`, and the angle is its phase. `n` pads the axis
/// with zeros or cuts it, and is its length by default. The cost is one [`filter`](filter::filter).
///
/// # Shapes
///
/// The result has `n` values along `dim`.
///
/// # Panics
///
/// If `dim` is not an axis of `x` or is empty, `n` is not from 1 to 2^27, or the dtype is not F16,
/// BF16, F32 or F64.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::signal;
///
/// let cosine = Tensor::<1>::from_floats([2.0, 0.0, -2.0, 0.0], &Device::flex());
/// let envelope = signal::hilbert(cosine, 0, None).abs();
/// assert_eq!(envelope.try_into_vec_as::<f32>().unwrap(), [2.0; 4]);
/// ```
#[track_caller]
pub fn hilbert<const D: usize>(
    x: Tensor<D>,
    dim: impl AsIndex,
    n: Option<usize>,
) -> ComplexTensor<D> {
    const FUNCTION: &str = "hilbert";
    operand::float(FUNCTION, "x", &x);
    let [there, _] = analytic_maps(FUNCTION, &x.dims(), dim.as_index(), n);
    let MapAxis { dim, len, .. } = there.axes[0];
    let x = empty::resized(x, dim, len);

    // The response is -i at every bin, since an inverse ignores it at 0 and at the Nyquist frequency.
    let mut bins = [1; D];
    bins[dim] = len / 2 + 1;
    let part = |value: f32| Tensor::<D>::full([1; D], value, (&x.device(), x.dtype())).expand(bins);
    let response = ComplexTensor::from_like_parts((part(0.0), part(-1.0)));
    let shifted = filter::filter(x.clone(), response, dim, None);
    ComplexTensor::from_like_parts((x, shifted))
}
