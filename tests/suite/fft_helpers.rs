//! The shifts, the frequencies and `next_fast_len`.

use burn::tensor::{DType, Tensor};
use burn_butterfly::fft::{fftfreq, fftshift, ifftshift, next_fast_len, rfftfreq};
use ndarray::{ArrayD, Axis};
use rstest::rstest;

use crate::support::*;

/// NumPy's `fftshift` of the last two axes of shape [1, 5, 4].
fn centred(x: &ArrayD<f64>) -> ArrayD<f64> {
    x.select(Axis(1), &[3, 4, 0, 1, 2])
        .select(Axis(2), &[2, 3, 0, 1])
}

#[test]
fn shifts_move_the_named_axes_and_undo_each_other() {
    let z = random_parts(2, &[1, 5, 4], 1);
    let shifted = fftshift(pair::<3>(upload_parts(&z, &device())), &[0, -1, 1]);
    assert_eq!(
        download_parts(unpair(shifted.clone())),
        [centred(&z[0]), centred(&z[1])]
    );
    assert_eq!(download_parts(unpair(ifftshift(shifted, &[1, 2]))), z);

    let one_axis = ifftshift(upload::<3>(&z[0], &device()), &[1]);
    assert_eq!(download(one_axis), z[0].select(Axis(1), &[2, 3, 4, 0, 1]));
}

#[test]
fn the_gradient_of_a_shift_is_the_other_shift() {
    let device = device().autodiff();
    let (x, weights) = (
        Tensor::<3>::zeros([1, 5, 4], &device).require_grad(),
        random(&[1, 5, 4], 1),
    );
    let loss = (ifftshift(x.clone(), &[1, 2]) * upload(&weights, &device)).sum();
    assert_eq!(
        download(x.grad(&loss.backward()).unwrap()),
        centred(&weights)
    );
}

#[test]
fn an_empty_tensor_shifts_to_itself() {
    let empty = Tensor::<2>::zeros([0, 4], &device());
    assert_eq!(fftshift(empty, &[0, 1]).dims(), [0, 4]);
}

#[rstest]
#[case(&[0.0], &[0.0])]
#[case(&[0.0, 1.0, -2.0, -1.0], &[0.0, 1.0, 2.0])]
#[case(&[0.0, 1.0, 2.0, -2.0, -1.0], &[0.0, 1.0, 2.0])]
fn frequencies_are_those_of_numpy(#[case] cycles: &[f64], #[case] real_cycles: &[f64]) {
    let (n, spacing) = (cycles.len(), 0.3);
    for (dtype, tolerance) in [(DType::F32, 1e-7), (DType::F64, F64_TOLERANCE)] {
        let options = (&device(), dtype);
        let both = [fftfreq(n, spacing, options), rfftfreq(n, spacing, options)];
        assert!(both.iter().all(|tensor| tensor.dtype() == dtype));
        let expected = [cycles, real_cycles]
            .map(|cycles| ndarray::arr1(cycles).into_dyn() / spacing / n as f64);
        assert_close(&download_parts(both), &expected, tolerance, "frequencies");
    }
}

#[test]
fn next_fast_len_is_the_least_with_no_prime_factor_above_7() {
    let is_fast = |&len: &usize| {
        let remove = |mut len: usize, prime| {
            while len.is_multiple_of(prime) {
                len /= prime;
            }
            len
        };
        [2, 3, 5, 7].into_iter().fold(len, remove) == 1
    };
    for n in (0..3000).chain([300_007, (1 << 27) - 1, (1 << 27) + 1]) {
        assert_eq!(Some(next_fast_len(n)), (n.max(1)..).find(is_fast), "{n}");
    }
    let largest_power = usize::MAX / 2 + 1;
    assert_eq!(next_fast_len(largest_power - 1), largest_power);
}
