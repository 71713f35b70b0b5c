//! The longest rows that the transforms take.

use std::f64::consts::TAU;
use std::iter::zip;

use burn::tensor::{DType, Tensor, TensorData};
use burn_butterfly::{Norm, fft};
use num_complex::Complex64;

use crate::support::sets::Ring;
use crate::support::{TOLERANCE, device};

const N: usize = 1 << 27;

/// Each impulse gives a column of the matrix, so every bin is known without a second transform.
#[test]
#[ignore = "takes several gigabytes"]
fn impulses_in_a_row_of_2_to_the_27_points() {
    let impulses = [(N / 3, 1.0), (N / 7 * 5 + 1, -0.75), (N - 1, 0.5)];
    let mut signal = vec![0f32; N];
    for (j, height) in impulses {
        signal[j] = height;
    }
    let signal = Tensor::<1>::from_data(TensorData::new(signal, [N]), &device());
    let (re, im) = fft::rfft(signal, 0, None, Norm::Backward).into_parts();
    let [re, im] = [re, im].map(|part| part.try_into_vec_as::<f32>().unwrap());
    assert_eq!([re.len(), im.len()], [N / 2 + 1; 2]);

    // A sine for each bin would take longer than the transform. Stepping in f64 drifts by 1e-8.
    let steps = impulses.map(|(j, _)| Complex64::cis(-TAU * j as f64 / N as f64));
    let mut terms = impulses.map(|(_, height)| Complex64::from(f64::from(height)));
    let (mut error, mut size) = (0.0, 0.0);
    for (re, im) in zip(re, im) {
        let expected = terms[0] + terms[1] + terms[2];
        error += (Complex64::new(re.into(), im.into()) - expected).norm_sqr();
        size += expected.norm_sqr();
        terms = [
            terms[0] * steps[0],
            terms[1] * steps[1],
            terms[2] * steps[2],
        ];
    }
    let error = f64::sqrt(error / size);
    assert!(error < TOLERANCE, "the relative L2 error is {error:.2e}");
}

#[rstest::rstest]
#[ignore = "takes a gigabyte"]
fn subset_convolution_of_2_to_the_20_points(
    #[values(Ring(DType::I32, None), Ring(DType::U64, Some(u64::MAX - 58)))] ring: Ring,
) {
    ring.check_some_sets("subset_convolve", 1 << 20);
}
