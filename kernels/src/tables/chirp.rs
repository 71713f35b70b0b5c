//! The tables of Bluestein's algorithm. Unlike the others, they are as long as the transform.

use num_complex::Complex64;
use rustfft::FftPlanner;

use super::unit_root;
use crate::plan::{Bluestein, Plan};

/// exp(-πi·j²/n) for j < n.
pub fn chirp(len: usize) -> Vec<Complex64> {
    let power = |j: usize| ((j as u64).pow(2) % (2 * len as u64)) as usize;
    (0..len).map(|j| unit_root(power(j), 2 * len)).collect()
}

/// The spectrum of the conjugate chirp, divided by its length, in the order that the last pass of
/// `plan` holds its bins.
pub fn chirp_response(bluestein: Bluestein, chirp: &[Complex64], plan: &Plan) -> Vec<Complex64> {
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
        let lens = plan.passes.iter().rev().map(|pass| pass.lens[0]);
        lens.fold((0, position), reverse).0
    };
    (0..padded)
        .map(|position| taps[bin_at(position)] / padded as f64)
        .collect()
}
