//! The adapter for Burn's NdArray backend, whose tensors are `ndarray` arrays already.

// Burn has deprecated this backend; programs that still use it are served until it leaves.
#![allow(deprecated)]

use burn::backend::ndarray::{NdArrayTensor, SharedArray};
use burn::backend::ops::IntTensorOps;
use burn::backend::{NdArray, TensorMetadata};
use burn::tensor::{DType, FloatDType};
use ndarray::ArrayD;

use crate::cpu;
use crate::map::{BilinearMap, ExactMap, LinearMap, StageMap, parts};
use crate::ops::Execute;

/// Views of tensors that all have the dtype `$variant`.
macro_rules! views {
    ($tensors:expr, $variant:ident) => {
        Vec::from_iter($tensors.iter().map(|tensor| match tensor {
            NdArrayTensor::$variant(storage) => storage.view(),
            _ => unreachable!("the call refuses unlike dtypes"),
        }))
    };
}

impl Execute for NdArray {
    fn linear(map: &LinearMap, inputs: Vec<NdArrayTensor>) -> Vec<NdArrayTensor> {
        match inputs[0].dtype() {
            DType::F32 => tensors(cpu::linear::<f32>(map, &views!(inputs, F32))),
            DType::F64 => tensors(cpu::linear::<f64>(map, &views!(inputs, F64))),
            dtype => unreachable!("NdArray stores no {dtype:?}"),
        }
    }

    fn linear_int(map: &LinearMap, samples: NdArrayTensor) -> Vec<NdArrayTensor> {
        <Self as Execute>::linear(map, vec![Self::int_into_float(samples, FloatDType::F32)])
    }

    fn bilinear(
        map: &BilinearMap,
        samples: Option<NdArrayTensor>,
        inputs: Vec<NdArrayTensor>,
    ) -> Vec<NdArrayTensor> {
        let dtype = inputs[0].dtype();
        let samples = samples.map(|samples| Self::int_into_float(samples, dtype.into()));
        let inputs = Vec::from_iter(samples.into_iter().chain(inputs));
        match dtype {
            DType::F32 => tensors(cpu::bilinear::<f32>(map, &views!(inputs, F32))),
            DType::F64 => tensors(cpu::bilinear::<f64>(map, &views!(inputs, F64))),
            dtype => unreachable!("NdArray stores no {dtype:?}"),
        }
    }

    fn exact(map: &ExactMap, inputs: Vec<NdArrayTensor>) -> NdArrayTensor {
        match inputs[0].dtype() {
            DType::I32 => tensor(cpu::exact::<i32>(map, &views!(inputs, I32))),
            DType::U32 => tensor(cpu::exact::<u32>(map, &views!(inputs, U32))),
            DType::I64 => tensor(cpu::exact::<i64>(map, &views!(inputs, I64))),
            DType::U64 => tensor(cpu::exact::<u64>(map, &views!(inputs, U64))),
            dtype => unreachable!("the call refuses {dtype:?}"),
        }
    }

    fn stages(map: &StageMap, x: NdArrayTensor, weights: NdArrayTensor) -> NdArrayTensor {
        let inputs = [x, weights];
        match inputs[0].dtype() {
            DType::F32 => {
                let [x, weights] = parts(views!(inputs, F32));
                tensor(cpu::stages(map, x, weights))
            }
            DType::F64 => {
                let [x, weights] = parts(views!(inputs, F64));
                tensor(cpu::stages(map, x, weights))
            }
            dtype => unreachable!("NdArray stores no {dtype:?}"),
        }
    }

    fn stage_gradients(
        map: &StageMap,
        x: NdArrayTensor,
        weights: NdArrayTensor,
        gradient: NdArrayTensor,
    ) -> [NdArrayTensor; 2] {
        let inputs = [x, weights, gradient];
        match inputs[0].dtype() {
            DType::F32 => {
                let [x, weights, gradient] = parts(views!(inputs, F32));
                cpu::stage_gradients(map, x, weights, gradient).map(tensor)
            }
            DType::F64 => {
                let [x, weights, gradient] = parts(views!(inputs, F64));
                cpu::stage_gradients(map, x, weights, gradient).map(tensor)
            }
            dtype => unreachable!("NdArray stores no {dtype:?}"),
        }
    }
}

fn tensors<E: Clone>(arrays: Vec<ArrayD<E>>) -> Vec<NdArrayTensor>
where
    NdArrayTensor: From<SharedArray<E>>,
{
    arrays.into_iter().map(tensor).collect()
}

fn tensor<E: Clone>(array: ArrayD<E>) -> NdArrayTensor
where
    NdArrayTensor: From<SharedArray<E>>,
{
    array.into_shared().into()
}
