//! Burn's fusion: queues each call as a custom operation, which the backend beneath runs later.

use std::marker::PhantomData;

use burn::backend::tensor::FloatTensor;
use burn_fusion::{
    ExecutionError, Fusion, FusionBackend, FusionRuntime, FusionTensor,
    custom::{CustomOpIr, HandleContainer, Operation, OperationIr, StreamId},
};

use super::custom::{Call, Defer, Destination};
use crate::ops::Execute;

impl<B: FusionBackend + Execute + Destination> Defer for Fusion<B> {
    fn defer(call: Call, inputs: Vec<FloatTensor<Self>>) -> Vec<FloatTensor<Self>> {
        let client = inputs[0].client.clone();
        let inputs = Vec::from_iter(inputs.into_iter().map(FusionTensor::into_ir));
        let description =
            call.describe::<B>(client.device(), &inputs, || client.create_empty_handle());
        let operation = Queued::<B> {
            call,
            description: description.clone(),
            backend: PhantomData,
        };
        client.register(
            StreamId::current(),
            OperationIr::Custom(description),
            operation,
        )
    }
}

/// Fusion caches a GPU's plans by the operations' descriptions, but runs the operation that was
/// queued, so the map need not be part of the description.
#[cfg(feature = "_gpu")]
impl Destination for burn_cubecl::CubeBackend {
    fn scalars(_: &Call, _: &[burn_ir::TensorIr], _: &Self::Device) -> Vec<burn_ir::ScalarIr> {
        Vec::new()
    }
}

#[derive(Debug)]
struct Queued<B> {
    call: Call,
    description: CustomOpIr,
    backend: PhantomData<B>,
}

impl<B: FusionBackend + Execute> Operation<B::FusionRuntime> for Queued<B> {
    fn execute(
        &self,
        handles: &mut HandleContainer<<B::FusionRuntime as FusionRuntime>::FusionHandle>,
    ) -> Result<(), ExecutionError> {
        self.call.run::<B>(&self.description, handles);
        Ok(())
    }
}
