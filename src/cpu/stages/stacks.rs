//! A [`StageMap`] on rows of shape `[batch, stacks, n]`, with other weights for each stack.

use std::iter::zip;

use butterfly_plan::op::StageMap;
use ndarray::{ArrayD, ArrayViewD, Axis};

use crate::cpu::Float;
use crate::cpu::threads::{self, MIN_VALUES_PER_WORKER};

/// The axis of the stacks in the signal, and in the weights.
const IN_SIGNAL: Axis = Axis(1);
const IN_WEIGHTS: Axis = Axis(0);

pub(super) fn has_stacks<F>(weights: &ArrayViewD<F>) -> bool {
    weights.ndim() == 5
}

pub(super) fn stages<F: Float>(
    map: &StageMap,
    x: ArrayViewD<F>,
    weights: ArrayViewD<F>,
) -> ArrayD<F> {
    let (map, mut output) = (of_one_stack(map), ArrayD::zeros(x.shape()));
    let tasks = output.axis_iter_mut(IN_SIGNAL).enumerate();
    threads::for_each(workers(&x), tasks, |(stack, mut output)| {
        let x = x.index_axis(IN_SIGNAL, stack);
        output.assign(&super::stages(
            &map,
            x,
            weights.index_axis(IN_WEIGHTS, stack),
        ));
    });
    output
}

/// Fills `x_gradient`, and returns it with the gradient of the weights.
pub(super) fn gradients<F: Float>(
    map: &StageMap,
    (x, weights, gradient): (ArrayViewD<F>, ArrayViewD<F>, ArrayViewD<F>),
    mut x_gradient: ArrayD<F>,
) -> [ArrayD<F>; 2] {
    let (map, mut weight_gradient) = (of_one_stack(map), ArrayD::zeros(weights.shape()));
    let sinks = zip(
        x_gradient.axis_iter_mut(IN_SIGNAL),
        weight_gradient.axis_iter_mut(IN_WEIGHTS),
    );
    threads::for_each(workers(&x), sinks.enumerate(), |(stack, mut sinks)| {
        let [of_x, of_weights] = super::stage_gradients(
            &map,
            x.index_axis(IN_SIGNAL, stack),
            weights.index_axis(IN_WEIGHTS, stack),
            gradient.index_axis(IN_SIGNAL, stack),
        );
        sinks.0.assign(&of_x);
        sinks.1.assign(&of_weights);
    });
    [x_gradient, weight_gradient]
}

/// The map on the `[batch, n]` rows of one stack.
fn of_one_stack(map: &StageMap) -> StageMap {
    StageMap { dim: 1, ..*map }
}

fn workers<F>(x: &ArrayViewD<F>) -> usize {
    threads::at_most((x.len() / MIN_VALUES_PER_WORKER).min(x.len_of(IN_SIGNAL)))
}
