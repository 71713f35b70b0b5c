//! Quantised convolution without rounding error.

mod quantised;
mod range;

use burn::module::{
    Content, DisplaySettings, Flag, Initializer, Module, ModuleDisplay, ModuleMapper,
    ModuleVisitor, Param,
};
use burn::tensor::{Device, FloatDType, IntDType, Tensor};

use self::quantised::{Quantised, from_first_nan, largest_level, with_gradient_of};
use self::range::InputRange;
use crate::check::{self, MAX_LEN};
use crate::filter::{self, Mode};
use crate::nn::config::{config, convolution_initializer, strictly};
use crate::nn::record::{Reader, Setting, Writer, display, pass_on_to};
use crate::ntt::{self, BABY_BEAR, NttConfig, convolve_bounded};
use crate::operand;
use crate::precision::widen;

const FUNCTION: &str = "NttConv1d::forward";
const CONTAINER: &str = "Struct:NttConv1d";

config! {
    /// Configuration to create an [`NttConv1d`] with [`init`](Self::init).
    pub struct NttConv1dConfig;

    required {
        /// The number of channels, each of which has a kernel of its own: 1 to 2^27.
        channels: usize,
        /// The number of taps of a kernel: 1 to 2^27.
        kernel_size: usize,
    }

    optional {
        /// The width of a quantised input, sign included: 2 to 16.
        input_bits, with_input_bits: u32 = 8,
        /// The width of a quantised weight, sign included: 2 to 16.
        weight_bits, with_weight_bits: u32 = 8,
        /// Any odd prime. The largest power of two that divides `modulus - 1` bounds
        /// `length + kernel_size - 1`; the default, [`BABY_BEAR`], allows 2^27.
        modulus, with_modulus: u64 = BABY_BEAR,
        /// Draws the weights. Its fan-in and fan-out are `kernel_size`.
        #[serde(deserialize_with = "strictly")]
        initializer, with_initializer: Initializer = convolution_initializer(),
    }
}

impl NttConv1dConfig {
    /// Creates the layer on `device`.
    ///
    /// # Panics
    ///
    /// If a field is outside its stated range, if there would be more than 2^36 weights, or if a sum
    /// could wrap the modulus, that is if
    /// `kernel_size · (2^(input_bits-1) - 1) · (2^(weight_bits-1) - 1) > (modulus - 1) / 2`.
    #[track_caller]
    pub fn init(&self, device: &Device) -> NttConv1d {
        self.check("NttConv1dConfig::init");
        let shape = [self.channels, self.kernel_size];
        let fan = Some(self.kernel_size);
        NttConv1d {
            weight: self.initializer.init_with(shape, fan, fan, device),
            range: InputRange::default(),
            training: Param::from_bool(true),
            input_bits: self.input_bits,
            weight_bits: self.weight_bits,
            modulus: self.modulus,
        }
    }

    #[track_caller]
    fn check(&self, function: &str) {
        let Self {
            channels,
            kernel_size,
            input_bits,
            weight_bits,
            modulus,
            ..
        } = *self;
        check::length(function, "channels", channels);
        check::length(function, "kernel_size", kernel_size);
        let shape = [channels, kernel_size];
        check::elements(function, "`channels` and `kernel_size`", &shape);
        for (name, bits) in [("input_bits", input_bits), ("weight_bits", weight_bits)] {
            assert!(
                (2..=16).contains(&bits),
                "{function}: `{name}` = {bits} must be from 2 to 16"
            );
        }
        let largest_sum = largest_sum(kernel_size, input_bits, weight_bits);
        let limit = modulus.saturating_sub(1) / 2;
        assert!(
            largest_sum <= limit,
            "{function}: a sum of `kernel_size` = {kernel_size} products of {input_bits}-bit \
             inputs and {weight_bits}-bit weights can reach {largest_sum} and wrap `modulus` = \
             {modulus}, which holds sums up to {limit}; use fewer taps or bits, or a larger modulus"
        );
        if let Err(error) = NttConfig::new(kernel_size.next_power_of_two(), modulus).init() {
            panic!("{function}: {error}");
        }
    }
}

/// A causal, depthwise convolution of quantised inputs and weights, summed exactly by a
/// number-theoretic transform in O(n log n).
///
/// `y[b, c, t] = Σ_j Q(weight)[c, j] · Q(x)[b, c, t - j]`, where x is zero before its start.
///
/// Q rounds to evenly spaced levels that are symmetric about zero. A kernel's largest magnitude lies
/// on its last level. For the input, the last level is the channel's range.
///
/// The gradient is straight-through: that of the same sum with Q's derivative taken as 1 within the
/// range, and as 0 beyond it.
///
/// # The input's range
///
/// As in quantisation-aware training, the range is state that training tracks and a record holds.
/// Once the layer has one, no output depends on a later sample or on another sequence.
///
/// - A layer with no range takes the largest finite magnitude of each channel in its first input
///   that is not all zeros. A channel of zeros takes the largest of the others. Until then each call
///   waits for the device.
/// - If its weights came from a file with no range, that one call scales each sequence by its own
///   largest magnitude, and so gives the output that the file's layer gave.
/// - A sample beyond the range, or an infinite one, is clipped to it. A NaN makes its row's output
///   NaN from that step on.
/// - A training call, which is one on an autodiff device while the layer is not frozen, updates the
///   range after using it. The range rises to a larger peak at once, and moves 1% of the way to a
///   smaller one.
///
/// Clones share the range, as they share the statistics of Burn's `BatchNorm`. `valid` copies it.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::nn::NttConv1dConfig;
///
/// let device = Device::flex();
/// let conv = NttConv1dConfig::new(4, 33).with_weight_bits(4).init(&device);
/// let signal = Tensor::<3>::ones([2, 4, 1000], &device);
/// assert_eq!(conv.forward(signal).dims(), [2, 4, 1000]);
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NttConv1d {
    /// The kernels before quantisation, of shape `[channels, kernel_size]`. Tap j weighs the input
    /// j steps back.
    ///
    /// It may be replaced by a longer one. Sums that the modulus cannot hold are then found as
    /// [`ntt::convolve`] finds them, which needs 64-bit integers.
    pub weight: Param<Tensor<2>>,
    range: InputRange,
    /// Off while the layer is frozen.
    training: Param<Flag>,
    input_bits: u32,
    weight_bits: u32,
    modulus: u64,
}

impl NttConv1d {
    /// Convolves every channel of every sequence with its kernel.
    ///
    /// # Shapes
    ///
    /// - input and output: `[batch, channels, length]`
    ///
    /// # Panics
    ///
    /// If the input has another number of channels or another device than the layer, is longer
    /// than 2^27 or too long for the modulus, or is not F16, BF16, F32 or F64.
    #[track_caller]
    pub fn forward(&self, input: Tensor<3>) -> Tensor<3> {
        let weight = self.weight.val().dequantize();
        let ([channels, taps], shape) = (weight.dims(), input.dims());
        assert!(
            shape[1] == channels,
            "{FUNCTION}: `input` has shape {shape:?}; it must be [batch, {channels}, length]"
        );
        operand::float(FUNCTION, "input", &input);
        operand::same_device(
            FUNCTION,
            ("input", input.device()),
            ("weight", weight.device()),
        );
        check::extent(FUNCTION, "`input`", &shape, [2]);
        if shape.contains(&0) {
            return input;
        }
        self.check_lengths(shape, taps);
        let dtype = input.dtype();
        let input = widen(input);
        let weight: Tensor<3> = weight.cast(input.dtype()).unsqueeze();
        let is_tracked = input.is_tracked() || weight.is_tracked();
        let is_training = input.is_autodiff() && self.training.is_enabled();

        let samples = input.clone().without_autodiff();
        let range = self.range.for_call(&samples, is_training);
        let input = Quantised::new(input, range, self.input_bits);
        let range = crate::ops::largest(weight.clone().without_autodiff().abs(), 2);
        let weight = Quantised::new(weight, range, self.weight_bits);

        let output = self.convolve_exactly(&input, &weight);
        let mut output = output.mask_fill(from_first_nan(samples), f32::NAN);
        if is_tracked {
            let (input, weight) = (input.straight_through(), weight.straight_through());
            let rounded = filter::convolve(input, weight, 2, Mode::Causal);
            output = with_gradient_of(output, rounded);
        }
        output.cast(dtype)
    }

    /// The magnitude at which each channel's input is clipped, of shape `[channels]`. It is `None`
    /// until the layer has [a range](Self#the-inputs-range).
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Tensor};
    /// use burn_butterfly::nn::NttConv1dConfig;
    ///
    /// let device = Device::flex();
    /// let conv = NttConv1dConfig::new(2, 3).init(&device);
    /// conv.forward(Tensor::from_floats([[[0.5, -2.0], [1.0, 0.0]]], &device));
    /// let range = conv.input_range().unwrap();
    /// assert_eq!(range.try_into_vec_as::<f32>().unwrap(), [2.0, 1.0]);
    /// ```
    pub fn input_range(&self) -> Option<Tensor<1>> {
        self.range.get(self.weight.lazy_shape()[0])
    }

    /// The modulus changes no result, so it is not one. A `LongConv` has a `weight` of the same
    /// shape, and a skip term.
    fn settings(&self) -> [Setting; 3] {
        [
            ("input_bits", self.input_bits as usize),
            ("weight_bits", self.weight_bits as usize),
            ("skip", 0),
        ]
    }

    /// `init` makes sure of this, but `weight` may have been replaced since.
    fn modulus_holds_sums_of(&self, taps: usize) -> bool {
        largest_sum(taps, self.input_bits, self.weight_bits) <= (self.modulus - 1) / 2
    }

    /// What the convolution would refuse, but only after both operands had been quantised.
    #[track_caller]
    fn check_lengths(&self, [batch, channels, length]: [usize; 3], taps: usize) {
        assert!(
            (1..=MAX_LEN).contains(&taps),
            "{FUNCTION}: `weight` has {taps} taps; it must have from 1 to 2^27 ({MAX_LEN})"
        );
        let modulus = self.modulus;
        let longest_transform = 1u64 << (modulus - 1).trailing_zeros();
        let most = match self.modulus_holds_sums_of(taps) {
            true => (longest_transform + 1).saturating_sub(taps as u64),
            false => u64::MAX,
        };
        let most = most.min(MAX_LEN as u64);
        assert!(
            length as u64 <= most,
            "{FUNCTION}: `input` of length {length} is too long; with {taps} taps and modulus \
             {modulus} it must be at most {most}"
        );
        let padded = [batch, channels, (length + taps - 1).next_power_of_two()];
        check::elements(FUNCTION, "`input` and its padding", &padded);
    }

    #[track_caller]
    fn convolve_exactly(&self, input: &Quantised, weight: &Quantised) -> Tensor<3> {
        let [_, _, taps] = weight.levels.dims();
        let word = match i32::try_from(largest_sum(taps, self.input_bits, self.weight_bits)) {
            Ok(_) => IntDType::I32,
            Err(_) => IntDType::I64,
        };
        let [x, kernel] = [input, weight].map(|rows| rows.levels.clone().cast(word));
        let sums = match self.modulus_holds_sums_of(taps) {
            true => convolve_bounded(FUNCTION, [x, kernel], 2, Mode::Causal, self.modulus)
                .expect("the modulus has a transform of this length"),
            false => ntt::convolve(x, kernel, 2, Mode::Causal),
        };
        let spacing = input.spacing.clone() * weight.spacing.clone();
        sums.cast(FloatDType::from(spacing.dtype())) * spacing
    }
}

fn largest_sum(taps: usize, input_bits: u32, weight_bits: u32) -> u64 {
    taps as u64 * u64::from(largest_level(input_bits) * largest_level(weight_bits))
}

impl Module for NttConv1d {
    pass_on_to!(weight, range, training);

    fn visit<V: ModuleVisitor>(&self, visitor: &mut V) {
        let mut writer = Writer::new(visitor, CONTAINER);
        if writer.stamped("weight", &self.weight, &self.settings()) {
            self.range.save(&mut writer, &self.weight);
        }
        writer.field("training", &self.training);
    }

    fn map<M: ModuleMapper>(mut self, mapper: &mut M) -> Self {
        let (mut reader, settings) = (Reader::new(mapper, CONTAINER), self.settings());
        let (weight, found) = reader.stamped("weight", self.weight, &settings);
        self.range = self.range.load(&mut reader, &weight, found);
        self.weight = weight;
        self.training = reader.field("training", self.training);
        self
    }
}

display!(NttConv1d);

impl ModuleDisplay for NttConv1d {
    fn custom_settings(&self) -> Option<DisplaySettings> {
        crate::nn::on_one_line()
    }

    fn custom_content(&self, content: Content) -> Option<Content> {
        let [channels, kernel_size] = self.weight.lazy_shape().dims();
        content
            .add("channels", &channels)
            .add("kernel_size", &kernel_size)
            .add("input_bits", &self.input_bits)
            .add("weight_bits", &self.weight_bits)
            .add("modulus", &self.modulus)
            .optional()
    }
}
