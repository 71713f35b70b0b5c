//! bf16 inputs, to layers with f32 parameters and with bf16 ones.

use burn::optim::{AdamWConfig, GradientsParams};
use burn::tensor::DType::{self, BF16, F32};
use burn::tensor::Device;

use super::case::{Case, Layer, assert_each_close, in_bf16};
use super::parameters::{fields, rewritten};
use super::routes::ROUTES;
use crate::support::*;

/// The same values in either dtype.
fn layer_in<L: Layer>(case: &Case<L>, dtype: DType, device: &Device) -> L {
    rewritten(case.seeded(device), dtype, |_, values| in_bf16(values))
}

every_layer!(bf16_is_only_storage);
fn bf16_is_only_storage<L: Layer>(case: Case<L>) {
    let device = flex_or_gpu().autodiff();
    let input = |dtype| upload_as(&in_bf16(case.input()), &device, dtype);
    let expected = case.pass(&layer_in(&case, F32, &device), input(F32));
    for (weights, signal) in [(F32, BF16), (BF16, BF16), (BF16, F32)] {
        let what = format!("{weights:?} parameters and {signal:?} input");
        // A call may change a layer's state, so each gets a new layer.
        let layer = || layer_in(&case, weights, &device);
        assert_eq!(
            layer().run(input(signal), case.shape).dtype(),
            signal,
            "{what}"
        );
        let actual = case.pass(&layer(), input(signal));
        assert_accurate(&actual[..1], &expected[..1], BF16, &what);
        assert_each_close(&actual, &expected, 2f64.powi(-7), &what);
    }
}

layers_with_fields!(a_bf16_layer_stays_bf16);
fn a_bf16_layer_stays_bf16<L: Layer>(case: Case<L>) {
    let device = flex_or_gpu().autodiff();
    let layer = layer_in(&case, BF16, &device);
    let old = fields(&layer);
    let input = upload_as(&case.input(), &device, BF16).require_grad();
    let gradients = layer.run(input, case.shape).square().sum().backward();
    let gradients = GradientsParams::from_grads(gradients, &layer);
    let layer = AdamWConfig::new().init().step(0.1, layer, gradients);

    let new = fields(&layer);
    for (new, old) in new.iter().zip(&old) {
        assert_eq!(new.dtype, old.dtype, "{}", old.name);
        assert_eq!(
            new != old,
            old.dtype == BF16,
            "whether `{}` moved",
            old.name
        );
    }
    for route in ROUTES {
        let loaded = route.load(case.fresh(&device), route.save(&layer)).unwrap();
        assert_eq!(fields(&loaded), new, "{route:?}");
    }
}
