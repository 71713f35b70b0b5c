//! `ComplexTensor`.

use burn::tensor::Tensor;
use burn_butterfly::{ComplexTensor, Norm, fft};
use ndarray::{ArrayD, Zip};
use rstest::rstest;

use crate::support::*;

fn complex<const D: usize>(parts: &Parts) -> ComplexTensor<D> {
    ComplexTensor::from_parts(upload(&parts[0], &device()), upload(&parts[1], &device()))
}

fn parts<const D: usize>(z: ComplexTensor<D>) -> Parts {
    download_parts([z.re(), z.im()])
}

#[test]
fn conj_negates_the_imaginary_part() {
    let z = random_parts(2, &[3, 5], 1);
    assert_eq!(parts(complex::<2>(&z).conj()), [z[0].clone(), -&z[1]]);
}

#[test]
fn products_broadcast() {
    let (z, w) = (random_parts(2, &[3, 1], 1), random_parts(2, &[1, 5], 2));
    let product = complex::<2>(&z) * complex(&w);
    assert_eq!(product.dims(), [3, 5]);
    let expected = [&z[0] * &w[0] - &z[1] * &w[1], &z[0] * &w[1] + &z[1] * &w[0]];
    assert_close(&parts(product), &expected, TOLERANCE, "by a complex tensor");

    let scaled = complex::<2>(&z) * upload(&w[0], &device());
    assert_close(
        &parts(scaled),
        &[&z[0] * &w[0], &z[1] * &w[0]],
        TOLERANCE,
        "by a real tensor",
    );
}

/// The squares of the outer two scales leave the range of f32.
#[rstest]
fn abs_and_its_gradient_at_any_scale(#[values(1e-30, 1.0, 1e30)] scale: f64) {
    let device = device().autodiff();
    let [re, im] = [1, 2].map(|seed| random(&[3, 5], seed) * scale);
    let leaves = [&re, &im].map(|part| upload::<2>(part, &device).require_grad());
    let abs = ComplexTensor::from_parts(leaves[0].clone(), leaves[1].clone()).abs();
    let gradients = abs.clone().sum().backward();

    let expected = Zip::from(&re).and(&im).map_collect(|re, im| re.hypot(*im));
    let direction = [re / &expected, im / &expected];
    assert_close(&[download(abs)], &[expected], TOLERANCE, "abs");
    let actual = download_parts(leaves.map(|leaf| leaf.grad(&gradients).unwrap()));
    assert_close(&actual, &direction, TOLERANCE, "gradient");
}

#[test]
fn abs_keeps_infinity_and_nan() {
    let tensor = |values: [f32; 2]| Tensor::<1>::from_floats(values, &host_device());
    let z = ComplexTensor::from_parts(tensor([f32::NEG_INFINITY, 0.0]), tensor([1.0, f32::NAN]));
    let abs = download(z.abs());
    assert!(abs[0] == f64::INFINITY && abs[1].is_nan(), "{abs}");
}

#[test]
fn the_magnitude_of_silence_has_a_zero_gradient() {
    let silence = Tensor::<2>::zeros([3, 64], &device().autodiff()).require_grad();
    let magnitude = fft::rfft(silence.clone(), 1, None, Norm::Backward).abs();
    let gradients = magnitude.clone().sum().backward();
    assert_eq!(download(magnitude), ArrayD::<f64>::zeros(vec![3, 33]));
    assert_eq!(
        download(silence.grad(&gradients).unwrap()),
        ArrayD::<f64>::zeros(vec![3, 64])
    );
}
