//! `NttConv1d` is causal because its input's range is state. These tests follow that state.

use burn::module::{Initializer, Module, Param};
use burn::tensor::{Device, Tensor, TensorData};
use burn_butterfly::nn::{NttConv1d, NttConv1dConfig};
use ndarray::s;
use rstest::rstest;

use crate::support::*;

fn ones(channels: usize, taps: usize, device: &Device) -> NttConv1d {
    let config = NttConv1dConfig::new(channels, taps);
    config.with_initializer(Initializer::Ones).init(device)
}

/// One sequence with these channels.
fn signal<const N: usize>(channels: &[[f32; N]], device: &Device) -> Tensor<3> {
    let data = TensorData::new(channels.concat(), [1, channels.len(), N]);
    Tensor::from_data(data, device)
}

fn range(layer: &NttConv1d) -> Vec<f32> {
    layer.input_range().unwrap().try_into_vec_as().unwrap()
}

#[track_caller]
fn assert_values(actual: Tensor<3>, expected: &[f32]) {
    let actual: Vec<f32> = actual.try_into_vec_as().unwrap();
    let agrees = |(a, b): (&f32, &f32)| (a - b).abs() < 1e-5 || a.is_nan() && b.is_nan();
    assert!(
        actual.len() == expected.len() && actual.iter().zip(expected).all(agrees),
        "{actual:?} is not {expected:?}"
    );
}

#[test]
fn a_later_sample_beyond_the_range_is_clipped_and_changes_no_earlier_output() {
    let (device, layer) = (device(), ones(1, 1, &device()));
    assert!(layer.input_range().is_none());
    for later in [1.0, 100.0, f32::INFINITY] {
        let output = layer.forward(signal(&[[0.3, later]], &device));
        assert_values(output, &[38.0 / 127.0, 1.0]);
    }
    assert_eq!(range(&layer), [1.0]);
}

#[rstest]
fn no_output_depends_on_a_later_sample_or_another_sequence(
    #[values(false, true)] is_training: bool,
    #[values(1e6, f64::NEG_INFINITY, f64::NAN)] later: f64,
) {
    let device = if is_training {
        device().autodiff()
    } else {
        device()
    };
    let x = random(&[2, 3, 60], 1);
    let mut changed = x.clone();
    changed.slice_mut(s![0, .., 40..]).fill(later);
    let [mut before, mut after] = [&x, &changed].map(|input| {
        let mut layer = NttConv1dConfig::new(3, 5).init(&device);
        layer.weight = Param::from_tensor(upload(&random(&[3, 5], 2), &device));
        layer.forward(upload(&x, &device));
        download(layer.forward(upload(input, &device)))
    });
    assert_ne!(before, after);
    for output in [&mut before, &mut after] {
        output.slice_mut(s![0, .., 40..]).fill(0.0);
    }
    assert_eq!(before, after);
}

#[test]
fn a_nan_spoils_its_row_from_its_step_on_and_not_the_range() {
    let (device, layer) = (device(), ones(2, 1, &device()));
    let output = layer.forward(signal(&[[2.0, f32::NAN, 2.0], [1.0, -1.0, 0.0]], &device));
    assert_values(output, &[2.0, f32::NAN, f32::NAN, 1.0, -1.0, 0.0]);
    assert_eq!(range(&layer), [2.0, 1.0]);
}

#[test]
fn silence_sets_no_range_and_a_silent_channel_takes_the_largest() {
    let (device, layer) = (device(), ones(2, 1, &device()));
    assert_values(layer.forward(signal(&[[0.0; 3]; 2], &device)), &[0.0; 6]);
    assert!(layer.input_range().is_none());
    layer.forward(signal(&[[0.0; 3], [1.0, -3.0, 0.0]], &device));
    assert_eq!(range(&layer), [3.0, 3.0]);
}

#[test]
fn training_moves_the_range_after_using_it() {
    let device = device().autodiff();
    let layer = ones(1, 1, &device);
    let step = |layer: &NttConv1d, later: f32| layer.forward(signal(&[[0.0, later]], &device));
    step(&layer, 1.0);
    let snapshot = layer.valid();

    let x = signal(&[[-1.0, 101.0]], &device).require_grad();
    let output = layer.forward(x.clone());
    assert_values(output.clone(), &[-1.0, 1.0]);
    assert_values(x.grad(&output.sum().backward()).unwrap(), &[1.0, 0.0]);
    assert_eq!(range(&layer), [101.0]);

    // Training on several devices runs forks of the model.
    step(&layer.clone().fork(&device), 1.0);
    assert_eq!(range(&layer), [100.0]);
    step(&layer, 0.0);
    step(&layer.clone().freeze(), 500.0);
    assert_eq!(range(&layer), [100.0]);
    assert_eq!(range(&snapshot), [1.0]);
}

/// 70,000 · 127² is more than half of the default modulus.
#[test]
fn a_longer_weight_does_not_wrap_the_modulus() {
    const TAPS: usize = 70_000;
    let (device, mut layer) = (device(), ones(1, 1, &device()));
    layer.weight = Param::from_tensor(Tensor::ones([1, TAPS], &device));
    let output = download(layer.forward(Tensor::ones([1, 1, TAPS], &device)));
    let sums = [0, 62_999, TAPS - 1].map(|t| output[[0, 0, t]].round());
    assert_eq!(sums, [1.0, 63_000.0, 70_000.0]);
}
