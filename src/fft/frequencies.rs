//! The frequency of each bin.

use burn::tensor::{Tensor, TensorCreationOptions, TensorData};

use crate::{check, operand};

/// The frequencies of the `n` bins of [`fft`](super::fft), for samples `spacing` apart:
/// `[0, 1, …, ⌈n/2⌉ - 1, -⌊n/2⌋, …, -1] / (n·spacing)`, in cycles per unit of `spacing`.
///
/// `options` is `&device` or `(&device, dtype)`. The values are computed in f64 and then rounded.
///
/// # Panics
///
/// If `n` is not from 1 to 2^27, `spacing` is zero or not finite, or the dtype is not F16, BF16,
/// F32 or F64.
///
/// # Example
///
/// ```
/// use burn::tensor::Device;
/// use burn_butterfly::fft;
///
/// let (device, seconds) = (Device::flex(), 1.0 / 8000.0);
/// let hertz = fft::fftfreq(4, seconds, &device);
/// assert_eq!(hertz.try_into_vec_as::<f32>().unwrap(), [0.0, 2000.0, -4000.0, -2000.0]);
/// ```
#[track_caller]
pub fn fftfreq(n: usize, spacing: f64, options: impl Into<TensorCreationOptions>) -> Tensor<1> {
    let cycles = (0..n).map(|k| match k < n.div_ceil(2) {
        true => k as f64,
        false => -((n - k) as f64),
    });
    frequencies("fftfreq", n, spacing, options.into(), cycles)
}

/// The frequencies of the `n/2 + 1` bins of [`rfft`](super::rfft), for `n` samples `spacing` apart:
/// `[0, 1, …, ⌊n/2⌋] / (n·spacing)`.
///
/// Its options and panics are those of [`fftfreq`].
///
/// # Example
///
/// ```
/// use burn::tensor::Device;
/// use burn_butterfly::fft;
///
/// let hertz = fft::rfftfreq(4, 1.0 / 8000.0, &Device::flex());
/// assert_eq!(hertz.try_into_vec_as::<f32>().unwrap(), [0.0, 2000.0, 4000.0]);
/// ```
#[track_caller]
pub fn rfftfreq(n: usize, spacing: f64, options: impl Into<TensorCreationOptions>) -> Tensor<1> {
    let cycles = (0..=n / 2).map(|k| k as f64);
    frequencies("rfftfreq", n, spacing, options.into(), cycles)
}

/// `cycles` counts the periods of each bin in the whole signal.
#[track_caller]
fn frequencies(
    function: &str,
    n: usize,
    spacing: f64,
    options: TensorCreationOptions,
    cycles: impl Iterator<Item = f64>,
) -> Tensor<1> {
    check::length(function, "n", n);
    assert!(
        spacing.is_finite() && spacing != 0.0,
        "{function}: `spacing` = {spacing} must be finite and not zero"
    );
    if let Some(dtype) = options.dtype {
        operand::float_dtype(function, "options", dtype);
    }
    let duration = n as f64 * spacing;
    let values: Vec<f64> = cycles.map(|cycles| cycles / duration).collect();
    let shape = [values.len()];
    Tensor::from_data(TensorData::new(values, shape), options)
}
