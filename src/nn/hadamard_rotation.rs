//! A random orthogonal rotation in O(n log n).

use burn::config::Config;
use burn::module::{Content, DisplaySettings, Module, ModuleDisplay, Param, ParamId};
use burn::tensor::{Device, Distribution, FloatDType, Int, Tensor};

use crate::{Norm, hadamard};

/// Configuration to create a [`HadamardRotation`] with [`init`](Self::init).
#[derive(Config, Debug)]
#[non_exhaustive]
pub struct HadamardRotationConfig {
    /// The size of the last axis: a power of two.
    pub d_model: usize,
}

impl HadamardRotationConfig {
    /// Creates the layer, with signs from the random number generator of `device`.
    ///
    /// # Panics
    ///
    /// If `d_model` is not a power of two.
    #[track_caller]
    pub fn init(&self, device: &Device) -> HadamardRotation {
        let d_model = self.d_model;
        assert!(
            d_model.is_power_of_two(),
            "HadamardRotationConfig::init: `d_model` is {d_model}; it must be a power of two"
        );
        let coins = Tensor::<1>::random([d_model], Distribution::Bernoulli(0.5), device);
        HadamardRotation {
            signs: Param::initialized(ParamId::new(), coins.int() * 2 - 1),
        }
    }
}

/// The randomised Hadamard rotation of QuaRot. It keeps lengths and angles, and spreads an outlier
/// over all features, which makes them easier to quantise.
///
/// `y = H · diag(signs) · x / √d_model` along the last axis, with H in Sylvester order.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::nn::HadamardRotationConfig;
///
/// let device = Device::flex();
/// let rotation = HadamardRotationConfig::new(4).init(&device);
/// let outlier = Tensor::<1>::from_floats([0.0, 8.0, 0.0, 0.0], &device);
///
/// let spread = rotation.forward(outlier.clone());
/// assert_eq!(spread.clone().abs().max().into_scalar::<f32>(), 4.0);
/// assert!(rotation.inverse(spread).equal(outlier).all().into_scalar::<bool>());
/// ```
#[derive(Module, Debug)]
#[module(custom_display)]
#[non_exhaustive]
pub struct HadamardRotation {
    /// 1 or -1 for each feature, of shape `[d_model]`. As integers they are saved in a record, but
    /// no optimiser, weight decay or quantiser touches them.
    pub signs: Param<Tensor<1, Int>>,
}

impl HadamardRotation {
    /// Rotates the last axis.
    ///
    /// # Shapes
    ///
    /// - input and output: `[..., d_model]`
    ///
    /// # Panics
    ///
    /// If the last axis of the input is not `d_model` long.
    #[track_caller]
    pub fn forward<const D: usize>(&self, input: Tensor<D>) -> Tensor<D> {
        let signs = self.signs_for("forward", &input);
        hadamard::fwht(input * signs, -1, Norm::Ortho)
    }

    /// Undoes [`forward`](Self::forward): `x = diag(signs) · Hᵀ · y / √d_model`.
    ///
    /// # Shapes
    ///
    /// - input and output: `[..., d_model]`
    ///
    /// # Panics
    ///
    /// If the last axis of the input is not `d_model` long.
    #[track_caller]
    pub fn inverse<const D: usize>(&self, input: Tensor<D>) -> Tensor<D> {
        let signs = self.signs_for("inverse", &input);
        hadamard::ifwht(input, -1, Norm::Ortho) * signs
    }

    /// The signs in the rank and dtype of `input`.
    #[track_caller]
    fn signs_for<const D: usize>(&self, method: &str, input: &Tensor<D>) -> Tensor<D> {
        let signs = self.signs.val();
        let ([d_model], shape) = (signs.dims(), input.dims());
        assert!(
            shape.last() == Some(&d_model),
            "HadamardRotation::{method}: `input` has shape {shape:?}; it must be [..., {d_model}]"
        );
        signs.cast(FloatDType::from(input.dtype())).unsqueeze()
    }
}

impl ModuleDisplay for HadamardRotation {
    fn custom_settings(&self) -> Option<DisplaySettings> {
        DisplaySettings::new()
            .with_new_line_after_attribute(false)
            .optional()
    }

    fn custom_content(&self, content: Content) -> Option<Content> {
        let [d_model] = self.signs.lazy_shape().dims();
        content.add("d_model", &d_model).optional()
    }
}
