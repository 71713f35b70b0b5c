//! A wrong call names the layer, the argument, its value and what is accepted.

use burn::module::Param;
use burn::tensor::quantization::QuantScheme;
use burn::tensor::{Device, Tensor};
use burn_butterfly::nn::*;
use rstest::rstest;

use crate::support::device;

fn zeros<const D: usize>(shape: [usize; D]) -> Tensor<D> {
    Tensor::zeros(shape, &device())
}

fn conv() -> SpectralConv2d {
    SpectralConv2dConfig::new([3, 2], [4, 3]).init(&device())
}

fn filter() -> GlobalFilter2d {
    GlobalFilter2dConfig::new(3, [8, 5]).init(&device())
}

#[rstest]
#[should_panic(expected = "SpectralConv1dConfig::init: `modes` = 0 must be from 1 to 2^27")]
#[case::no_modes(|| drop(SpectralConv1dConfig::new([3, 2], 0).init(&device())))]
#[should_panic(expected = "SpectralConv2dConfig::init: `channels[1]` = 0 must be from 1 to 2^27")]
#[case::no_channels(|| drop(SpectralConv2dConfig::new([3, 0], [4, 3]).init(&device())))]
#[should_panic(expected = "`modes[1]` = 0 must be from 1 to 2^27")]
#[case::no_rows(|| drop(SpectralConv3dConfig::new([3, 2], [4, 0, 3]).init(&device())))]
#[should_panic(expected = "GlobalFilter2dConfig::init: `size[1]` = 0 must be from 1 to 2^27")]
#[case::no_width(|| drop(GlobalFilter2dConfig::new(3, [8, 0]).init(&device())))]
fn a_size_of_zero(#[case] call: fn()) {
    call();
}

#[rstest]
#[should_panic(
    expected = "SpectralConv2d::forward: `input` has shape [2, 2, 8, 8]; it must be [batch, 3, ...]"
)]
#[case::other_channels(|| drop(conv().forward(zeros([2, 2, 8, 8]))))]
#[should_panic(expected = "SpectralConv2d::forward: `input` has shape [2, 3, 0, 8];")]
#[case::empty_grid(|| drop(conv().forward(zeros([2, 3, 0, 8]))))]
#[should_panic(expected = "SpectralConv1d::forward: `input` has shape [0, 3, 134217729];")]
#[case::too_long(|| {
    let layer = SpectralConv1dConfig::new([3, 2], 4).init(&device());
    drop(layer.forward(zeros([0, 3, (1 << 27) + 1])))
})]
#[should_panic(
    expected = "GlobalFilter2d::forward: `input` has shape [2, 8, 4, 3]; it must be [batch, 8, 5, 3]"
)]
#[case::other_width_with_as_many_bins(|| drop(filter().forward(zeros([2, 8, 4, 3]))))]
#[should_panic(expected = "GlobalFilter2d::forward: `input` has shape [2, 3, 8, 5];")]
#[case::channels_first(|| drop(filter().forward(zeros([2, 3, 8, 5]))))]
#[should_panic(expected = "FourierMix::forward: `input` has shape [2, 0, 8];")]
#[case::no_tokens(|| drop(FourierMixConfig::new().init().forward(zeros([2, 0, 8]))))]
fn an_input_of_the_wrong_shape(#[case] call: fn()) {
    call();
}

#[test]
#[should_panic(
    expected = "`weight_re` has shape [3, 2, 4, 3] and `weight_im` has shape [3, 2, 3, 4]"
)]
fn parts_of_different_shapes() {
    let mut layer = conv();
    layer.weight_im = Param::from_tensor(zeros([3, 2, 3, 4]));
    let _ = layer.forward(zeros([2, 3, 8, 8]));
}

#[test]
#[should_panic(
    expected = "GlobalFilter2d::forward: `weight_re` has shape [8, 5, 3]; for a width of 5"
)]
fn a_response_with_other_bins() {
    let mut layer = filter();
    [layer.weight_re, layer.weight_im] = [(); 2].map(|()| Param::from_tensor(zeros([8, 5, 3])));
    let _ = layer.forward(zeros([2, 8, 5, 3]));
}

#[test]
#[should_panic(expected = "SpectralConv2d::forward: `input` has dtype QFloat")]
fn a_quantised_input() {
    let device = Device::flex();
    let input = Tensor::ones([2, 3, 8, 8], &device).quantize_dynamic(&QuantScheme::default());
    let layer = SpectralConv2dConfig::new([3, 2], [4, 3]).init(&device);
    let _ = layer.forward(input);
}

#[cfg(feature = "ndarray")]
#[allow(deprecated)]
#[test]
#[should_panic(expected = "and `weight_re` is on")]
fn an_input_on_another_device() {
    let layer = SpectralConv2dConfig::new([3, 2], [4, 3]).init(&Device::flex());
    let _ = layer.forward(Tensor::zeros([2, 3, 8, 8], &Device::ndarray()));
}
