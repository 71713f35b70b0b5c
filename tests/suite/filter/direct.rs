//! Convolutions with a short operand, which are direct sums, and taps that reach no result.

use burn::tensor::DType::{F16, F32, F64};
use burn::tensor::Tensor;
use burn_butterfly::filter::Mode::{self, *};
use burn_butterfly::{cpu, filter};
use ndarray::{ArrayD, array};
use rstest::rstest;

use crate::support::Filtering::{self, *};
use crate::support::*;

/// Each mode that takes these lengths, as a convolution and as a correlation.
fn calls(len: usize, taps: usize) -> impl Iterator<Item = Filtering> {
    let modes = MODES.into_iter();
    let modes = modes.filter(move |&mode| mode != Circular || taps <= len);
    modes.flat_map(|mode| [Convolve(mode), Correlate(mode)])
}

#[rstest]
#[case::even_kernel(45, 8)]
#[case::odd_kernel(45, 7)]
#[case::short_signal(5, 45)]
#[case::short_result(60, 55)]
#[case::all_short(12, 12)]
#[case::the_longest(2500, 16)]
#[case::just_too_long(45, 17)]
fn every_mode(#[case] len: usize, #[case] taps: usize) {
    for call in calls(len, taps) {
        call.check([3, len], [1, taps], 1, (&device(), F32));
    }
}

#[rstest]
#[case::nothing_shared([2, 3, 70], [2, 3, 5], 2)]
#[case::a_bank_of_kernels([2, 1, 70], [1, 300, 5], 2)]
#[case::a_bank_on_short_rows([2, 1, 12], [1, 300, 5], 2)]
#[case::many_short_rows([5000, 3, 12], [1, 3, 4], 2)]
#[case::templates([20, 1, 70], [1, 30, 70], 2)]
#[case::one_long_row([1, 1, 100_000], [1, 1, 3], 2)]
#[case::channels_last([3, 150, 70], [1, 4, 70], 1)]
#[case::channels_last_share_a_kernel([3, 150, 70], [1, 4, 1], 1)]
#[case::stereo([1500, 1, 2], [9, 1, 1], 0)]
#[case::a_bank_last([150, 1, 1], [9, 1, 40], 0)]
fn any_layout(#[case] x: [usize; 3], #[case] w: [usize; 3], #[case] dim: usize) {
    let mode = if x[dim] == w[dim] { Valid } else { Same };
    Convolve(mode).check(x, w, dim, (&device(), F32));
}

#[test]
fn other_dtypes() {
    Convolve(Causal).check([3, 2500], [1, 9], 1, (&device(), F64));
    Convolve(Causal).check([3, 2500], [1, 9], 1, (&flex_or_gpu(), F16));
}

/// The coarse values of other tests have exact products, which hide the order of a sum.
#[test]
fn a_long_sum_is_accurate_and_has_the_same_bits_twice() {
    let operands = [
        random_parts(1, &[40, 50_000], 1),
        random_parts(1, &[1, 4], 2),
    ];
    let run = || Convolve(Causal).answer::<2>(&operands, 1, None, (&device(), F32));
    let first = run();
    first.assert_matches(&Convolve(Causal).expected::<2>(&operands, 1), F32, "sums");
    assert!(first == run());
}

#[test]
fn a_nan_stays_in_its_sample_under_one_tap() {
    let (x, kernel) = ([1.0, f32::NAN, 3.0], [2.0]);
    let [signal, taps] = [&x[..], &kernel].map(|row| Tensor::<1>::from_floats(row, &device()));
    let on_tensors = filter::convolve(signal, taps, 0, Full);
    let on_arrays = cpu::convolve(&x, &kernel, 0, Full);
    for y in [on_tensors.try_into_vec_as().unwrap(), on_arrays.to_vec()] {
        assert!(y[0] == 2.0 && y[1].is_nan() && y[2] == 6.0, "{y:?}");
    }
}

/// The operands are spoilt at their ends, where a product with the padding would show.
#[rstest]
#[case::short_kernel(45, 7)]
#[case::short_signal(5, 45)]
fn a_nan_or_an_infinity_reaches_only_its_own_terms(#[case] len: usize, #[case] taps: usize) {
    let special = |Answer { output, gradients }| {
        let values = [output, gradients.concat()].concat().into_iter().flatten();
        Vec::from_iter(values.map(|x| (!x.is_finite()).then(|| x.to_string())))
    };
    for call in calls(len, taps) {
        let mut operands = call.operands(&[4, len], &[4, taps]);
        operands[0][0][[0, 0]] = f64::NAN;
        operands[0][0][[1, len - 1]] = f64::INFINITY;
        operands[1][0][[2, 0]] = f64::INFINITY;
        operands[1][0][[3, taps - 1]] = f64::NAN;
        let actual = call.answer::<2>(&operands, 1, None, (&device(), F32));
        let expected = call.expected::<2>(&operands, 1);
        assert_eq!(special(actual), special(expected), "{call:?}");
    }
}

#[test]
fn a_short_kernel_is_exactly_causal() {
    let (mut x, kernel) = (random(&[3, 45], 1), random(&[1, 7], 2));
    let early = |x: &ArrayD<f64>| {
        let [x, kernel] = [x, &kernel].map(|array| upload::<2>(array, &device()));
        download(filter::convolve(x, kernel, 1, Causal).narrow(1, 0, 30))
    };
    let before = early(&x);
    x[[1, 30]] = 1e30;
    assert_eq!(early(&x), before);
}

/// A transform would spread these NaNs over the row if it read them.
#[rstest]
#[case::causal(Convolve(Causal), 0..45)]
#[case::causal_backwards(Correlate(Causal), 255..300)]
#[case::same(Convolve(Same), 105..194)]
#[case::same_backwards(Correlate(Same), 106..195)]
fn taps_that_reach_no_result_are_not_read(
    #[case] call: Filtering,
    #[case] reaching: std::ops::Range<usize>,
) {
    let mut operands = call.operands(&[3, 45], &[1, 300]);
    let expected = call.expected::<2>(&operands, 1);
    for tap in (0..300).filter(|tap| !reaching.contains(tap)) {
        operands[1][0][[0, tap]] = f64::NAN;
    }
    let actual = call.answer::<2>(&operands, 1, None, (&device(), F32));
    actual.assert_matches(&expected, F32, &format!("{call:?}"));
}

#[rstest]
#[case(Causal, array![1.0, 12.0])]
#[case(Same, array![120.0, 1200.0])]
fn arrays_drop_such_taps_too(#[case] mode: Mode, #[case] expected: ndarray::Array1<f64>) {
    let kernel = array![1.0, 10.0, 100.0, 1000.0, f64::NAN];
    assert_eq!(cpu::convolve(&[1.0, 2.0], &kernel, 0, mode), expected);
}
