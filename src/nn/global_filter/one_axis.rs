//! A learned spectral filter along a sequence.

use burn::module::{
    Content, DisplaySettings, Initializer, Module, ModuleDisplay, ModuleMapper, ModuleVisitor,
    Param,
};
use burn::tensor::{Device, Tensor};

use crate::nn::complex_weights::complex_weights;
use crate::nn::config::{config, strictly};
use crate::nn::record::{Reader, Writer, display, pass_on_to};
use crate::precision::widen;
use crate::{ComplexTensor, check, filter};

config! {
    /// Configuration to create a [`GlobalFilter1d`] with [`init`](Self::init).
    pub struct GlobalFilter1dConfig;

    required {
        /// The number of channels, each of which has a filter of its own.
        channels: usize,
        /// The length of the sequences.
        length: usize,
    }

    optional {
        /// Draws the real and the imaginary part of every weight. Its fan-in and fan-out are 1, since
        /// a weight meets one bin.
        #[serde(deserialize_with = "strictly")]
        initializer, with_initializer: Initializer = Initializer::Normal { mean: 0.0, std: 0.02 },
    }
}

impl GlobalFilter1dConfig {
    /// Creates the layer on `device`.
    ///
    /// # Panics
    ///
    /// If `channels` or `length` is not from 1 to 2^27, or there would be more than 2^36 weights.
    #[track_caller]
    pub fn init(&self, device: &Device) -> GlobalFilter1d {
        const FUNCTION: &str = "GlobalFilter1dConfig::init";
        let (channels, length) = (self.channels, self.length);
        check::length(FUNCTION, "channels", channels);
        check::length(FUNCTION, "length", length);
        let shape = [length / 2 + 1, channels];
        check::elements(FUNCTION, "`length` and `channels`", &shape);
        let part = || self.initializer.init_with(shape, Some(1), Some(1), device);
        GlobalFilter1d {
            weight_re: part(),
            weight_im: part(),
            length,
        }
    }
}

/// The global filter of GFNet: a circular convolution as long as the sequence, learned as its
/// spectrum.
///
/// `y = irfft(rfft(x) · weight)` along the sequence, for each channel.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::nn::GlobalFilter1dConfig;
///
/// let device = Device::flex();
/// let filter = GlobalFilter1dConfig::new(8, 64).init(&device);
/// let tokens = Tensor::<3>::ones([2, 64, 8], &device);
/// assert_eq!(filter.forward(tokens).dims(), [2, 64, 8]);
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GlobalFilter1d {
    /// The real part of the response, of shape `[length / 2 + 1, channels]`.
    pub weight_re: Param<Tensor<2>>,
    /// The imaginary part of the response, of the same shape.
    pub weight_im: Param<Tensor<2>>,
    length: usize,
}

impl GlobalFilter1d {
    /// Filters every channel of every sequence. The output has the dtype of the input, whatever
    /// that of the weights.
    ///
    /// # Shapes
    ///
    /// - input and output: `[batch, length, channels]`
    ///
    /// # Panics
    ///
    /// If the input has another length or number of channels than the layer, is on another device,
    /// or is not F16, BF16, F32 or F64.
    #[track_caller]
    pub fn forward(&self, input: Tensor<3>) -> Tensor<3> {
        const FUNCTION: &str = "GlobalFilter1d::forward";
        let (re, im) = complex_weights(FUNCTION, &input, &self.weight_re, &self.weight_im);
        let (length, weights @ [bins, channels]) = (self.length, re.dims());
        assert!(
            bins == length / 2 + 1,
            "{FUNCTION}: `weight_re` has shape {weights:?}; for a length of {length} it must be \
             [{}, channels]",
            length / 2 + 1,
        );
        let shape = input.dims();
        assert!(
            shape[1..] == [length, channels],
            "{FUNCTION}: `input` has shape {shape:?}; it must be [batch, {length}, {channels}]"
        );
        check::extent(FUNCTION, "`input`", &shape, [1]);

        let dtype = input.dtype();
        let input = widen(input);
        let [re, im] = [re, im].map(|part| part.unsqueeze());
        filter::filter(input, ComplexTensor::from_parts(re, im), 1, None).cast(dtype)
    }
}

impl Module for GlobalFilter1d {
    pass_on_to!(weight_re, weight_im);

    fn visit<V: ModuleVisitor>(&self, visitor: &mut V) {
        let mut writer = Writer::new(visitor, "Struct:GlobalFilter1d");
        writer.stamped("weight_re", &self.weight_re, &[("length", self.length)]);
        writer.field("weight_im", &self.weight_im);
    }

    fn map<M: ModuleMapper>(mut self, mapper: &mut M) -> Self {
        let mut reader = Reader::new(mapper, "Struct:GlobalFilter1d");
        (self.weight_re, _) =
            reader.stamped("weight_re", self.weight_re, &[("length", self.length)]);
        self.weight_im = reader.field("weight_im", self.weight_im);
        self
    }
}

display!(GlobalFilter1d);

impl ModuleDisplay for GlobalFilter1d {
    fn custom_settings(&self) -> Option<DisplaySettings> {
        crate::nn::on_one_line()
    }

    fn custom_content(&self, content: Content) -> Option<Content> {
        let [_, channels] = self.weight_re.lazy_shape().dims();
        content
            .add("channels", &channels)
            .add("length", &self.length)
            .optional()
    }
}
