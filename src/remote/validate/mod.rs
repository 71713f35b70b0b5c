//! Checks a call that no public function vouches for, against all that `map` promises a backend.
//!
//! Any number may be hostile, so each is bounded before it indexes a shape or enters a sum.

/// Refuses with the message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($message)+));
        }
    };
}

mod bilinear;
mod exact;
mod linear;
mod shape;

use burn::tensor::DType;
use burn_ir::{CustomOpIr, TensorIr, TensorStatus};

use crate::backends::custom::Call;
use crate::map::StageMap;

/// The error is the cause of a refusal.
type Checked<T = ()> = Result<T, String>;

/// Checks a call, and the number, dtypes and shapes of its inputs.
pub fn call(call: &Call, inputs: &[TensorIr]) -> Checked {
    require!(!inputs.is_empty(), "the request has no inputs");
    for (index, input) in inputs.iter().enumerate() {
        require!(
            input.status != TensorStatus::NotInit,
            "input {index} is uninitialised"
        );
        require!(!input.shape.is_empty(), "input {index} has no axes");
        shape::elements(&input.shape)?;
    }
    match call {
        Call::Linear(map) => linear::check(map, inputs),
        Call::Bilinear(map) => bilinear::check(map, inputs),
        Call::Stages(map) => stages(map, inputs, 2),
        Call::StageGradients(map) => stages(map, inputs, 3),
        Call::Exact(map) => exact::check(map, inputs),
    }?;
    let (outputs, _) = call.outputs(inputs);
    outputs
        .iter()
        .try_for_each(|output| shape::elements(output))
}

/// Checks the declared outputs of a call that passed [`call`]. Later operations trust them.
pub fn outputs(call: &Call, operation: &CustomOpIr) -> Checked {
    let (shapes, dtype) = call.outputs(&operation.inputs);
    let (found, count) = (operation.outputs.len(), shapes.len());
    require!(
        found == count,
        "the request has {found} outputs; it must have {count}"
    );
    for (index, (output, shape)) in operation.outputs.iter().zip(shapes).enumerate() {
        require!(
            output.dtype == dtype && output.shape[..] == shape[..],
            "output {index} is declared as {:?} {:?}; it must be {dtype:?} {shape:?}",
            output.dtype,
            &output.shape[..],
        );
    }
    Ok(())
}

/// The inputs are the signal, the weights and, if there are three, the output's gradient.
fn stages(map: &StageMap, inputs: &[TensorIr], count: usize) -> Checked {
    let x = &inputs[0].shape[..];
    let len = shape::stages(x, map.dim)?;
    require!(len > 1, "an axis of length 1 has no stages");
    let steps = len.ilog2() as usize;
    let has_stacks = map.dim == 2
        && x.len() == 3
        && inputs
            .get(1)
            .is_some_and(|weights| weights.shape.num_dims() == 5);
    let weights: &[usize] = match map.per_pair {
        true if has_stacks => &[x[1], steps, len / 2, 2, 2],
        true => &[steps, len / 2, 2, 2],
        false => &[steps, 2, 2],
    };
    have_shapes(inputs, &[x, weights, x][..count])?;
    are_floats(inputs)
}

fn have_shapes(inputs: &[TensorIr], shapes: &[&[usize]]) -> Checked {
    have_count(inputs, shapes.len())?;
    for (index, (input, &shape)) in inputs.iter().zip(shapes).enumerate() {
        let found = &input.shape[..];
        require!(
            found == shape,
            "input {index} has shape {found:?}; it must be {shape:?}"
        );
    }
    Ok(())
}

fn have_count(inputs: &[TensorIr], count: usize) -> Checked {
    let found = inputs.len();
    require!(
        found == count,
        "the request has {found} inputs; it must have {count}"
    );
    Ok(())
}

fn are_floats(inputs: &[TensorIr]) -> Checked {
    share_dtype(inputs, [DType::F16, DType::BF16, DType::F32, DType::F64])
}

fn share_dtype(inputs: &[TensorIr], accepted: [DType; 4]) -> Checked {
    let dtypes = || inputs.iter().map(|input| input.dtype);
    require!(
        accepted
            .iter()
            .any(|&dtype| dtypes().all(|found| found == dtype)),
        "the inputs have dtypes {:?}; they must share one of {accepted:?}",
        Vec::from_iter(dtypes()),
    );
    Ok(())
}

fn is_integer(input: &TensorIr) -> bool {
    input.dtype.is_int() || input.dtype.is_uint()
}

fn finite(name: &str, value: f64) -> Checked {
    require!(value.is_finite(), "`{name}` = {value} must be finite");
    Ok(())
}
