//! `ComplexTensor::matmul` and its gradients, against the sum of their terms.

use std::iter::zip;

use burn::tensor::DType::{self, F16, F32, F64};
use burn::tensor::{Device, Tensor};
use burn_butterfly::ComplexTensor;
use ndarray::{Array4, Ix4};
use num_complex::Complex64;
use rstest::rstest;

use crate::support::*;

fn by_definition(operands: &Operands) -> Answer {
    let complex = |parts: &Parts| join(parts).into_dimensionality::<Ix4>().unwrap();
    let [a, b] = operands.each_ref().map(complex);
    let (left, right) = (a.dim(), b.dim());
    let joined = |left, right| if left == 1 { right } else { left };
    let shape = [
        joined(left.0, right.0),
        joined(left.1, right.1),
        left.2,
        right.3,
    ];
    let g = complex(&cotangent(2, &shape));
    let [mut y, mut da, mut db] = [&g, &a, &b].map(|like| Array4::<Complex64>::zeros(like.dim()));
    for (at @ (p, q, i, k), g) in g.indexed_iter() {
        for j in 0..left.3 {
            let in_a = (p % left.0, q % left.1, i, j);
            let in_b = (p % right.0, q % right.1, j, k);
            y[at] += a[in_a] * b[in_b];
            da[in_a] += g * b[in_b].conj();
            db[in_b] += g * a[in_a].conj();
        }
    }
    let [output, da, db] = [y, da, db].map(|z| split(&z.into_dyn()));
    Answer {
        output,
        gradients: [da, db],
    }
}

fn product(a: Vec<Tensor<4>>, b: Vec<Tensor<4>>) -> Vec<Tensor<4>> {
    unpair(pair(a).matmul(pair(b)))
}

/// The operands use every bit of f32, so a product in TF32 is off by 3e-4.
#[rstest]
#[case::whole_tiles([1, 1, 128, 128], [1, 1, 128, 64])]
#[case::ragged_tiles([2, 1, 70, 45], [2, 1, 45, 131])]
#[case::long_sums([1, 1, 3, 20_000], [1, 1, 20_000, 5])]
#[case::many_small_matrices([300, 2, 2, 3], [300, 2, 3, 2])]
#[case::matrices_times_vectors([5, 1, 70, 45], [5, 1, 45, 1])]
#[case::outer_product([1, 1, 9, 1], [1, 1, 1, 20])]
#[case::shared_right([700, 2, 3, 4], [1, 2, 4, 5])]
#[case::shared_left([2, 1, 3, 4], [2, 30, 4, 5])]
#[case::shared_both_ways([1, 3, 3, 4], [2, 1, 4, 5])]
fn single_precision_is_kept(#[case] left: [usize; 4], #[case] right: [usize; 4]) {
    let operands = [random_parts(2, &left, 1), random_parts(2, &right, 2)];
    let run = || Answer::of(product, &operands, None, (&device(), F32));
    let first = run();
    first.assert_matches(&by_definition(&operands), F32, "matmul");
    assert!(first == run());
}

#[rstest]
#[case(device(), F64)]
#[case(flex_or_gpu(), F16)]
fn other_dtypes(#[case] device: Device, #[case] dtype: DType) {
    let operands = [
        coarse(2, &[1, 2, 70, 300], 1),
        coarse(2, &[1, 1, 300, 40], 2),
    ];
    let actual = Answer::of(product, &operands, None, (&device, dtype));
    actual.assert_matches(&by_definition(&operands), dtype, "matmul");
}

#[rstest]
#[case::no_batch([0, 2, 3, 4], [1, 2, 4, 5])]
#[case::no_batch_in_either([2, 0, 3, 4], [2, 0, 4, 5])]
#[case::no_terms([2, 2, 3, 0], [1, 2, 0, 5])]
#[case::no_columns([2, 1, 3, 4], [1, 2, 4, 0])]
fn an_empty_operand_gives_zeros(#[case] left: [usize; 4], #[case] right: [usize; 4]) {
    let operands = [random_parts(2, &left, 1), random_parts(2, &right, 2)];
    let actual = Answer::of(product, &operands, None, (&device(), F32));
    assert_eq!(actual, by_definition(&operands));
}

#[test]
fn a_transposed_view_times_a_real_matrix() {
    let (a, b) = (
        random_parts(2, &[1, 1, 45, 70], 1),
        random(&[1, 1, 45, 9], 2),
    );
    let left = pair(upload_parts::<4>(&a, &device())).permute([0, 1, 3, 2]);
    let right = ComplexTensor::from(upload::<4>(&b, &device()));
    let copies = [&left, &right].map(|z| download_parts(unpair(z.clone())));
    let actual = download_parts(unpair(left.matmul(right)));
    assert_near(&actual, &by_definition(&copies).output, F32, "matmul");
}

#[test]
fn a_nan_stays_in_its_row_and_its_column() {
    let mut operands = [random_parts(2, &[70, 45], 1), random_parts(2, &[45, 9], 2)];
    operands[0][0][[69, 44]] = f64::NAN;
    operands[1][1][[0, 8]] = f64::NAN;
    let [a, b] = operands.map(|parts| pair(upload_parts::<2>(&parts, &device())));
    let re = download(a.matmul(b).re());
    for ((row, column), value) in zip(ndarray::indices((70, 9)), re) {
        assert_eq!(value.is_nan(), row == 69 || column == 8);
    }
}
