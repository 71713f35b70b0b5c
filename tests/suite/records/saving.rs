//! Saving and loading by every route, and what each refuses.

use burn::module::{Initializer, Module};
use burn::tensor::DType;
use burn_butterfly::nn::*;
use ndarray::ArrayD;

use super::case::{Case, Layer, ROUNDING, assert_each_close};
use super::parameters::{fields, rewritten};
use super::routes::ROUTES;
use crate::support::*;

layers_with_fields!(a_loaded_layer_is_the_saved_one);
fn a_loaded_layer_is_the_saved_one<L: Layer>(case: Case<L>) {
    let (plain, training) = (device(), device().autodiff());
    let saved = case.seeded(&training);
    let pass = case.pass_on(&saved, &training);
    let output = case.output(&saved.valid(), &plain);
    assert_ne!(case.output(&case.fresh(&plain), &plain), output);
    for route in ROUTES {
        let load = |device| route.load(case.fresh(device), route.save(&saved)).unwrap();
        let (loaded, what) = (load(&plain), format!("{route:?}"));
        assert_eq!(fields(&loaded), fields(&saved), "{what}");
        assert_each_close(&case.output(&loaded, &plain), &output, TOLERANCE, &what);
        assert_each_close(
            &case.pass_on(&load(&training), &training),
            &pass,
            ROUNDING,
            &what,
        );
    }
}

layers_with_fields!(a_wrong_shape_is_refused_by_name);
fn a_wrong_shape_is_refused_by_name<L: Layer>(case: Case<L>) {
    let device = device();
    let layer = case.seeded(&device);
    let fields = fields(&layer);
    assert!(!fields.is_empty());
    for (index, field) in fields.iter().enumerate() {
        // One would broadcast, and the other has the right number of values.
        let right = field.values.shape();
        let reversed = Vec::from_iter(right.iter().rev().copied());
        for shape in [vec![1; right.len()], reversed]
            .iter()
            .filter(|shape| *shape != right)
        {
            let wrong = rewritten(layer.clone(), DType::F32, |place, values| {
                match place == index {
                    true => ArrayD::ones(&shape[..]),
                    false => values,
                }
            });
            for route in ROUTES {
                // A lazy parameter has no tensor yet to compare with.
                for target in [case.fresh(&device), layer.clone()] {
                    let error = route.load(target, route.save(&wrong)).unwrap_err();
                    for part in [&field.name, &format!("{right:?}"), &format!("{shape:?}")] {
                        assert!(error.contains(part), "{route:?}: no {part} in: {error}");
                    }
                }
            }
        }
    }
}

/// Each layer must be refused by the other, whose one more field is `name`.
fn assert_told_apart<L: Module>(with: L, without: L, name: &str) {
    for route in ROUTES {
        for (saved, target) in [(&with, &without), (&without, &with)] {
            let error = route.load(target.clone(), route.save(saved)).unwrap_err();
            assert!(error.contains(name), "{route:?}: {error}");
        }
    }
}

#[test]
fn an_optional_field_must_be_on_both_sides() {
    let linear = |bias| {
        ButterflyLinearConfig::new(5, 11)
            .with_bias(bias)
            .init(&device())
    };
    assert_told_apart(linear(true), linear(false), "bias");
    let rotation = |scale| {
        HadamardRotationConfig::new(24)
            .with_scale(scale)
            .init(&device())
    };
    assert_told_apart(rotation(Some(Initializer::Ones)), rotation(None), "scale");
}
