//! The multi-resolution STFT loss.

use std::iter::zip;

use burn::module::{Content, DisplaySettings, Module, ModuleDisplay};
use burn::tensor::{Device, Tensor};
use butterfly_plan::op::{Distances, Op, PowerMap};

use super::spectrogram::Spectrogram;
use crate::nn::config::config;
use crate::nn::record::{SettingNames, display, pass_on_to, record_of_settings};
use crate::stft::StftConfig;
use crate::{operand, ops};

config! {
    /// The frames of one spectrogram of a [`MultiResolutionStftLoss`].
    ///
    /// # Example
    ///
    /// ```
    /// use burn_butterfly::nn::{MultiResolutionStftLossConfig, StftResolution};
    ///
    /// let resolutions = [256, 1024].map(|n_fft| StftResolution::new(n_fft, n_fft / 4, n_fft));
    /// let config = MultiResolutionStftLossConfig::new().with_resolutions(resolutions.into());
    /// assert_eq!(config.resolutions[1].hop_length, 256);
    /// ```
    #[derive(Copy, PartialEq, Eq)]
    pub struct StftResolution;

    required {
        /// The length of a frame.
        n_fft: usize,
        /// The samples from the start of one frame to that of the next.
        hop_length: usize,
        /// The length of the periodic Hann window, which is centred in the frame.
        window_length: usize,
    }

    optional {}
}

config! {
    /// Configuration to create a [`MultiResolutionStftLoss`] with [`init`](Self::init).
    pub struct MultiResolutionStftLossConfig;

    required {}

    optional {
        /// The default is Parallel WaveGAN's: (1024, 120, 600), (2048, 240, 1200) and (512, 50, 240).
        resolutions, with_resolutions: Vec<StftResolution> = parallel_wavegan(),
        /// A bin's squared magnitude is raised to at least this, and below it has no gradient.
        min_power, with_min_power: f64 = 1e-7,
    }
}

fn parallel_wavegan() -> Vec<StftResolution> {
    vec![
        StftResolution::new(1024, 120, 600),
        StftResolution::new(2048, 240, 1200),
        StftResolution::new(512, 50, 240),
    ]
}

impl MultiResolutionStftLossConfig {
    /// Creates the loss on `device`.
    ///
    /// # Panics
    ///
    /// If `resolutions` is empty or `min_power` is not from 1e-20 to 1e20. If a resolution's `n_fft`
    /// is not from 1 to 2^27, its `hop_length` is 0, or its `window_length` is not from 1 to `n_fft`.
    #[track_caller]
    pub fn init(&self, device: &Device) -> MultiResolutionStftLoss {
        const FUNCTION: &str = "MultiResolutionStftLossConfig::init";
        let min_power = self.min_power;
        assert!(
            !self.resolutions.is_empty(),
            "{FUNCTION}: `resolutions` is empty; it must hold at least one"
        );
        // The gradient divides by the floor, in f32.
        assert!(
            (1e-20..=1e20).contains(&min_power),
            "{FUNCTION}: `min_power` = {min_power:e} must be from 1e-20 to 1e20"
        );
        let frames = |each: &StftResolution| StftConfig::new(each.n_fft, each.hop_length);
        for (index, each) in self.resolutions.iter().enumerate() {
            let place = format!("{FUNCTION}: `resolutions[{index}]`");
            Spectrogram::check_sizes(&place, frames(each), each.window_length);
        }
        let spectrogram = |each| Spectrogram::new(frames(each), each.window_length, device);
        MultiResolutionStftLoss {
            spectrograms: self.resolutions.iter().map(spectrogram).collect(),
            min_power,
        }
    }
}

/// The vocoder loss of Parallel WaveGAN, which compares spectrograms at several resolutions.
///
/// P and T are the magnitudes of the [`stft`](crate::stft::stft) of the prediction and the target,
/// with mirrored padding, and at least √`min_power`. The loss is the sum of two terms, each taken
/// over the whole batch and then averaged over the resolutions:
///
/// - spectral convergence, `‖T - P‖ / ‖T‖` in the Frobenius norm
/// - the log-magnitude distance, `mean |ln T - ln P|`
///
/// Its value and gradients are finite when either signal is silent, and 0 when the two are equal or
/// the batch is empty. Sound against a silent target has a large spectral convergence, which may
/// overflow F16.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Distribution, Tensor};
/// use burn_butterfly::nn::MultiResolutionStftLossConfig;
///
/// let device = Device::flex();
/// let loss = MultiResolutionStftLossConfig::new().init(&device);
/// let target = Tensor::<2>::random([2, 4000], Distribution::Normal(0.0, 1.0), &device);
/// let too_loud: f32 = loss.forward(target.clone() * 2.0, target).into_scalar();
/// assert!((too_loud - (1.0 + 2f32.ln())).abs() < 1e-2);
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MultiResolutionStftLoss {
    spectrograms: Vec<Spectrogram>,
    min_power: f64,
}

impl MultiResolutionStftLoss {
    /// The loss, in the dtype of the signals. Half precision is widened, and rounded once at the end.
    ///
    /// # Shapes
    ///
    /// - `prediction` and `target`: `[batch, samples]`
    /// - output: `[1]`
    ///
    /// # Panics
    ///
    /// If the signals differ in shape or dtype, are no longer than half of the largest `n_fft`, have
    /// more than 2^30 samples with their padding, are on another device than the loss, or are not
    /// F16, BF16, F32 or F64.
    #[track_caller]
    pub fn forward(&self, prediction: Tensor<2>, target: Tensor<2>) -> Tensor<1> {
        const FUNCTION: &str = "MultiResolutionStftLoss::forward";
        let dtype = prediction.dtype();
        let [convergence, distance] = self.terms(FUNCTION, prediction, target);
        (convergence + distance).cast(dtype)
    }

    /// The spectral convergence and the log-magnitude distance, to weigh or to log apart.
    ///
    /// # Shapes
    ///
    /// - `prediction` and `target`: `[batch, samples]`
    /// - each output: `[1]`
    ///
    /// # Panics
    ///
    /// As [`forward`](Self::forward) does.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Tensor};
    /// use burn_butterfly::nn::MultiResolutionStftLossConfig;
    ///
    /// let device = Device::flex();
    /// let loss = MultiResolutionStftLossConfig::new().init(&device);
    /// let silence = Tensor::<2>::zeros([1, 4000], &device);
    /// let (convergence, distance) = loss.forward_terms(silence.clone(), silence);
    /// assert_eq!((convergence * 0.5 + distance).into_scalar::<f32>(), 0.0);
    /// ```
    #[track_caller]
    pub fn forward_terms(
        &self,
        prediction: Tensor<2>,
        target: Tensor<2>,
    ) -> (Tensor<1>, Tensor<1>) {
        const FUNCTION: &str = "MultiResolutionStftLoss::forward_terms";
        let dtype = prediction.dtype();
        let terms = self.terms(FUNCTION, prediction, target);
        terms.map(|term| term.cast(dtype)).into()
    }

    #[track_caller]
    fn terms(&self, function: &str, prediction: Tensor<2>, target: Tensor<2>) -> [Tensor<1>; 2] {
        let maps = self.check(function, &prediction, &target);
        let min_power = self.min_power;
        let compare = |(spectrogram, map): (&Spectrogram, &PowerMap)| {
            let [predicted, wanted] =
                [&prediction, &target].map(|x| spectrogram.power(map, x.clone()));
            ops::real::<1>(Op::Distances(Distances { min_power }), (predicted, wanted))
        };
        let sums = zip(&self.spectrograms, &maps)
            .map(compare)
            .reduce(Tensor::add);
        // The gradient of a division by a scalar would round its reciprocal to f32.
        let means = sums.expect("there is a resolution") * (maps.len() as f64).recip();
        [0, 1].map(|term| means.clone().narrow(0, term, 1))
    }

    /// The map of each resolution. All are checked before the first runs.
    #[track_caller]
    fn check(&self, function: &str, prediction: &Tensor<2>, target: &Tensor<2>) -> Vec<PowerMap> {
        operand::alike(function, ("prediction", prediction), ("target", target));
        let shape = prediction.dims();
        assert!(
            target.dims() == shape,
            "{function}: `prediction` has shape {shape:?} and `target` has shape {:?}; they must \
             be the same",
            target.dims(),
        );
        let frames = self.spectrograms.iter().map(|each| each.sizes()[0]);
        let n_fft = frames.fold(0, usize::max);
        assert!(
            shape[1] > n_fft / 2,
            "{function}: `prediction` and `target` have shape {shape:?}; with `n_fft` = {n_fft} \
             they must have more than {} samples",
            n_fft / 2,
        );
        // A closure would hide the caller's location.
        let mut maps = Vec::with_capacity(self.spectrograms.len());
        for spectrogram in &self.spectrograms {
            maps.push(spectrogram.check(function, ("prediction", prediction)));
        }
        maps
    }
}

impl MultiResolutionStftLoss {
    fn setting_names(&self) -> SettingNames {
        let resolutions = Vec::from_iter(self.spectrograms.iter().map(Spectrogram::sizes));
        SettingNames::new(
            &[
                ("resolutions", &resolutions),
                ("min_power", &self.min_power),
            ],
            self,
        )
    }
}

impl Module for MultiResolutionStftLoss {
    pass_on_to!(spectrograms);
    record_of_settings!();
}

display!(MultiResolutionStftLoss);

impl ModuleDisplay for MultiResolutionStftLoss {
    fn custom_settings(&self) -> Option<DisplaySettings> {
        crate::nn::on_one_line()
    }

    fn custom_content(&self, content: Content) -> Option<Content> {
        let resolutions = Vec::from_iter(self.spectrograms.iter().map(Spectrogram::sizes));
        content
            .add_debug_attribute("resolutions", &resolutions)
            .add_debug_attribute("min_power", &self.min_power)
            .optional()
    }
}
