//! Burn's router, which is the client of a remote server: sends each call as a custom operation.

use burn::backend::tensor::FloatTensor;
use burn_ir::{OperationIr, ScalarIr, TensorIr};
use burn_router::{BackendRouter, RouterChannel, RouterClient, RouterTensor};

use super::client;
use crate::backends::custom::{Call, Defer, Destination};

impl<C: RouterChannel> Defer for BackendRouter<C> {
    fn defer(call: Call, inputs: Vec<FloatTensor<Self>>) -> Vec<FloatTensor<Self>> {
        let client = inputs[0].client.clone();
        let inputs = Vec::from_iter(inputs.into_iter().map(RouterTensor::into_ir));
        let description =
            call.describe::<Self>(&client.device(), &inputs, || client.create_empty_handle());
        client.register(OperationIr::Custom(description))
    }
}

/// Fusion sends the descriptions that it has queued straight to the server, as one graph. So the
/// whole call is in its description.
impl<C: RouterChannel> Destination for BackendRouter<C> {
    fn scalars(call: &Call, inputs: &[TensorIr], device: &C::Device) -> Vec<ScalarIr> {
        client::request::<C>(call, inputs, device)
    }
}
