//! Convolutions of integers against schoolbook sums.

use std::fmt::Debug;
use std::iter::zip;

use butterfly_plan::op::{ExactConvolution, ExactMap};
use ndarray::{Array2, ArrayD};
use rstest::rstest;

use super::primes::limb;
use super::random;
use crate::cpu::{self, Word, exact};
use crate::filter::Mode;
use crate::ntt::{BABY_BEAR, GOLDILOCKS, KOALA_BEAR};

/// The cyclic convolution of `len` values, wrapping in `I`.
fn schoolbook<I: Word>(a: &[I], b: &[I], len: usize) -> Vec<I> {
    let mut sums = vec![0u64; len];
    for (i, a) in a.iter().enumerate() {
        for (j, b) in b.iter().enumerate() {
            let sum = &mut sums[(i + j) % len];
            *sum = sum.wrapping_add(a.wrapped().wrapping_mul(b.wrapped()));
        }
    }
    sums.into_iter().map(I::from_wrapped).collect()
}

/// Convolves the columns, which are at most 32 long.
fn assert_convolves<I: Word + Debug + PartialEq>(primes: &[u64], a: &ArrayD<I>, b: &ArrayD<I>) {
    for (start, output_len) in [(0, 32), (3, 20), (31, 1)] {
        let limbs = primes.iter().map(|&p| limb(p, 32, 1)).collect();
        let map = ExactConvolution {
            dim: 0,
            len: 32,
            limbs,
            start,
            output_len,
        };
        let result = exact(&ExactMap::Convolution(map), &[a.view(), b.view()]);
        for (column, (a, b)) in zip(result.columns(), zip(a.columns(), b.columns())) {
            let sums = schoolbook(&a.to_vec(), &b.to_vec(), 32);
            assert_eq!(column.to_vec(), sums[start..][..output_len], "{primes:?}");
        }
    }
}

#[rstest]
fn any_primes_that_hold_the_sums_give_them(#[values(1, 9, 32)] taps: usize) {
    let (a, b) = ([27, 3], [taps, 3]);
    let small = |shape: &[usize], seed| random::<i8>(shape, seed).mapv(i32::from);
    for primes in [&[BABY_BEAR][..], &[GOLDILOCKS], &[12289, 97, 193]] {
        assert_convolves(primes, &small(&a, 1), &small(&b, 2));
    }
    for primes in [&[GOLDILOCKS, 12289][..], &[KOALA_BEAR, BABY_BEAR, 12289]] {
        assert_convolves::<i32>(primes, &random(&a, 3), &random(&b, 4));
        assert_convolves::<u32>(primes, &random(&a, 5), &random(&b, 6));
    }
    let primes = [0x0fff_ffff_fffc_0001, GOLDILOCKS, BABY_BEAR];
    assert_convolves::<i64>(&primes, &random(&a, 7), &random(&b, 8));
    assert_convolves::<u64>(&primes, &random(&a, 9), &random(&b, 10));
}

#[test]
fn the_sign_turns_at_half_the_prime() {
    let a = ndarray::array![[48, -48, 0, -1]].into_dyn();
    assert_convolves(&[97], &a, &ArrayD::ones(a.shape()));
}

#[rstest]
#[case(Mode::Full, 14, 0..14)]
#[case(Mode::Valid, 14, 3..11)]
#[case(Mode::Causal, 14, 0..11)]
#[case(Mode::Circular, 11, 0..11)]
fn a_kernel_is_shared_by_rows(
    #[case] mode: Mode,
    #[case] period: usize,
    #[case] kept: std::ops::Range<usize>,
) {
    let (x, kernel) = (random::<i64>(&[3, 11], 1), random::<i64>(&[1, 4], 2));
    let result = cpu::ntt::convolve(&x, &kernel, -1, mode);
    for (row, x) in zip(result.rows(), x.rows()) {
        let sums = schoolbook(&x.to_vec(), kernel.as_slice().unwrap(), period);
        assert_eq!(row.to_vec(), sums[kept.clone()]);
    }
    let empty = cpu::ntt::convolve(
        &Array2::zeros((0, 11)),
        &ndarray::array![[1, 2, 3, 4]],
        -1,
        mode,
    );
    assert_eq!(empty.dim(), (0, kept.len()));
}
