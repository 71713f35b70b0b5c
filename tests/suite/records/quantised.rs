//! Every layer runs after Burn's `quantize_weights`, as `Linear` does.

use burn::module::{Module, ModuleMapper, Param, ParamGroup, Quantizer};
use burn::tensor::quantization::{Calibration, QuantValue};
use burn::tensor::{DType, Device, Tensor};
use burn_butterfly::nn::*;

use super::case::{Case, Layer, ROUNDING, assert_each_close};
use super::routes::Route;
use crate::support::*;

fn quantizer(device: &Device) -> Quantizer {
    let scheme = device.settings().quantization.scheme;
    Quantizer::new(Calibration::MinMax, scheme.with_value(QuantValue::Q8S))
}

/// Turns quantised parameters back into floats, and counts those that were not quantised.
struct Dequantiser(usize);

impl ModuleMapper for Dequantiser {
    fn map_float<const D: usize>(&mut self, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        self.0 += usize::from(!matches!(param.dtype(), DType::QFloat(_)));
        param.map(Tensor::dequantize)
    }
}

fn assert_runs_quantised<L: Layer>(case: Case<L>, device: &Device) {
    let layer = case.seeded(device).quantize_weights(&mut quantizer(device));
    let output = case.output(&layer, device);
    let exact = case.output(&case.seeded(device), device);
    assert_each_close(&output, &exact, 0.05, "against the weights before");

    let mut dequantiser = Dequantiser(0);
    let floats = case.output(&layer.clone().map(&mut dequantiser), device);
    assert_eq!(dequantiser.0, 0, "parameters that are not quantised");
    assert_each_close(&output, &floats, ROUNDING, "against the weights as floats");

    // Safetensors has no quantised dtype.
    for route in [Route::Record, Route::Burnpack] {
        for target in [case.fresh(device), layer.clone()] {
            let loaded = route.load(target, route.save(&layer)).unwrap();
            assert_each_close(&case.output(&loaded, device), &output, ROUNDING, "loaded");
        }
    }
}

every_layer!(it_runs_quantised_on_flex);
fn it_runs_quantised_on_flex<L: Layer>(case: Case<L>) {
    assert_runs_quantised(case, &Device::flex());
}

/// A GPU packs four values along the last axis, whose length Burn then needs to be a multiple of 4.
#[test]
fn layers_run_quantised_on_the_device() {
    fn check<L: Layer>(config: L::Config, shape: &'static [usize]) {
        let name = "quantised";
        assert_runs_quantised(
            Case::<L> {
                name,
                config,
                shape,
            },
            &flex_or_gpu(),
        );
    }
    let scale = Some(burn::module::Initializer::Ones);
    check::<ButterflyLinear>(ButterflyLinearConfig::new(5, 12).with_blocks(2), &[6, 5]);
    check::<HadamardRotation>(HadamardRotationConfig::new(24).with_scale(scale), &[5, 24]);
    check::<NttConv1d>(NttConv1dConfig::new(3, 4), &[2, 3, 12]);
    check::<LongConv>(LongConvConfig::new(4, 4), &[2, 4, 12]);
    check::<GlobalFilter1d>(GlobalFilter1dConfig::new(4, 16), &[2, 16, 4]);
    check::<SpectralConv1d>(SpectralConv1dConfig::new([2, 3], 4), &[2, 2, 16]);
}

layers_with_fields!(a_gradient_passes_through_quantised_weights);
fn a_gradient_passes_through_quantised_weights<L: Layer>(case: Case<L>) {
    let device = Device::flex().autodiff();
    let layer = case
        .seeded(&device)
        .quantize_weights(&mut quantizer(&device));
    let [actual, expected] = [layer, case.seeded(&device)].map(|layer| {
        let input = upload::<1>(&case.input(), &device).require_grad();
        let gradients = layer
            .run(input.clone(), case.shape)
            .square()
            .sum()
            .backward();
        vec![download(input.grad(&gradients).unwrap())]
    });
    assert_each_close(&actual, &expected, 0.05, "input gradient");
}

#[test]
fn matrices_outside_the_group_stay_trainable() {
    let (device, case) = (Device::flex().autodiff(), super::table::butterfly_linear());
    let group = ParamGroup::from_path("bias");
    let layer = case
        .seeded(&device)
        .quantize_weights_group(&mut quantizer(&device), group);
    let gradients = layer
        .run(upload(&case.input(), &device), case.shape)
        .sum()
        .backward();
    assert_eq!(
        layer.twiddles.grad(&gradients).unwrap().dims(),
        [2, 2, 3, 4, 2, 2]
    );
}
