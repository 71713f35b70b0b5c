//! `staged_inverse`. Its refusals are in `wrong_calls`.

use burn::tensor::DType::F32;
use burn::tensor::Tensor;
use burn_butterfly::butterfly::{staged, staged_inverse};
use rstest::rstest;

use crate::support::*;

#[rstest]
fn it_undoes_staged(#[values(Staging::Staged, Staging::Repeated)] staging: Staging) {
    let (x, device) = (random(&[3, 1024], 1), device());
    let matrices = upload::<4>(&staging.weights(1024), &device).squeeze_dim(1);
    let y = staged(upload::<2>(&x, &device), matrices.clone(), -1);
    assert_near(
        &[download(staged_inverse(y, matrices, -1))],
        &[x],
        F32,
        "round trip",
    );
}

/// The first two determinants are beyond f32.
#[rstest]
#[case::tiny([[1e-30, 2e-30], [-3e-30, 1e-30]])]
#[case::huge([[1e30, 2e30], [-3e30, 1e30]])]
#[case::unlike_rows([[1e-20, 2e-20], [-3e20, 1e20]])]
#[case::unlike_columns([[1e-15, 2e15], [-3e-15, 1e15]])]
#[case::exchange([[0.0, 1e-20], [5.0, 0.0]])]
fn scale_does_not_make_a_matrix_singular(#[case] matrix: [[f32; 2]; 2]) {
    let identity = Tensor::<2>::from_floats([[1.0, 0.0], [0.0, 1.0]], &device());
    let matrices = Tensor::from_floats([matrix], &device());
    let columns = download(staged_inverse(identity, matrices, 1));
    let [[a, b], [c, d]] = matrix.map(|row| row.map(f64::from));
    for (actual, cofactor) in columns.iter().zip([d, -c, -b, a]) {
        let expected = cofactor / (a * d - b * c);
        assert!(
            (actual - expected).abs() <= 1e-6 * expected.abs(),
            "{actual} for {expected}"
        );
    }
}
