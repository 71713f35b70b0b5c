//! A learned spectral filter over an image.

use burn::module::{
    Content, DisplaySettings, Initializer, Module, ModuleDisplay, ModuleMapper, ModuleVisitor,
    Param,
};
use burn::tensor::{Device, Tensor};

use crate::check::{self, Axes, Fourier, fourier_map};
use crate::nn::complex_weights::complex_weights;
use crate::nn::config::{config, strictly};
use crate::nn::record::{Reader, Writer, display, pass_on_to};
use crate::precision::widen;
use crate::{Norm, ops};

config! {
    /// Configuration to create a [`GlobalFilter2d`] with [`init`](Self::init).
    pub struct GlobalFilter2dConfig;

    required {
        /// The number of channels, each of which has a filter of its own.
        channels: usize,
        /// The height and the width of the images.
        size: [usize; 2],
    }

    optional {
        /// Draws the real and the imaginary part of every weight. Its fan-in and fan-out are 1, since
        /// a weight meets one bin.
        #[serde(deserialize_with = "strictly")]
        initializer, with_initializer: Initializer = Initializer::Normal { mean: 0.0, std: 0.02 },
    }
}

impl GlobalFilter2dConfig {
    /// Creates the layer on `device`.
    ///
    /// # Panics
    ///
    /// If `channels` or an entry of `size` is not from 1 to 2^27, or there would be more than 2^36
    /// weights.
    #[track_caller]
    pub fn init(&self, device: &Device) -> GlobalFilter2d {
        const FUNCTION: &str = "GlobalFilter2dConfig::init";
        let (channels, [height, width]) = (self.channels, self.size);
        check::length(FUNCTION, "channels", channels);
        check::length(FUNCTION, "size[0]", height);
        check::length(FUNCTION, "size[1]", width);
        let shape = [height, width / 2 + 1, channels];
        check::elements(FUNCTION, "`size` and `channels`", &shape);
        let part = || self.initializer.init_with(shape, Some(1), Some(1), device);
        GlobalFilter2d {
            weight_re: part(),
            weight_im: part(),
            width,
        }
    }
}

/// The global filter of GFNet: a circular convolution as large as the image, learned as its
/// spectrum.
///
/// `y = irfft2(rfft2(x) · weight)` over the height and the width, for each channel.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::nn::GlobalFilter2dConfig;
///
/// let device = Device::flex();
/// let filter = GlobalFilter2dConfig::new(8, [14, 14]).init(&device);
/// assert_eq!(filter.weight_re.dims(), [14, 8, 8]);
/// let patches = Tensor::<4>::ones([2, 14, 14, 8], &device);
/// assert_eq!(filter.forward(patches).dims(), [2, 14, 14, 8]);
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GlobalFilter2d {
    /// The real part of the response, of shape `[height, width / 2 + 1, channels]`. The bins are in
    /// the order of [`rfft2`](crate::fft::rfft2).
    pub weight_re: Param<Tensor<3>>,
    /// The imaginary part of the response, of the same shape.
    pub weight_im: Param<Tensor<3>>,
    width: usize,
}

impl GlobalFilter2d {
    /// Filters every channel of every image. The output has the dtype of the input, whatever that
    /// of the weights.
    ///
    /// # Shapes
    ///
    /// - input and output: `[batch, height, width, channels]`
    ///
    /// # Panics
    ///
    /// If the input has another size or number of channels than the layer, is on another device, or
    /// is not F16, BF16, F32 or F64.
    #[track_caller]
    pub fn forward(&self, input: Tensor<4>) -> Tensor<4> {
        const FUNCTION: &str = "GlobalFilter2d::forward";
        let (re, im) = complex_weights(FUNCTION, &input, &self.weight_re, &self.weight_im);
        let (width, weights @ [height, bins, channels]) = (self.width, re.dims());
        assert!(
            bins == width / 2 + 1,
            "{FUNCTION}: `weight_re` has shape {weights:?}; for a width of {width} it must be \
             [height, {}, channels]",
            width / 2 + 1,
        );
        let shape @ [batch, ..] = input.dims();
        assert!(
            shape[1..] == [height, width, channels],
            "{FUNCTION}: `input` has shape {shape:?}; it must be \
             [batch, {height}, {width}, {channels}]"
        );
        check::extent(FUNCTION, "`input`", &shape, [1, 2]);
        let (half, sizes) = ([batch, height, bins, channels], [height, width]);
        let axes = Axes::Listed(&[1, 2], Some(&sizes));
        let there = fourier_map(FUNCTION, Fourier::Rfft, &shape, axes, Norm::Backward);
        let back = fourier_map(FUNCTION, Fourier::Irfft, &half, axes, Norm::Backward);

        let dtype = input.dtype();
        let spectrum = ops::complex::<4>(&there, widen(input));
        // A mix of one channel is the complex product as one operation, where Burn's would be six.
        let spectrum = <[_; 2]>::from(spectrum).map(|part| part.unsqueeze_dim::<5>(1));
        let product = ops::mix(spectrum.into(), (re.unsqueeze(), im.unsqueeze()));
        let product = <[_; 2]>::from(product).map(|part| part.squeeze_dim::<4>(1));
        ops::real(&back, <(_, _)>::from(product)).cast(dtype)
    }
}

impl Module for GlobalFilter2d {
    pass_on_to!(weight_re, weight_im);

    fn visit<V: ModuleVisitor>(&self, visitor: &mut V) {
        let mut writer = Writer::new(visitor, "Struct:GlobalFilter2d");
        writer.stamped("weight_re", &self.weight_re, &[("width", self.width)]);
        writer.field("weight_im", &self.weight_im);
    }

    fn map<M: ModuleMapper>(mut self, mapper: &mut M) -> Self {
        let mut reader = Reader::new(mapper, "Struct:GlobalFilter2d");
        (self.weight_re, _) = reader.stamped("weight_re", self.weight_re, &[("width", self.width)]);
        self.weight_im = reader.field("weight_im", self.weight_im);
        self
    }
}

display!(GlobalFilter2d);

impl ModuleDisplay for GlobalFilter2d {
    fn custom_settings(&self) -> Option<DisplaySettings> {
        crate::nn::on_one_line()
    }

    fn custom_content(&self, content: Content) -> Option<Content> {
        let [height, _, channels] = self.weight_re.lazy_shape().dims();
        content
            .add("channels", &channels)
            .add_debug_attribute("size", &[height, self.width])
            .optional()
    }
}
