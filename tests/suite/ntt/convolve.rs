//! Convolution of integers against schoolbook arithmetic that wraps.

use std::iter::zip;

use burn_butterfly::filter::Mode;
use burn_butterfly::ntt::convolve;
use ndarray::ArrayView1;

use super::*;
use crate::support::{MODES, is_cpu};

fn schoolbook(x: ArrayView1<i128>, kernel: ArrayView1<i128>, mode: Mode) -> Vec<i128> {
    let (len, taps) = (x.len(), kernel.len());
    let period = if mode == Mode::Circular {
        len
    } else {
        len + taps - 1
    };
    let mut sums = vec![0i128; period];
    for (i, j) in ndarray::indices((len, taps)) {
        let sum = &mut sums[(i + j) % period];
        *sum = sum.wrapping_add(x[i].wrapping_mul(kernel[j]));
    }
    match mode {
        Mode::Same => sums[(taps - 1) / 2..][..len].to_vec(),
        Mode::Valid => sums[len.min(taps) - 1..len.max(taps)].to_vec(),
        Mode::Causal => sums[..len].to_vec(),
        _ => sums,
    }
}

#[track_caller]
fn check(x: &ArrayD<i128>, kernel: &ArrayD<i128>, dim: usize, mode: Mode, dtype: DType) {
    let ring = Ring(dtype, None);
    let actual = ring.download(convolve::<3>(
        ring.upload(x),
        ring.upload(kernel),
        dim,
        mode,
    ));
    let what = format!(
        "{mode:?} of {dtype:?} {:?} and {:?}",
        x.shape(),
        kernel.shape()
    );
    let shape = Vec::from_iter(zip(x.shape(), kernel.shape()).map(|(&a, &b)| a.max(b)));
    let [x, kernel] = [x, kernel].map(|operand| {
        let mut shape = shape.clone();
        shape[dim] = operand.shape()[dim];
        operand.broadcast(shape).unwrap()
    });
    let rows = zip(x.lanes(Axis(dim)), kernel.lanes(Axis(dim)));
    let expected = rows.map(|(x, kernel)| {
        Vec::from_iter(
            schoolbook(x, kernel, mode)
                .into_iter()
                .map(|sum| wrapped(sum, dtype)),
        )
    });
    let actual = actual.lanes(Axis(dim)).into_iter().map(|row| row.to_vec());
    assert_eq!(Vec::from_iter(actual), Vec::from_iter(expected), "{what}");
}

fn check_random(shapes: [[usize; 3]; 2], dim: usize, mode: Mode, dtype: DType) {
    let [x, kernel] = [0, 1].map(|side| words(&shapes[side], 3, dtype, side as u64));
    check(&x, &kernel, dim, mode, dtype);
}

/// The first pair of lengths fills a transform of 64 points in `Full`, and the last two let the tail
/// come round.
#[rstest]
fn every_mode_wraps_as_schoolbook_arithmetic_does(
    #[values(DType::I32, DType::U32, DType::I64, DType::U64)] dtype: DType,
) {
    let check = |len, taps, mode| check_random([[2, 1, len], [1, 3, taps]], 2, mode, dtype);
    for (len, taps) in [(37, 28), (41, 1), (1, 40), (10, 43)] {
        for mode in MODES {
            if mode != Mode::Circular || taps <= len {
                check(len, taps, mode);
            }
        }
    }
    check(64, 64, Mode::Circular);
    check(64, 33, Mode::Valid);
    check(54, 20, Mode::Same);
}

/// A GPU would compile a kernel for each power of two, so it takes only the shortest.
#[test]
fn every_pair_of_short_lengths() {
    let most = if is_cpu() { 20 } else { 1 };
    for (len, taps) in (1..=most).flat_map(|len| (1..=most).map(move |taps| (len, taps))) {
        for mode in MODES {
            if mode != Mode::Circular || taps <= len {
                check_random([[1, 2, len], [1, 2, taps]], 2, mode, DType::I32);
            }
        }
    }
}

/// MIN + 1 is odd, so its products keep their low bits where those of MIN have none.
#[rstest]
fn the_largest_sums_of_either_sign(
    #[values(DType::I32, DType::U32, DType::I64, DType::U64)] dtype: DType,
) {
    let (min, max) = word_range(dtype).into_inner();
    let values = [min, min + 1, max, 1, 0, min.max(-1)];
    let x = ArrayD::from_shape_fn(vec![6, 1, N], |index| values[index[0]]);
    let kernel = ArrayD::from_shape_fn(vec![1, 6, N], |index| values[index[1]]);
    check(&x, &kernel, 2, Mode::Circular, dtype);
}

#[rstest]
fn along_a_middle_axis(#[values(Mode::Same, Mode::Circular)] mode: Mode) {
    check_random([[2, 37, 1], [1, 12, 3]], 1, mode, DType::I64);
}

#[test]
fn of_views() {
    let ring = Ring(DType::I32, None);
    let [x, kernel] = [[37, 3], [12, 3]].map(|shape| words(&shape, 3, DType::I32, 1));
    let [x, kernel] = [x, kernel].map(|base| ring.upload::<2>(&base).transpose().flip([1]));
    let dense = |view: &Tensor<2, Int>| ring.upload::<2>(&ring.download(view.clone()));
    for mode in [Mode::Full, Mode::Circular] {
        let expected = ring.download(convolve(dense(&x), dense(&kernel), -1, mode));
        assert_eq!(
            ring.download(convolve(x.clone(), kernel.clone(), -1, mode)),
            expected
        );
    }
}

#[test]
fn an_empty_batch_gives_an_empty_result() {
    let zeros = |shape| Tensor::<2, Int>::zeros(shape, (&device(), DType::I64));
    for (mode, len) in [(Mode::Full, 9), (Mode::Valid, 5), (Mode::Circular, 7)] {
        for [rows, kernels] in [[0, 1], [1, 0]] {
            let result = convolve(zeros([rows, 7]), zeros([kernels, 3]), 1, mode);
            assert_eq!(Ring(DType::I64, None).download(result).shape(), [0, len]);
        }
    }
}
