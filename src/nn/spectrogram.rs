//! The power spectrogram that the audio layers share.

use std::f64::consts::TAU;

use burn::module::Module;
use burn::tensor::{DType, Device, Tensor};
use butterfly_plan::op::BilinearMap;

use super::table::Table;
use crate::check::{checked_pad, stft_map};
use crate::precision::widen;
use crate::stft::StftConfig;
use crate::{ComplexTensor, operand, ops};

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
        self.window.device()
    }

    /// `[n_fft, hop_length, window_length]`.
    pub fn sizes(&self) -> [usize; 3] {
        [self.config.n_fft, self.config.hop_length, self.window.len()]
    }

    /// The map that [`power`](Self::power) takes for the named argument.
    #[track_caller]
    pub fn check(&self, function: &str, (name, x): (&str, &Tensor<2>)) -> BilinearMap {
        operand::float(function, name, x);
        operand::same_device(function, (name, x.device()), ("self", self.device()));
        stft_map(function, x.dims(), self.window.len(), &self.config)
    }

    /// The squared magnitudes, as `[batch, frames, bins]` in F32 or F64.
    pub fn power(&self, map: &BilinearMap, x: Tensor<2>) -> Tensor<3> {
        // A window rounded to half precision would leak loud bins into quiet ones.
        let x = widen(x);
        let window = self.window.values(x.dtype());
        ComplexTensor::from_like_parts(ops::complex(map, (x, window))).norm_sqr()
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
