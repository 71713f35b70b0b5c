//! Burn's fusion: queues each map as a custom operation, which the backend beneath runs later.

use std::marker::PhantomData;

use burn::backend::tensor::{FloatTensor, IntTensor};
use burn::tensor::DType;
use burn_fusion::{
    ExecutionError, Fusion, FusionBackend, FusionRuntime, FusionTensor,
    custom::{CustomOpIr, HandleContainer, Operation, OperationIr, StreamId, TensorIr},
};

use crate::map::{BilinearMap, ExactMap, LinearMap};
use crate::ops::{Execute, parts};

impl<B: FusionBackend + Execute> Execute for Fusion<B> {
    fn linear(map: &LinearMap, inputs: Vec<FloatTensor<Self>>) -> Vec<FloatTensor<Self>> {
        let (shape, dtype) = (map.output_shape(&inputs[0].shape), inputs[0].dtype);
        queue::<B>(
            Map::Linear(map.clone()),
            inputs,
            &shape,
            dtype,
            map.output_parts(),
        )
    }

    fn linear_int(map: &LinearMap, samples: IntTensor<Self>) -> Vec<FloatTensor<Self>> {
        let shape = map.output_shape(&samples.shape);
        queue::<B>(
            Map::Linear(map.clone()),
            vec![samples],
            &shape,
            DType::F32,
            map.output_parts(),
        )
    }

    fn bilinear(
        map: &BilinearMap,
        samples: Option<IntTensor<Self>>,
        inputs: Vec<FloatTensor<Self>>,
    ) -> Vec<FloatTensor<Self>> {
        let (shape, dtype) = (map.shape(map.output), inputs[0].dtype);
        let inputs = samples.into_iter().chain(inputs).collect();
        queue::<B>(
            Map::Bilinear(map.clone()),
            inputs,
            shape,
            dtype,
            map.parts(map.output),
        )
    }

    fn exact(map: &ExactMap, inputs: Vec<IntTensor<Self>>) -> IntTensor<Self> {
        let (shape, dtype) = (inputs[0].shape.to_vec(), inputs[0].dtype);
        let [output] = parts(queue::<B>(Map::Exact(*map), inputs, &shape, dtype, 1));
        output
    }
}

#[derive(Debug)]
enum Map {
    Linear(LinearMap),
    Bilinear(BilinearMap),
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
    dtype: DType,
    output_parts: usize,
) -> Vec<FusionTensor<B::FusionRuntime>> {
    let client = inputs[0].client.clone();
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
        let (mut floats, mut ints) = (Vec::new(), Vec::new());
        for input in inputs {
            match input.dtype.is_float() {
                true => floats.push(handles.get_float_tensor::<B>(input)),
                false => ints.push(handles.get_int_tensor::<B>(input)),
            }
        }
        let results = match &self.map {
            Map::Linear(map) => match ints.pop() {
                Some(samples) => B::linear_int(map, samples),
                None => <B as Execute>::linear(map, floats),
            },
            Map::Bilinear(map) => B::bilinear(map, ints.pop(), floats),
            Map::Exact(map) => {
                handles.register_int_tensor::<B>(&outputs[0].id, B::exact(map, ints));
                return Ok(());
            }
        };
        for (output, result) in outputs.iter().zip(results) {
            handles.register_float_tensor::<B>(&output.id, result);
        }
        Ok(())
    }
}
