//! The handlers. Burn closes a session whose handler panics and tells the client nothing, so a
//! refusal is left in place of each output instead, where a verdict can find it.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use burn::backend::{ExecutionError, TensorMetadata};
use burn::tensor::TensorData;
use burn_ir::{BackendIr, CustomOpIr, HandleContainer, TensorError, TensorHandle, TensorIr};

use super::{validate, wire};
use crate::{backends::custom, ops::Execute};

type Handles<B> = HandleContainer<<B as BackendIr>::Handle>;

pub fn run<B: BackendIr + Execute>(handles: &mut Handles<B>, operation: &CustomOpIr) {
    // A backend panics at a handle of the wrong kind, and at a limit of its device.
    let outcome = catch_unwind(AssertUnwindSafe(|| try_run::<B>(handles, operation)));
    let Err(cause) = outcome.unwrap_or_else(|panic| Err(message(&*panic))) else {
        return;
    };
    let error = inherited(handles, operation).unwrap_or_else(|| {
        let reason = format!("burn-butterfly refused a request: {cause}");
        TensorError::new(ExecutionError::with_context(reason))
    });
    release(handles, operation);
    for output in &operation.outputs {
        handles.set_error(output.id, error.clone());
    }
}

/// Answers [`wire::VERDICT`].
pub fn verdict<B: BackendIr>(handles: &mut Handles<B>, question: &CustomOpIr, device: &B::Device) {
    let refusal = || inherited(handles, question).map(|error| error.root().to_owned());
    let text = wire::check_version(&question.scalars)
        .err()
        .or_else(refusal);
    release(handles, question);
    if let Some(output) = question.outputs.first() {
        let values = wire::encode_verdict(&text.unwrap_or_default());
        let data = TensorData::new(values, [wire::VERDICT_LEN]);
        handles.register_int_tensor::<B>(&output.id, B::int_from_data(data, device));
    }
}

fn try_run<B: BackendIr + Execute>(
    handles: &mut Handles<B>,
    operation: &CustomOpIr,
) -> Result<(), String> {
    let op = wire::decode(&operation.scalars)?;
    validate::inputs(&op, &operation.inputs)?;
    validate::outputs(&op, operation)?;
    for (index, input) in operation.inputs.iter().enumerate() {
        is_held::<B>(handles, input).map_err(|cause| format!("input {index} {cause}"))?;
    }
    custom::run::<B>(&op, operation, handles);
    Ok(())
}

/// The other checks saw what the client declared, and the kernels will see what the server holds.
fn is_held<B: BackendIr>(handles: &Handles<B>, input: &TensorIr) -> Result<(), String> {
    let handle = handles.get_handle_ref(&input.id);
    let handle = TensorHandle {
        handle: handle.ok_or("is no tensor of this session")?.clone(),
        shape: input.shape.clone(),
    };
    let (shape, dtype) = if input.dtype.is_float() {
        let tensor = B::float_tensor(handle);
        (tensor.shape(), tensor.dtype())
    } else {
        let tensor = B::int_tensor(handle);
        (tensor.shape(), tensor.dtype())
    };
    if shape != input.shape || dtype != input.dtype {
        return Err(format!(
            "is declared as {:?} {:?}, but the server holds {dtype:?} {:?}",
            input.dtype,
            &input.shape[..],
            &shape[..],
        ));
    }
    Ok(())
}

/// The refusal that an input holds in place of its values.
fn inherited<H: Clone>(
    handles: &HandleContainer<H>,
    operation: &CustomOpIr,
) -> Option<TensorError> {
    let mut inputs = operation.inputs.iter();
    inputs.find_map(|input| handles.error(&input.id).map(TensorError::propagated))
}

/// The client sends no drop for an input that an operation consumes.
fn release<H: Clone>(handles: &mut HandleContainer<H>, operation: &CustomOpIr) {
    for input in &operation.inputs {
        handles.free(input);
    }
}

fn message(panic: &(dyn Any + Send)) -> String {
    let literal = || panic.downcast_ref::<&str>().map(|&text| text.to_owned());
    let text = panic.downcast_ref::<String>().cloned().or_else(literal);
    text.unwrap_or_else(|| "the backend panicked".into())
}
