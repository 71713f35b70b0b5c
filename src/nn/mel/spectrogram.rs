//! The power spectrogram that the audio layers share, and the constants that they keep on a device.

use std::f64::consts::TAU;

use burn::module::Module;
use burn::tensor::{DType, Device, Tensor, TensorData};

use crate::check::{checked_pad, stft_map};
use crate::map::BilinearMap;
use crate::precision::widen;
use crate::stft::StftConfig;
use crate::{ComplexTensor, operand, ops};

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

    /// The values in `dtype`, which is F32 or F64. They join the graph of whatever they meet.
    pub fn values(&self, dtype: DType) -> Tensor<1> {
        let part = |part: &Tensor<1>| part.clone().without_autodiff().cast(dtype);
        match dtype {
            DType::F64 => part(&self.rounded) + part(&self.remainder),
            _ => part(&self.rounded),
        }
    }
}

/// An STFT under a periodic Hann window.
#[derive(Module, Debug)]
pub struct Spectrogram {
    window: Table,
    #[module(skip)]
    config: StftConfig,
}

impl Spectrogram {
    /// Checks the arguments of [`new`](Self::new).
    #[track_caller]
    pub fn check_sizes(function: &str, config: StftConfig, window_length: usize) {
        let n_fft = config.n_fft;
        // A window of one tap always fits, so this checks `config` alone.
        checked_pad(function, 1, &config);
        assert!(
            (1..=n_fft).contains(&window_length),
            "{function}: `window_length` = {window_length} must be from 1 to `n_fft` = {n_fft}"
        );
    }

    pub fn new(config: StftConfig, window_length: usize, device: &Device) -> Self {
        let hann = |j: usize| match window_length {
            1 => 1.0,
            _ => 0.5 - 0.5 * (TAU * j as f64 / window_length as f64).cos(),
        };
        let window = Table::new(&Vec::from_iter((0..window_length).map(hann)), device);
        Self { window, config }
    }

    pub fn device(&self) -> Device {
        self.window.rounded.device()
    }

    /// `[n_fft, hop_length, window_length]`.
    pub fn sizes(&self) -> [usize; 3] {
        let [window_length] = self.window.rounded.dims();
        [self.config.n_fft, self.config.hop_length, window_length]
    }

    /// The map that [`power`](Self::power) takes for the named argument.
    #[track_caller]
    pub fn check(&self, function: &str, (name, x): (&str, &Tensor<2>)) -> BilinearMap {
        operand::float(function, name, x);
        operand::same_device(function, (name, x.device()), ("self", self.device()));
        let [_, _, window_length] = self.sizes();
        stft_map(function, x.dims(), window_length, &self.config)
    }

    /// The squared magnitudes, as `[batch, frames, bins]` in F32 or F64.
    pub fn power(&self, map: &BilinearMap, x: Tensor<2>) -> Tensor<3> {
        // A window rounded to half precision would leak loud bins into quiet ones.
        let x = widen(x);
        let window = self.window.values(x.dtype());
        ComplexTensor::from_like_parts(ops::frames(map, x, window)).norm_sqr()
    }
}

/// `x` to a positive `exponent`. At 0, where the gradient of a root is infinite, both are 0.
pub fn finite_power<const D: usize>(x: Tensor<D>, exponent: f64) -> Tensor<D> {
    let least = match x.dtype() {
        DType::F64 => f64::MIN_POSITIVE,
        _ => f32::MIN_POSITIVE.into(),
    };
    let is_zero = x.clone().lower_elem(least);
    let x = x.mask_fill(is_zero.clone(), 1.0);
    let power = match exponent {
        0.5 => x.sqrt(),
        _ => x.powf_scalar(exponent),
    };
    power.mask_fill(is_zero, 0.0)
}
