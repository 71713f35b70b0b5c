//! Between real numbers in slots and the coefficients of a polynomial.
//!
//! With ζ = exp(πi/n), slot j is the polynomial's value at ζ^(5^j). So x → x⁵ moves each slot down by
//! one. The values at the odd powers of ζ are an FFT of the coefficients, each turned by a power of ζ.

use std::f64::consts::PI;

use burn_butterfly::{Norm, cpu};
use ndarray::Array1;
use num_complex::Complex64;

/// The exponent of the automorphism that rotates by one slot.
pub const ROTATION: usize = 5;

/// For each slot, the k at which its point is ζ^(2k + 1).
fn bins(n: usize) -> impl Iterator<Item = usize> {
    let exponents =
        std::iter::successors(Some(1), move |exponent| Some(exponent * ROTATION % (2 * n)));
    exponents.take(n / 2).map(|exponent| exponent / 2)
}

fn turn(index: usize, n: usize) -> Complex64 {
    Complex64::cis(PI * index as f64 / n as f64)
}

/// The `n` coefficients whose slots hold `values` times `scale`, over and over.
pub fn encode(values: &[f64], scale: f64, n: usize) -> Vec<i64> {
    let mut spectrum = Array1::<Complex64>::zeros(n);
    for (bin, value) in bins(n).zip(values.iter().cycle()) {
        // A real polynomial has conjugate values at conjugate points.
        spectrum[bin] = (value * scale).into();
        spectrum[n - 1 - bin] = spectrum[bin];
    }
    let turned = cpu::fft(&spectrum, 0, None, Norm::Forward)
        .into_iter()
        .enumerate();
    turned
        .map(|(index, z)| (z / turn(index, n)).re.round() as i64)
        .collect()
}

/// The first `count` slots, over `scale`.
pub fn decode(coefficients: &[i64], scale: f64, count: usize) -> Vec<f64> {
    let n = coefficients.len();
    let turned = Array1::from_shape_fn(n, |index| turn(index, n) * coefficients[index] as f64);
    let spectrum = cpu::ifft(&turned, 0, None, Norm::Forward);
    bins(n)
        .take(count)
        .map(|bin| spectrum[bin].re / scale)
        .collect()
}
