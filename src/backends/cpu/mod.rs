//! The adapter for Flex and NdArray: the CPU path on views of their storage.

#[cfg(feature = "flex")]
mod flex;
#[cfg(feature = "ndarray")]
mod ndarray;

use ::ndarray::{ArrayD, ArrayViewD};
use burn::backend::{Backend, TensorMetadata, tensor::QuantizedTensor};
use burn::tensor::{DType, FloatDType, TensorData, quantization::QuantStore};
use butterfly_plan::op::{ExactMap, Op, QuantizedMap, parts};

use crate::cpu::{self, Float, Word};
use crate::hadamard::quantization::scheme;
use crate::ops::Operands;

/// A backend's tensor, while its dtype is `E`.
trait Holds<E>: Sized {
    fn view(&self) -> ArrayViewD<'_, E>;

    /// Takes over the array, which the CPU path fills in row-major order.
    fn from_array(array: ArrayD<E>) -> Self;
}

fn run<T, B>(op: &Op, Operands { ints, floats }: Operands<B>) -> Operands<B>
where
    B: Backend<FloatTensorPrimitive = T, IntTensorPrimitive = T>,
    T: TensorMetadata + Holds<f32> + Holds<f64> + Holds<i32> + Holds<u32> + Holds<i64> + Holds<u64>,
{
    if let Op::Exact(map) = op {
        return Operands::ints(vec![match ints[0].dtype() {
            DType::I32 => on_words::<i32, T>(map, &ints),
            DType::U32 => on_words::<u32, T>(map, &ints),
            DType::I64 => on_words::<i64, T>(map, &ints),
            DType::U64 => on_words::<u64, T>(map, &ints),
            dtype => unreachable!("the call refuses {dtype:?}"),
        }]);
    }
    // Half precision is only storage, so a result is rounded to it once, at the end.
    let stored = floats
        .first()
        .map_or(FloatDType::F32, |first| first.dtype().into());
    let compute = if stored == FloatDType::F64 {
        stored
    } else {
        FloatDType::F32
    };
    let cast = |tensor, dtype| {
        if stored == compute {
            tensor
        } else {
            B::float_cast(tensor, dtype)
        }
    };
    let samples = ints
        .into_iter()
        .map(|samples| B::int_into_float(samples, compute));
    let inputs =
        Vec::from_iter(samples.chain(floats.into_iter().map(|input| cast(input, compute))));
    let outputs = match compute {
        FloatDType::F64 => on_floats::<f64, T>(op, &inputs),
        _ => on_floats::<f32, T>(op, &inputs),
    };
    Operands::floats(
        outputs
            .into_iter()
            .map(|output| cast(output, stored))
            .collect(),
    )
}

/// These backends keep a byte for each code.
fn quantized<T, B>(map: &QuantizedMap, inputs: Operands<B>) -> QuantizedTensor<B>
where
    B: Backend<FloatTensorPrimitive = T>,
    T: TensorMetadata<Device = B::Device> + Holds<f32>,
{
    let widen = |input| B::float_cast(input, FloatDType::F32);
    let inputs = Vec::from_iter(inputs.floats.into_iter().map(widen));
    let (codes, scales) = cpu::codes(map, &Vec::from_iter(inputs.iter().map(T::view)));
    let scheme = scheme(map.quantization).with_store(QuantStore::Native);
    let data = TensorData::quantized(codes, inputs[0].shape(), scheme, &scales, None);
    B::q_from_data(data, &inputs[0].device())
}

fn on_words<W: Word, T: Holds<W>>(map: &ExactMap, inputs: &[T]) -> T {
    T::from_array(cpu::exact(map, &Vec::from_iter(inputs.iter().map(T::view))))
}

fn on_floats<F: Float, T: Holds<F>>(op: &Op, inputs: &[T]) -> Vec<T> {
    let views = Vec::from_iter(inputs.iter().map(T::view));
    let outputs = match op {
        Op::Linear(map) => cpu::linear(map, &views),
        Op::Bilinear(map) => cpu::bilinear(map, &views),
        Op::Stages(map) => {
            let [x, weights] = parts(views);
            vec![cpu::stages(map, x, weights)]
        }
        Op::StageGradients(map) => {
            let [x, weights, gradient] = parts(views);
            cpu::stage_gradients(map, x, weights, gradient).into()
        }
        Op::Powers(map) => vec![cpu::powers(map, &views)],
        Op::PowerGradient(map) => vec![cpu::power_gradient(map, &views)],
        Op::Envelope(map) => cpu::envelope(*map, &views[0]).into(),
        Op::Istft(map) => vec![cpu::over_envelope(map, &views)],
        Op::Quantized(map) => vec![cpu::quantized(map, &views)],
        Op::Splice(map) => cpu::splice(map, &views),
        Op::Largest(dim) => vec![cpu::largest(*dim, &views[0])],
        Op::Distances(map) => vec![cpu::distances(*map, &views)],
        Op::DistanceGradient(map, side) => vec![cpu::distance_gradient(*map, *side, &views)],
        Op::Exact(_) => unreachable!("an exact map takes integers"),
    };
    outputs.into_iter().map(T::from_array).collect()
}
