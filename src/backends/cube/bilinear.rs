//! Which kernels make each operand of a bilinear form.

use burn_cubecl::cubecl::{prelude::Client, std::tensor::TensorHandle};
use cubecl_butterfly::plugin::{
    self as kernels, ConvolutionSpec, Diagonal, Error, Framing, ModeMatrices,
};

use super::stages::hadamard;
use crate::map::{BilinearMap, Convolution, Form, Frames, Operand, Rotation, parts};

pub fn launch(
    client: &Client,
    map: &BilinearMap,
    inputs: Vec<TensorHandle>,
    outputs: Vec<TensorHandle>,
) -> Result<(), Error> {
    let (mut inputs, mut outputs) = (inputs.into_iter(), outputs.into_iter());
    let mut operands = [Operand::Signal, Operand::Weights, Operand::Result].map(|operand| {
        let arrays = if operand == map.output {
            &mut outputs
        } else {
            &mut inputs
        };
        Vec::from_iter(arrays.take(map.parts(operand)))
    });
    // A gate travels as one more part of its operand.
    for (operand, gate) in map.gated().zip(inputs) {
        operands[operand as usize].push(gate);
    }
    let [signal, weights, result] = operands;
    match map.form {
        Form::Convolution(form) => convolve(client, map, form, [&signal, &weights, &result]),
        Form::Filter(form) => {
            let (axis, response) = ((form.dim, form.len), &parts(weights));
            let (signal, result) = (&signal[0], &result[0]);
            match map.output {
                Operand::Result => kernels::filter(client, axis, signal, (response, false), result),
                Operand::Signal => kernels::filter(client, axis, result, (response, true), signal),
                Operand::Weights => {
                    kernels::filter_response_gradient(client, axis, signal, result, response)
                }
            }
        }
        Form::Frames(form) => {
            let run = match map.output {
                Operand::Result => kernels::analyse,
                Operand::Signal => kernels::synthesise,
                Operand::Weights => kernels::window_gradient,
            };
            run(
                client,
                &framing(form),
                &signal[0],
                &weights[0],
                &parts(result),
            )
        }
        Form::Rotation(ref form) => rotate(
            client,
            form,
            map.output,
            [&signal[0], &weights[0], &result[0]],
        ),
        Form::Mix | Form::Matmul => multiply(client, map, &[signal, weights, result].map(parts)),
    }
}

/// Each gradient of a matrix product is one more, with the other factor's adjoint.
fn multiply(
    client: &Client,
    map: &BilinearMap,
    [signal, weights, result]: &[[TensorHandle; 2]; 3],
) -> Result<(), Error> {
    let plain = |parts| ModeMatrices {
        parts,
        adjoint: false,
    };
    let adjoint = |parts| ModeMatrices {
        parts,
        adjoint: true,
    };
    let run = match map.form {
        Form::Mix => kernels::mix,
        _ => kernels::matmul,
    };
    match map.output {
        Operand::Result => run(client, [plain(signal), plain(weights)], result),
        Operand::Signal => run(client, [plain(result), adjoint(weights)], signal),
        Operand::Weights => run(client, [adjoint(signal), plain(result)], weights),
    }
}

fn rotate(
    client: &Client,
    form: &Rotation,
    output: Operand,
    [signal, weights, result]: [&TensorHandle; 3],
) -> Result<(), Error> {
    let [forward, adjoint] =
        [&form.shape, &form.shape.transposed()].map(|shape| hadamard(form.dim, shape, form.scale));
    let [there, back] = match form.weights_last {
        true => [Diagonal::Last(weights), Diagonal::First(weights)],
        false => [Diagonal::First(weights), Diagonal::Last(weights)],
    };
    match output {
        Operand::Result => kernels::fixed_stages(client, &forward, signal, there, result),
        Operand::Signal => kernels::fixed_stages(client, &adjoint, result, back, signal),
        // The operand on the far side of the transform is brought to the weights' side.
        Operand::Weights if form.weights_last => {
            kernels::diagonal_gradient(client, &forward, [signal, result], weights)
        }
        Operand::Weights => kernels::diagonal_gradient(client, &adjoint, [result, signal], weights),
    }
}

/// Both gradients of a convolution are convolutions, with an operand taken backwards.
fn convolve(
    client: &Client,
    map: &BilinearMap,
    form: Convolution,
    [signal, weights, result]: [&[TensorHandle]; 3],
) -> Result<(), Error> {
    let [taps, results] = [weights, result].map(|parts| parts[0].shape()[form.dim] as isize);
    let offset = form.offset as isize;
    let (arrays, offset, reversed_kernel, reversed_output) = match map.output {
        Operand::Result => ([signal, weights, result], offset, form.reversed, false),
        Operand::Signal => (
            [result, weights, signal],
            taps - 1 - offset,
            !form.reversed,
            false,
        ),
        Operand::Weights => (
            [signal, result, weights],
            results + offset - taps,
            true,
            !form.reversed,
        ),
    };
    let spec = ConvolutionSpec {
        dim: form.dim,
        offset,
        period: form.period,
        reversed_kernel,
        reversed_output,
    };
    let run = match map.is_direct() {
        true => kernels::convolve_directly,
        false => kernels::convolve,
    };
    run(client, &spec, arrays[0], arrays[1], arrays[2])
}

fn framing(form: Frames) -> Framing {
    Framing {
        len: form.len,
        hop: form.hop,
        pad: form.pad,
        reflect: form.reflect,
        interior_weight: form.interior_weight,
        scale: form.scale,
    }
}
