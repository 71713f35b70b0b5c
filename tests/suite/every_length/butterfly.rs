//! `staged` and `butterfly` at every power of two, and on long rows.

use burn::tensor::DType::{F32, F64};
use burn::tensor::Device;
use burn_butterfly::butterfly::StrideOrder::{Decreasing, Increasing};
use rstest::rstest;

use crate::support::Staging::{self, *};
use crate::support::*;

#[rstest]
fn every_power_of_two(
    #[values(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16)] stages: usize,
) {
    // The two transposed forms take turns.
    let transposed = Transposed([Increasing, Decreasing][stages % 2]);
    for staging in [
        Staged,
        Butterfly(Increasing),
        Butterfly(Decreasing),
        transposed,
    ] {
        staging.check([3, 1 << stages], 1, (&device(), F32));
    }
}

#[rstest]
#[case(Staged, [3, 1 << 17])]
#[case(Butterfly(Increasing), [3, 1 << 17])]
#[case(Transposed(Decreasing), [2, 1 << 17])]
#[case(Repeated, [2, 1 << 20])]
#[case(Butterfly(Decreasing), [1, 1 << 20])]
fn long_rows(#[case] staging: Staging, #[case] shape: [usize; 2]) {
    staging.check(shape, 1, (&device(), F32));
}

#[rstest]
fn other_axes_batches_and_f64(
    #[values(Staged, Butterfly(Increasing), Butterfly(Decreasing))] staging: Staging,
) {
    staging.check([1024, 37], 0, (&device(), F32));
    staging.check([2, 1 << 15, 3], 1, (&device(), F32));
    staging.check([3001, 256], 1, (&device(), F32));
    staging.check([70_001, 8], 1, (&device(), F32));
    staging.check([3, 4096], 1, (&device(), F64));
}

/// The loss is linear in `x`, and in each step's matrices. So each gradient's inner product with
/// its operand is the loss, which checks the CPU path where finite differences take too long.
#[rstest]
fn the_cpu_gradients_of_long_rows_predict_the_loss(
    #[values(Staged, Butterfly(Increasing), Butterfly(Decreasing))] staging: Staging,
    #[values(1 << 11, 1 << 17)] n: usize,
) {
    let operands = staging.operands(&[2, n], 1);
    let answer = staging.answer::<2>(&operands, 1, (&Device::flex(), F64));
    let loss = dot(&answer.output, &cotangent(1, &[2, n]));
    let by_step = &answer.gradients[1][0] * &operands[1][0];
    let predictions = by_step.outer_iter().map(|step| step.sum());
    for prediction in predictions.chain([dot(&answer.gradients[0], &operands[0])]) {
        assert!((prediction - loss).abs() < 1e-8, "{prediction} for {loss}");
    }
}
