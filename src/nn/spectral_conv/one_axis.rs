//! The spectral convolution of signals.

use burn::module::{Content, DisplaySettings, Initializer, Module, ModuleDisplay, Param};
use burn::tensor::{Device, Tensor};

use crate::nn::config::{config, convolution_initializer, strictly};

config! {
    /// Configuration to create a [`SpectralConv1d`] with [`init`](Self::init).
    pub struct SpectralConv1dConfig;

    required {
        /// The numbers of input and of output channels.
        channels: [usize; 2],
        /// How many frequencies are kept: bins `0..modes` of [`rfft`](crate::fft::rfft).
        modes: usize,
    }

    optional {
        /// Draws the real and the imaginary part of every weight. Its fan-in and fan-out are the
        /// numbers of channels. By default it is uniform in ±1/√fan-in, as in Burn's convolutions.
        #[serde(deserialize_with = "strictly")]
        initializer, with_initializer: Initializer = convolution_initializer(),
    }
}

impl SpectralConv1dConfig {
    /// Creates the layer on `device`.
    ///
    /// # Panics
    ///
    /// If a number of channels or of modes is not from 1 to 2^27, or there would be more than 2^36
    /// weights.
    #[track_caller]
    pub fn init(&self, device: &Device) -> SpectralConv1d {
        let ([d_input, d_output], modes) = (self.channels, self.modes);
        let shape = [d_input, d_output, modes];
        let [weight_re, weight_im] = super::init(
            "SpectralConv1dConfig::init",
            shape,
            &self.initializer,
            device,
        );
        SpectralConv1d {
            weight_re,
            weight_im,
        }
    }
}

/// The layer of the Fourier neural operator, along one axis: a learned complex matrix mixes the
/// channels at each of the lowest frequencies, and the others are dropped.
///
/// `y[o] = irfft(Σᵢ rfft(x[i]) · weight[i, o])`, the weights being zero from bin `modes` on.
///
/// The length may change from call to call. A signal with fewer than `modes` bins uses the weights
/// of those it has. The complex `weights1` of PyTorch's FNO has the same shape and order as the
/// weights here.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::nn::SpectralConv1dConfig;
///
/// let device = Device::flex();
/// let conv = SpectralConv1dConfig::new([3, 8], 16).init(&device);
/// let signals = Tensor::<3>::ones([2, 3, 101], &device);
/// assert_eq!(conv.forward(signals).dims(), [2, 8, 101]);
/// ```
#[derive(Module, Debug)]
#[module(custom_display)]
#[non_exhaustive]
pub struct SpectralConv1d {
    /// The real part of the weights, of shape `[channels_in, channels_out, modes]`.
    pub weight_re: Param<Tensor<3>>,
    /// The imaginary part of the weights, of the same shape.
    pub weight_im: Param<Tensor<3>>,
}

impl SpectralConv1d {
    /// Convolves a batch of signals of any length. The output has the dtype of the input, whatever that of
    /// the weights.
    ///
    /// # Shapes
    ///
    /// - input: `[batch, channels_in, length]`
    /// - output: `[batch, channels_out, length]`
    ///
    /// # Panics
    ///
    /// If the input has another number of channels than the layer, is on another device, or is not
    /// F16, BF16, F32 or F64; or if the length is not from 1 to 2^27.
    #[track_caller]
    pub fn forward(&self, input: Tensor<3>) -> Tensor<3> {
        let function = "SpectralConv1d::forward";
        super::forward(function, input, &self.weight_re, &self.weight_im)
    }
}

impl ModuleDisplay for SpectralConv1d {
    fn custom_settings(&self) -> Option<DisplaySettings> {
        crate::nn::on_one_line()
    }

    fn custom_content(&self, content: Content) -> Option<Content> {
        super::describe(&self.weight_re, content)
    }
}
