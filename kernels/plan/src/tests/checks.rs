//! What the planner refuses, and that the check of a recipe finds each kind of fault.

use rstest::rstest;

use super::calls::{self, COMPLEX, Call, REAL};
use super::profiles::{apple, h100, webgpu};
use crate::op::ExactOp;
use crate::recipe::{Buffer, Launch};
use crate::{Element, Error, Planner, Recipe};

/// With their gradients, these launch every kernel.
fn one_of_each() -> impl Iterator<Item = Call> {
    let calls = [
        calls::fft(REAL, &[300, 1 << 16], 1),
        calls::fft(COMPLEX, &[3, 1009], 1),
        calls::convolution(2, 5000, 9, true),
        calls::convolution(2, 5000, 900, false),
        calls::stft(2, 1000, 64),
        calls::rotation(4, 172, 64),
        calls::ntt(ExactOp::Multiply, [2, 1 << 17], 1 << 17, false),
    ];
    let products = calls::products([4, 5000, 4]);
    let others = [
        &calls[..],
        &products,
        &calls::learned(8, 4096),
        &calls::integer_maps(3, 64),
        &calls::residue_maps(3, 64, Element::I64),
    ];
    others.concat().into_iter().flat_map(Call::with_gradients)
}

fn refusal(recipe: &Recipe) -> String {
    recipe
        .check(&h100().limits)
        .expect_err("the recipe is faulty")
        .to_string()
}

#[test]
fn a_buffer_that_is_too_short_is_found() {
    let (planner, mut kinds) = (Planner::new(h100()), Vec::new());
    for recipe in one_of_each().map(|call| call.recipe(&planner)) {
        for (id, buffer) in recipe.buffers.iter().enumerate() {
            let mut faulty = recipe.clone();
            faulty.buffers[id] = match *buffer {
                Buffer::Input(bytes) => Buffer::Input(bytes - 1),
                Buffer::Output(bytes) => Buffer::Output(bytes - 1),
                Buffer::Scratch(bytes) => Buffer::Scratch(bytes - 1),
                Buffer::Table(_) => Buffer::Input(0),
            };
            // A table may be empty, and an output's last row padded.
            let has_room = match buffer {
                Buffer::Table(table) => table.bytes() <= 16,
                Buffer::Output(bytes) => recipe.outputs[0].bytes() < *bytes as u128,
                _ => false,
            };
            assert!(
                has_room || refusal(&faulty).contains("reaches byte"),
                "{recipe}"
            );
        }
        kinds.extend(recipe.launches.iter().map(std::mem::discriminant));
    }
    assert_eq!(std::collections::HashSet::<_>::from_iter(kinds).len(), 20);
}

#[test]
fn a_write_to_an_input_is_found() {
    let mut recipe = calls::fft(REAL, &[4, 64], 1).recipe(&Planner::new(h100()));
    recipe.buffers[1] = Buffer::Input(recipe.buffers[1].bytes());
    assert!(refusal(&recipe).contains("read-only"));
}

#[test]
fn a_view_that_was_edited_is_found() {
    let mut recipe = calls::rotation(4, 1, 64).recipe(&Planner::new(h100()));
    let Launch::FixedStages(stages) = &mut recipe.launches[0] else {
        panic!("{recipe}");
    };
    stages.steps[0].work.input.view.start += 1;
    assert!(refusal(&recipe).contains("reaches byte 1028 of buffer 0, which has 1024"));
}

#[test]
fn a_recipe_for_a_larger_device_is_found() {
    let recipe = calls::fft(COMPLEX, &[4, 16384], 1).recipe(&Planner::new(h100()));
    let error = recipe.check(&webgpu().limits).unwrap_err();
    assert!(
        error.to_string().contains("does not fit the device"),
        "{error}"
    );
}

#[rstest]
#[case::no_such_type(calls::filter(2, 64).stored_as(Element::F64), "no F64 elements")]
#[case::not_smooth(calls::filter(2, 34), "no prime factor above 13")]
#[case::too_long(calls::fft(COMPLEX, &[1, 1 << 28], 1), "must be from 1 to 134217728")]
#[case::too_many_rows(calls::fft(COMPLEX, &[1 << 32, 2], 1), "more than 2^31 rows")]
fn a_refusal_names_its_cause(#[case] call: Call, #[case] cause: &str) {
    let error = call.try_recipe(&Planner::new(apple())).unwrap_err();
    assert!(error.to_string().contains(cause), "{error}");
}

#[test]
fn a_device_with_narrow_addresses_refuses_a_longer_buffer() {
    let recipe = calls::fft(COMPLEX, &[1 << 23, 1024], 1).try_recipe(&Planner::new(webgpu()));
    assert!(matches!(recipe, Err(Error::TooLarge(_))), "{recipe:?}");
}

#[test]
fn strides_that_would_overflow_are_refused() {
    let mut call = calls::fft(REAL, &[4, 64], 1);
    call.inputs[0].strides[0] = usize::MAX / 2;
    let error = call.try_recipe(&Planner::new(h100())).unwrap_err();
    assert!(error.to_string().contains("at most 2^48 bytes"), "{error}");
}
