//! The tables of Bluestein's algorithm. Unlike the others, they are as long as the transform.

use butterfly_plan::recipe::Bluestein;
use num_complex::Complex64;
use rustfft::FftPlanner;

use super::unit_root;

/// The chirp and then its response, as [`Table::Chirp`](butterfly_plan::recipe::Table::Chirp) says.
pub fn with_response(bluestein: Bluestein, pass_lens: &[usize]) -> Vec<Complex64> {
    let mut table = chirp(bluestein.len);
    let response = response(bluestein, &table, pass_lens);
    table.resize(bluestein.response_start(), Complex64::ZERO);
    table.extend(response);
    table
}

/// exp(-πi·j²/n) for j < n.
fn chirp(len: usize) -> Vec<Complex64> {
    let power = |j: usize| ((j as u64).pow(2) % (2 * len as u64)) as usize;
    (0..len).map(|j| unit_root(power(j), 2 * len)).collect()
}

/// The spectrum of the conjugate chirp, divided by its length, in the order that the last of
/// these passes holds its bins.
fn response(bluestein: Bluestein, chirp: &[Complex64], pass_lens: &[usize]) -> Vec<Complex64> {
    let padded = bluestein.padded_len();
    let mut taps = vec![Complex64::ZERO; padded];
    for lag in 0..bluestein.outputs {
        taps[lag] = chirp[lag].conj();
    }
    for lag in 1..bluestein.inputs {
        taps[padded - lag] = chirp[lag].conj();
    }
    FftPlanner::new()
        .plan_fft_forward(padded)
        .process(&mut taps);

    // Each pass leaves its digit of the bin where the signal's digit was, so they read backwards.
    let bin_at = |position: usize| {
        let reverse = |(bin, rest), len| (bin * len + rest % len, rest / len);
        pass_lens.iter().rev().fold((0, position), reverse).0
    };
    (0..padded)
        .map(|position| taps[bin_at(position)] / padded as f64)
        .collect()
}
