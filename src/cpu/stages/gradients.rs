//! The backward pass of a [`StageMap`], which computes each row's activations again.

use std::iter::zip;
use std::mem::swap;
use std::ops::Range;

use butterfly_plan::op::StageMap;
use ndarray::{ArrayD, ArrayView1, ArrayViewD, ArrayViewMut1, Axis};
use rayon::prelude::*;

use super::network::Network;
use super::stacks;
use crate::cpu::threads::MIN_VALUES_PER_WORKER;
use crate::cpu::{Float, vectorized};

/// The most groups of rows. Each has its own sums, and they are added in order.
const MAX_GROUPS: usize = 64;
/// The most sums in all groups together, unless one group needs more.
const MAX_SUMS: usize = 1 << 24;
/// A row with more activations than this keeps log2(steps) of its steps, and repeats the others.
const MAX_ACTIVATIONS: usize = 1 << 20;

/// The gradients of `x` and of the weights, from that of the map's output.
pub(crate) fn stage_gradients<F: Float>(
    map: &StageMap,
    x: ArrayViewD<F>,
    weights: ArrayViewD<F>,
    gradient: ArrayViewD<F>,
) -> [ArrayD<F>; 2] {
    let mut x_gradient = ArrayD::zeros(x.shape());
    if x.is_empty() {
        return [x_gradient, ArrayD::zeros(weights.shape())];
    }
    if stacks::has_stacks(&weights) {
        return stacks::gradients(map, (x, weights, gradient), x_gradient);
    }
    let (axis, network) = (Axis(map.dim), Network::new(map, weights.view()));
    let inputs = zip(x.lanes(axis), gradient.lanes(axis));
    let mut rows = Vec::from_iter(zip(inputs, x_gradient.lanes_mut(axis)));

    // The groups depend on the shape alone, so the sums do not depend on the threads.
    let groups = (x.len() / MIN_VALUES_PER_WORKER)
        .min(MAX_SUMS / network.sum_count())
        .clamp(1, MAX_GROUPS);
    let group_len = rows.len().div_ceil(groups);
    let sum_group = |rows: &mut [_]| Worker::new(&network, x.len_of(axis)).run(rows);
    let partial_sums: Vec<Vec<f64>> = match groups {
        1 => vec![sum_group(&mut rows)],
        _ => rows.par_chunks_mut(group_len).map(sum_group).collect(),
    };
    let add = |mut totals: Vec<f64>, sums: Vec<f64>| {
        zip(&mut totals, sums).for_each(|(total, sum)| *total += sum);
        totals
    };
    let sums = partial_sums
        .into_iter()
        .reduce(add)
        .expect("there is a row");
    [x_gradient, network.weight_gradient(&sums, weights.shape())]
}

/// A row of `x` and of the output's gradient, and where the gradient of `x` goes.
type Row<'a, F> = ((ArrayView1<'a, F>, ArrayView1<'a, F>), ArrayViewMut1<'a, F>);

/// The buffers of one group of rows.
struct Worker<'a, F> {
    network: &'a Network<F>,
    /// The gradient of the output of the latest step that is not yet undone.
    gradient: Vec<F>,
    scratch: Vec<F>,
    sums: Vec<f64>,
}

impl<'a, F: Float> Worker<'a, F> {
    fn new(network: &'a Network<F>, len: usize) -> Self {
        Self {
            network,
            gradient: vec![F::zero(); len],
            scratch: vec![F::zero(); len],
            sums: vec![0.0; network.sum_count()],
        }
    }

    /// Returns the sums for the weights' gradient.
    fn run(mut self, rows: &mut [Row<F>]) -> Vec<f64> {
        let (len, steps) = (self.gradient.len(), self.network.steps());
        let kept = match len * steps <= MAX_ACTIVATIONS {
            true => steps - 1,
            false => steps.ilog2() as usize,
        };
        let (mut input, mut spare) = (vec![F::zero(); len], vec![F::zero(); kept * len]);
        for ((x, gradient), x_gradient) in rows {
            ArrayViewMut1::from(&mut input[..]).assign(x);
            ArrayViewMut1::from(&mut self.gradient[..]).assign(gradient);
            self.undo(0..steps, &input, &mut spare);
            x_gradient.assign(&ArrayView1::from(&self.gradient[..]));
        }
        self.sums
    }

    /// Takes the gradient back through `steps`, the first of which read `input`. `spare` has room
    /// for at least log2 of their number of rows.
    fn undo(&mut self, steps: Range<usize>, input: &[F], spare: &mut [F]) {
        let (network, first) = (self.network, steps.start);
        if steps.len() == 1 {
            vectorized(
                #[inline(always)]
                || {
                    network.accumulate(first, input, &self.gradient, &mut self.sums);
                    network.step(first, true, &self.gradient, &mut self.scratch);
                },
            );
            return swap(&mut self.gradient, &mut self.scratch);
        }
        let middle = match spare.len() >= (steps.len() - 1) * input.len() {
            true => first + 1,
            false => first + steps.len().div_ceil(2),
        };
        let (activation, rest) = spare.split_at_mut(input.len());
        vectorized(
            #[inline(always)]
            || network.run(first..middle, input, activation, &mut self.scratch),
        );
        self.undo(middle..steps.end, activation, rest);
        self.undo(first..middle, input, spare);
    }
}
