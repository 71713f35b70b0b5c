//! What describes a mel spectrogram.

use burn::config::Config;

use crate::check;
use crate::nn::config::config;
use crate::stft::Padding;

/// The scale on which the bands of a [`MelSpectrogram`](super::MelSpectrogram) are evenly spaced.
#[derive(Config, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MelScale {
    /// `3f/200` below 1 kHz, and `15 + 27·ln(f/1000)/ln 6.4` above: librosa's and Whisper's.
    Slaney,
    /// `2595·log10(1 + f/700)`: torchaudio's default.
    Htk,
}

/// The height of the triangles of a [`MelSpectrogram`](super::MelSpectrogram).
#[derive(Config, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MelNorm {
    /// 2 over the width in hertz, which gives each an area of 1: librosa's and Whisper's.
    Slaney,
    /// 1, as in HTK: torchaudio's default.
    None,
}

config! {
    /// Configuration to create a [`MelSpectrogram`](super::MelSpectrogram) with [`init`](Self::init).
    ///
    /// The defaults give Whisper's front end. For torchaudio's, choose [`MelScale::Htk`] and
    /// [`MelNorm::None`].
    pub struct MelSpectrogramConfig;

    required {
        /// The samples in a second.
        sample_rate: usize,
        /// The length of a frame.
        n_fft: usize,
        /// The samples from the start of one frame to that of the next.
        hop_length: usize,
        /// The number of bands.
        n_mels: usize,
    }

    optional {
        /// The length of the periodic Hann window, which is centred in the frame. It is `n_fft` by
        /// default.
        window_length, with_window_length: Option<usize> = None,
        /// Where the highest band ends, in hertz. It is half of `sample_rate` by default.
        f_max, with_f_max: Option<f64> = None,
        /// Where the lowest band starts, in hertz.
        f_min, with_f_min: f64 = 0.0,
        /// The exponent of each bin's magnitude: 2 for power, or 1 as in vocoders.
        power, with_power: f64 = 2.0,
        /// The scale on which the bands are evenly spaced.
        scale, with_scale: MelScale = MelScale::Slaney,
        /// The height of the bands.
        norm, with_norm: MelNorm = MelNorm::Slaney,
        /// What is added to each end of the signal.
        padding, with_padding: Padding = Padding::Reflect,
    }
}

impl MelSpectrogramConfig {
    /// `f_min` and `f_max`.
    pub(super) fn limits(&self) -> [f64; 2] {
        [self.f_min, self.f_max.unwrap_or(self.nyquist())]
    }

    fn nyquist(&self) -> f64 {
        self.sample_rate as f64 / 2.0
    }

    /// Checks all but the hop and the window.
    #[track_caller]
    pub(super) fn check(&self, function: &str) {
        let (rate, n_mels, power) = (self.sample_rate, self.n_mels, self.power);
        assert!(
            rate > 0,
            "{function}: `sample_rate` = {rate} must be at least 1"
        );
        check::length(function, "n_fft", self.n_fft);
        check::length(function, "n_mels", n_mels);
        let bank = [n_mels, self.n_fft / 2 + 1];
        check::elements(function, "`n_mels` and `n_fft`", &bank);
        let ([f_min, f_max], nyquist) = (self.limits(), self.nyquist());
        assert!(
            0.0 <= f_min && f_min < f_max && f_max <= nyquist,
            "{function}: `f_min` = {f_min} and `f_max` = {f_max} must rise, and lie from 0 to half \
             of `sample_rate`, {nyquist}"
        );
        assert!(
            power > 0.0 && power.is_finite(),
            "{function}: `power` = {power} must be positive and finite"
        );
    }
}
