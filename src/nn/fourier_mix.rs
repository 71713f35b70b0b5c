//! Token mixing with no parameters.

use burn::module::{Content, DisplaySettings, Module, ModuleDisplay};
use burn::tensor::Tensor;

use crate::check::{self, MAX_LEN};
use crate::nn::config::config;
use crate::nn::record::{SettingNames, display, pass_on_to, record_of_settings};
use crate::{Norm, fft, operand};

config! {
    /// Configuration to create a [`FourierMix`] with [`init`](Self::init).
    pub struct FourierMixConfig;

    required {}

    optional {
        /// Whether the output is divided by √(tokens · hidden), so that its size does not grow with the
        /// sequence. FNet's is not.
        normalized, with_normalized: bool = false,
    }
}

impl FourierMixConfig {
    /// Creates the layer, which serves any device.
    pub fn init(&self) -> FourierMix {
        FourierMix {
            normalized: self.normalized,
        }
    }
}

/// The token mixing of FNet: the real part of the Fourier transform over tokens and hidden features.
///
/// `y[k, l] = Σ x[t, h]·cos(2π·(tk/tokens + hl/hidden))`. It has no parameters.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::nn::FourierMixConfig;
///
/// let tokens = Tensor::<3>::from_floats([[[1.0, 2.0], [3.0, 4.0]]], &Device::flex());
/// let mixed = FourierMixConfig::new().init().forward(tokens);
/// assert_eq!(mixed.try_into_vec_as::<f32>().unwrap(), [10.0, -2.0, -4.0, 0.0]);
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FourierMix {
    normalized: bool,
}

impl FourierMix {
    /// Mixes every sequence. The output has the dtype of the input.
    ///
    /// # Shapes
    ///
    /// - input and output: `[batch, tokens, hidden]`
    ///
    /// # Panics
    ///
    /// If `tokens` or `hidden` is not from 1 to 2^27, or the input is not F16, BF16, F32 or F64.
    #[track_caller]
    pub fn forward(&self, input: Tensor<3>) -> Tensor<3> {
        const FUNCTION: &str = "FourierMix::forward";
        let shape = input.dims();
        assert!(
            shape[1..].iter().all(|len| (1..=MAX_LEN).contains(len)),
            "{FUNCTION}: `input` has shape {shape:?}; it must be [batch, tokens, hidden], with \
             `tokens` and `hidden` from 1 to 2^27 ({MAX_LEN})"
        );
        check::extent(FUNCTION, "`input`", &shape, [1, 2]);
        operand::float(FUNCTION, "input", &input);
        let norm = match self.normalized {
            true => Norm::Ortho,
            false => Norm::Backward,
        };
        fft::fft2(input, None, norm).re()
    }
}

impl FourierMix {
    fn setting_names(&self) -> SettingNames {
        SettingNames::new(&[("normalized", &self.normalized)], self)
    }
}

impl Module for FourierMix {
    pass_on_to!(normalized);
    record_of_settings!();
}

display!(FourierMix);

impl ModuleDisplay for FourierMix {
    fn custom_settings(&self) -> Option<DisplaySettings> {
        crate::nn::on_one_line()
    }

    fn custom_content(&self, content: Content) -> Option<Content> {
        content.add("normalized", &self.normalized).optional()
    }
}
