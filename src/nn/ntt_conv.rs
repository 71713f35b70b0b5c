//! Quantised convolution without rounding error.

use burn::config::Config;
use burn::module::{Content, DisplaySettings, Initializer, Module, ModuleDisplay, Param};
use burn::tensor::{Device, FloatDType, IntDType, Tensor};

use crate::check::{self, MAX_LEN};
use crate::filter::{self, Mode};
use crate::ntt::{BABY_BEAR, NttConfig, convolve_bounded};
use crate::operand;
use crate::precision::widen;

const FUNCTION: &str = "NttConv1d::forward";

/// Configuration to create an [`NttConv1d`] with [`init`](Self::init).
#[derive(Config, Debug)]
#[non_exhaustive]
pub struct NttConv1dConfig {
    /// The number of channels, each of which has a kernel of its own: 1 to 2^27.
    pub channels: usize,
    /// The number of taps of a kernel: 1 to 2^27.
    pub kernel_size: usize,
    /// The width of a quantised input, sign included: 2 to 16.
    #[config(default = 8)]
    pub input_bits: u32,
    /// The width of a quantised weight, sign included: 2 to 16.
    #[config(default = 8)]
    pub weight_bits: u32,
    /// Any odd prime. The largest power of two that divides `modulus - 1` bounds
    /// `length + kernel_size - 1`; the default, [`BABY_BEAR`], allows 2^27.
    #[config(default = "BABY_BEAR")]
    pub modulus: u64,
    /// Draws the weights. Its fan-in and fan-out are `kernel_size`.
    #[config(
        default = "Initializer::KaimingUniform { gain: 1.0 / 3f64.sqrt(), fan_out_only: false }"
    )]
    pub initializer: Initializer,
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
/// Q rounds to evenly spaced levels that are symmetric about zero. Each row, along the last axis,
/// has its own spacing, which puts its largest magnitude on the last level. So an output depends
/// on later inputs through that spacing, and on other rows not at all.
///
/// The gradient is straight-through: that of the same sum with Q's derivative taken as 1.
///
/// A record holds the weights before Q, so it loads into a layer of any bit widths and modulus.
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
#[derive(Module, Debug)]
#[module(custom_display)]
#[non_exhaustive]
pub struct NttConv1d {
    /// The kernels before quantisation, of shape `[channels, kernel_size]`. Tap j weighs the input
    /// j steps back.
    pub weight: Param<Tensor<2>>,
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
        let weight = self.weight.val();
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
        let input = Quantised::new(widen(input), self.input_bits);
        let weight = weight.cast(input.original.dtype()).unsqueeze();
        let weight = Quantised::new(weight, self.weight_bits);

        let mut output = self.convolve_exactly(&input, &weight);
        if input.original.is_tracked() || weight.original.is_tracked() {
            let (input, weight) = (input.straight_through(), weight.straight_through());
            let rounded = filter::convolve(input, weight, 2, Mode::Causal);
            output = with_gradient_of(output, rounded);
        }
        output.cast(dtype)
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
        let most = (longest_transform + 1).saturating_sub(taps as u64);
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
        let levels = [input, weight].map(|rows| rows.levels.clone().cast(word));
        let sums = convolve_bounded(FUNCTION, levels, 2, Mode::Causal, self.modulus)
            .expect("the modulus has a transform of this length");
        let spacing = input.spacing.clone() * weight.spacing.clone();
        sums.cast(FloatDType::from(spacing.dtype())) * spacing
    }
}

/// Rows rounded to `levels · spacing`. Only `original` carries a gradient.
struct Quantised {
    original: Tensor<3>,
    /// Whole numbers, as floats.
    levels: Tensor<3>,
    spacing: Tensor<3>,
}

impl Quantised {
    fn new(original: Tensor<3>, bits: u32) -> Self {
        let values = original.clone().without_autodiff();
        let largest = largest_level(bits);
        let spacing = values.clone().abs().max_dim(2) / largest;
        let silent = spacing.clone().equal_scalar(0);
        let levels = (values / spacing.clone().mask_fill(silent, 1)).round();
        Self {
            original,
            // A subnormal spacing is coarse enough to push a value past the last level.
            levels: levels.clamp(-f64::from(largest), f64::from(largest)),
            spacing,
        }
    }

    fn straight_through(self) -> Tensor<3> {
        with_gradient_of(self.levels * self.spacing, self.original)
    }
}

fn largest_level(bits: u32) -> u32 {
    (1 << (bits - 1)) - 1
}

fn largest_sum(taps: usize, input_bits: u32, weight_bits: u32) -> u64 {
    taps as u64 * u64::from(largest_level(input_bits) * largest_level(weight_bits))
}

/// Adds an exact zero to `value`, through which its gradient flows to `source`.
fn with_gradient_of(value: Tensor<3>, source: Tensor<3>) -> Tensor<3> {
    value + (source.clone() - source.without_autodiff())
}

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
