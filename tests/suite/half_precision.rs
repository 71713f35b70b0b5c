//! f16 and bf16 are storage: a result is that of f32 arithmetic, rounded once.

mod butterfly;
mod sums;

use burn::tensor::DType::{self, BF16, F16};
use burn::tensor::Tensor;
use burn_butterfly::filter::Mode;
use burn_butterfly::nn::GlobalFilter1dConfig;
use burn_butterfly::stft::StftConfig;
use burn_butterfly::{ComplexTensor, Norm, fft};
use ndarray::ArrayD;
use rstest::rstest;

use crate::support::known_answers::check_floats;
use crate::support::{Op::*, *};

/// The nearest multiples of 1/128, which both types hold exactly below 1.
fn representable(parts: Parts) -> Parts {
    let round = |part: ArrayD<f64>| (part * 128.0).round() / 128.0;
    parts.into_iter().map(round).collect()
}

#[track_caller]
fn assert_rounded_once<const D: usize>(call: impl Transform, input: Parts, dtype: DType) {
    let input = representable(input);
    let actual = call.on_device_as::<D>(&input, &flex_or_gpu(), dtype);
    assert_accurate(&actual, &call.on_cpu(&input), dtype, &format!("{call:?}"));
}

#[rstest]
#[ignore = "reads BUTTERFLY_SHARED"]
fn known_outputs_and_gradients(
    #[values(F16, BF16)] dtype: DType,
    #[values(
        "fft", "ifft", "rfft", "irfft", "hfft", "ihfft", "fftn", "ifftn", "rfftn", "irfftn", "fwht"
    )]
    name: &str,
) {
    check_floats(name, &flex_or_gpu(), dtype);
}

/// The long ones take several passes on any device, so their scratch memory must be f32.
#[rstest]
#[case::mixed_radix(Fft, 400)]
#[case::real_mixed_radix(Rfft, 400)]
#[case::hadamard(Fwht, 1024)]
#[case::long(Fft, 1 << 17)]
#[case::long_real(Rfft, 1 << 17)]
#[case::long_real_inverse(Irfft, 1 << 17)]
#[case::long_bluestein(Ifft, 40_009)]
#[case::long_hadamard(Fwht, 1 << 17)]
fn one_axis(#[case] op: Op, #[case] n: usize, #[values(F16, BF16)] dtype: DType) {
    let call = Call::new(op, n).with_norm(Norm::Ortho);
    assert_rounded_once::<2>(call, call.random_input(&[3, n]), dtype);
}

#[rstest]
fn nothing_is_rounded_between_axes(
    #[values(Fft, Rfft, Irfft)] op: Op,
    #[values(F16, BF16)] dtype: DType,
) {
    let call = NdCall::new(op, &[0, 1], Some(&[300, 256]));
    let call = NdCall {
        norm: Norm::Ortho,
        ..call
    };
    assert_rounded_once::<2>(call, call.random_input(&[300, op.input_len(256)]), dtype);
}

/// Neither a spectrum nor a partial sum of a gradient is rounded on the way.
#[rstest]
#[case::filter(Filtering::Filter(None), 400, 201)]
#[case::prime_filter(Filtering::Filter(None), 47, 24)]
#[case::long_filter(Filtering::Filter(None), 1 << 17, (1 << 16) + 1)]
#[case::convolution(Filtering::Convolve(Mode::Causal), 400, 400)]
#[case::circular(Filtering::Correlate(Mode::Circular), 400, 400)]
#[case::overlap_save(Filtering::Convolve(Mode::Same), 50_000, 33)]
#[case::long_kernel(Filtering::Convolve(Mode::Causal), 40_000, 40_000)]
fn filters_and_their_gradients(
    #[case] call: Filtering,
    #[case] len: usize,
    #[case] weights: usize,
    #[values(F16, BF16)] dtype: DType,
) {
    call.check([3, len], [1, weights], 1, (&flex_or_gpu(), dtype));
}

#[rstest]
fn frames_and_their_gradients(#[values(F16, BF16)] dtype: DType) {
    let (config, on) = (StftConfig::new(400, 160), (&flex_or_gpu(), dtype));
    Framing::Stft(config).check(&[3, 2000], uneven_window(400), on);
    Framing::Istft(config, None).check(&[3, 201, 13], uneven_window(400), on);
}

#[test]
fn a_sum_beyond_the_range_of_f16_does_not_overflow_inside() {
    let ones = Tensor::<1>::ones([1 << 17], (&flex_or_gpu(), F16));
    let spectrum = download(fft::rfft(ones, 0, None, Norm::Forward).abs());
    let impulse = ArrayD::from_shape_fn(spectrum.shape(), |k| f64::from(k[0] == 0));
    assert_accurate(&[spectrum], &[impulse], F16, "spectrum");
}

#[rstest]
fn a_global_filter_with_f32_weights_keeps_the_dtype_of_its_input(
    #[values(F16, BF16)] dtype: DType,
) {
    let device = flex_or_gpu();
    let layer = GlobalFilter1dConfig::new(3, 64).init(&device);
    let x = representable(random_parts(1, &[2, 64, 3], 1)).remove(0);
    let output = layer.forward(upload_as(&x, &device, dtype));
    assert_eq!(output.dtype(), dtype);
    let in_f32 = download(layer.forward(upload(&x, &device)));
    assert_accurate(&[download(output)], &[in_f32], dtype, "output");
}

#[rstest]
#[case::f16_quotient(F16, 32768.0, |z| z / 131_072.0, 0.25)]
#[case::f16_product(F16, 0.25, |z| z * 131_072.0, 32768.0)]
// bf16 would round 257 to 256, and has 255/256 as its neighbour below 1.
#[case::bf16(BF16, 256.0, |z| z / 257.0, 255.0 / 256.0)]
fn a_scalar_is_not_rounded_to_the_tensors_type(
    #[case] dtype: DType,
    #[case] value: f64,
    #[case] scale: fn(ComplexTensor<1>) -> ComplexTensor<1>,
    #[case] expected: f64,
) {
    let parts = vec![ArrayD::from_elem(vec![1], value); 2];
    let z = pair(upload_parts_as(&parts, &flex_or_gpu(), dtype));
    assert_eq!(download(scale(z).re())[0], expected);
}
