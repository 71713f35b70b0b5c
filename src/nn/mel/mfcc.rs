//! Mel-frequency cepstral coefficients.

use std::f64::consts::PI;

use burn::module::{Content, DisplaySettings, Module, ModuleDisplay};
use burn::tensor::{Device, Int, Tensor};

use super::features::Features;
use super::{LogMel, LogMelConfig, Settings};
use crate::nn::config::config;
use crate::nn::record::{SettingNames, display, pass_on_to, record_of_settings};
use crate::nn::table::Table;
use crate::{Norm, dct, empty};

config! {
    /// Configuration to create an [`Mfcc`] with [`init`](Self::init).
    ///
    /// [`librosa`](Self::librosa), [`torchaudio`](Self::torchaudio) and [`kaldi`](Self::kaldi) give
    /// the defaults of those libraries.
    pub struct MfccConfig;

    required {
        /// The features that are transformed.
        log_mel: LogMelConfig,
        /// The number of coefficients that are kept.
        n_mfcc: usize,
    }

    optional {
        /// Q in Kaldi's factor `1 + (Q/2)·sin(πk/Q)` on coefficient k, which counts from 0.
        lifter, with_lifter: Option<f64> = None,
    }
}

impl MfccConfig {
    /// Creates the layer on `device`.
    ///
    /// # Panics
    ///
    /// As [`LogMelConfig::init`] does, and if `n_mfcc` is not from 1 to `n_mels`, or `lifter` is not
    /// from 1e-30 to 1e30.
    #[track_caller]
    pub fn init(&self, device: &Device) -> Mfcc {
        const FUNCTION: &str = "MfccConfig::init";
        self.log_mel.check(FUNCTION);
        let (n_mfcc, n_mels, lifter) = (self.n_mfcc, self.log_mel.mel.n_mels, self.lifter);
        assert!(
            (1..=n_mels).contains(&n_mfcc),
            "{FUNCTION}: `n_mfcc` = {n_mfcc} must be from 1 to `n_mels` = {n_mels}"
        );
        assert!(
            lifter.is_none_or(|q| (1e-30..=1e30).contains(&q)),
            "{FUNCTION}: `lifter` = {lifter:?} must be `None`, or from 1e-30 to 1e30"
        );
        let factors = |q: f64| {
            let factor = |k: usize| 1.0 + q / 2.0 * (PI * k as f64 / q).sin();
            Table::new(&Vec::from_iter((0..n_mfcc).map(factor)), device)
        };
        Mfcc {
            log_mel: self.log_mel.build(device),
            factors: lifter.map(factors),
            n_mfcc,
            lifter,
        }
    }
}

/// Mel-frequency cepstral coefficients: the first `n_mfcc` values of the orthonormal
/// [DCT](crate::dct::dct) of type II, along the bands of a [`LogMel`].
///
/// The layer learns nothing. Its gradient is finite on silence.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::nn::MfccConfig;
///
/// let device = Device::flex();
/// let mfcc = MfccConfig::librosa(16_000, 20).init(&device);
/// assert_eq!(mfcc.forward(Tensor::zeros([1, 16_000], &device)).dims(), [1, 20, 32]);
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mfcc {
    log_mel: LogMel,
    factors: Option<Table>,
    n_mfcc: usize,
    lifter: Option<f64>,
}

impl Mfcc {
    /// The coefficients of each frame of each signal, in the dtype of `x`. Half precision is rounded
    /// once, at the end.
    ///
    /// # Shapes
    ///
    /// - `x`: `[batch, samples]`
    /// - output: `[batch, n_mfcc, frames]`
    ///
    /// # Panics
    ///
    /// As [`LogMel::forward`] does.
    #[track_caller]
    pub fn forward(&self, x: Tensor<2>) -> Tensor<3> {
        let dtype = x.dtype();
        self.features("Mfcc::forward", x, None).into_output(dtype)
    }

    /// [`forward`](Self::forward) of a batch whose item i is its first `lengths[i]` samples, with the
    /// rules of [`LogMel::forward_padded`].
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Tensor};
    /// use burn_butterfly::nn::MfccConfig;
    ///
    /// let device = Device::flex();
    /// let mfcc = MfccConfig::kaldi(8000, 13).init(&device);
    /// let lengths = Tensor::from_ints([8000, 199], &device);
    /// let (_, frames) = mfcc.forward_padded(Tensor::ones([2, 8000], &device), lengths);
    /// assert_eq!(frames.try_into_vec_as::<i32>().unwrap(), [98, 0]);
    /// ```
    #[track_caller]
    pub fn forward_padded(
        &self,
        x: Tensor<2>,
        lengths: Tensor<1, Int>,
    ) -> (Tensor<3>, Tensor<1, Int>) {
        let dtypes = (x.dtype(), lengths.dtype());
        let features = self.features("Mfcc::forward_padded", x, Some(lengths));
        features.into_padded_output(dtypes)
    }

    #[track_caller]
    fn features(&self, function: &str, x: Tensor<2>, lengths: Option<Tensor<1, Int>>) -> Features {
        let Features { values, items } = self.log_mel.features(function, x, lengths);
        let cepstra = dct::dct(values, dct::Kind::II, 2, None, Norm::Ortho);
        let mut values = empty::sliced(cepstra, 2, 0..self.n_mfcc);
        if let Some(factors) = &self.factors {
            let factors = factors.values(values.dtype()).unsqueeze();
            values = values * factors;
        }
        Features { values, items }
    }

    fn settings(&self) -> Settings {
        let settings = self.log_mel.settings().with("n_mfcc", self.n_mfcc);
        settings.with("lifter", self.lifter.map(|q| q as f32))
    }

    fn setting_names(&self) -> SettingNames {
        self.settings().names(self)
    }
}

impl Module for Mfcc {
    pass_on_to!(log_mel, factors);
    record_of_settings!();
}

display!(Mfcc);

impl ModuleDisplay for Mfcc {
    fn custom_settings(&self) -> Option<DisplaySettings> {
        crate::nn::on_one_line()
    }

    fn custom_content(&self, content: Content) -> Option<Content> {
        self.settings().show(content).optional()
    }
}
