//! Batches so large that the passes of a chain overlap, and its scratch memory is used many times.

use std::thread;

use burn::tensor::{DType, Device, Tensor};
use burn_butterfly::filter::{self, Mode};
use burn_butterfly::{Norm, fft, hadamard};
use rstest::rstest;

use crate::support::{Op::*, *};

/// More than a ring holds of any type, and no whole number of groups.
const ELEMENTS: usize = 9_000_000;

#[rstest]
#[case::closely_fitted(Fft, 20_000, DType::F32)]
#[case::twins(Fft, 1 << 15, DType::F32)]
#[case(Fft, 1 << 16, DType::F32)]
#[case(Ifft, 50_400, DType::F32)]
#[case(Fft, 1 << 20, DType::F32)]
#[case(Fft, 1 << 15, DType::F64)]
#[case::bluestein(Fft, 10_007, DType::F32)]
#[case(Rfft, 1 << 16, DType::F32)]
#[case(Irfft, 48_000, DType::F32)]
#[case(Rfft, 50_625, DType::F32)]
#[case::through_the_output(Fwht, 1 << 16, DType::F32)]
#[case::through_a_ring(Fwht, 1 << 16, DType::BF16)]
fn every_row_is_its_own_transform(#[case] op: Op, #[case] n: usize, #[case] dtype: DType) {
    let (call, device) = (Call::new(op, n), Device::cuda(0));
    let input = call.random_input(&[(ELEMENTS / n) | 1, n]);
    let rounded = download_parts(upload_parts_as::<2>(&input, &device, dtype));
    let found = call.on_device_as::<2>(&rounded, &device, dtype);
    assert_accurate(&found, &call.on_cpu(&rounded), dtype, &format!("{call:?}"));
}

#[rstest]
#[case([35, 512, 512])]
#[case([101, 200, 360])]
fn every_image_is_its_own_transform(#[case] shape: [usize; 3]) {
    let run = |device: &Device| {
        let input = upload_parts::<3>(&random_parts(2, &shape, 3), device);
        let bins = fft::rfft2(input[0].clone(), None, Norm::Ortho);
        let mut results = unpair(fft::fft2(pair(input), None, Norm::Ortho));
        results.push(fft::irfft2(bins.clone(), None, Norm::Ortho));
        download_parts(results.into_iter().chain(unpair(bins)))
    };
    let (found, expected) = (run(&Device::cuda(0)), run(&Device::flex()));
    assert_close(&found, &expected, TOLERANCE, "images");
}

#[rstest]
#[case::fourier(|x: Tensor<2>, gains: Tensor<2>| {
    let bins = fft::rfft(x.sin(), 1, None, Norm::Ortho);
    fft::irfft(bins * gains.narrow(1, 0, 32_769), 1, None, Norm::Ortho) + 1.0
})]
#[case::through_the_output(|x, gains: Tensor<2>| rotated(rotated(x) * gains))]
#[case::through_a_ring(|x, gains: Tensor<2>| rotated(rotated(x) * gains).tanh())]
fn every_row_takes_its_own_fused_trip(#[case] expression: fn(Tensor<2>, Tensor<2>) -> Tensor<2>) {
    let inputs = random_parts(2, &[(ELEMENTS >> 16) | 1, 1 << 16], 7);
    let run = |device: &Device| {
        let [x, gains] = [0, 1].map(|index| upload::<2>(&inputs[index], device));
        download_parts([expression(x, gains)])
    };
    let (found, expected) = (run(&Device::cuda(0)), run(&Device::flex()));
    assert_close(&found, &expected, TOLERANCE, "rows");
}

fn rotated(x: Tensor<2>) -> Tensor<2> {
    hadamard::fwht(x, 1, Norm::Ortho)
}

/// Two of these axes nearly fill a tile, and may not fit one whose units hold a chain's values.
#[rstest]
#[case([2, 8, 16, 960])]
#[case([2, 8, 42, 392])]
#[case([2, 1024, 19, 19])]
fn every_volume_is_its_own_transform(#[case] shape: [usize; 4]) {
    let run = |device: &Device| {
        let input = pair(upload_parts::<4>(&random_parts(2, &shape, 4), device));
        download_parts(unpair(fft::fftn(input, &[1, 2, 3], None, Norm::Ortho)))
    };
    let (found, expected) = (run(&Device::cuda(0)), run(&Device::flex()));
    assert_close(&found, &expected, TOLERANCE, "volumes");
}

/// Each thread has a stream. Their cubes then share the multiprocessors, and none may starve another.
#[test]
fn sixteen_streams_end_and_give_the_same_bits() {
    let device = Device::cuda(0);
    let x = upload::<3>(&random(&[160, 256, 256], 5), &device);
    let run = |x: &Tensor<3>| {
        let rows = x.clone().flatten::<2>(1, 2);
        let images = fft::fft2(x.clone(), None, Norm::Ortho).im().flatten(1, 2);
        [
            fft::fft(rows.clone(), 1, None, Norm::Ortho).re(),
            hadamard::fwht(rows, 1, Norm::Ortho),
            images,
        ]
    };
    let expected = run(&x);
    let check = || {
        let results = Vec::from_iter((0..8).flat_map(|_| run(&x)));
        for (found, expected) in results.into_iter().zip(expected.iter().cycle()) {
            assert!(found.equal(expected.clone()).all().into_scalar::<bool>());
        }
        device.sync().unwrap();
    };
    device.sync().unwrap();
    thread::scope(|scope| (0..16).for_each(|_| _ = scope.spawn(check)));
}

/// Which cube takes which ticket changes from run to run, and a gradient sums over all the rows.
#[rstest]
#[case::fft(|x| fft::fft(x, 1, None, Norm::Ortho).re())]
#[case::bluestein(|x| fft::rfft(x, 1, Some(10_007), Norm::Ortho).re())]
#[case::fwht(|x| hadamard::fwht(x, 1, Norm::Ortho))]
#[case::gradient(kernel_gradient)]
fn a_hundred_runs_give_the_same_bits(#[case] operation: fn(Tensor<2>) -> Tensor<2>) {
    let x = upload::<2>(&random(&[ELEMENTS >> 16, 1 << 16], 6), &Device::cuda(0));
    // A comparison that is fused into the transform may change the order of its sums.
    let result = || {
        let result = operation(x.clone());
        x.device().flush().unwrap();
        result
    };
    let first = result();
    for run in 1..=100 {
        let is_same = result().equal(first.clone()).all();
        assert!(is_same.into_scalar::<bool>(), "run {run}");
    }
}

fn kernel_gradient(x: Tensor<2>) -> Tensor<2> {
    let kernel = Tensor::from_inner(x.clone().narrow(0, 0, 1)).require_grad();
    let output = filter::convolve(Tensor::from_inner(x), kernel.clone(), 1, Mode::Causal);
    kernel.grad(&output.square().backward()).unwrap()
}
