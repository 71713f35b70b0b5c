//! The adapter for Flex: the CPU path on views of its storage.

use burn::backend::Flex;
use burn::backend::flex::FlexTensor;
use burn::backend::ops::{FloatTensorOps, IntTensorOps};
use burn::tensor::{DType, Element, FloatDType, TensorData};
use bytemuck::Pod;
use half::{bf16, f16};
use ndarray::{ArrayD, ArrayViewD, Axis, IxDyn, ShapeBuilder};

use crate::cpu;
use crate::map::{BilinearMap, ExactMap, LinearMap, StageMap};
use crate::ops::Execute;

impl Execute for Flex {
    fn linear(map: &LinearMap, inputs: Vec<FlexTensor>) -> Vec<FlexTensor> {
        match inputs[0].dtype() {
            DType::F32 => tensors(cpu::linear::<f32>(map, &views(&inputs))),
            DType::F64 => tensors(cpu::linear::<f64>(map, &views(&inputs))),
            DType::F16 => linear_in_f32(map, &inputs, f16::from_f32),
            DType::BF16 => linear_in_f32(map, &inputs, bf16::from_f32),
            dtype => unreachable!("the call refuses {dtype:?}"),
        }
    }

    fn linear_int(map: &LinearMap, samples: FlexTensor) -> Vec<FlexTensor> {
        <Self as Execute>::linear(map, vec![Self::int_into_float(samples, FloatDType::F32)])
    }

    fn bilinear(
        map: &BilinearMap,
        samples: Option<FlexTensor>,
        inputs: Vec<FlexTensor>,
    ) -> Vec<FlexTensor> {
        let dtype = FloatDType::from(inputs[0].dtype());
        let wide = arithmetic(dtype);
        let samples = samples.map(|samples| Self::int_into_float(samples, wide));
        let floats = inputs.into_iter().map(|part| Self::float_cast(part, wide));
        let inputs = Vec::from_iter(samples.into_iter().chain(floats));
        let outputs = match wide {
            FloatDType::F64 => tensors(cpu::bilinear::<f64>(map, &views(&inputs))),
            _ => tensors(cpu::bilinear::<f32>(map, &views(&inputs))),
        };
        let narrow = |part| Self::float_cast(part, dtype);
        outputs.into_iter().map(narrow).collect()
    }

    fn exact(map: &ExactMap, inputs: Vec<FlexTensor>) -> FlexTensor {
        match inputs[0].dtype() {
            DType::I32 => tensor(cpu::exact::<i32>(map, &views(&inputs))),
            DType::U32 => tensor(cpu::exact::<u32>(map, &views(&inputs))),
            DType::I64 => tensor(cpu::exact::<i64>(map, &views(&inputs))),
            DType::U64 => tensor(cpu::exact::<u64>(map, &views(&inputs))),
            dtype => unreachable!("the call refuses {dtype:?}"),
        }
    }

    fn stages(map: &StageMap, x: FlexTensor, weights: FlexTensor) -> FlexTensor {
        let dtype = FloatDType::from(x.dtype());
        let [x, weights] = [x, weights].map(|input| Self::float_cast(input, arithmetic(dtype)));
        let output = match dtype {
            FloatDType::F64 => tensor(cpu::stages::<f64>(map, view(&x), view(&weights))),
            _ => tensor(cpu::stages::<f32>(map, view(&x), view(&weights))),
        };
        Self::float_cast(output, dtype)
    }

    fn stage_gradients(
        map: &StageMap,
        x: FlexTensor,
        weights: FlexTensor,
        gradient: FlexTensor,
    ) -> [FlexTensor; 2] {
        let dtype = FloatDType::from(x.dtype());
        let inputs = [x, weights, gradient].map(|input| Self::float_cast(input, arithmetic(dtype)));
        let gradients = match dtype {
            FloatDType::F64 => {
                let [x, weights, gradient] = inputs.each_ref().map(view::<f64>);
                cpu::stage_gradients(map, x, weights, gradient).map(tensor)
            }
            _ => {
                let [x, weights, gradient] = inputs.each_ref().map(view::<f32>);
                cpu::stage_gradients(map, x, weights, gradient).map(tensor)
            }
        };
        gradients.map(|gradient| Self::float_cast(gradient, dtype))
    }
}

/// The type in which values stored as `dtype` are computed.
fn arithmetic(dtype: FloatDType) -> FloatDType {
    match dtype {
        FloatDType::F64 => FloatDType::F64,
        _ => FloatDType::F32,
    }
}

/// Half precision is storage only: a result is rounded to it once, at the end.
fn linear_in_f32<Half: Element + Pod + Into<f32>>(
    map: &LinearMap,
    inputs: &[FlexTensor],
    round: impl Fn(f32) -> Half,
) -> Vec<FlexTensor> {
    let widen = |input| view::<Half>(input).mapv(Into::into);
    let wide: Vec<ArrayD<f32>> = inputs.iter().map(widen).collect();
    let wide: Vec<_> = wide.iter().map(|part| part.view()).collect();
    let outputs = cpu::linear::<f32>(map, &wide).into_iter();
    outputs.map(|output| tensor(output.mapv(&round))).collect()
}

fn views<E: Element + Pod>(tensors: &[FlexTensor]) -> Vec<ArrayViewD<'_, E>> {
    tensors.iter().map(view).collect()
}

/// `ndarray` builds a view from its lowest address and strides that are not negative, so a
/// flipped axis is described forwards and then turned round.
fn view<E: Element + Pod>(tensor: &FlexTensor) -> ArrayViewD<'_, E> {
    let layout = tensor.layout();
    let shape = IxDyn(layout.shape());
    if layout.num_elements() == 0 {
        return ArrayViewD::from_shape(shape, &[]).expect("an empty shape needs no storage");
    }
    let mut strides = IxDyn::zeros(layout.num_dims());
    let mut lowest = layout.start_offset();
    for (dim, &stride) in layout.strides().iter().enumerate() {
        strides[dim] = stride.unsigned_abs();
        if stride < 0 {
            lowest -= (shape[dim] - 1) * strides[dim];
        }
    }
    let mut view = ArrayViewD::from_shape(shape.strides(strides), &tensor.storage()[lowest..])
        .expect("a Flex layout lies inside its storage");
    for dim in (0..layout.num_dims()).filter(|&dim| layout.strides()[dim] < 0) {
        view.invert_axis(Axis(dim));
    }
    view
}

fn tensors<E: Element>(arrays: Vec<ArrayD<E>>) -> Vec<FlexTensor> {
    arrays.into_iter().map(tensor).collect()
}

/// Takes over the array's buffer, which the CPU path fills in row-major order.
fn tensor<E: Element>(array: ArrayD<E>) -> FlexTensor {
    let shape = array.shape().to_vec();
    debug_assert!(array.is_standard_layout());
    let (values, _) = array.into_raw_vec_and_offset();
    FlexTensor::from_data(TensorData::new(values, shape))
}
