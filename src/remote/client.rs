//! What a client does before it sends a call.
//!
//! Burn's protocol has no reply to an operation: a client that uses a refused output only sees its
//! session close. So the client finds the cause first. It asks each server once whether their
//! versions agree, and from then on runs the server's checks itself.

use std::any::TypeId;
use std::sync::{Mutex, PoisonError};

use burn::backend::ops::IntTensorOps;
use burn::backend::{DeviceId, DeviceOps};
use burn::tensor::{DType, read_sync};
use burn_ir::{CustomOpIr, OperationIr, OperationOutput, ScalarIr, TensorIr};
use burn_router::{BackendRouter, RouterChannel, RouterClient, get_client};
use butterfly_plan::Op;

use super::{validate, wire};

/// The devices whose servers accept this version, each with its type of channel.
static GREETED: Mutex<Vec<(TypeId, DeviceId)>> = Mutex::new(Vec::new());

/// The scalars that carry `op`. Panics with the cause if the server would refuse it.
pub fn request<C: RouterChannel>(
    op: &Op,
    inputs: &[TensorIr],
    device: &C::Device,
) -> Vec<ScalarIr> {
    if let Err(cause) = greet::<C>(device).and_then(|()| validate::inputs(op, inputs)) {
        panic!("burn-butterfly: the remote server cannot run this call: {cause}");
    }
    wire::encode(op)
}

fn greet<C: RouterChannel>(device: &C::Device) -> Result<(), String> {
    let key = (TypeId::of::<C>(), device.id());
    // The lock is not held while waiting, so a slow server delays no other.
    let greeted = || GREETED.lock().unwrap_or_else(PoisonError::into_inner);
    if greeted().contains(&key) {
        return Ok(());
    }
    let client = get_client::<C>(device);
    let shape = [wire::VERDICT_LEN].into();
    let output = TensorIr::uninit(client.create_empty_handle(), shape, DType::I32);
    let version = vec![ScalarIr::UInt(wire::VERSION)];
    let question = CustomOpIr::with_scalars(wire::VERDICT, &[], &[output], version);
    let verdict = client.register(OperationIr::Custom(question)).output();
    let verdict = read_sync(BackendRouter::<C>::int_into_data(verdict)).map_err(|error| {
        format!(
            "it closed the session; it has stopped, or was started without \
             `burn_butterfly::remote::custom_ops` ({})",
            error.reason(),
        )
    })?;
    wire::decode_verdict(verdict.iter())?;
    greeted().push(key);
    Ok(())
}
