//! Our operations among Burn's lazy ones, which its fusion joins into kernels on a GPU.

#[cfg(feature = "_gpu")]
mod around;
#[cfg(feature = "_gpu")]
mod expressions;
mod faults;
#[cfg(feature = "_gpu")]
mod functions;
mod program;
mod random;
mod steps;

use burn::tensor::{Device, Tensor};
use burn_butterfly::ComplexTensor;
use rstest::rstest;

use crate::support::{assert_close, device, download_parts};
use faults::{Program, error, wave};

#[rstest]
#[case::swapped_unit_axis(faults::swapped_unit_axis)]
#[case::partly_aligned_rows(faults::partly_aligned_rows)]
#[case::tensor_beside_its_view(faults::tensor_beside_its_view)]
#[case::frames_of_misaligned_rows(faults::frames_of_misaligned_rows)]
#[case::frames_after_one_operation(faults::frames_after_one_operation)]
#[case::frames_beside_other_work(faults::frames_beside_other_work)]
#[case::column_beside_an_empty_tensor(faults::column_beside_an_empty_tensor)]
#[case::terms_of_a_dropped_sum(faults::terms_of_a_dropped_sum)]
fn a_fault_of_burn_is_cured(#[case] program: Program) {
    let error = error(program, &device());
    assert!(error < 1e-5, "off by {error}");
}

#[rstest]
#[case::norm_sqr(ComplexTensor::norm_sqr)]
#[case::abs(ComplexTensor::abs)]
#[case::angle(ComplexTensor::angle)]
#[case::product(|z: ComplexTensor<3>| (z.clone() * z).im())]
fn a_transposed_mono_signal_has_the_right_gradients(
    #[case] function: fn(ComplexTensor<3>) -> Tensor<3>,
) {
    let gradients = |device: Device| {
        let device = device.autodiff();
        let parts = [0.37, 0.91].map(|step| wave([2, 1, 64], step, &device).require_grad());
        let [re, im] = parts.clone();
        let output = function(ComplexTensor::from_parts(re, im)).swap_dims(1, 2);
        let loss = (output * wave([2, 64, 1], 0.13, &device)).flatten::<1>(0, 2);
        let gradients = loss.backward();
        download_parts(parts.map(|part| part.grad(&gradients).unwrap()))
    };
    let expected = gradients(Device::flex());
    assert_close(&gradients(device()), &expected, 1e-5, "gradients");
}
