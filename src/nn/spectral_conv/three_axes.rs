//! The spectral convolution of volumes.

use burn::module::{Content, DisplaySettings, Initializer, Module, ModuleDisplay, Param};
use burn::tensor::{Device, Tensor};

use crate::nn::config::{config, convolution_initializer, strictly};

config! {
    /// Configuration to create a [`SpectralConv3d`] with [`init`](Self::init).
    pub struct SpectralConv3dConfig;

    required {
        /// The numbers of input and of output channels.
        channels: [usize; 2],
        /// How many frequencies are kept along the depth, the height and the width. `[8, 5, 4]` keeps
        /// -4..4, -2..3 and 0..4 of [`rfftn`](crate::fft::rfftn).
        modes: [usize; 3],
    }

    optional {
        /// Draws the real and the imaginary part of every weight. Its fan-in and fan-out are the
        /// numbers of channels. By default it is uniform in ±1/√fan-in, as in Burn's convolutions.
        #[serde(deserialize_with = "strictly")]
        initializer, with_initializer: Initializer = convolution_initializer(),
    }
}

impl SpectralConv3dConfig {
    /// Creates the layer on `device`.
    ///
    /// # Panics
    ///
    /// If a number of channels or of modes is not from 1 to 2^27, or there would be more than 2^36
    /// weights.
    #[track_caller]
    pub fn init(&self, device: &Device) -> SpectralConv3d {
        let ([d_input, d_output], [planes, rows, columns]) = (self.channels, self.modes);
        let shape = [d_input, d_output, planes, rows, columns];
        let [weight_re, weight_im] = super::init(
            "SpectralConv3dConfig::init",
            shape,
            &self.initializer,
            device,
        );
        SpectralConv3d {
            weight_re,
            weight_im,
        }
    }
}

/// The layer of the Fourier neural operator, on three axes: a learned complex matrix mixes the
/// channels at each of the lowest frequencies, and the others are dropped.
///
/// `y[o] = irfftn(Σᵢ rfftn(x[i]) · weight[i, o])`, the weights being zero outside the kept modes.
///
/// The grid may change from call to call, as for [`SpectralConv2d`](super::SpectralConv2d), whose
/// page also shows how to bring weights from PyTorch.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::nn::SpectralConv3dConfig;
///
/// let device = Device::flex();
/// let conv = SpectralConv3dConfig::new([3, 8], [8, 8, 4]).init(&device);
/// let volumes = Tensor::<5>::ones([2, 3, 16, 15, 10], &device);
/// assert_eq!(conv.forward(volumes).dims(), [2, 8, 16, 15, 10]);
/// ```
#[derive(Module, Debug)]
#[module(custom_display)]
#[non_exhaustive]
pub struct SpectralConv3d {
    /// The real part of the weights, of shape `[channels_in, channels_out, modes...]`. Frequencies
    /// rise from `-(modes[0] / 2)`, from `-(modes[1] / 2)` and from 0.
    pub weight_re: Param<Tensor<5>>,
    /// The imaginary part of the weights, of the same shape.
    pub weight_im: Param<Tensor<5>>,
}

impl SpectralConv3d {
    /// Convolves a batch of grids of any size. The output has the dtype of the input, whatever that of
    /// the weights.
    ///
    /// # Shapes
    ///
    /// - input: `[batch, channels_in, depth, height, width]`
    /// - output: `[batch, channels_out, depth, height, width]`
    ///
    /// # Panics
    ///
    /// If the input has another number of channels than the layer, is on another device, or is not
    /// F16, BF16, F32 or F64; or if an axis of the grid is not from 1 to 2^27.
    #[track_caller]
    pub fn forward(&self, input: Tensor<5>) -> Tensor<5> {
        let function = "SpectralConv3d::forward";
        super::forward(function, input, &self.weight_re, &self.weight_im)
    }
}

impl ModuleDisplay for SpectralConv3d {
    fn custom_settings(&self) -> Option<DisplaySettings> {
        crate::nn::on_one_line()
    }

    fn custom_content(&self, content: Content) -> Option<Content> {
        super::describe(&self.weight_re, content)
    }
}
