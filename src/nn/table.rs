//! The constants that a layer keeps on a device.

use burn::module::Module;
use burn::tensor::{DType, Device, Tensor, TensorData};

/// Values computed in f64, which move with their module and stay out of its record.
///
/// Not every device has f64, so each value is an f32 and the f32 that its rounding left over.
#[derive(Module, Debug)]
pub struct Table {
    rounded: Tensor<1>,
    remainder: Tensor<1>,
}

impl Table {
    pub fn new(values: &[f64], device: &Device) -> Self {
        let upload = |part: fn(f64) -> f32| {
            let data = TensorData::new(values.iter().copied().map(part).collect(), [values.len()]);
            Tensor::from_data(data, (device, DType::F32))
        };
        Self {
            rounded: upload(|x| x as f32),
            remainder: upload(|x| (x - f64::from(x as f32)) as f32),
        }
    }

    pub fn len(&self) -> usize {
        self.rounded.dims()[0]
    }

    pub fn device(&self) -> Device {
        self.rounded.device()
    }

    /// The values in `dtype`, which is F32 or F64. They join the graph of whatever they meet.
    pub fn values(&self, dtype: DType) -> Tensor<1> {
        let part = |part: &Tensor<1>| part.clone().without_autodiff().cast(dtype);
        match dtype {
            DType::F64 => part(&self.rounded) + part(&self.remainder),
            _ => part(&self.rounded),
        }
    }
}
