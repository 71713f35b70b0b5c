//! A sample of lengths and shapes that reaches every algorithm and number of passes.
//!
//! The names hold for own kernels on a software GPU, whose tile has about 3,600 complex f32 values. A kernel takes
//! seconds to compile there, so the cases share out the layouts and do not multiply them.

use burn::tensor::DType;
use rstest::rstest;

use crate::support::{Op::*, *};

/// The longest transform that is checked against its O(n²) definition.
const SHORT: usize = 1024;

/// Which two of the four transforms take a middle axis, and not the last.
#[derive(Clone, Copy, Debug)]
enum Middle {
    FftAndIrfft,
    IfftAndRfft,
}
use Middle::*;

/// Each length meets a complex and a real transform on each axis, a padded input and a cut one.
/// The two lengths of one algorithm swap the transforms' roles.
#[rstest]
#[case::mixed_radix(400, FftAndIrfft)]
#[case::mixed_radix_odd(1001, IfftAndRfft)]
#[case::direct_prime(17, FftAndIrfft)]
#[case::direct_prime_factor(62, IfftAndRfft)]
#[case::odd(15, FftAndIrfft)]
#[case::odd_in_two_passes(11_025, IfftAndRfft)]
#[case::bluestein(37, IfftAndRfft)]
#[case::largest_general_radix(254, IfftAndRfft)]
#[case::least_general_bluestein(131, FftAndIrfft)]
#[case::bluestein_in_a_full_tile(1009, FftAndIrfft)]
#[case::bluestein_in_three_passes(4099, FftAndIrfft)]
#[case::bluestein_in_five_passes(300_007, IfftAndRfft)]
#[case::twins_in_32_kib(6144, FftAndIrfft)]
#[case::two_passes(44_100, IfftAndRfft)]
#[case::power_of_three(59_049, FftAndIrfft)]
#[case::three_passes(1_000_000, FftAndIrfft)]
fn one_axis(#[case] n: usize, #[case] middle: Middle, #[values(Fft, Ifft, Rfft, Irfft)] op: Op) {
    let whole = op.input_len(n);
    let (padded, cut) = (whole - whole / 3, whole + 5);
    let (is_middle, len) = match (middle, op) {
        (FftAndIrfft, Fft) | (IfftAndRfft, Rfft) => (true, padded),
        (FftAndIrfft, Irfft) | (IfftAndRfft, Ifft) => (true, whole),
        (FftAndIrfft, Ifft) | (IfftAndRfft, Irfft) => (false, cut),
        _ => (false, whole),
    };
    let input = |shape: &[usize]| random_parts(op.input_parts(), shape, 1);
    let call = Call::new(op, n).along(1);
    match is_middle {
        true => assert_right::<3>(call, &input(&[2, len, 3])),
        false => assert_right::<2>(call, &input(&[3, len])),
    }
}

#[track_caller]
fn assert_right<const D: usize>(call: Call, input: &Parts) {
    match call.n <= Some(SHORT) {
        true => call.assert_matches_definition::<D>(input, &device()),
        false => call.assert_matches_cpu::<D>(input, &device()),
    }
}

/// The inverse is checked on random bins, which no real signal has: it must ignore what PyTorch does.
#[rstest]
#[case::one_tile(Fft, [1, 3, 8, 12], &[-2, -1], None)]
#[case::one_tile_real(Rfft, [1, 3, 8, 12], &[-2, -1], None)]
#[case::one_tile_odd(Rfft, [1, 3, 7, 7], &[2, 3], None)]
#[case::channels_last(Rfft, [2, 14, 14, 5], &[1, 2], None)]
#[case::three_axes(Fft, [2, 4, 6, 5], &[1, 2, 3], None)]
#[case::stages(Rfft, [1, 2, 96, 100], &[2, 3], None)]
#[case::prime_axes(Fft, [1, 3, 37, 41], &[-2, -1], None)]
#[case::sizes_in_any_order(Fft, [20, 2, 33, 9], &[2, 0, 3], Some(&[30, 24, 9][..]))]
#[case::halved_axis_first(Rfft, [70, 2, 3, 40], &[3, 0], Some(&[37, 75][..]))]
fn several_axes_and_back(
    #[case] op: Op,
    #[case] shape: [usize; 4],
    #[case] dims: &[isize],
    #[case] sizes: Option<&[usize]>,
) {
    let forward = NdCall::new(op, dims, sizes);
    let signal = forward.random_input(&shape);
    forward.assert_matches_definition::<4>(&signal, &device());

    let own_lens = Vec::from_iter(dims.iter().map(|dim| shape[dim.rem_euclid(4) as usize]));
    let inverse = NdCall::new(op.inverse(), dims, sizes.or(Some(&own_lens)));
    let bins = inverse.random_input(forward.on_cpu(&signal)[0].shape());
    inverse.assert_matches_definition::<4>(&bins, &device());
}

#[rstest]
#[case::mixed_radix(Rfft, 400, 400)]
#[case::odd_and_cut(Irfft, 1001, 1011)]
#[case::bluestein_padded(Rfft, 37, 30)]
#[case::bluestein_in_three_passes(Ifft, 4099, 4104)]
#[case::two_passes(Irfft, 44_100, 44_110)]
fn gradients_along_one_axis(#[case] op: Op, #[case] n: usize, #[case] signal_len: usize) {
    let call = Call::new(op, n);
    call.assert_adjoint_identity::<2>(&call.random_input(&[3, signal_len]), &device());
}

#[rstest]
#[case::channels_last(Rfft, [2, 14, 14, 5], &[1, 2], None)]
#[case::sizes_in_any_order(Fft, [20, 2, 33, 9], &[2, 0, 3], Some(&[30, 24, 9][..]))]
#[case::halved_axis_first(Irfft, [30, 2, 3, 40], &[3, 0], Some(&[37, 75][..]))]
fn gradients_along_several_axes(
    #[case] op: Op,
    #[case] shape: [usize; 4],
    #[case] dims: &[isize],
    #[case] sizes: Option<&[usize]>,
) {
    let call = NdCall::new(op, dims, sizes);
    call.assert_adjoint_identity::<4>(&call.random_input(&shape), &device());
}

#[rstest]
#[case(Fft, 1024)]
#[case(Rfft, 1024)]
#[case(Irfft, 1024)]
#[case(Fwht, 1024)]
#[case::two_passes(Ifft, 4000)]
#[case::bluestein(Fft, 17)]
#[case::bluestein(Irfft, 37)]
#[case::bluestein_in_several_passes(Rfft, 1031)]
fn f64_is_f64_throughout(#[case] op: Op, #[case] n: usize) {
    let call = Call::new(op, n);
    // Thirds, which f32 cannot hold.
    let input = Parts::from_iter(call.random_input(&[2, n]).iter().map(|part| part / 3.0));
    let actual = call.on_device_as::<2>(&input, &device(), DType::F64);
    assert_close(&actual, &call.by_definition(&input), F64_TOLERANCE, "f64");
}
