//! Runs a modular sum along an axis.

use std::iter::zip;

use ndarray::{ArrayD, ArrayView1, ArrayViewD, Axis, Slice, Zip};

use super::lazy::{Lazy, product};
use crate::cpu::{Word, threads};

/// The sum of one input along `dim`, or of the products of two.
pub(in crate::cpu) fn run_sum<I: Word>(
    dim: usize,
    moduli: &[u64],
    limb_dim: Option<usize>,
    inputs: &[ArrayViewD<I>],
) -> ArrayD<I> {
    let mut shape = inputs[0].raw_dim();
    shape[dim] = 1;
    let mut output = ArrayD::default(shape);
    let workers = threads::at_most(inputs[0].len() / threads::MIN_VALUES_PER_WORKER);
    // Without limbs, the summed axis gives the whole output as one part.
    let parts = output.axis_chunks_iter_mut(Axis(limb_dim.unwrap_or(dim)), 1);
    threads::for_each(
        workers,
        zip(parts, moduli).enumerate(),
        |(limb, (sums, &prime))| {
            let of_limb = |axis: ndarray::AxisDescription| match Some(axis.axis.index()) == limb_dim
            {
                true => Slice::from(limb..=limb),
                false => Slice::from(..),
            };
            let [a, b] = [0, inputs.len() - 1].map(|index| inputs[index].slice_each_axis(of_limb));
            let lazy = Lazy::new(prime);
            let sum = |sum: &mut I, a: ArrayView1<I>, b: ArrayView1<I>| {
                let term = |(&a, &b): (&I, &I)| product(lazy.residue(a), lazy.residue(b));
                *sum = I::from_wrapped(match inputs.len() {
                    1 => lazy.sum(a.iter().map(|&a| lazy.residue(a).into())),
                    _ => lazy.sum(zip(a, b).map(term)),
                });
            };
            let rows = Zip::from(sums.remove_axis(Axis(dim)))
                .and(a.lanes(Axis(dim)))
                .and(b.lanes(Axis(dim)));
            match threads::at_most(a.len() / threads::MIN_VALUES_PER_WORKER) {
                1 => rows.for_each(sum),
                _ => rows.par_for_each(sum),
            }
        },
    );
    output
}
