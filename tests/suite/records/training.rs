//! Optimisers, `valid`, checkpointing and moves between devices.

use std::iter::zip;

use burn::module::Param;
use burn::optim::{AdamWConfig, GradientsParams, SgdConfig};
use burn::tensor::{Device, Tensor};

use super::case::{Case, Layer, ROUNDING, assert_each_close};
use super::parameters::fields;
use crate::support::*;

every_layer!(an_optimiser_lowers_the_loss);
fn an_optimiser_lowers_the_loss<L: Layer>(case: Case<L>) {
    let device = device().autodiff();
    // In units of the first output, so that one learning rate suits every layer.
    let first = case.output(&case.seeded(&device), &device).remove(0);
    let size = first.pow2().mean().unwrap().sqrt();
    let loss = |(input, layer): &(Param<Tensor<1>>, L)| {
        let target = upload(&random(first.shape(), 2), &device);
        (layer.run(input.val(), case.shape) / size - target)
            .square()
            .mean()
    };
    let sgd = SgdConfig::new().init();
    let adam = AdamWConfig::new().with_weight_decay(0.1).init();
    for (name, mut optimiser) in [("SGD", sgd), ("AdamW", adam)] {
        // A layer with nothing to learn must still pass a useful gradient to what comes before it.
        let layer = case.seeded(&device);
        let (old, learns) = (fields(&layer), layer.num_params() > 0);
        let input = Param::from_tensor(upload(&case.input(), &device)).set_require_grad(!learns);
        let mut model = (input, layer);

        // The second step shows that the first left the layer trainable.
        for step in 0..2 {
            let before = loss(&model);
            let gradients = GradientsParams::from_grads(before.backward(), &model);
            model = optimiser.step(0.01, model, gradients);
            let [before, after] = [before, loss(&model)].map(Tensor::into_scalar::<f32>);
            assert!(
                after < before,
                "{name}, step {step}: from {before} to {after}"
            );
        }
        for (new, old) in zip(fields(&model.1), old) {
            let learned = old.dtype.is_float();
            assert_eq!(new != old, learned, "{name}: whether `{}` moved", old.name);
        }
    }
}

every_layer!(valid_infers_and_train_resumes);
fn valid_infers_and_train_resumes<L: Layer>(case: Case<L>) {
    let training = device().autodiff();
    let layer = case.seeded(&training);
    let valid = layer.valid();
    let output = valid.run(upload(&case.input(), &device()), case.shape);
    assert!(!output.is_autodiff());
    let expected = case.output(&layer, &training);
    assert_each_close(&vec![download(output)], &expected, ROUNDING, "valid");

    let [actual, expected] = [valid.train(), layer].map(|layer| case.pass_on(&layer, &training));
    assert_each_close(&actual, &expected, ROUNDING, "train");
}

every_layer!(checkpointing_gives_the_same_gradients);
fn checkpointing_gives_the_same_gradients<L: Layer>(case: Case<L>) {
    let plain = device().autodiff();
    let [actual, expected] = [plain.clone().gradient_checkpointing(), plain]
        .map(|device| case.pass_on(&case.seeded(&device), &device));
    assert_each_close(&actual, &expected, ROUNDING, "checkpointed");
}

// Nothing moves when the device under test is Flex itself.
every_layer!(it_moves_from_flex_and_back);
fn it_moves_from_flex_and_back<L: Layer>(case: Case<L>) {
    let (home, away) = (Device::flex(), device());
    let layer = case.seeded(&home);
    // Running it first makes any table that it keeps, on the device that it then leaves.
    let expected = case.output(&layer, &home);
    let moved = layer.to_device(&away);
    assert!(moved.devices().iter().all(|device| *device == away));
    assert_each_close(&case.output(&moved, &away), &expected, ROUNDING, "away");
    assert_eq!(case.output(&moved.to_device(&home), &home), expected);

    let (home, away) = (home.autodiff(), away.autodiff());
    let layer = case.seeded(&home);
    let expected = case.pass_on(&layer, &home);
    let actual = case.pass_on(&layer.fork(&away), &away);
    // The gradient of a logarithm magnifies the rounding of a small bin.
    assert_each_close(&actual, &expected, 50.0 * ROUNDING, "forked");
}
