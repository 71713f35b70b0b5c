//! Burn's fusion: queues each map as a custom operation, which the backend beneath runs later.

use std::marker::PhantomData;

use burn::backend::tensor::{FloatTensor, IntTensor};
use burn_fusion::{
    ExecutionError, Fusion, FusionBackend, FusionRuntime, FusionTensor,
    custom::{CustomOpIr, HandleContainer, Operation, OperationIr, StreamId, TensorIr},
};

use crate::map::{ExactMap, LinearMap};
use crate::ops::{Execute, parts};

impl<B: FusionBackend + Execute> Execute for Fusion<B> {
    fn linear(map: &LinearMap, inputs: Vec<FloatTensor<Self>>) -> Vec<FloatTensor<Self>> {
        let shape = map.output_shape(&inputs[0].shape);
        queue::<B>(Map::Linear(map.clone()), inputs, &shape, map.output_parts())
    }

    fn exact(map: &ExactMap, inputs: Vec<IntTensor<Self>>) -> IntTensor<Self> {
        let shape = inputs[0].shape.to_vec();
        let [output] = parts(queue::<B>(Map::Exact(*map), inputs, &shape, 1));
        output
    }
}

#[derive(Debug)]
enum Map {
    Linear(LinearMap),
    Exact(ExactMap),
}

/// Fusion caches its plans by the operations' descriptions, but runs the operation that was
/// queued, so the map need not be part of the description.
#[derive(Debug)]
struct Queued<B> {
    map: Map,
    description: CustomOpIr,
    backend: PhantomData<B>,
}

fn queue<B: FusionBackend + Execute>(
    map: Map,
    inputs: Vec<FusionTensor<B::FusionRuntime>>,
    output_shape: &[usize],
    output_parts: usize,
) -> Vec<FusionTensor<B::FusionRuntime>> {
    let (client, dtype) = (inputs[0].client.clone(), inputs[0].dtype);
    let inputs: Vec<_> = inputs.into_iter().map(FusionTensor::into_ir).collect();
    let outputs: Vec<_> = (0..output_parts)
        .map(|_| {
            TensorIr::uninit(
                client.create_empty_handle(),
                output_shape.to_vec().into(),
                dtype,
            )
        })
        .collect();
    let description = CustomOpIr::new("butterfly", &inputs, &outputs);
    let operation = Queued::<B> {
        map,
        description: description.clone(),
        backend: PhantomData,
    };
    client.register(
        StreamId::current(),
        OperationIr::Custom(description),
        operation,
    )
}

impl<B: FusionBackend + Execute> Operation<B::FusionRuntime> for Queued<B> {
    fn execute(
        &self,
        handles: &mut HandleContainer<<B::FusionRuntime as FusionRuntime>::FusionHandle>,
    ) -> Result<(), ExecutionError> {
        let CustomOpIr {
            inputs, outputs, ..
        } = &self.description;
        match &self.map {
            Map::Linear(map) => {
                let inputs = inputs
                    .iter()
                    .map(|input| handles.get_float_tensor::<B>(input));
                let results = <B as Execute>::linear(map, inputs.collect());
                for (output, result) in outputs.iter().zip(results) {
                    handles.register_float_tensor::<B>(&output.id, result);
                }
            }
            Map::Exact(map) => {
                let inputs = inputs
                    .iter()
                    .map(|input| handles.get_int_tensor::<B>(input));
                let result = B::exact(map, inputs.collect());
                handles.register_int_tensor::<B>(&outputs[0].id, result);
            }
        }
        Ok(())
    }
}
