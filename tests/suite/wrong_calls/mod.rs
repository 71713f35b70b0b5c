//! A wrong call panics at once, naming the function, the argument, its value and what is accepted.

mod butterfly;
mod complex;
mod dct;
mod filters;
mod ntt;
mod onnx;
mod residues;
mod signal;
mod streams;
mod sums;

use std::panic::{AssertUnwindSafe, catch_unwind};

use burn::tensor::quantization::QuantScheme;
use burn::tensor::{DType, Device, Int, Tensor};
use burn_butterfly::nn::{GlobalFilter1dConfig, HadamardRotationConfig, NttConv1dConfig};
use burn_butterfly::ntt::{Ntt, NttConfig};
use burn_butterfly::{ComplexTensor, Norm, fft, hadamard};
use num_complex::Complex32;
use rstest::rstest;

use crate::support::{device, flex_or_gpu, host_device};

const NORM: Norm = Norm::Backward;

/// The result is dropped unread, so a check that a lazy backend had deferred would not fire.
#[track_caller]
fn assert_refused<T>(call: impl FnOnce() -> T, phrases: &[&str]) {
    let Err(panic) = catch_unwind(AssertUnwindSafe(call)) else {
        panic!("the call was accepted");
    };
    let message = panic.downcast::<String>().expect("a formatted message");
    for phrase in phrases {
        assert!(message.contains(phrase), "no \"{phrase}\" in: {message}");
    }
}

fn floats<const D: usize>(shape: [usize; D]) -> Tensor<D> {
    Tensor::zeros(shape, &device())
}

fn ints(shape: [usize; 2]) -> Tensor<2, Int> {
    Tensor::zeros(shape, &device())
}

fn ntt() -> Ntt {
    NttConfig::new(8, 17).init().unwrap()
}

#[rstest]
fn an_axis_that_does_not_exist(#[values(2, -3)] dim: isize) {
    let value = format!("`dim` = {dim}");
    let phrases = |function| [function, value.as_str(), "[3, 8]", "-2..2"];
    let (x, i) = (|| floats([3, 8]), || ints([3, 8]));
    assert_refused(|| fft::fft(x(), dim, None, NORM), &phrases("fft:"));
    assert_refused(|| fft::ifft(x(), dim, None, NORM), &phrases("ifft:"));
    assert_refused(|| fft::rfft(x(), dim, None, NORM), &phrases("rfft:"));
    assert_refused(
        || fft::irfft(x().into(), dim, None, NORM),
        &phrases("irfft:"),
    );
    assert_refused(|| fft::hfft(x().into(), dim, None, NORM), &phrases("hfft:"));
    assert_refused(|| fft::ihfft(x(), dim, None, NORM), &phrases("ihfft:"));
    assert_refused(|| hadamard::fwht(x(), dim, NORM), &phrases("fwht:"));
    assert_refused(|| hadamard::ifwht(x(), dim, NORM), &phrases("ifwht:"));
    assert_refused(|| ntt().forward(i(), dim), &phrases("Ntt::forward:"));
    assert_refused(|| ntt().inverse(i(), dim), &phrases("Ntt::inverse:"));
    assert_refused(
        || ntt().pointwise(i(), i(), dim),
        &phrases("Ntt::pointwise:"),
    );
    assert_refused(|| ntt().multiply(i(), i(), dim), &phrases("Ntt::multiply:"));
}

#[rstest]
fn a_fourier_length_out_of_range(#[values(0, usize::MAX)] n: usize) {
    let phrases = ["rfft:", &format!("`n` = {n}"), "from 1 to"];
    assert_refused(|| fft::rfft(floats([8]), 0, Some(n), NORM), &phrases);
}

/// The tensors are one value, broadcast.
#[test]
fn more_rows_than_a_launch_takes() {
    let device = flex_or_gpu();
    let shape = [1 << 16, (1 << 15) + 1, 8];
    let x = || Tensor::<3>::zeros([1; 3], &device).expand(shape);
    let i = |shape: [usize; 3]| Tensor::<3, Int>::zeros([1; 3], &device).expand(shape);
    let phrases = |function| [function, "[65536, 32769, 8]", "rows along axis 2", "2^31"];
    assert_refused(|| fft::fft(x(), 2, None, NORM), &phrases("fft:"));
    assert_refused(|| fft::rfft(x(), 2, None, NORM), &phrases("rfft:"));
    assert_refused(|| hadamard::fwht(x(), 2, NORM), &phrases("fwht:"));
    assert_refused(|| ntt().forward(i(shape), 2), &phrases("Ntt::forward:"));
    let product = || ntt().multiply(i([shape[0], 1, 8]), i([1, shape[1], 8]), 2);
    assert_refused(product, &phrases("Ntt::multiply:"));

    let padded = || fft::fftn(floats([1; 3]), &[0, 1, 2], Some(&shape), NORM);
    assert_refused(padded, &phrases("fftn:"));
    let vast = || fft::fft2(floats([1; 2]), Some([1 << 27; 2]), NORM);
    assert_refused(vast, &["fft2:", "too many elements", "2^36"]);
    let product = || ntt().pointwise(i([1 << 14, 1, 8]), i([1, (1 << 14) + 1, 8]), 2);
    assert_refused(product, &["Ntt::pointwise:", "too many elements", "2^31"]);
}

#[test]
fn a_fourier_input_that_is_quantised() {
    let scheme = QuantScheme::default();
    let x = || Tensor::<2>::ones([4, 8], &Device::flex()).quantize_dynamic(&scheme);
    let phrases = |function| [function, "`x` has dtype QFloat", "F16, BF16, F32 or F64"];
    assert_refused(|| fft::fft(x(), 1, None, NORM), &phrases("fft:"));
    assert_refused(|| fft::ifft(x(), 1, None, NORM), &phrases("ifft:"));
    assert_refused(|| fft::rfft(x(), 1, None, NORM), &phrases("rfft:"));
    assert_refused(|| fft::irfft2(x().into(), None, NORM), &phrases("irfft2:"));
}

#[test]
fn a_default_length_of_zero() {
    let one_bin = || fft::irfft(floats([3, 1]).into(), 1, None, NORM);
    assert_refused(one_bin, &["irfft:", "`n` = 0", "default", "[3, 1]"]);
}

#[rstest]
#[case::none(&[], "`dims` is empty")]
#[case::missing(&[0, 2], "`dims[1]` = 2 is not an axis of shape [3, 8]")]
#[case::repeated(&[1, -1], "`dims` = [1, -1] names axis 1 twice")]
fn an_unusable_list_of_axes(#[case] dims: &[isize], #[case] cause: &str) {
    let x = || floats([3, 8]);
    assert_refused(|| fft::fftn(x(), dims, None, NORM), &["fftn:", cause]);
    assert_refused(|| fft::ifftn(x(), dims, None, NORM), &["ifftn:", cause]);
    assert_refused(|| fft::rfftn(x(), dims, None, NORM), &["rfftn:", cause]);
    assert_refused(
        || fft::irfftn(x().into(), dims, None, NORM),
        &["irfftn:", cause],
    );
    assert_refused(|| fft::fftshift(x(), dims), &["fftshift:", cause]);
    assert_refused(|| fft::ifftshift(x(), dims), &["ifftshift:", cause]);
}

#[rstest]
#[case::too_few(&[4], "`sizes` = [4] must have one entry for each of `dims` = [0, 1]")]
#[case::zero(&[4, 0], "`sizes[1]` = 0 must be from 1 to 2^27")]
#[case::too_long(&[(1 << 27) + 1, 4], "`sizes[0]` = 134217729 must be from 1 to 2^27")]
fn unusable_sizes(#[case] sizes: &[usize], #[case] cause: &str) {
    let call = || fft::rfftn(floats([3, 8]), &[0, 1], Some(sizes), NORM);
    assert_refused(call, &["rfftn:", cause]);
}

#[test]
fn a_2d_transform_of_one_axis() {
    let phrases = |function| [function, "`x` has shape [8]", "at least two axes"];
    let x = || floats([8]);
    assert_refused(|| fft::fft2(x(), None, NORM), &phrases("fft2:"));
    assert_refused(|| fft::ifft2(x(), None, NORM), &phrases("ifft2:"));
    assert_refused(|| fft::rfft2(x(), None, NORM), &phrases("rfft2:"));
    assert_refused(|| fft::irfft2(x().into(), None, NORM), &phrases("irfft2:"));
}

#[test]
fn unusable_arguments_of_the_helpers() {
    let device = device();
    assert_refused(
        || fft::fftfreq(0, 1.0, &device),
        &["fftfreq:", "`n` = 0", "from 1 to"],
    );
    assert_refused(
        || fft::rfftfreq(8, 0.0, &device),
        &["rfftfreq:", "`spacing` = 0", "not zero"],
    );
    assert_refused(
        || fft::fftfreq(8, f64::NAN, &device),
        &["fftfreq:", "`spacing` = NaN", "finite"],
    );
    assert_refused(
        || fft::fftfreq(8, 1.0, (&device, DType::I32)),
        &["fftfreq:", "dtype I32"],
    );
    assert_refused(
        || fft::next_fast_len(usize::MAX),
        &["next_fast_len:", "too large"],
    );
}

#[test]
fn a_hadamard_length_that_is_no_power_of_two() {
    let phrases = ["fwht:", "`x`", "length 12", "power of two"];
    assert_refused(|| hadamard::fwht(floats([3, 12]), 1, NORM), &phrases);
}

#[test]
fn parts_and_factors_that_do_not_fit_together() {
    let parts = || ComplexTensor::from_parts(floats([3, 8]), floats([1, 8]));
    assert_refused(
        parts,
        &[
            "from_parts:",
            "`re` has shape [3, 8]",
            "`im` has shape [1, 8]",
        ],
    );
    let product = || ComplexTensor::from(floats([3, 8])) * floats([2, 8]);
    assert_refused(product, &["mul:", "[3, 8]", "[2, 8]", "broadcast"]);

    let zeros = |dtype| Tensor::<1>::zeros([8], (&host_device(), dtype));
    let parts = || ComplexTensor::from_parts(zeros(DType::F32), zeros(DType::F64));
    assert_refused(
        parts,
        &["from_parts:", "`re` has dtype F32", "`im` has dtype F64"],
    );
    let product =
        || ComplexTensor::from(zeros(DType::F32)) * ComplexTensor::from(zeros(DType::F64));
    assert_refused(
        product,
        &["mul:", "`self` has dtype F32", "`rhs` has dtype F64"],
    );
}

#[test]
fn complex_operands_of_the_wrong_shape() {
    let z = |shape: [usize; 2]| ComplexTensor::from(floats(shape));
    let phrases = |function| [function, "[3, 8]", "[2, 8]", "broadcast"];
    assert_refused(|| z([3, 8]) + z([2, 8]), &phrases("ComplexTensor::add:"));
    assert_refused(
        || z([3, 8]) - floats([2, 8]),
        &phrases("ComplexTensor::sub:"),
    );
    assert_refused(|| z([3, 8]) / z([2, 8]), &phrases("ComplexTensor::div:"));
    assert_refused(
        || z([3, 8]).matmul(z([2, 8])),
        &phrases("ComplexTensor::matmul:"),
    );
    let polar = || ComplexTensor::from_polar(floats([3, 8]), floats([2, 8]));
    assert_refused(polar, &phrases("ComplexTensor::from_polar:"));

    let triples = || ComplexTensor::<1>::from_interleaved(floats([8, 3]));
    assert_refused(
        triples,
        &["from_interleaved:", "[8, 3]", "the last of length 2"],
    );
    assert_refused(
        || z([3, 8]).into_interleaved::<2>(),
        &["into_interleaved:", "must be 3"],
    );
    let row = || ComplexTensor::<2>::from_array(&[Complex32::ONE; 8], &device());
    assert_refused(row, &["from_array:", "[8]", "2 axes"]);
}

#[test]
fn complex_tensors_of_unlike_dtypes_are_not_joined() {
    let z = |dtype| ComplexTensor::from(Tensor::<1>::zeros([8], (&host_device(), dtype)));
    let joined = || ComplexTensor::cat(vec![z(DType::F32), z(DType::F64)], 0);
    assert_refused(joined, &["cat:", "`tensors[1]` has dtype F64"]);
    let assigned = || z(DType::F32).slice_assign(0..8, z(DType::F64));
    assert_refused(assigned, &["slice_assign:", "`values` has dtype F64"]);
}

#[cfg(feature = "ndarray")]
#[test]
#[allow(deprecated)]
fn parts_on_two_devices() {
    let [re, im] = [Device::flex(), Device::ndarray()].map(|on| Tensor::<1>::zeros([8], &on));
    assert_refused(
        || ComplexTensor::from_parts(re, im),
        &["Flex", "NdArray", "one device"],
    );
}

#[rstest]
#[case::no_taps(NttConv1dConfig::new(2, 0), "`kernel_size` = 0")]
#[case::one_bit(NttConv1dConfig::new(2, 3).with_input_bits(1), "`input_bits` = 1")]
#[case::many_bits(NttConv1dConfig::new(2, 3).with_weight_bits(64), "`weight_bits` = 64")]
#[case::composite(NttConv1dConfig::new(2, 3).with_modulus(1 << 30 | 1), "not an odd prime")]
#[case::many_taps(NttConv1dConfig::new(2, usize::MAX), "from 1 to 2^27")]
#[case::one_tap_too_many(NttConv1dConfig::new(2, 3).with_modulus(65_537), "wrap `modulus`")]
#[case::two_wide_operands(
    NttConv1dConfig::new(2, 1).with_input_bits(16).with_weight_bits(16),
    "wrap `modulus`"
)]
fn an_unusable_ntt_conv(#[case] config: NttConv1dConfig, #[case] cause: &str) {
    assert_refused(
        || config.init(&device()),
        &["NttConv1dConfig::init:", cause],
    );
}

#[test]
fn other_unusable_layers() {
    let rotation = || HadamardRotationConfig::new(6).init(&device());
    assert_refused(rotation, &["`d_model` is 6", "block_diagonal"]);
    let filter = || GlobalFilter1dConfig::new(3, 0).init(&device());
    assert_refused(filter, &["`length` = 0", "from 1 to 2^27"]);
}

#[test]
fn layer_inputs_of_the_wrong_shape() {
    let filter = GlobalFilter1dConfig::new(3, 8).init(&device());
    let phrases = ["GlobalFilter1d::forward:", "[2, 9, 3]", "[batch, 8, 3]"];
    assert_refused(|| filter.forward(floats([2, 9, 3])), &phrases);

    let rotation = HadamardRotationConfig::new(8).init(&device());
    let phrases = ["HadamardRotation::inverse:", "[2, 1]", "[..., 8]"];
    assert_refused(|| rotation.inverse(floats([2, 1])), &phrases);

    let config = NttConv1dConfig::new(3, 2)
        .with_input_bits(2)
        .with_weight_bits(2);
    let conv = config.with_modulus(17).init(&device());
    let phrases = ["NttConv1d::forward:", "[2, 1, 8]", "[batch, 3, length]"];
    assert_refused(|| conv.forward(floats([2, 1, 8])), &phrases);
    let phrases = ["NttConv1d::forward:", "length 16 is too long", "modulus 17"];
    assert_refused(|| conv.forward(floats([2, 3, 16])), &phrases);
}
