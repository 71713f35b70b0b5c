//! A call as one of Burn's custom operations, for the backends that run it later or elsewhere.

use burn::backend::tensor::{FloatTensor, IntTensor};
use burn::backend::{Backend, BackendTypes};
use burn::tensor::DType;
use burn_ir::{BackendIr, CustomOpIr, HandleContainer, ScalarIr, TensorId, TensorIr};

use crate::map::{BilinearMap, ExactMap, LinearMap, StageMap, parts};
use crate::ops::Execute;

/// The id of the operation.
pub const RUN: &str = "burn_butterfly::run";

/// A method of [`Execute`] and its map. The dtypes of the inputs tell integer samples apart.
#[derive(Debug)]
#[cfg_attr(feature = "remote", derive(serde::Serialize, serde::Deserialize))]
pub enum Call {
    Linear(LinearMap),
    Bilinear(BilinearMap),
    Stages(StageMap),
    StageGradients(StageMap),
    Exact(ExactMap),
}

impl Call {
    /// The shape of each output, and the dtype of all.
    pub fn outputs(&self, inputs: &[TensorIr]) -> (Vec<Vec<usize>>, DType) {
        let (first, last) = (&inputs[0], &inputs[inputs.len() - 1]);
        let shapes = match self {
            Self::Linear(map) => vec![map.output_shape(&first.shape); map.output_parts()],
            Self::Bilinear(map) => vec![map.shape(map.output).to_vec(); map.parts(map.output)],
            Self::Stages(_) => vec![first.shape.to_vec()],
            Self::StageGradients(_) => vec![first.shape.to_vec(), inputs[1].shape.to_vec()],
            Self::Exact(map) => vec![map.output_shape(&first.shape)],
        };
        match self {
            Self::Linear(_) if !first.dtype.is_float() => (shapes, DType::F32),
            _ => (shapes, last.dtype),
        }
    }

    /// The operation that hands this call to `device` of the backend `B`.
    pub fn describe<B: Destination>(
        &self,
        device: &B::Device,
        inputs: &[TensorIr],
        mut new_id: impl FnMut() -> TensorId,
    ) -> CustomOpIr {
        let (shapes, dtype) = self.outputs(inputs);
        let output = |shape: Vec<usize>| TensorIr::uninit(new_id(), shape.into(), dtype);
        let outputs = Vec::from_iter(shapes.into_iter().map(output));
        CustomOpIr::with_scalars(RUN, inputs, &outputs, B::scalars(self, inputs, device))
    }

    /// Takes the operation's inputs from `handles`, and leaves its outputs there.
    pub fn run<B: BackendIr + Execute>(
        &self,
        operation: &CustomOpIr,
        handles: &mut HandleContainer<B::Handle>,
    ) {
        let (mut floats, mut ints) = (Vec::new(), Vec::new());
        for input in &operation.inputs {
            match input.dtype.is_float() {
                true => floats.push(handles.get_float_tensor::<B>(input)),
                false => ints.push(handles.get_int_tensor::<B>(input)),
            }
        }
        let results = match self {
            Self::Linear(map) => match ints.pop() {
                Some(samples) => B::linear_int(map, samples),
                None => <B as Execute>::linear(map, floats),
            },
            Self::Bilinear(map) => B::bilinear(map, ints.pop(), floats),
            Self::Stages(map) => {
                let [x, weights] = parts(floats);
                vec![B::stages(map, x, weights)]
            }
            Self::StageGradients(map) => {
                let [x, weights, gradient] = parts(floats);
                B::stage_gradients(map, x, weights, gradient).into()
            }
            Self::Exact(map) => {
                let result = B::exact(map, ints);
                return handles.register_int_tensor::<B>(&operation.outputs[0].id, result);
            }
        };
        for (output, result) in operation.outputs.iter().zip(results) {
            handles.register_float_tensor::<B>(&output.id, result);
        }
    }
}

/// A backend that an operation is described for.
pub trait Destination: Backend {
    /// What the description must say besides the tensors.
    fn scalars(call: &Call, inputs: &[TensorIr], device: &Self::Device) -> Vec<ScalarIr>;
}

/// A backend that runs no call itself. Its floats and integers are one type of handle.
pub trait Defer: Backend {
    /// Registers the call as an operation, and returns the outputs that it will have.
    fn defer(call: Call, inputs: Vec<FloatTensor<Self>>) -> Vec<FloatTensor<Self>>;
}

impl<B, T> Execute for B
where
    B: Defer + BackendTypes<FloatTensorPrimitive = T, IntTensorPrimitive = T>,
{
    fn linear(map: &LinearMap, inputs: Vec<T>) -> Vec<T> {
        B::defer(Call::Linear(map.clone()), inputs)
    }

    fn linear_int(map: &LinearMap, samples: IntTensor<B>) -> Vec<T> {
        B::defer(Call::Linear(map.clone()), vec![samples])
    }

    fn bilinear(map: &BilinearMap, samples: Option<T>, inputs: Vec<T>) -> Vec<T> {
        let inputs = samples.into_iter().chain(inputs).collect();
        B::defer(Call::Bilinear(map.clone()), inputs)
    }

    fn exact(map: &ExactMap, inputs: Vec<T>) -> T {
        let [output] = parts(B::defer(Call::Exact(map.clone()), inputs));
        output
    }

    fn stages(map: &StageMap, x: T, weights: T) -> T {
        let [output] = parts(B::defer(Call::Stages(*map), vec![x, weights]));
        output
    }

    fn stage_gradients(map: &StageMap, x: T, weights: T, gradient: T) -> [T; 2] {
        parts(B::defer(
            Call::StageGradients(*map),
            vec![x, weights, gradient],
        ))
    }
}
