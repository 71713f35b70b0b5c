//! The layers against plain compositions.

mod ntt_conv_range;

use burn::module::{Module, Param};
use burn::tensor::{Device, Tensor};
use burn_butterfly::Norm;
use burn_butterfly::nn::*;
use ndarray::{ArrayD, Axis};
use rstest::rstest;

use crate::support::{Op::*, *};

/// A layer chains a few transforms and products.
const LAYER_TOLERANCE: f64 = 4.0 * TOLERANCE;

fn parameter(values: &ArrayD<f64>, device: &Device) -> Param<Tensor<2>> {
    Param::from_tensor(upload(values, device))
}

fn filter_by_definition(x: &ArrayD<f64>, w: &Parts) -> ArrayD<f64> {
    let z = Call::new(Rfft, 64)
        .along(1)
        .by_definition(std::slice::from_ref(x));
    let product = [&z[0] * &w[0] - &z[1] * &w[1], &z[0] * &w[1] + &z[1] * &w[0]];
    Call::new(Irfft, 64)
        .along(1)
        .by_definition(&product)
        .remove(0)
}

#[test]
fn global_filter_multiplies_the_spectrum() {
    let device = device().autodiff();
    let (x, y, w) = (
        random(&[2, 64, 3], 1),
        random(&[2, 64, 3], 2),
        random_parts(2, &[33, 3], 3),
    );
    let mut layer = GlobalFilter1dConfig::new(3, 64).init(&device);
    (layer.weight_re, layer.weight_im) = (parameter(&w[0], &device), parameter(&w[1], &device));
    let input = upload::<3>(&x, &device).require_grad();
    let output = layer.forward(input.clone());
    let gradients = (output.clone() * upload(&y, &device)).sum().backward();
    assert_close(
        &[download(output)],
        &[filter_by_definition(&x, &w)],
        LAYER_TOLERANCE,
        "output",
    );

    // The adjoint of a filter has the conjugate response.
    let expected = filter_by_definition(&y, &vec![w[0].clone(), -&w[1]]);
    let actual = download(input.grad(&gradients).unwrap());
    assert_close(&[actual], &[expected], LAYER_TOLERANCE, "input gradient");

    // The loss is linear in the weights, so their gradient predicts it for any others.
    let other = random_parts(2, &[33, 3], 4);
    let weights = [&layer.weight_re, &layer.weight_im];
    let gradient = download_parts(weights.map(|weight| weight.grad(&gradients).unwrap()));
    let loss = dot(&[filter_by_definition(&x, &other)], &[y]);
    assert!((dot(&gradient, &other) - loss).abs() < 1e-4);
}

#[test]
fn hadamard_rotation_flips_signs_and_then_transforms() {
    let device = device().autodiff();
    let layer = HadamardRotationConfig::new(64).init(&device);
    let signs = download(layer.signs.val().float());
    assert!(signs.iter().all(|sign| sign.abs() == 1.0));
    assert!(signs.sum().abs() < 64.0, "every sign is the same");

    let x = random(&[2, 3, 64], 1);
    let input = upload::<3>(&x, &device).require_grad();
    let output = layer.forward(input.clone());
    let expected = Call::new(Fwht, 64)
        .with_norm(Norm::Ortho)
        .by_definition(&[&x * signs]);
    assert_close(&[download(output.clone())], &expected, TOLERANCE, "output");

    let restored = download(layer.inverse(output.clone()));
    let gradients = (output.square().sum() / 2).backward();
    let gradient = download(input.grad(&gradients).unwrap());
    assert_close(
        &[restored, gradient],
        &[x.clone(), x],
        LAYER_TOLERANCE,
        "inverse and gradient",
    );
}

/// Each channel, which is the last axis but one, rounded to `bits`.
fn quantised(x: &ArrayD<f64>, bits: u32) -> ArrayD<f64> {
    let mut x = x.clone();
    let channels = Axis(x.ndim() - 2);
    for mut channel in x.axis_iter_mut(channels) {
        let peak = channel.fold(f64::MIN_POSITIVE, |peak, x| peak.max(x.abs()));
        let spacing = peak / f64::from((1 << (bits - 1)) - 1);
        channel.mapv_inplace(|x| (x / spacing).round() * spacing);
    }
    x
}

/// Every product of the causal sum, as the indices of its output, input and weight.
fn conv_terms(
    shape: &[usize],
    taps: usize,
) -> impl Iterator<Item = ([usize; 3], [usize; 3], [usize; 2])> {
    let indices = ndarray::indices((shape[0], shape[1], shape[2], taps)).into_iter();
    let causal = indices.filter(|&(_, _, t, j)| j <= t);
    causal.map(|(b, c, t, j)| ([b, c, t], [b, c, t - j], [c, j]))
}

#[rstest]
#[case::fills_the_transform(60, 5, false)]
#[case::kernel_longer_than_input(10, 40, false)]
#[case::checkpointed(60, 5, true)]
fn ntt_conv_convolves_the_quantised_values(
    #[case] length: usize,
    #[case] taps: usize,
    #[case] checkpointing: bool,
) {
    let device = match checkpointing {
        true => device().autodiff().gradient_checkpointing(),
        false => device().autodiff(),
    };
    let shape = [2, 3, length];
    let (mut x, y, w) = (random(&shape, 1), random(&shape, 2), random(&[3, taps], 3));
    x.index_axis_mut(Axis(0), 1)
        .index_axis_mut(Axis(0), 2)
        .fill(0.0);
    let mut layer = NttConv1dConfig::new(3, taps)
        .with_weight_bits(4)
        .init(&device);
    layer.weight = parameter(&w, &device);

    let (rounded_x, rounded_w) = (quantised(&x, 8), quantised(&w, 4));
    let mut expected = [&x, &x, &w].map(|like| ArrayD::zeros(like.shape()));
    let [sums, x_gradient, w_gradient] = &mut expected;
    for (output, input, tap) in conv_terms(&shape, taps) {
        sums[output] += rounded_x[input] * rounded_w[tap];
        x_gradient[input] += y[output] * rounded_w[tap];
        w_gradient[tap] += y[output] * rounded_x[input];
    }

    let input = upload::<3>(&x, &device).require_grad();
    let output = layer.forward(input.clone());
    let gradients = (output.clone() * upload(&y, &device)).sum().backward();
    let actual = [
        download(output),
        download(input.grad(&gradients).unwrap()),
        download(layer.weight.grad(&gradients).unwrap()),
    ];
    for (index, what) in ["output", "input gradient", "weight gradient"]
        .iter()
        .enumerate()
    {
        assert_close(
            &actual[index..=index],
            &expected[index..=index],
            LAYER_TOLERANCE,
            what,
        );
    }
    let inferred = download(layer.valid().forward(input.without_autodiff()));
    assert_close(&[inferred], &actual[..1], TOLERANCE, "inference");
}

/// 2 · 127² = 32,258 of the 32,768 that the modulus holds on each side of zero.
#[test]
fn ntt_conv_is_exact_at_the_largest_sums_it_accepts() {
    let mut layer = NttConv1dConfig::new(1, 2)
        .with_modulus(65_537)
        .init(&device());
    layer.weight = parameter(&ArrayD::from_elem(vec![1, 2], 127.0), &device());
    let x = ArrayD::from_shape_fn(vec![1, 1, 60], |t| if t[2] < 30 { 127.0 } else { -127.0 });
    let output = download(layer.forward(upload(&x, &device())));
    let sums = [0, 29, 30, 59].map(|t| output[[0, 0, t]].round());
    assert_eq!(sums, [16_129.0, 32_258.0, 0.0, -32_258.0]);
}

/// 5 · 32767² is past 2^32, so the sums need 64-bit words.
#[test]
fn ntt_conv_takes_a_64_bit_modulus() {
    let mut layer = NttConv1dConfig::new(1, 5)
        .with_input_bits(16)
        .with_weight_bits(16)
        .with_modulus(burn_butterfly::ntt::GOLDILOCKS)
        .init(&device());
    layer.weight = parameter(&ArrayD::from_elem(vec![1, 5], 1.0), &device());
    let x = ArrayD::from_shape_fn(vec![1, 1, 60], |t| if t[2] < 30 { 1.0 } else { -1.0 });
    let output = download(layer.forward(upload(&x, &device())));
    let sums = [0, 29, 32, 59].map(|t| (1e4 * output[[0, 0, t]]).round());
    assert_eq!(sums, [1e4, 5e4, -1e4, -5e4]);
}

#[test]
fn layers_display_their_configuration() {
    assert_eq!(
        GlobalFilter1dConfig::new(3, 64).init(&device()).to_string(),
        "GlobalFilter1d {channels: 3, length: 64, params: 198}"
    );
    assert_eq!(
        HadamardRotationConfig::new(64).init(&device()).to_string(),
        "HadamardRotation {d_model: 64}"
    );
    assert_eq!(
        NttConv1dConfig::new(3, 1).init(&device()).to_string(),
        "NttConv1d {channels: 3, kernel_size: 1, input_bits: 8, weight_bits: 8, \
         modulus: 2013265921, params: 3}"
    );
}
