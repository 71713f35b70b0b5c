//! Both gradients, against finite differences of the dense product in f64.

use burn::tensor::DType::{self, F32, F64};
use burn::tensor::{Device, Tensor};
use burn_butterfly::butterfly::StrideOrder::{Decreasing, Increasing};
use ndarray::ArrayD;
use rstest::rstest;

use crate::support::Staging::{self, *};
use crate::support::*;

const SHAPE: [usize; 2] = [3, 8];

fn training_device(checkpointing: bool) -> Device {
    match checkpointing {
        true => device().autodiff().gradient_checkpointing(),
        false => device().autodiff(),
    }
}

/// Of `⟨output, cotangent⟩`, for the signal and for the weights.
fn finite_differences(staging: Staging, operands: &Operands) -> [ArrayD<f64>; 2] {
    let (step, cotangent) = (1e-5, cotangent(1, &SHAPE));
    [0, 1].map(|operand| {
        ArrayD::from_shape_fn(operands[operand][0].shape(), |index| {
            let loss = |shift: f64| {
                let mut moved = operands.clone();
                moved[operand][0][&index] += shift;
                dot(
                    &[staging.by_definition(&moved[0][0], &moved[1][0], 1)],
                    &cotangent,
                )
            };
            (loss(step) - loss(-step)) / (2.0 * step)
        })
    })
}

/// Checkpointing drops the negations' results, and makes them again for the backward pass.
fn negated_twice<const D: usize>(x: Tensor<D>) -> Tensor<D> {
    x.neg().neg()
}

#[track_caller]
fn check(staging: Staging, operands: &Operands, checkpointing: bool, dtype: DType) {
    let call = |mut x: Vec<Tensor<2>>, mut w: Vec<_>| {
        vec![staging.on_tensors(negated_twice(x.remove(0)), negated_twice(w.remove(0)), 1)]
    };
    let answer = Answer::of(
        call,
        operands,
        None,
        (&training_device(checkpointing), dtype),
    );
    let tolerance = if dtype == F64 { 1e-8 } else { 4.0 * TOLERANCE };
    for (operand, expected) in finite_differences(staging, operands)
        .into_iter()
        .enumerate()
    {
        let what = format!("operand {operand} of {staging:?}");
        assert_close(&answer.gradients[operand], &[expected], tolerance, &what);
    }
}

#[rstest]
fn gradients_match_finite_differences(#[values(false, true)] checkpointing: bool) {
    for staging in STAGINGS.into_iter().chain([Inverse]) {
        check(staging, &staging.operands(&SHAPE, 1), checkpointing, F32);
    }
}

#[rstest]
fn so_do_those_in_f64(
    #[values(Inverse, Butterfly(Decreasing))] staging: Staging,
    #[values(false, true)] checkpointing: bool,
) {
    check(staging, &staging.operands(&SHAPE, 1), checkpointing, F64);
}

#[rstest]
fn singular_matrices_have_gradients(#[values(Staged, Butterfly(Increasing))] staging: Staging) {
    let mut operands = staging.operands(&SHAPE, 1);
    let matrices = operands[1][0].as_slice_mut().unwrap().as_chunks_mut().0;
    (matrices[1], matrices[2]) = ([0.0; 4], [1.0, 2.0, 0.5, 1.0]);
    check(staging, &operands, false, F32);
}

#[rstest]
fn one_operand_alone_may_be_tracked(
    #[values(0, 1)] tracked: usize,
    #[values(false, true)] checkpointing: bool,
) {
    let device = training_device(checkpointing);
    for staging in STAGINGS {
        let operands = staging.operands(&SHAPE, 1);
        let x = upload::<2>(&operands[0][0], &device).set_require_grad(tracked == 0);
        let w = upload::<4>(&operands[1][0], &device).set_require_grad(tracked == 1);
        let y = staging.on_tensors(negated_twice(x.clone()), negated_twice(w.clone()), 1);
        let gradients = (y * upload(&cotangent(1, &SHAPE)[0], &device))
            .sum()
            .backward();
        let found = [
            x.grad(&gradients).map(download),
            w.grad(&gradients).map(download),
        ];
        let expected = &finite_differences(staging, &operands)[tracked..=tracked];
        let found = Vec::from_iter(found.into_iter().flatten());
        assert_near(&found, expected, F32, &format!("{staging:?}"));
    }
}
