//! How a signal is cut into frames.

use burn::serde::{Deserialize, Serialize};

/// What is added to each end of a signal before it is cut into frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(crate = "burn::serde")]
#[non_exhaustive]
pub enum Padding {
    /// `n_fft/2` samples, mirrored about the first and the last: PyTorch's `center=True`. Frame f
    /// is centred on sample f·`hop_length`. The signal must be longer than the padding.
    #[default]
    Reflect,
    /// `n_fft/2` zeros: PyTorch's `center=True` with `pad_mode="constant"`.
    Zeros,
    /// `(n_fft - hop_length)/2` mirrored samples, as in vocoders. If that divides evenly, there is
    /// one frame for each whole hop. The signal must be longer than the padding, and `hop_length`
    /// at most `n_fft`.
    Same,
    /// Nothing: PyTorch's `center=False`.
    None,
}

/// The frames of [`stft`](crate::stft::stft) and [`istft`](crate::stft::istft), which check it.
///
/// # Example
///
/// ```
/// use burn_butterfly::stft::{Padding, StftConfig};
///
/// let config = StftConfig::new(1024, 256).with_padding(Padding::Same);
/// assert!(!config.normalized);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct StftConfig {
    /// The length of a frame, from 1 to 2^27.
    pub n_fft: usize,
    /// The samples from the start of one frame to that of the next, at least 1.
    pub hop_length: usize,
    /// What is added to each end of the signal.
    pub padding: Padding,
    /// Whether the spectra are scaled by 1/√`n_fft`.
    pub normalized: bool,
}

impl StftConfig {
    /// PyTorch's defaults: [`Padding::Reflect`], and not normalized.
    pub fn new(n_fft: usize, hop_length: usize) -> Self {
        Self {
            n_fft,
            hop_length,
            padding: Padding::default(),
            normalized: false,
        }
    }

    /// Sets what is added to each end of the signal.
    #[must_use]
    pub fn with_padding(self, padding: Padding) -> Self {
        Self { padding, ..self }
    }

    /// Sets whether the spectra are scaled by 1/√`n_fft`.
    #[must_use]
    pub fn with_normalized(self, normalized: bool) -> Self {
        Self { normalized, ..self }
    }
}
