//! A short kernel along a long signal, as one short convolution for each block of the signal.

use butterfly_plan::op::{BilinearMap, Convolution, Form, Operand};
use ndarray::{ArrayD, ArrayViewD, Axis, Slice};
use rayon::prelude::*;

use super::cyclic;
use crate::cpu::Float;

/// With its kernel, a block is a power of two of at least this length, and of this many kernels.
const MIN_BLOCK: usize = 1 << 13;
const MIN_KERNELS: usize = 8;

pub(super) fn convolution<F: Float>(
    map: &BilinearMap,
    form: Convolution,
    inputs: &[ArrayViewD<F>],
) -> Vec<ArrayD<F>> {
    let axis = Axis(form.dim);
    let [samples, taps, results] = map.shapes.each_ref().map(|shape| shape[form.dim]);
    let block = (MIN_KERNELS * taps).max(MIN_BLOCK).next_power_of_two() - taps + 1;
    if form.period.is_some() || samples <= 2 * block {
        return cyclic::convolution(map, form, inputs);
    }

    let convolve_block = |start: usize| {
        let end = samples.min(start + block);
        let reached = start.saturating_sub(form.offset)..results.min(end + taps - 1 - form.offset);
        let offset = reached.start + form.offset - start;
        let (form, ranges) = (
            Convolution { offset, ..form },
            [start..end, 0..taps, reached],
        );
        let mut part = BilinearMap {
            form: Form::Convolution(form),
            ..map.clone()
        };
        for (shape, range) in part.shapes.iter_mut().zip(&ranges) {
            shape[form.dim] = range.len();
        }
        let slice = |operand: Operand| Slice::from(ranges[operand as usize].clone());
        let inputs = [0, 1].map(|index| inputs[index].slice_axis(axis, slice(map.inputs()[index])));
        (
            slice(map.output),
            cyclic::convolution(&part, form, &inputs).remove(0),
        )
    };
    // Later samples reach no result.
    let starts = (0..samples.min(results + form.offset))
        .into_par_iter()
        .step_by(block);
    let parts: Vec<_> = starts.map(convolve_block).collect();

    let mut output = ArrayD::zeros(map.shape(map.output));
    for (place, part) in parts {
        let mut sums = output.slice_axis_mut(axis, place);
        sums.zip_mut_with(&part, |sum: &mut F, &term| *sum = *sum + term);
    }
    vec![output]
}
