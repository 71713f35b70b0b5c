//! Checks a request that no public function vouches for. Each error is the cause of a refusal.

use burn_ir::{CustomOpIr, TensorIr, TensorStatus};
use butterfly_plan::Op;

use crate::backends::custom::types;
use crate::ops;

/// Checks an operation, and the number, dtypes and shapes of its inputs.
pub fn inputs(op: &Op, inputs: &[TensorIr]) -> Result<(), String> {
    if let Some(index) = inputs
        .iter()
        .position(|input| input.status == TensorStatus::NotInit)
    {
        return Err(format!("input {index} is uninitialised"));
    }
    op.validate(&types(inputs)?)
        .map_err(|error| error.to_string())
}

/// Checks the declared outputs of an operation that passed [`inputs`]. Later operations trust them.
pub fn outputs(op: &Op, request: &CustomOpIr) -> Result<(), String> {
    let (element, shapes) = op.outputs(&types(&request.inputs)?);
    let (found, count, dtype) = (request.outputs.len(), shapes.len(), ops::dtype(element));
    if found != count {
        return Err(format!(
            "the request has {found} outputs; it must have {count}"
        ));
    }
    for (index, (output, shape)) in request.outputs.iter().zip(shapes).enumerate() {
        if output.dtype != dtype || output.shape[..] != shape[..] {
            return Err(format!(
                "output {index} is declared as {:?} {:?}; it must be {dtype:?} {shape:?}",
                output.dtype,
                &output.shape[..],
            ));
        }
    }
    Ok(())
}
