//! Burn's fusion: queues each map as a custom operation, which the backend beneath runs later.

use std::marker::PhantomData;

use burn::backend::tensor::{FloatTensor, IntTensor};
use burn::tensor::DType;
use burn_fusion::{
    ExecutionError, Fusion, FusionBackend, FusionRuntime, FusionTensor,
    custom::{CustomOpIr, HandleContainer, Operation, OperationIr, StreamId, TensorIr},
};

use crate::map::{BilinearMap, ExactMap, LinearMap, StageMap};
use crate::ops::{Execute, parts};

impl<B: FusionBackend + Execute> Execute for Fusion<B> {
    fn linear(map: &LinearMap, inputs: Vec<FloatTensor<Self>>) -> Vec<FloatTensor<Self>> {
        let (shapes, dtype) = (linear_shapes(map, &inputs[0].shape), inputs[0].dtype);
        queue::<B>(Map::Linear(map.clone()), inputs, shapes, dtype)
    }

    fn linear_int(map: &LinearMap, samples: IntTensor<Self>) -> Vec<FloatTensor<Self>> {
        let shapes = linear_shapes(map, &samples.shape);
        queue::<B>(Map::Linear(map.clone()), vec![samples], shapes, DType::F32)
    }

    fn bilinear(
        map: &BilinearMap,
        samples: Option<IntTensor<Self>>,
        inputs: Vec<FloatTensor<Self>>,
    ) -> Vec<FloatTensor<Self>> {
        let shapes = vec![map.shape(map.output).to_vec(); map.parts(map.output)];
        let dtype = inputs[0].dtype;
        let inputs = samples.into_iter().chain(inputs).collect();
        queue::<B>(Map::Bilinear(map.clone()), inputs, shapes, dtype)
    }

    fn stages(
        map: &StageMap,
        x: FloatTensor<Self>,
        weights: FloatTensor<Self>,
    ) -> FloatTensor<Self> {
        let (shapes, dtype) = (vec![x.shape.to_vec()], x.dtype);
        let [output] = parts(queue::<B>(
            Map::Stages(*map),
            vec![x, weights],
            shapes,
            dtype,
        ));
        output
    }

    fn stage_gradients(
        map: &StageMap,
        x: FloatTensor<Self>,
        weights: FloatTensor<Self>,
        gradient: FloatTensor<Self>,
    ) -> [FloatTensor<Self>; 2] {
        let (shapes, dtype) = (vec![x.shape.to_vec(), weights.shape.to_vec()], x.dtype);
        parts(queue::<B>(
            Map::StageGradients(*map),
            vec![x, weights, gradient],
            shapes,
            dtype,
        ))
    }

    fn exact(map: &ExactMap, inputs: Vec<IntTensor<Self>>) -> IntTensor<Self> {
        let (shapes, dtype) = (vec![map.output_shape(&inputs[0].shape)], inputs[0].dtype);
        let [output] = parts(queue::<B>(Map::Exact(map.clone()), inputs, shapes, dtype));
        output
    }
}

fn linear_shapes(map: &LinearMap, input: &[usize]) -> Vec<Vec<usize>> {
    vec![map.output_shape(input); map.output_parts()]
}

#[derive(Debug)]
enum Map {
    Linear(LinearMap),
    Bilinear(BilinearMap),
    Stages(StageMap),
    StageGradients(StageMap),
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
    output_shapes: Vec<Vec<usize>>,
    dtype: DType,
) -> Vec<FusionTensor<B::FusionRuntime>> {
    let client = inputs[0].client.clone();
    let inputs: Vec<_> = inputs.into_iter().map(FusionTensor::into_ir).collect();
    let output =
        |shape: Vec<usize>| TensorIr::uninit(client.create_empty_handle(), shape.into(), dtype);
    let outputs: Vec<_> = output_shapes.into_iter().map(output).collect();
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
            Map::Stages(map) => {
                let [x, weights] = parts(floats);
                vec![B::stages(map, x, weights)]
            }
            Map::StageGradients(map) => {
                let [x, weights, gradient] = parts(floats);
                B::stage_gradients(map, x, weights, gradient).into()
            }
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
