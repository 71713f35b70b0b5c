//! A convolution with gates, as products around a plain one.

use butterfly_plan::op::{BilinearMap, Convolution};
use ndarray::{ArrayD, ArrayViewD, CowArray};

use crate::cpu::Float;

pub(super) fn convolution<F: Float>(
    map: &BilinearMap,
    form: Convolution,
    inputs: &[ArrayViewD<F>],
) -> ArrayD<F> {
    let gate = |operand| Some(&inputs[2 + map.gated().position(|gated| gated == operand)?]);
    let operands = [0, 1].map(|index| match gate(map.inputs()[index]) {
        Some(gate) => CowArray::from(&inputs[index] * gate),
        None => CowArray::from(inputs[index].view()),
    });
    let operands = operands.each_ref().map(|operand| operand.view());
    let mut output = super::convolution(map, form, &operands);
    if let Some(gate) = gate(map.output) {
        output.zip_mut_with(gate, |value, &gate| *value = *value * gate);
    }
    output
}
