//! A causal convolution as long as its input, with a skip term and gates.

use burn::config::Config;
use burn::module::{Content, DisplaySettings, Initializer, Module, ModuleDisplay, Param};
use burn::tensor::{DType, Device, Tensor, s};

use crate::check::{self, MAX_LEN, convolution_map};
use crate::filter::Mode;
use crate::map::{Convolution, Form};
use crate::precision::widen;
use crate::{operand, ops};

/// Configuration to create a [`LongConv`] with [`init`](Self::init).
#[derive(Config, Debug)]
#[non_exhaustive]
pub struct LongConvConfig {
    /// The number of channels, each of which has a kernel of its own.
    pub channels: usize,
    /// The number of taps: how many steps an output sees, its own included.
    pub kernel_size: usize,
    /// Draws the kernel, with a fan-in and a fan-out of `kernel_size`. The default is that of
    /// Burn's convolutions: uniform within ±1/√`kernel_size`.
    #[config(
        default = "Initializer::KaimingUniform { gain: 1.0 / 3f64.sqrt(), fan_out_only: false }"
    )]
    pub initializer: Initializer,
    /// Draws the skip term, with a fan-in and a fan-out of 1.
    #[config(default = "Initializer::Ones")]
    pub skip_initializer: Initializer,
}

impl LongConvConfig {
    /// Creates the layer on `device`.
    ///
    /// # Panics
    ///
    /// If `channels` or `kernel_size` is not from 1 to 2^27, or their product is above 2^36.
    #[track_caller]
    pub fn init(&self, device: &Device) -> LongConv {
        const FUNCTION: &str = "LongConvConfig::init";
        let (channels, taps) = (self.channels, self.kernel_size);
        check::length(FUNCTION, "channels", channels);
        check::length(FUNCTION, "kernel_size", taps);
        check::elements(FUNCTION, "`channels` and `kernel_size`", &[channels, taps]);
        let (fan, one) = (Some(taps), Some(1));
        LongConv {
            weight: self
                .initializer
                .init_with([channels, taps], fan, fan, device),
            skip: self
                .skip_initializer
                .init_with([channels], one, one, device),
        }
    }
}

/// The long convolution of Hyena and S4: causal, depthwise, and O(n log n) whatever its kernel.
///
/// `y[t] = Σ weight[j]·x[t - j] + skip·x[t]` for each channel, with `x` zero before its start. Tap 0
/// meets the present step, so the kernel runs the other way from that of Burn's `Conv1d`.
///
/// A model that computes its kernel calls [`long_conv()`] instead, which also states the precision.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::nn::LongConvConfig;
///
/// let device = Device::flex();
/// let conv = LongConvConfig::new(8, 4096).init(&device);
/// let x = Tensor::<3>::ones([2, 8, 1000], &device);
/// assert_eq!(conv.forward(x).dims(), [2, 8, 1000]);
/// ```
#[derive(Module, Debug)]
#[module(custom_display)]
#[non_exhaustive]
pub struct LongConv {
    /// The kernel, of shape `[channels, kernel_size]`.
    pub weight: Param<Tensor<2>>,
    /// The skip term, S4's D, of shape `[channels]`.
    pub skip: Param<Tensor<1>>,
}

impl LongConv {
    /// Convolves every channel of every sequence. The output has the dtype of the input, whatever
    /// that of the weights.
    ///
    /// # Shapes
    ///
    /// - input and output: `[batch, channels, length]`, shorter or longer than the kernel
    ///
    /// # Panics
    ///
    /// If the input has another number of channels or another device than the layer, its length is
    /// not from 1 to 2^27, or it is not F16, BF16, F32 or F64.
    #[track_caller]
    pub fn forward(&self, input: Tensor<3>) -> Tensor<3> {
        self.apply("LongConv::forward", input, [None, None])
    }

    /// `after ⊙ forward(before ⊙ input)` as one operation, which stores neither product. A gate
    /// that is `None` is 1.
    ///
    /// # Shapes
    ///
    /// - input, gates and output: `[batch, channels, length]`
    ///
    /// # Panics
    ///
    /// As [`forward`](Self::forward) does, and if a gate differs from the input in shape, dtype or
    /// device.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Tensor};
    /// use burn_butterfly::nn::LongConvConfig;
    ///
    /// let device = Device::flex();
    /// let conv = LongConvConfig::new(8, 100).init(&device);
    /// let projection = Tensor::<3>::ones([2, 3 * 8, 100], &device);
    /// let [q, k, v] = [0, 8, 16].map(|first| projection.clone().narrow(1, first, 8));
    /// assert_eq!(conv.forward_gated(v, Some(k), Some(q)).dims(), [2, 8, 100]);
    /// ```
    #[track_caller]
    pub fn forward_gated(
        &self,
        input: Tensor<3>,
        before: Option<Tensor<3>>,
        after: Option<Tensor<3>>,
    ) -> Tensor<3> {
        self.apply("LongConv::forward_gated", input, [before, after])
    }

    #[track_caller]
    fn apply(&self, function: &str, input: Tensor<3>, gates: Gates) -> Tensor<3> {
        let (weight, skip) = (self.weight.val(), self.skip.val());
        convolve(function, input, weight, Some(skip), gates)
    }
}

impl ModuleDisplay for LongConv {
    fn custom_settings(&self) -> Option<DisplaySettings> {
        DisplaySettings::new()
            .with_new_line_after_attribute(false)
            .optional()
    }

    fn custom_content(&self, content: Content) -> Option<Content> {
        let [channels, kernel_size] = self.weight.lazy_shape().dims();
        content
            .add("channels", &channels)
            .add("kernel_size", &kernel_size)
            .optional()
    }
}

/// [`LongConv`] with the caller's kernel, for models that compute theirs.
///
/// `y[t] = after[t]·(Σ weight[j]·u[t - j] + skip·u[t])` for each channel, where
/// `u = before ⊙ input`. A gate that is `None` is 1, and a `skip` that is `None` is 0.
///
/// The output has the dtype of the input, to which the kernel is rounded. The exception is an F16
/// input under a wider kernel that is being trained: the kernel's gradient sums the whole batch and
/// may overflow F16, so that call runs in F32.
///
/// It is causal up to rounding, whose errors are relative to the whole sequence. A NaN may spoil
/// the earlier steps of its own sequence and channel.
///
/// # Shapes
///
/// - `input`, `before`, `after` and the output: `[batch, channels, length]`
/// - `weight`: `[channels, kernel_size]`, shorter or longer than the input
/// - `skip`: `[channels]`
///
/// # Panics
///
/// If the shapes are not as above, `length` is not from 1 to 2^27, `channels` or `kernel_size` is
/// 0, the devices differ, a gate has another dtype than the input, or a tensor is not F16, BF16,
/// F32 or F64.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::nn::long_conv;
///
/// let device = Device::flex();
/// let steps = Tensor::<2>::from_floats([[0.0, 1.0, 2.0]], &device);
/// let decay = (steps * 0.5f32.ln()).exp();
/// let x = Tensor::<3>::from_floats([[[8.0, 0.0, 0.0, 0.0]]], &device);
/// let y = long_conv(x, decay, Some(Tensor::ones([1], &device)), None, None);
/// assert_eq!(y.round().try_into_vec_as::<f32>().unwrap(), [16.0, 4.0, 2.0, 0.0]);
/// ```
#[track_caller]
pub fn long_conv(
    input: Tensor<3>,
    weight: Tensor<2>,
    skip: Option<Tensor<1>>,
    before: Option<Tensor<3>>,
    after: Option<Tensor<3>>,
) -> Tensor<3> {
    convolve("long_conv", input, weight, skip, [before, after])
}

/// The gate before the convolution, and the one after.
type Gates = [Option<Tensor<3>>; 2];

#[track_caller]
fn convolve(
    function: &str,
    input: Tensor<3>,
    weight: Tensor<2>,
    skip: Option<Tensor<1>>,
    gates: Gates,
) -> Tensor<3> {
    check_arguments(function, &input, &weight, skip.as_ref(), &gates);
    let (shape, dtype) = (input.dims(), input.dtype());
    let is_wide = weight.dtype() != DType::F16;
    let kernel = kernel(weight, skip, shape[2], dtype);
    let (mut map, form) = convolution_map(function, &shape, &kernel.dims(), 2, Mode::Causal, false);
    map.form = Form::Convolution(Convolution {
        gates: gates.each_ref().map(Option::is_some),
        ..form
    });

    // The kernel's gradient has the map's dtype, and is a sum over the whole batch.
    let (input, gates) = match dtype == DType::F16 && is_wide && kernel.is_tracked() {
        true => (widen(input), gates.map(|gate| gate.map(widen))),
        false => (input, gates),
    };
    let kernel = kernel.cast(input.dtype());
    ops::gated_convolve(&map, input, kernel, gates).cast(dtype)
}

/// The taps that `length` steps can reach, with the skip term in the first: `[1, channels, taps]`.
fn kernel(weight: Tensor<2>, skip: Option<Tensor<1>>, length: usize, input: DType) -> Tensor<3> {
    let mut kernel = match weight.dims()[1] > length {
        true => weight.slice_dim(1, 0..length),
        false => weight,
    };
    if let Some(skip) = skip {
        // The sum is rounded once, by the caller.
        let wide = match input {
            DType::F64 => DType::F64,
            _ => DType::F32,
        };
        let zeros = Tensor::<2>::zeros(kernel.dims(), (&kernel.device(), wide));
        let first = zeros.slice_assign(s![.., 0..1], skip.cast(wide).unsqueeze_dim(1));
        kernel = kernel.cast(wide) + first;
    }
    kernel.unsqueeze()
}

#[track_caller]
fn check_arguments(
    function: &str,
    input: &Tensor<3>,
    weight: &Tensor<2>,
    skip: Option<&Tensor<1>>,
    gates: &Gates,
) {
    let (shape, [channels, taps]) = (input.dims(), weight.dims());
    let device = || ("input", input.device());
    operand::float(function, "input", input);
    operand::float(function, "weight", weight);
    operand::same_device(function, device(), ("weight", weight.device()));
    assert!(
        channels > 0 && taps > 0,
        "{function}: `weight` has shape [{channels}, {taps}]; it must have a channel and a tap"
    );
    assert!(
        shape[1] == channels && (1..=MAX_LEN).contains(&shape[2]),
        "{function}: `input` has shape {shape:?}; it must be [batch, {channels}, length], with a \
         length from 1 to 2^27 ({MAX_LEN})"
    );
    check::extent(function, "`input`", &shape, [2]);
    check::elements(function, "`weight`", &[channels, taps]);
    if let Some(skip) = skip {
        operand::float(function, "skip", skip);
        operand::same_device(function, device(), ("skip", skip.device()));
        assert!(
            skip.dims() == [channels],
            "{function}: `skip` has shape {:?}; it must be [{channels}], one for each channel",
            skip.dims(),
        );
    }
    for (name, gate) in ["before", "after"].into_iter().zip(gates) {
        let Some(gate) = gate else { continue };
        operand::alike(function, ("input", input), (name, gate));
        assert!(
            gate.dims() == shape,
            "{function}: `{name}` has shape {:?}; it must have that of `input`, {shape:?}",
            gate.dims(),
        );
    }
}
