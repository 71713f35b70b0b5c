//! From an operation to its recipe, with a module for each family of operations.

mod array;
mod builder;
mod chains;
mod convolution;
mod distances;
mod filter;
mod fourier;
mod frames;
mod fused;
mod general;
mod matrices;
mod ntt;
mod rows;
mod splice;
mod stages;
mod sum;

use std::iter::zip;

pub use fourier::{BatchArray, FftBatch, fft_batch};
pub use fused::fused;
pub use general::chirp_table;

use self::{array::Array, builder::Builder, stages::Target};
use crate::op::{BilinearMap, ExactMap, Form, LinearMap, Operand, QuantizedMap, Transform};
use crate::recipe::Buffer;
use crate::{Element, Error, Layout, Op, Planner, Recipe};

/// No device holds as much. Below this, no product of a stride and a length overflows.
const MAX_INPUT_BYTES: u128 = 1 << 48;

/// Positions along an axis are 32-bit numbers. A kernel may pad to twice the length, and double that.
const MAX_KERNEL_LEN: usize = 1 << 28;

/// Checks the length of a transform that no [`Op`] describes.
///
/// # Errors
///
/// [`Error::Length`] unless it is from 1 to 2^28.
pub fn check_len(len: usize) -> Result<(), Error> {
    let accepted = "it must be from 1 to 2^28";
    (1..=MAX_KERNEL_LEN)
        .contains(&len)
        .then_some(())
        .ok_or(Error::Length { len, accepted })
}

/// As [`check_len`], for a transform of radix-2 stages.
///
/// # Errors
///
/// [`Error::Length`] unless it is a power of two, at most 2^28.
pub fn check_power_of_two(len: usize) -> Result<(), Error> {
    let accepted = "it must be a power of two, at most 2^28";
    (len.is_power_of_two() && len <= MAX_KERNEL_LEN)
        .then_some(())
        .ok_or(Error::Length { len, accepted })
}

/// The recipe that computes `op` from inputs with these `layouts`.
pub fn op(planner: &Planner, op: &Op, layouts: &[Layout]) -> Result<Recipe, Error> {
    let (mut builder, inputs) = start(planner, op, layouts)?;
    let (element, shapes) = op.outputs(&Vec::from_iter(layouts.iter().map(Layout::tensor_type)));
    let outputs = Vec::from_iter(shapes.iter().map(|shape| builder.output(element, shape)));
    launches(&mut builder, op, inputs, outputs);
    Ok(builder.finish())
}

/// The recipe that writes `map` of these inputs as a quantised tensor. The caller provides its two
/// outputs, which are dense and row-major: the codes, packed in U32s, and the scales.
///
/// # Errors
///
/// If the map is not valid for the inputs, or its blocks are no whole words.
pub fn codes(planner: &Planner, map: &QuantizedMap, layouts: &[Layout]) -> Result<Recipe, Error> {
    let (mut builder, inputs) = start(planner, &Op::Quantized(map.clone()), layouts)?;
    let (quantization, per_word) = (map.quantization, map.quantization.code.per_word());
    require!(
        quantization.block.is_multiple_of(per_word),
        "a block of {} codes is no whole number of words",
        quantization.block
    );
    let mut output = |element, per_element: usize| {
        let mut shape = layouts[0].shape.clone();
        shape[map.rotation.dim] /= per_element;
        let layout = Layout::contiguous(element, &shape);
        Array::new(
            builder.buffer(Buffer::Output(layout.bytes() as usize)),
            layout,
        )
    };
    let words = &output(Element::U32, per_word);
    let scales = &output(quantization.scale.element(), quantization.block);
    if !words.shape.contains(&0) {
        stages::quantized(&mut builder, map, &inputs, Target::Codes { words, scales });
    }
    Ok(builder.finish())
}

/// Checks a call, and returns a builder that holds its inputs.
fn start<'a>(
    planner: &'a Planner,
    op: &Op,
    layouts: &[Layout],
) -> Result<(Builder<'a>, Vec<Array>), Error> {
    op.validate(&Vec::from_iter(layouts.iter().map(Layout::tensor_type)))?;
    layouts
        .iter()
        .try_for_each(|layout| check_layout(planner, layout))?;
    let mut builder = Builder::new(planner);
    let inputs = Vec::from_iter(layouts.iter().map(|layout| builder.input(layout)));
    Ok((builder, inputs))
}

fn check_layout(planner: &Planner, layout: &Layout) -> Result<(), Error> {
    planner.profile().limits.require(layout.element)?;
    require!(
        layout.strides.len() == layout.shape.len() && layout.bytes() <= MAX_INPUT_BYTES,
        "shape {:?} needs a stride for each axis, and must span at most 2^48 bytes",
        layout.shape,
    );
    Ok(())
}

fn launches(builder: &mut Builder, op: &Op, inputs: Vec<Array>, outputs: Vec<Array>) {
    let is_empty = |array: &Array| array.shape.contains(&0);
    match op {
        // A sum of no terms is zero.
        _ if inputs.iter().chain(&outputs).any(is_empty) => {
            outputs
                .iter()
                .for_each(|output| builder.clear(output.buffer));
        }
        Op::Linear(map) => linear(builder, map, inputs, outputs),
        Op::Bilinear(map) => bilinear(builder, map, inputs, outputs),
        Op::Stages(map) => stages::learned(builder, map, &inputs, &outputs[0]),
        Op::StageGradients(map) => stages::gradients(builder, map, &inputs, &outputs),
        Op::Exact(map) => exact(builder, map, &inputs, &outputs[0]),
        Op::Powers(map) => frames::powers(builder, map, &inputs, &outputs[0]),
        Op::PowerGradient(map) => frames::power_gradient(builder, map, &inputs, &outputs[0]),
        Op::Envelope(map) => frames::envelope(builder, *map, &inputs[0], &outputs),
        Op::Istft(map) => frames::istft(builder, map, &inputs, &outputs[0]),
        Op::Quantized(map) => stages::quantized(builder, map, &inputs, Target::Floats(&outputs[0])),
        Op::Splice(map) => splice::lower(builder, map, &inputs, &outputs),
        Op::Largest(dim) => sum::largest(builder, *dim, &inputs, &outputs),
        Op::Distances(map) => distances::terms(builder, *map, &inputs, &outputs[0]),
        Op::DistanceGradient(map, side) => {
            distances::gradient(builder, (*map, *side), &inputs, &outputs[0])
        }
    }
}

fn linear(builder: &mut Builder, map: &LinearMap, inputs: Vec<Array>, outputs: Vec<Array>) {
    match (stages::Blocks::of(map), &map.transform) {
        (Some(blocks), _) => blocks.lower(builder, &inputs[0], None, &outputs[0]),
        (_, &Transform::LowModes { reads_modes, .. }) => {
            fourier::low_modes(builder, map, reads_modes, [&inputs, &outputs]);
        }
        (_, &Transform::Cosine(cosine)) => fourier::cosine(builder, map, cosine, inputs, outputs),
        _ => fourier::along_axes(builder, map, inputs, outputs),
    }
}

fn bilinear(builder: &mut Builder, map: &BilinearMap, inputs: Vec<Array>, outputs: Vec<Array>) {
    let (mut inputs, mut outputs) = (inputs.into_iter(), outputs.into_iter());
    let mut operands = [Operand::Signal, Operand::Weights, Operand::Result].map(|operand| {
        let arrays = match operand == map.output {
            true => &mut outputs,
            false => &mut inputs,
        };
        Vec::from_iter(arrays.take(map.parts(operand)))
    });
    // A gate travels as one more part of its operand.
    for (operand, gate) in zip(map.gated(), inputs) {
        operands[operand as usize].push(gate);
    }
    let operands = operands.each_ref().map(Vec::as_slice);
    match map.form {
        Form::Convolution(form) => convolution::lower(builder, map, form, operands),
        Form::Filter(form) => filter::lower(builder, form, map.output, operands),
        Form::Frames(form) => frames::lower(builder, form, map.output, operands),
        Form::Rotation(ref form) => stages::rotation(builder, form, map.output, operands),
        Form::Mix => matrices::mix(builder, map.output, operands),
        Form::Matmul => matrices::matmul(builder, map.output, operands),
    }
}

fn exact(builder: &mut Builder, map: &ExactMap, inputs: &[Array], output: &Array) {
    match *map {
        ExactMap::Ntt(ref map) => ntt::transform(builder, map, inputs, output),
        ExactMap::Elementwise {
            op,
            ref moduli,
            limb_dim,
        } => ntt::elementwise(builder, op, (moduli, limb_dim), inputs, output),
        ExactMap::Unary {
            ref op,
            ref moduli,
            limb_dim,
        } => ntt::unary(builder, op, (moduli, limb_dim), inputs, output),
        ExactMap::Sum {
            dim,
            ref moduli,
            limb_dim,
        } => ntt::sum(builder, dim, (moduli, limb_dim), inputs, output),
        ExactMap::Conversion(ref map) => ntt::conversion(builder, map, &inputs[0], output),
        ExactMap::Division(ref map) => ntt::division(builder, map, &inputs[0], output),
        ExactMap::Convolution(ref map) => ntt::convolution(builder, map, inputs, output),
        ExactMap::Stages {
            dim,
            stage,
            modulus,
        } => stages::exact(builder, (dim, stage), modulus, &inputs[0], output),
        ExactMap::Product {
            modulus,
            scale,
            ranks,
        } => stages::ranked_product(builder, (scale, ranks), modulus, inputs, output),
    }
}
