//! The mel spectrogram.

mod bank;
mod config;

use std::sync::Arc;

use burn::module::{Content, DisplaySettings, Module, ModuleDisplay};
use burn::tensor::{DType, Device, Tensor, TensorData};
use butterfly_plan::op::{Bank, PowerMap};

pub use self::config::{MelNorm, MelScale, MelSpectrogramConfig};
use super::spectrogram::Spectrogram;
use crate::check;
use crate::nn::record::{SettingNames, display, pass_on_to, record_of_settings};
use crate::stft::StftConfig;

impl MelSpectrogramConfig {
    /// Creates the layer on `device`.
    ///
    /// # Panics
    ///
    /// If `sample_rate` or `hop_length` is 0, `n_fft` or `n_mels` is not from 1 to 2^27, the
    /// [`filter_bank`](MelSpectrogram::filter_bank) would have more than 2^36 entries,
    /// `window_length` is not from 1 to `n_fft`, `power` is not positive and finite, `f_min` and
    /// `f_max` do not rise within 0 to half of `sample_rate`, or `hop_length` is above `n_fft` with
    /// [`Padding::Same`](crate::stft::Padding::Same).
    #[track_caller]
    pub fn init(&self, device: &Device) -> MelSpectrogram {
        const FUNCTION: &str = "MelSpectrogramConfig::init";
        self.check(FUNCTION);
        let frames = StftConfig::new(self.n_fft, self.hop_length).with_padding(self.padding);
        let window_length = self.window_length.unwrap_or(self.n_fft);
        Spectrogram::check_sizes(FUNCTION, frames, window_length);
        MelSpectrogram {
            spectrogram: Spectrogram::new(frames, window_length, device),
            bank: Arc::new(bank::bank(self)),
            config: self.clone(),
        }
    }
}

/// The mel spectrogram of audio: `y[m, f] = Σ bank[m, k]·|X[k, f]|^power`, where X is the
/// [`stft`](crate::stft::stft) under a periodic Hann window.
///
/// `n_mels + 2` frequencies are spaced evenly on the [`MelScale`] from `f_min` to `f_max`. Band m is
/// the triangle that rises from the m-th to a peak at the next, and falls to the one after. A band
/// so narrow that it falls between two bins is always 0.
///
/// The layer learns nothing. Its gradient is finite on silence.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::nn::MelSpectrogramConfig;
///
/// let device = Device::flex();
/// let mel = MelSpectrogramConfig::new(16_000, 400, 160, 80).init(&device);
/// let second = Tensor::<2>::zeros([1, 16_000], &device);
/// let decibels = mel.forward(second).clamp_min(1e-10).log() * (10.0 / 10f32.ln());
/// assert_eq!(decibels.dims(), [1, 80, 101]);
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MelSpectrogram {
    spectrogram: Spectrogram,
    bank: Arc<Bank>,
    config: MelSpectrogramConfig,
}

impl MelSpectrogram {
    /// The bands of each frame of each signal, in the dtype of `x`.
    ///
    /// Half precision is widened, and rounded once at the end. The power of audio spans more than
    /// F16 holds, so cast such a signal to F32 if a logarithm follows.
    ///
    /// # Shapes
    ///
    /// - `x`: `[batch, samples]`
    /// - output: `[batch, n_mels, frames]`, with the frames of [`stft`](crate::stft::stft)
    ///
    /// # Panics
    ///
    /// If `x` is too short for its padding or for one frame, has more than 2^30 samples with its
    /// padding, is on another device than the layer, or is not F16, BF16, F32 or F64.
    #[track_caller]
    pub fn forward(&self, x: Tensor<2>) -> Tensor<3> {
        const FUNCTION: &str = "MelSpectrogram::forward";
        let map = PowerMap {
            exponent: self.config.power,
            bank: Some(self.bank.clone()),
            ..self.spectrogram.check(FUNCTION, ("x", &x))
        };
        let ([batch, frames, bands], dtype) = (map.output_shape(x.dims()[0]), x.dtype());
        check::elements(FUNCTION, "`x` and `n_mels`", &[batch, bands, frames]);
        self.spectrogram.power(&map, x).cast(dtype).swap_dims(1, 2)
    }

    /// The weight of each bin in each band: `[n_mels, n_fft/2 + 1]`, in F32 on the layer's device.
    /// Each call builds and uploads it.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::Device;
    /// use burn_butterfly::nn::{MelNorm, MelSpectrogramConfig};
    ///
    /// let config = MelSpectrogramConfig::new(800, 8, 4, 1).with_norm(MelNorm::None);
    /// let bank = config.init(&Device::flex()).filter_bank();
    /// assert_eq!(bank.try_into_vec_as::<f32>().unwrap(), [0.0, 0.5, 1.0, 0.5, 0.0]);
    /// ```
    pub fn filter_bank(&self) -> Tensor<2> {
        let (n_mels, bins) = (self.config.n_mels, self.config.n_fft / 2 + 1);
        let mut dense = vec![0.0; n_mels * bins];
        for (row, (run, weights)) in dense.chunks_mut(bins).zip(self.bank.rows()) {
            row[run].copy_from_slice(weights);
        }
        let data = TensorData::new(dense, [n_mels, bins]);
        Tensor::from_data(data, (&self.spectrogram.device(), DType::F32))
    }
}

impl MelSpectrogram {
    fn setting_names(&self) -> SettingNames {
        let (config, [f_min, f_max]) = (&self.config, self.config.limits());
        let [n_fft, hop_length, window_length] = self.spectrogram.sizes();
        SettingNames::new(
            &[
                ("sample_rate", &config.sample_rate),
                ("n_fft", &n_fft),
                ("hop_length", &hop_length),
                ("n_mels", &config.n_mels),
                ("window_length", &window_length),
                ("f_min", &f_min),
                ("f_max", &f_max),
                ("power", &config.power),
                ("scale", &config.scale),
                ("norm", &config.norm),
                ("padding", &config.padding),
            ],
            self,
        )
    }
}

impl Module for MelSpectrogram {
    pass_on_to!(spectrogram);
    record_of_settings!();
}

display!(MelSpectrogram);

impl ModuleDisplay for MelSpectrogram {
    fn custom_settings(&self) -> Option<DisplaySettings> {
        crate::nn::on_one_line()
    }

    fn custom_content(&self, content: Content) -> Option<Content> {
        let (config, [f_min, f_max]) = (&self.config, self.config.limits());
        let [n_fft, hop_length, window_length] = self.spectrogram.sizes();
        content
            .add("sample_rate", &config.sample_rate)
            .add("n_fft", &n_fft)
            .add("hop_length", &hop_length)
            .add("n_mels", &config.n_mels)
            .add("window_length", &window_length)
            .add("f_min", &f_min)
            .add("f_max", &f_max)
            .add("power", &config.power)
            .add_debug_attribute("scale", &config.scale)
            .add_debug_attribute("norm", &config.norm)
            .add_debug_attribute("padding", &config.padding)
            .optional()
    }
}
