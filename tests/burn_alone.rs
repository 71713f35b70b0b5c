//! Tells when `src/backends/fusion_guard` can go: each test passes while Burn still has its fault.
//!
//! This program must not name `burn_butterfly`, because linking that installs the guard.

#[allow(dead_code, reason = "the suite uses the rest")]
#[path = "suite/support/device.rs"]
mod device;
#[path = "suite/fusion/faults.rs"]
mod faults;

use rstest::rstest;

#[rstest]
#[case::swapped_unit_axis(faults::swapped_unit_axis)]
#[case::partly_aligned_rows(faults::partly_aligned_rows)]
#[case::tensor_beside_its_view(faults::tensor_beside_its_view)]
#[case::frames_of_misaligned_rows(faults::frames_of_misaligned_rows)]
#[case::frames_after_one_operation(faults::frames_after_one_operation)]
#[case::frames_beside_other_work(faults::frames_beside_other_work)]
#[case::column_beside_an_empty_tensor(faults::column_beside_an_empty_tensor)]
#[case::terms_of_a_dropped_sum(faults::terms_of_a_dropped_sum)]
#[ignore = "needs a GPU"]
fn burn_still_has_the_fault(#[case] program: faults::Program) {
    assert!(!device::is_cpu(), "BUTTERFLY_DEVICE must name a GPU");
    let error = faults::error(program, &device::device());
    assert!(
        error.is_nan() || error > 0.1,
        "Burn gets this right now, so remove its cure from `fusion_guard`"
    );
}
