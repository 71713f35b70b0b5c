//! The validation of an operation.
//!
//! A remote server receives operations from other programs, so every number is bounded before it
//! indexes a shape or enters a sum.

mod bilinear;
mod exact;
mod linear;
mod powers;
mod residues;
mod shape;

use super::limits::MAX_ROWS;
use super::{
    BilinearMap, Envelope, Form, Op, Operand, Quantization, QuantizedMap, Splice, StageMap,
    TensorType,
};
use crate::{Element, Error};

type Checked<T = ()> = Result<T, Error>;

pub fn op(op: &Op, inputs: &[TensorType]) -> Checked {
    require!(!inputs.is_empty(), "the operation has no inputs");
    for (index, input) in inputs.iter().enumerate() {
        require!(!input.shape.is_empty(), "input {index} has no axes");
        shape::elements(input.shape)?;
    }
    match op {
        Op::Linear(map) => linear::check(map, inputs),
        Op::Bilinear(map) => bilinear::check(map, inputs),
        Op::Stages(map) => stages(map, inputs, 2),
        Op::StageGradients(map) => stages(map, inputs, 3),
        Op::Exact(map) => exact::check(map, inputs),
        Op::Powers(map) => powers::check(map, inputs, 2),
        Op::PowerGradient(map) => powers::check(map, inputs, 3),
        Op::Distances(map) => powers::distances(*map, inputs, 2),
        Op::DistanceGradient(map, _) => powers::distances(*map, inputs, 4),
        Op::Envelope(map) => envelope(*map, inputs),
        Op::Istft(map) => istft(map, inputs),
        Op::Largest(dim) => largest(*dim, inputs),
        Op::Quantized(map) => quantized(map, inputs),
        Op::Splice(map) => splice(map, inputs),
    }?;
    let (_, outputs) = op.outputs(inputs);
    outputs
        .iter()
        .try_for_each(|output| shape::elements(output))
}

/// The inputs are the signal, the weights and, if there are three, the output's gradient.
fn stages(map: &StageMap, inputs: &[TensorType], count: usize) -> Checked {
    let x = inputs[0].shape;
    let len = shape::stages(x, map.dim)?;
    require!(len > 1, "an axis of length 1 has no stages");
    let steps = len.ilog2() as usize;
    let has_stacks = map.dim == 2
        && x.len() == 3
        && inputs
            .get(1)
            .is_some_and(|weights| weights.shape.len() == 5);
    let weights: &[usize] = match map.per_pair {
        true if has_stacks => &[x[1], steps, len / 2, 2, 2],
        true => &[steps, len / 2, 2, 2],
        false => &[steps, 2, 2],
    };
    have_shapes(inputs, &[x, weights, x][..count])?;
    are_floats(inputs)
}

fn envelope(map: Envelope, inputs: &[TensorType]) -> Checked {
    have_count(inputs, 1)?;
    let (window, taps) = (inputs[0], inputs[0].shape[0]);
    require!(
        taps <= Envelope::MAX_TAPS && map.count > 0,
        "an envelope takes at least one frame, and at most {} taps",
        Envelope::MAX_TAPS
    );
    let sum = map.sum(taps);
    let spectra = TensorType {
        shape: sum.shape(Operand::Result),
        ..window
    };
    bilinear::check(&sum, &[window, spectra, spectra])
}

fn istft(map: &BilinearMap, inputs: &[TensorType]) -> Checked {
    let adds_frames = matches!(map.form, Form::Frames(frames) if !frames.reflect);
    require!(
        adds_frames && map.output == Operand::Signal,
        "an inverse STFT adds up frames, and mirrors none"
    );
    bilinear::check(map, inputs)?;
    envelope(Envelope::of(map), &inputs[..1])
}

fn largest(dim: usize, inputs: &[TensorType]) -> Checked {
    have_count(inputs, 1)?;
    let len = shape::axis(inputs[0].shape, dim)?;
    shape::within("the axis's length", len, 1..=MAX_ROWS)?;
    are_floats(inputs)
}

fn quantized(map: &QuantizedMap, inputs: &[TensorType]) -> Checked {
    let (signal, rotation) = (inputs[0].shape, &map.rotation);
    require!(
        rotation.dim == signal.len() - 1 && !rotation.weights_last && rotation.scale > 0.0,
        "a quantised rotation takes the last axis, its weights first, and a positive scale"
    );
    are_floats(inputs)?;
    require!(
        inputs[0].element != Element::F64,
        "a quantised rotation takes no F64"
    );
    match inputs.get(1) {
        Some(weights) => bilinear::check(&map.bilinear([signal, weights.shape]), inputs),
        None => linear::check(&map.linear(signal), inputs),
    }?;
    let (len, Quantization { group, block, .. }) = (signal[rotation.dim], map.quantization);
    require!(
        len.is_multiple_of(group) && group.is_multiple_of(block),
        "`group` = {group} must divide the length {len}, and `block` = {block} must divide it"
    );
    Ok(())
}

fn splice(map: &Splice, inputs: &[TensorType]) -> Checked {
    let (first, ranges) = (inputs[0], map.inputs.iter().chain(&map.outputs));
    shape::axis(first.shape, map.dim)?;
    shape::within("the inputs", map.inputs.len(), 1..=Splice::MAX_PIECES)?;
    let most = Splice::MAX_PIECES.min(Splice::MAX_OPERANDS - map.inputs.len());
    shape::within("the outputs", map.outputs.len(), 1..=most)?;
    for range in ranges {
        require!(
            !range.is_empty() && range.end <= MAX_ROWS,
            "the range {range:?} must not be empty, and must end by 2^31"
        );
    }
    let together = map.outputs.iter().map(ExactSizeIterator::len).sum();
    shape::within("the outputs' joint length", together, 1..=MAX_ROWS)?;
    shape::rows(first.shape, map.dim, 1)?;
    let lens = map.inputs.iter().map(ExactSizeIterator::len);
    let shapes = Vec::from_iter(lens.map(|len| shape::with_len(first.shape, map.dim, len)));
    have_shapes(inputs, &Vec::from_iter(shapes.iter().map(Vec::as_slice)))?;
    share_dtype(inputs, &[Element::F32, Element::F64])
}

fn have_shapes(inputs: &[TensorType], shapes: &[&[usize]]) -> Checked {
    have_count(inputs, shapes.len())?;
    for (index, (input, &shape)) in inputs.iter().zip(shapes).enumerate() {
        let found = input.shape;
        require!(
            found == shape,
            "input {index} has shape {found:?}; it must be {shape:?}"
        );
    }
    Ok(())
}

fn have_count(inputs: &[TensorType], count: usize) -> Checked {
    let found = inputs.len();
    require!(
        found == count,
        "the operation has {found} inputs; it must have {count}"
    );
    Ok(())
}

fn are_floats(inputs: &[TensorType]) -> Checked {
    share_dtype(
        inputs,
        &[Element::F16, Element::BF16, Element::F32, Element::F64],
    )
}

fn share_dtype(inputs: &[TensorType], accepted: &[Element]) -> Checked {
    let dtypes = || inputs.iter().map(|input| input.element);
    require!(
        accepted
            .iter()
            .any(|&dtype| dtypes().all(|found| found == dtype)),
        "the inputs have dtypes {:?}; they must share one of {accepted:?}",
        Vec::from_iter(dtypes()),
    );
    Ok(())
}

fn finite(name: &str, value: f64) -> Checked {
    require!(value.is_finite(), "`{name}` = {value} must be finite");
    Ok(())
}
