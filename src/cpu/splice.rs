//! Parts of a sum of shifted arrays.

use std::{iter::zip, ops::Range};

use butterfly_plan::op::Splice;
use ndarray::{ArrayD, ArrayViewD, Axis, Slice};

use super::Float;

pub(crate) fn splice<F: Float>(map: &Splice, inputs: &[ArrayViewD<F>]) -> Vec<ArrayD<F>> {
    let output = |(to, shape): (&Range<usize>, Vec<usize>)| {
        let mut sums = ArrayD::zeros(shape);
        for (from, input) in zip(&map.inputs, inputs) {
            let (start, end) = (from.start.max(to.start), from.end.min(to.end));
            if start < end {
                let within =
                    |range: &Range<usize>| Slice::from(start - range.start..end - range.start);
                let terms = input.slice_axis(Axis(map.dim), within(from));
                let mut part = sums.slice_axis_mut(Axis(map.dim), within(to));
                part.zip_mut_with(&terms, |sum: &mut F, &term| *sum = *sum + term);
            }
        }
        sums
    };
    let shapes = map.output_shapes(inputs[0].shape());
    zip(&map.outputs, shapes).map(output).collect()
}
