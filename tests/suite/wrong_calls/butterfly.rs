//! `staged`, `butterfly` and their layer.

use burn::tensor::{DType, Tensor};
use burn_butterfly::butterfly::StrideOrder::Increasing;
use burn_butterfly::butterfly::{butterfly, butterfly_transposed, staged, staged_inverse};
use burn_butterfly::cpu;
use burn_butterfly::nn::ButterflyLinearConfig;
use ndarray::{Array2, Array3, Array4};
use rstest::rstest;

use super::{assert_refused, floats};
use crate::support::{device, host_device};

#[rstest]
#[case::no_such_axis([3, 8], 2, "`dim` = 2")]
#[case::not_a_power_of_two([3, 12], 1, "length 12")]
#[case::empty_axis([3, 0], 1, "length 0")]
#[case::weights_of_another_length([3, 16], 1, "for length 16 it must be [4, ")]
fn shapes(#[case] shape: [usize; 2], #[case] dim: isize, #[case] phrase: &str) {
    let (x, matrices, twiddles) = (
        || floats(shape),
        || floats([3, 2, 2]),
        || floats([3, 4, 2, 2]),
    );
    assert_refused(|| staged(x(), matrices(), dim), &["staged:", phrase]);
    assert_refused(
        || staged_inverse(x(), matrices(), dim),
        &["staged_inverse:", phrase],
    );
    assert_refused(
        || butterfly(x(), twiddles(), dim, Increasing),
        &["butterfly:", phrase],
    );
    assert_refused(
        || butterfly_transposed(x(), twiddles(), dim, Increasing),
        &["butterfly_transposed:", phrase],
    );

    let x = Array2::<f32>::zeros(shape);
    let (matrices, twiddles) = (Array3::zeros((3, 2, 2)), Array4::zeros((3, 4, 2, 2)));
    assert_refused(
        || cpu::staged(&x, &matrices, dim),
        &["cpu::staged:", phrase],
    );
    assert_refused(
        || cpu::butterfly(&x, &twiddles, dim, Increasing),
        &["cpu::butterfly:", phrase],
    );
}

#[test]
fn unlike_dtypes() {
    let device = host_device();
    let x = || Tensor::<1>::zeros([2], (&device, DType::F64));
    assert_refused(
        || staged(x(), Tensor::zeros([1, 2, 2], &device), 0),
        &["staged:", "F64", "`matrices` has dtype F32"],
    );
    assert_refused(
        || butterfly(x(), Tensor::zeros([1, 1, 2, 2], &device), 0, Increasing),
        &["butterfly:", "F64", "`twiddles` has dtype F32"],
    );
}

#[rstest]
#[case::zeros([[0.0, 0.0], [0.0, 0.0]], "singular")]
#[case::rank_one([[1.0, 2.0], [2.0, 4.0]], "singular")]
#[case::within_rounding([[0.1, 0.3], [0.7, 2.1]], "singular")]
#[case::huge([[1e30, 2e30], [2e30, 4e30]], "singular")]
#[case::inverse_overflows([[1e-30, 1e30], [0.0, 1e-30]], "singular")]
#[case::nan([[1.0, f32::NAN], [0.0, 1.0]], "finite")]
#[case::infinite([[f32::INFINITY, 0.0], [0.0, 1.0]], "finite")]
fn a_matrix_with_no_inverse(#[case] matrix: [[f32; 2]; 2], #[case] phrase: &str) {
    let identity = [[1.0, 0.0], [0.0, 1.0]];
    let matrices = Tensor::from_floats([identity, matrix, identity], &device());
    assert_refused(
        || staged_inverse(floats([3, 8]), matrices, 1),
        &["staged_inverse:", "`matrices`", "stage 1", phrase],
    );
}

#[test]
fn the_layer() {
    let init = |d_input, d_output, blocks| {
        ButterflyLinearConfig::new(d_input, d_output)
            .with_blocks(blocks)
            .init(&device())
    };
    let function = "ButterflyLinearConfig::init:";
    assert_refused(|| init(0, 8, 1), &[function, "`d_input` = 0"]);
    assert_refused(|| init(usize::MAX, 8, 1), &[function, "2^27"]);
    assert_refused(|| init(8, 0, 1), &[function, "`d_output` = 0"]);
    assert_refused(|| init(8, 8, 0), &[function, "`blocks` = 0"]);
    assert_refused(
        || init(5, 8, 1).forward(floats([3, 8])),
        &["ButterflyLinear::forward:", "[3, 8]", "[..., 5]"],
    );
}
