//! Runs [`Distances`] and their gradient.

use std::iter::zip;

use butterfly_plan::op::{Distances, Side};
use ndarray::{ArrayD, ArrayViewD, Zip, arr1};

use super::Float;

/// The inputs are the powers of the prediction and of the target.
pub(crate) fn distances<F: Float>(map: Distances, inputs: &[ArrayViewD<F>]) -> ArrayD<F> {
    if inputs[0].is_empty() {
        return ArrayD::zeros([Distances::TERMS].as_slice());
    }
    let add = |a: [f64; 3], b: [f64; 3]| [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
    let summands = |(&predicted, &wanted): (&F, &F)| {
        let [p, t] = [predicted, wanted].map(|power| floored(map, power));
        [(t.sqrt() - p.sqrt()).powi(2), (t.ln() - p.ln()).abs(), t]
    };
    // A sum for each frame keeps the order of the additions from depending on the threads.
    let frames = Zip::from(inputs[0].rows()).and(inputs[1].rows());
    let sums = frames.par_map_collect(|p, t| zip(p, t).map(summands).fold([0.0; 3], add));
    let [squares, logarithms, power] = sums.into_iter().fold([0.0; 3], add);
    let error = if squares < F::ELEMENT.least_normal() {
        0.0
    } else {
        squares.sqrt()
    };
    let (norm, distance) = (power.sqrt(), 0.5 * logarithms / inputs[0].len() as f64);
    arr1(&[error / norm, distance, error, norm].map(F::rounded)).into_dyn()
}

/// The inputs are those two, the terms and their gradient.
pub(crate) fn distance_gradient<F: Float>(
    map: Distances,
    side: Side,
    inputs: &[ArrayViewD<F>],
) -> ArrayD<F> {
    let [convergence, error, norm] = [0, 2, 3].map(|term| inputs[2][term].widened());
    let [of_convergence, of_distance] = [0, 1].map(|term| inputs[3][term].widened());
    let of_error = if error == 0.0 {
        0.0
    } else {
        0.5 * of_convergence / error / norm
    };
    let of_norm = match side {
        Side::Prediction => 0.0,
        Side::Target => -0.5 * of_convergence * convergence / norm / norm,
    };
    let of_logarithm = 0.5 * of_distance / inputs[0].len() as f64;
    let mut output = ArrayD::zeros(inputs[0].shape());
    let powers = Zip::from(&mut output)
        .and(&inputs[side as usize])
        .and(&inputs[1 - side as usize]);
    powers.par_for_each(|gradient, &own, &other| {
        if own.widened() < F::rounded(map.min_power).widened() {
            return;
        }
        let (own, other) = (own.widened(), floored(map, other));
        let sign = if own == other {
            0.0
        } else {
            (own - other).signum()
        };
        *gradient = F::rounded(
            of_error * (1.0 - (other / own).sqrt()) + of_norm + of_logarithm * sign / own,
        );
    });
    output
}

/// Unlike a maximum, this keeps a NaN.
fn floored<F: Float>(map: Distances, power: F) -> f64 {
    let (power, floor) = (power.widened(), F::rounded(map.min_power).widened());
    if power < floor { floor } else { power }
}
