//! A learned stand-in for a dense layer, in O(n log n).

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use burn::config::Config;
use burn::module::{Content, DisplaySettings, Initializer, Module, ModuleDisplay, Param};
use burn::tensor::{Device, Distribution, Tensor};

use crate::butterfly::{StrideOrder, butterfly};
use crate::check;
use crate::operand;
use crate::precision::widen;

/// How a [`ButterflyLinear`] draws its 2×2 matrices.
#[derive(Config, Debug, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ButterflyInitializer {
    /// Normal entries, scaled so that an output's expected square is the inputs' mean square.
    Random,
    /// Rotations and reflections by uniform angles, so that each butterfly keeps lengths.
    Orthogonal,
    /// Each butterfly passes its input on.
    Identity,
}

/// Configuration to create a [`ButterflyLinear`] with [`init`](Self::init).
#[derive(Config, Debug)]
#[non_exhaustive]
pub struct ButterflyLinearConfig {
    /// The size of the input features.
    pub d_input: usize,
    /// The size of the output features.
    pub d_output: usize,
    /// How many butterflies follow one another.
    #[config(default = 1)]
    pub blocks: usize,
    /// Whether a bias is added. It starts at zero.
    #[config(default = true)]
    pub bias: bool,
    /// How the matrices are drawn.
    #[config(default = "ButterflyInitializer::Orthogonal")]
    pub initializer: ButterflyInitializer,
}

impl ButterflyLinearConfig {
    /// Creates the layer, with matrices from the random number generator of `device`.
    ///
    /// # Panics
    ///
    /// If `d_input`, `d_output` or `blocks` is not from 1 to 2^27, or the matrices would have more
    /// than 2^36 entries.
    #[track_caller]
    pub fn init(&self, device: &Device) -> ButterflyLinear {
        const FUNCTION: &str = "ButterflyLinearConfig::init";
        let (d_input, d_output, blocks) = (self.d_input, self.d_output, self.blocks);
        check::length(FUNCTION, "d_input", d_input);
        check::length(FUNCTION, "d_output", d_output);
        check::length(FUNCTION, "blocks", blocks);
        let n = d_input.next_power_of_two().max(2);
        let (stacks, steps) = (d_output.div_ceil(n), n.ilog2() as usize);
        let shape = [stacks, blocks, steps, n / 2, 2, 2];
        check::elements(FUNCTION, "`d_input`, `d_output` and `blocks`", &shape);
        let count = stacks * blocks * steps * n / 2;
        let entries: Tensor<2> = match self.initializer {
            ButterflyInitializer::Random => {
                // The padding holds no variance, and each step makes up its share of that.
                let gain = (n as f64 / d_input as f64).powf(0.5 / (blocks * steps) as f64);
                let normal = Distribution::Normal(0.0, gain * FRAC_1_SQRT_2);
                Tensor::random([count, 4], normal, device)
            }
            ButterflyInitializer::Orthogonal => {
                let draw = |distribution| Tensor::<2>::random([count, 1], distribution, device);
                let angle = draw(Distribution::Uniform(0.0, TAU));
                let sign = draw(Distribution::Bernoulli(0.5)) * 2.0 - 1.0;
                let (cos, sin) = (angle.clone().cos(), angle.sin());
                let (c, d) = (sin.clone() * sign.clone(), cos.clone() * sign);
                Tensor::cat(vec![cos, -sin, c, d], 1)
            }
            ButterflyInitializer::Identity => {
                Tensor::from_floats([[1.0, 0.0, 0.0, 1.0]], device).repeat_dim(0, count)
            }
        };
        ButterflyLinear {
            twiddles: Param::from_tensor(entries.reshape(shape)),
            bias: self
                .bias
                .then(|| Initializer::Zeros.init([d_output], device)),
            d_input,
            d_output,
        }
    }
}

/// A linear layer whose matrix is a product of learned [`butterfly`] matrices, each of which has
/// 2n·log2(n) parameters.
///
/// The input is padded with zeros to n features, the least power of two that is at least `d_input`
/// and 2. It passes through `blocks` butterflies: the first in [`StrideOrder::Increasing`], the
/// second in [`StrideOrder::Decreasing`], and so on in turn. There are ⌈`d_output` / n⌉ such
/// stacks, whose outputs are joined in order and cut to `d_output`. Then the bias is added.
///
/// A record fixes n and the number of stacks. It loads into a layer of any `d_input` with that n
/// and, if it has no bias, of any `d_output` with as many stacks.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::nn::ButterflyLinearConfig;
///
/// let device = Device::flex();
/// let layer = ButterflyLinearConfig::new(48, 100).with_blocks(2).init(&device);
/// let tokens = Tensor::<3>::ones([2, 5, 48], &device);
/// assert_eq!(layer.forward(tokens).dims(), [2, 5, 100]);
/// ```
#[derive(Module, Debug)]
#[module(custom_display)]
#[non_exhaustive]
pub struct ButterflyLinear {
    /// The matrices, of shape `[stacks, blocks, log2 n, n/2, 2, 2]`. The last four axes are the
    /// `twiddles` of [`butterfly`].
    pub twiddles: Param<Tensor<6>>,
    /// The bias, of shape `[d_output]`.
    pub bias: Option<Param<Tensor<1>>>,
    d_input: usize,
    d_output: usize,
}

impl ButterflyLinear {
    /// Maps the last axis. The output has the dtype of the input, whatever that of the weights.
    ///
    /// # Shapes
    ///
    /// - input: `[..., d_input]`
    /// - output: `[..., d_output]`
    ///
    /// # Panics
    ///
    /// If the last axis is not `d_input` long, or the input is on another device than the layer or
    /// is not F16, BF16, F32 or F64.
    #[track_caller]
    pub fn forward<const D: usize>(&self, input: Tensor<D>) -> Tensor<D> {
        let function = "ButterflyLinear::forward";
        let (d_input, last, mut shape) = (self.d_input, D - 1, input.dims());
        assert!(
            shape[last] == d_input,
            "{function}: `input` has shape {shape:?}; it must be [..., {d_input}]"
        );
        operand::float(function, "input", &input);
        let (twiddles, device, dtype) = (self.twiddles.val(), input.device(), input.dtype());
        operand::same_device(
            function,
            ("input", device.clone()),
            ("twiddles", twiddles.device()),
        );
        let layer @ [stacks, blocks, steps, pairs, ..] = twiddles.dims();
        check::elements(function, "`twiddles`", &layer);
        let mut widest = shape;
        widest[last] = d_input.max(stacks * 2 * pairs);
        check::extent(function, "`input` and the stacks", &widest, [last]);

        let mut input = widen(input);
        let wide = input.dtype();
        let twiddles = twiddles.cast(wide);
        if d_input < 2 * pairs {
            shape[last] = 2 * pairs - d_input;
            input = Tensor::cat(vec![input, Tensor::zeros(shape, (&device, wide))], last);
        }
        let twiddles = twiddles.reshape([stacks * blocks * steps, pairs, 2, 2]);
        let run_stack = |stack: usize| {
            (0..blocks).fold(input.clone(), |x, block| {
                let order = [StrideOrder::Increasing, StrideOrder::Decreasing][block % 2];
                let first = (stack * blocks + block) * steps;
                butterfly(x, part(twiddles.clone(), 0, first, steps), last, order)
            })
        };
        let joined = match stacks {
            1 => run_stack(0),
            _ => Tensor::cat((0..stacks).map(run_stack).collect(), last),
        };
        let output = part(joined, last, 0, self.d_output);
        match &self.bias {
            Some(bias) => output + bias.val().cast(wide).unsqueeze(),
            None => output,
        }
        .cast(dtype)
    }
}

/// `narrow`, without the copy that its backward pass would make of a whole tensor.
fn part<const D: usize>(x: Tensor<D>, dim: usize, start: usize, len: usize) -> Tensor<D> {
    match x.dims()[dim] == len {
        true => x,
        false => x.narrow(dim, start, len),
    }
}

impl ModuleDisplay for ButterflyLinear {
    fn custom_settings(&self) -> Option<DisplaySettings> {
        crate::nn::on_one_line()
    }

    fn custom_content(&self, content: Content) -> Option<Content> {
        let [_, blocks, _, _, _, _] = self.twiddles.lazy_shape().dims();
        content
            .add("d_input", &self.d_input)
            .add("d_output", &self.d_output)
            .add("blocks", &blocks)
            .add("bias", &self.bias.is_some())
            .optional()
    }
}
