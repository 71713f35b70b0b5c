//! `LongConv` against a plain composition of tensor operations.

use std::iter::zip;

use burn::module::{Module, Param};
use burn::tensor::DType::{self, BF16, F16, F32, F64};
use burn::tensor::{Device, Tensor, s};
use burn_butterfly::filter::{self, Mode};
use burn_butterfly::nn::{LongConv, LongConvConfig, long_conv};
use ndarray::ArrayD;
use rstest::rstest;

use crate::support::*;

const CHANNELS: usize = 3;
const NAMES: [&str; 5] = ["input", "weight", "skip", "before", "after"];

/// The tensors of one call.
#[derive(Clone)]
struct Arguments {
    input: Tensor<3>,
    weight: Tensor<2>,
    skip: Tensor<1>,
    gates: [Option<Tensor<3>>; 2],
}

impl Arguments {
    fn layer(&self) -> LongConv {
        let mut layer = LongConvConfig::new(1, 1).init(&self.input.device());
        layer.weight = Param::initialized(Default::default(), self.weight.clone());
        layer.skip = Param::initialized(Default::default(), self.skip.clone());
        layer
    }

    fn fused(self) -> Tensor<3> {
        match (self.layer(), self.gates) {
            (layer, [None, None]) => layer.forward(self.input),
            (layer, [before, after]) => layer.forward_gated(self.input, before, after),
        }
    }

    fn composed(self) -> Tensor<3> {
        let [before, after] = self.gates;
        let gated = before.into_iter().fold(self.input, Tensor::mul);
        let sums = filter::convolve(gated.clone(), self.weight.unsqueeze(), 2, Mode::Causal);
        let output = sums + gated * self.skip.reshape([1, CHANNELS, 1]);
        after.into_iter().fold(output, Tensor::mul)
    }
}

#[derive(Clone, Copy)]
struct Case {
    batch: usize,
    length: usize,
    taps: usize,
    gates: [bool; 2],
    /// The one argument that is tracked, if not all are.
    alone: Option<&'static str>,
    /// Of the signals, and of the parameters.
    dtypes: [DType; 2],
}

const CASE: Case = Case {
    batch: 2,
    length: 60,
    taps: 60,
    gates: [true; 2],
    alone: None,
    dtypes: [F32; 2],
};

impl Case {
    fn leaf<const D: usize>(&self, index: usize, shape: [usize; D], device: &Device) -> Tensor<D> {
        let values = &coarse(1, &shape, index as u64)[0];
        let is_tracked = self.alone.is_none_or(|name| name == NAMES[index]);
        let leaf = upload_as(values, device, self.dtypes[usize::from(D < 3)]);
        leaf.set_require_grad(is_tracked && device.is_autodiff())
    }

    fn arguments(&self, device: &Device) -> Arguments {
        let signal = |index| self.leaf(index, [self.batch, CHANNELS, self.length], device);
        Arguments {
            input: signal(0),
            weight: self.leaf(1, [CHANNELS, self.taps], device),
            skip: self.leaf(2, [CHANNELS], device),
            gates: [0, 1].map(|gate| self.gates[gate].then(|| signal(3 + gate))),
        }
    }

    /// The output, and then the gradient of each argument that has one.
    fn answer(&self, device: &Device, function: impl Fn(Arguments) -> Tensor<3>) -> Answers {
        let leaves = self.arguments(device);
        let output = function(leaves.clone());
        assert_eq!(output.dtype(), self.dtypes[0]);
        let weights = upload_as(&cotangent(1, &output.dims())[0], device, output.dtype());
        let all = (output.clone() * weights).sum().backward();
        let [before, after] = leaves.gates.map(|gate| gate?.grad(&all).map(download));
        let gradients = [
            leaves.input.grad(&all).map(download),
            leaves.weight.grad(&all).map(download),
            leaves.skip.grad(&all).map(download),
            before,
            after,
        ];
        let named = zip(NAMES, gradients).filter_map(|(name, found)| Some((name, found?)));
        let output = ("output", download(output));
        [output].into_iter().chain(named).collect()
    }

    /// Holds `fused` on `device` to `composed` in f64 on the host.
    fn compare(
        self,
        device: &Device,
        [fused, composed]: [fn(Arguments) -> Tensor<3>; 2],
        tolerance: f64,
    ) {
        let mut exact = self;
        exact.dtypes = [F64; 2];
        let expected = exact.answer(&Device::flex().autodiff(), composed);
        let actual = self.answer(device, fused);
        let names = |answers: &Answers| Vec::from_iter(answers.iter().map(|answer| answer.0));
        assert_eq!(names(&actual), names(&expected));
        for ((name, actual), (_, expected)) in zip(actual, expected) {
            assert_close(&[actual], &[expected], tolerance, name);
        }
    }

    fn check(self) {
        self.compare(&device().autodiff(), PLAIN, F32_TOLERANCE);
    }
}

type Answers = Vec<(&'static str, ArrayD<f64>)>;

const PLAIN: [fn(Arguments) -> Tensor<3>; 2] = [Arguments::fused, Arguments::composed];
/// The skip term's gradient is three values that carry the error of a whole kernel's.
const F32_TOLERANCE: f64 = 10.0 * TOLERANCE;

#[rstest]
fn each_combination_of_gates(
    #[values(false, true)] before: bool,
    #[values(false, true)] after: bool,
) {
    let gates = [before, after];
    Case { gates, ..CASE }.check();
}

#[rstest]
fn each_argument_tracked_alone(#[values(0, 1, 2, 3, 4)] index: usize) {
    let alone = Some(NAMES[index]);
    Case { alone, ..CASE }.check();
}

#[rstest]
#[case::kernel_longer_than_input(60, 200)]
#[case::kernel_much_shorter(1000, 3)]
#[case::one_tap(60, 1)]
#[case::one_step(1, 60)]
#[case::several_passes(40_000, 40_000)]
fn any_length(#[case] length: usize, #[case] taps: usize) {
    let mut case = CASE;
    (case.length, case.taps) = (length, taps);
    case.check();
}

/// As Hyena's are: the channels of one `[batch, length, 3·channels]` projection.
#[test]
fn gates_that_are_views_of_one_projection() {
    let sliced = |mut arguments: Arguments| {
        let [before, after] = arguments.gates.map(Option::unwrap);
        let parts = [after, before, arguments.input].map(|part| part.swap_dims(1, 2));
        let projection = Tensor::cat(parts.into(), 2).swap_dims(1, 2);
        let part = |index: usize| projection.clone().narrow(1, index * CHANNELS, CHANNELS);
        (arguments.input, arguments.gates) = (part(2), [Some(part(1)), Some(part(0))]);
        arguments.fused()
    };
    let functions = [sliced, Arguments::composed];
    CASE.compare(&device().autodiff(), functions, F32_TOLERANCE);
}

#[test]
fn one_tensor_as_the_input_and_both_gates() {
    fn shared(mut arguments: Arguments) -> Arguments {
        arguments.gates = [(); 2].map(|()| Some(arguments.input.clone()));
        arguments
    }
    let functions = [|a| shared(a).fused(), |a| shared(a).composed()];
    CASE.compare(&device().autodiff(), functions, F32_TOLERANCE);
}

#[test]
fn checkpointing_computes_the_arguments_again() {
    fn computed(mut arguments: Arguments) -> Arguments {
        arguments.input = arguments.input * 2.0;
        arguments.gates = arguments.gates.map(|gate| gate.map(|gate| gate + 0.5));
        arguments
    }
    let functions = [|a| computed(a).fused(), |a| computed(a).composed()];
    let device = device().autodiff().gradient_checkpointing();
    CASE.compare(&device, functions, F32_TOLERANCE);
}

#[test]
fn a_computed_kernel_without_a_skip_term() {
    let supplied = |arguments: Arguments| {
        let [before, after] = arguments.gates;
        let kernel = arguments.weight * arguments.skip.unsqueeze_dim(1);
        long_conv(arguments.input, kernel, None, before, after)
    };
    let composed = |mut arguments: Arguments| {
        arguments.weight = arguments.weight * arguments.skip.clone().unsqueeze_dim(1);
        arguments.skip = arguments.skip.zeros_like();
        arguments.composed()
    };
    CASE.compare(&device().autodiff(), [supplied, composed], F32_TOLERANCE);
}

#[rstest]
#[case::doubles([F64, F32], TOLERANCE)]
#[case::all_doubles([F64, F64], 1e-14)]
fn other_dtypes(#[case] dtypes: [DType; 2], #[case] tolerance: f64) {
    Case { dtypes, ..CASE }.compare(&device().autodiff(), PLAIN, tolerance);
}

#[test]
fn no_output_depends_on_a_later_step() {
    const STEP: usize = 37;
    let arguments = CASE.arguments(&device());
    let mut changed = arguments.clone();
    let change = |signal: Tensor<3>| signal.slice_fill(s![.., .., STEP..], 2.0);
    changed.gates = changed.gates.map(|gate| gate.map(change));
    changed.input = change(changed.input);
    let difference = (changed.fused() - arguments.fused()).abs();
    let [earlier, present]: [f32; 2] = [0..STEP, STEP..STEP + 1]
        .map(|steps| difference.clone().slice_dim(2, steps).max().into_scalar());
    assert!(earlier < 5e-5 && present > 1.0, "{earlier} and {present}");
}

#[test]
fn an_empty_batch_leaves_the_parameters_still() {
    let answers = Case { batch: 0, ..CASE }.answer(&device().autodiff(), Arguments::fused);
    let shapes = Vec::from_iter(answers.iter().map(|(_, values)| values.shape()));
    let empty: &[usize] = &[0, CHANNELS, 60];
    assert_eq!(shapes, [empty, empty, &[3, 60], &[3], empty, empty]);
    let mut values = answers.iter().flat_map(|(_, values)| values);
    assert!(values.all(|&value| value == 0.0));
}

#[test]
fn a_new_layer_has_small_taps_and_passes_its_input() {
    let layer = LongConvConfig::new(CHANNELS, 400).init(&device().autodiff());
    assert_eq!(
        layer.to_string(),
        "LongConv {channels: 3, kernel_size: 400, params: 1203}"
    );
    let layer = layer.valid();
    let largest: f32 = layer.weight.val().abs().max().into_scalar();
    assert!((0.04..=0.0501).contains(&largest), "{largest}");
    assert!(download(layer.skip.val()).iter().all(|&skip| skip == 1.0));
}

#[rstest]
#[should_panic(expected = "LongConvConfig::init: `channels` = 0 must be")]
#[case(0, 4)]
#[should_panic(expected = "LongConvConfig::init: `kernel_size` = 0 must be")]
#[case(4, 0)]
fn a_wrong_config(#[case] channels: usize, #[case] kernel_size: usize) {
    LongConvConfig::new(channels, kernel_size).init(&device());
}

#[rstest]
#[should_panic(expected = "LongConv::forward_gated: `input` has shape [2, 1, 60]; it must be")]
#[case(|a: &mut Arguments| a.input = a.input.clone().narrow(1, 0, 1))]
#[should_panic(expected = "`input` has shape [2, 3, 0]; it must be")]
#[case(|a: &mut Arguments| a.input = Tensor::zeros([2, 3, 0], &device()))]
#[should_panic(expected = "`weight` has shape [3, 0]")]
#[case(|a: &mut Arguments| a.weight = Tensor::zeros([3, 0], &device()))]
#[should_panic(expected = "`skip` has shape [1]; it must be [3]")]
#[case(|a: &mut Arguments| a.skip = Tensor::zeros([1], &device()))]
#[should_panic(expected = "`before` has shape [1, 3, 60]; it must have that of `input`")]
#[case(|a: &mut Arguments| a.gates[0] = Some(Tensor::zeros([1, 3, 60], &device())))]
#[should_panic(expected = "`input` has dtype F32 and `after` has dtype F64")]
#[case(|a: &mut Arguments| a.gates[1] = Some(a.input.clone().cast(F64)))]
fn a_wrong_call(#[case] spoil: fn(&mut Arguments)) {
    let mut arguments = CASE.arguments(&device());
    spoil(&mut arguments);
    drop(arguments.fused());
}

/// CI skips this name on a software GPU.
mod half_precision {
    use super::*;

    /// The first tap and the result are each rounded once.
    #[rstest]
    #[case::bf16_signal([BF16, F32], 2f64.powi(-8))]
    #[case::bf16([BF16, BF16], 2f64.powi(-8))]
    #[case::f16_signal([F16, F32], 2f64.powi(-11))]
    #[case::f16([F16, F16], 2f64.powi(-11))]
    fn is_only_storage(#[case] dtypes: [DType; 2], #[case] tolerance: f64) {
        Case { dtypes, ..CASE }.compare(&flex_or_gpu().autodiff(), PLAIN, tolerance);
    }

    #[test]
    fn a_wide_kernels_gradient_may_pass_the_range_of_f16() {
        let device = flex_or_gpu().autodiff();
        let layer = LongConvConfig::new(CHANNELS, 60).init(&device);
        let input = Tensor::<3>::full([2, CHANNELS, 60], 1000.0, (&device, F16));
        let gradients = layer.forward(input).cast(F32).sum().backward();
        let expected = ArrayD::from_elem(vec![CHANNELS], 120_000.0);
        let actual = download(layer.skip.grad(&gradients).unwrap());
        assert_close(&[actual], &[expected], F32_TOLERANCE, "gradient");
    }
}
