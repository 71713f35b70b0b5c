//! The largest input of each channel that an [`NttConv1d`](super::NttConv1d) expects.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use burn::module::{Devices, Module, ModuleMapper, ModuleVisitor, Param};
use burn::tensor::{DType, Device, Tensor};

use crate::nn::record::{Found, Reader, Writer};
use crate::{features, ops};

const NAME: &str = "input_range";
/// How far a training step moves a range down to a lower peak, as in PyTorch's moving average.
const DECAY: f64 = 0.01;

/// Clones share it, as they share the statistics of Burn's `BatchNorm`.
#[derive(Clone, Debug, Default)]
pub struct InputRange(Arc<Mutex<State>>);

#[derive(Clone, Debug, Default)]
#[allow(
    clippy::large_enum_variant,
    reason = "a layer has one, which is nearly always `Known`"
)]
enum State {
    #[default]
    Unknown,
    /// Weights were loaded without a range. Their first call gives each row its own, as the release
    /// that saved them did.
    NotInRecord,
    /// Positive and finite, of shape `[channels]`, and outside any graph.
    Known(Tensor<1>),
}

impl InputRange {
    fn new(state: State) -> Self {
        Self(Arc::new(Mutex::new(state)))
    }

    /// The state is replaced whole, so a panic elsewhere cannot leave it half changed.
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `None` also if the layer has since been given another number of channels.
    pub fn get(&self, channels: usize) -> Option<Tensor<1>> {
        match &*self.lock() {
            State::Known(range) if range.dims() == [channels] => Some(range.clone()),
            _ => None,
        }
    }

    /// The range to quantise `input` with, which broadcasts to it. Training updates the range only
    /// for the next call, so that no output of this one depends on a later sample.
    pub fn for_call(&self, input: &Tensor<3>, is_training: bool) -> Tensor<3> {
        let ([_, channels, _], device) = (input.dims(), input.device());
        // A dry run computes nothing, so it must not teach the layer a range.
        let copy = features::is_in_dry_run(&device).then(|| self.copy());
        let mut state = copy.as_ref().unwrap_or(self).lock();
        let range = match &mut *state {
            State::Known(range) if range.dims() == [channels] => {
                if range.device() != device {
                    *range = range.clone().to_device(&device);
                }
                let current = range.clone().cast(input.dtype());
                if is_training {
                    *range = tracked(current.clone(), of_channels(row_peaks(input)));
                }
                current
            }
            unknown => {
                let rows = row_peaks(input);
                let peaks = of_channels(rows.clone());
                // This is the one read from the device. Silence tells nothing, so it sets no range.
                let largest: f64 = ops::largest(peaks.clone(), 0).into_scalar();
                if largest == 0.0 && copy.is_none() {
                    return rows;
                }
                let range = peaks.clone().mask_fill(peaks.equal_scalar(0), largest);
                match std::mem::replace(unknown, State::Known(range.clone())) {
                    State::NotInRecord => return rows,
                    _ => range,
                }
            }
        };
        range.reshape([1, channels, 1])
    }

    /// A layer with no range saves zeros.
    pub fn save(&self, writer: &mut Writer<impl ModuleVisitor>, weight: &Param<Tensor<2>>) {
        let [channels, _] = weight.dims();
        let zeros = || Tensor::zeros([channels], (&weight.device(), DType::F32));
        let range = self.get(channels).unwrap_or_else(zeros);
        writer.extra(NAME, &Param::initialized(weight.id, range));
    }

    /// The range that goes with the `weight` that `reader` has just mapped.
    pub fn load(
        self,
        reader: &mut Reader<impl ModuleMapper>,
        weight: &Param<Tensor<2>>,
        found: Found,
    ) -> Self {
        match found {
            Found::Nothing => return self,
            Found::WithoutSettings => return Self::new(State::NotInRecord),
            Found::WithSettings => (),
        }
        let ([channels, _], device) = (weight.dims(), weight.device().without_autodiff());
        let Some(range) = reader.floats(NAME, &device, channels) else {
            return Self::default();
        };
        let range = range.dequantize();
        let values = Vec::from_iter(range.to_data().iter::<f64>());
        if values.iter().all(|&value| value == 0.0) {
            return Self::default();
        }
        match values
            .iter()
            .find(|&&value| value <= 0.0 || !value.is_finite())
        {
            Some(value) => {
                let reason = format!("{NAME} that is positive and finite, not {value}");
                reader.refuse(&device, &reason);
                Self::default()
            }
            None => Self::new(State::Known(range)),
        }
    }

    fn copy(&self) -> Self {
        Self::new(self.lock().clone())
    }
}

/// The largest finite magnitude of each row.
fn row_peaks(input: &Tensor<3>) -> Tensor<3> {
    let is_unusable = input.clone().is_finite().bool_not();
    ops::largest(input.clone().mask_fill(is_unusable, 0).abs(), 2)
}

fn of_channels(rows: Tensor<3>) -> Tensor<1> {
    ops::largest(rows, 0).flatten(0, 2)
}

/// A range rises to a peak at once, since clipping loses more than coarse levels do, and falls
/// slowly. Silence leaves it alone.
fn tracked(range: Tensor<1>, peaks: Tensor<1>) -> Tensor<1> {
    let peaks = peaks
        .clone()
        .mask_where(peaks.equal_scalar(0), range.clone());
    let decayed = range.clone() + (peaks.clone() - range) * DECAY;
    decayed.max_pair(peaks)
}

/// No visitor or mapper meets the range, so no optimiser or quantiser can change it.
impl Module for InputRange {
    fn visit<V: ModuleVisitor>(&self, _: &mut V) {}

    fn map<M: ModuleMapper>(self, _: &mut M) -> Self {
        self
    }

    fn collect_devices(&self, devices: Devices) -> Devices {
        devices
    }

    /// Training on several devices forks the model at each step, and the original must learn what
    /// its forks have seen.
    fn fork(self, device: &Device) -> Self {
        match device.is_autodiff() {
            true => self,
            false => self.to_device(device),
        }
    }

    fn to_device(self, device: &Device) -> Self {
        Self::new(match self.lock().clone() {
            State::Known(range) => State::Known(range.to_device(device)),
            unknown => unknown,
        })
    }

    fn train(self) -> Self {
        self.copy()
    }

    fn valid(&self) -> Self {
        self.copy()
    }

    fn materialize(self) -> Self {
        self
    }
}
