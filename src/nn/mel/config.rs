//! What describes a mel spectrogram.

use burn::config::Config;

use crate::check;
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

/// Configuration to create a [`MelSpectrogram`](super::MelSpectrogram) with [`init`](Self::init).
///
/// The defaults give Whisper's front end. For torchaudio's, choose [`MelScale::Htk`] and
/// [`MelNorm::None`].
#[derive(Config, Debug)]
#[non_exhaustive]
pub struct MelSpectrogramConfig {
    /// The samples in a second.
    pub sample_rate: usize,
    /// The length of a frame.
    pub n_fft: usize,
    /// The samples from the start of one frame to that of the next.
    pub hop_length: usize,
    /// The number of bands.
    pub n_mels: usize,
    /// The length of the periodic Hann window, which is centred in the frame. It is `n_fft` by
    /// default.
    pub window_length: Option<usize>,
    /// Where the lowest band starts, in hertz.
    #[config(default = 0.0)]
    pub f_min: f64,
    /// Where the highest band ends, in hertz. It is half of `sample_rate` by default.
    pub f_max: Option<f64>,
    /// The exponent of each bin's magnitude: 2 for power, or 1 as in vocoders.
    #[config(default = 2.0)]
    pub power: f64,
    /// The scale on which the bands are evenly spaced.
    #[config(default = "MelScale::Slaney")]
    pub scale: MelScale,
    /// The height of the bands.
    #[config(default = "MelNorm::Slaney")]
    pub norm: MelNorm,
    /// What is added to each end of the signal.
    #[config(default = "Padding::Reflect")]
    pub padding: Padding,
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
