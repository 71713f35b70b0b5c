//! The public filter, convolution and correlation.

use butterfly_plan::op::{Filter, Operand};
use ndarray::{Array, ArrayView, AsArray, Axis, Dimension, Slice};
use num_complex::Complex;

use super::{Real, with_rank};
use crate::arguments::Mode;
use crate::check::{convolution_map, filter_map};

/// Multiplies the spectrum of `x` along `dim` by `response`: `irfft(rfft(x, n)·response, n)`, cut
/// to the length of `x`.
///
/// `n` pads the axis with zeros or cuts it, and is its length by default. `response` has n/2 + 1
/// bins there, and the other axes broadcast.
///
/// # Panics
///
/// If `dim` is not an axis of `x` or is empty, `n` is not from 1 to 2^27, or the shapes are not as
/// above.
///
/// # Example
///
/// ```
/// use burn_butterfly::cpu;
/// use ndarray::array;
/// use num_complex::Complex64;
///
/// let low_pass = array![1.0, 1.0, 0.0].mapv(Complex64::from);
/// let smooth = cpu::filter(&array![3.0, 1.0, 3.0, 1.0], &low_pass, 0, None);
/// assert_eq!(smooth, array![2.0, 2.0, 2.0, 2.0]);
/// ```
#[track_caller]
pub fn filter<'a, 'b, F: Real, D: Dimension>(
    x: impl AsArray<'a, F, D>,
    response: impl AsArray<'b, Complex<F>, D>,
    dim: isize,
    n: Option<usize>,
) -> Array<F, D> {
    let (x, response) = (x.into().into_dyn(), response.into().into_dyn());
    let (map, Filter { dim, .. }) = filter_map("cpu::filter", x.shape(), response.shape(), dim, n);
    let x = x.slice_axis(Axis(dim), Slice::from(..map.shape(Operand::Signal)[dim]));
    let Complex { re, im } = response.view().split_complex();
    with_rank(F::bilinear(&map, &[x, re, im]).remove(0))
}

/// The convolution of `x` and `kernel` along `dim`: y\[t\] = Σ x\[t - j\]·kernel\[j\], of which
/// `mode` picks a part. The other axes broadcast.
///
/// # Panics
///
/// If `dim` is not an axis of `x`, a length along it is not from 1 to 2^27, the other axes do not
/// broadcast, or the kernel of [`Mode::Circular`] is longer than `x`.
///
/// # Example
///
/// ```
/// use burn_butterfly::{cpu, filter::Mode};
/// use ndarray::array;
///
/// let y = cpu::convolve(&array![1.0, 2.0, 3.0], &array![1.0, 10.0], 0, Mode::Full);
/// assert_eq!(y.mapv(f64::round), array![1.0, 12.0, 23.0, 30.0]);
/// ```
#[track_caller]
pub fn convolve<'a, 'b, F: Real, D: Dimension>(
    x: impl AsArray<'a, F, D>,
    kernel: impl AsArray<'b, F, D>,
    dim: isize,
    mode: Mode,
) -> Array<F, D> {
    slide("cpu::convolve", x.into(), kernel.into(), dim, mode, false)
}

/// The correlation of `x` and `kernel` along `dim`: [`convolve`] with the kernel backwards, as in
/// SciPy. [`Mode::Circular`] gives y\[t\] = Σ x\[(t + j) mod N\]·kernel\[j\].
///
/// # Panics
///
/// As [`convolve`] does.
///
/// # Example
///
/// ```
/// use burn_butterfly::{cpu, filter::Mode};
/// use ndarray::array;
///
/// let y = cpu::correlate(&array![1.0, 2.0, 3.0], &array![10.0, 1.0], 0, Mode::Circular);
/// assert_eq!(y.mapv(f64::round), array![12.0, 23.0, 31.0]);
/// ```
#[track_caller]
pub fn correlate<'a, 'b, F: Real, D: Dimension>(
    x: impl AsArray<'a, F, D>,
    kernel: impl AsArray<'b, F, D>,
    dim: isize,
    mode: Mode,
) -> Array<F, D> {
    slide("cpu::correlate", x.into(), kernel.into(), dim, mode, true)
}

#[track_caller]
fn slide<F: Real, D: Dimension>(
    function: &str,
    x: ArrayView<F, D>,
    kernel: ArrayView<F, D>,
    dim: isize,
    mode: Mode,
    reversed: bool,
) -> Array<F, D> {
    let (mut map, form) = convolution_map(function, x.shape(), kernel.shape(), dim, mode, reversed);
    let taps = kernel.slice_axis(Axis(form.dim), Slice::from(map.keep_reaching_taps()));
    let inputs = [x.view().into_dyn(), taps.into_dyn()];
    with_rank(F::bilinear(&map, &inputs).remove(0))
}
