//! `filter`, `convolve` and `correlate`: outputs and both gradients. The longest are in
//! `every_length`, and those too short for a transform in `direct`.

mod direct;

use burn::tensor::DType::{self, F32, F64};
use burn::tensor::{Tensor, s};
use burn_butterfly::filter::Mode::{self, *};
use burn_butterfly::{cpu, filter};
use ndarray::{ArrayD, Axis};
use rstest::rstest;

use crate::support::Filtering::{self, *};
use crate::support::*;

/// One call of each form on rows of 64, with the length of its weights.
const FORMS: [(Filtering, usize); 3] = [
    (Filter(None), 33),
    (Convolve(Causal), 64),
    (Convolve(Causal), 5),
];

#[rstest]
#[case::even_kernel(90, 38)]
#[case::odd_kernel(90, 37)]
#[case::equal_lengths(40, 40)]
fn every_mode(
    #[case] len: usize,
    #[case] taps: usize,
    #[values(Convolve, Correlate)] call: fn(Mode) -> Filtering,
) {
    for mode in MODES {
        call(mode).check([2, len], [1, taps], 1, (&device(), F32));
    }
}

#[rstest]
fn a_kernel_longer_than_the_signal(#[values(Full, Same, Valid, Causal)] mode: Mode) {
    Convolve(mode).check([2, 35], [1, 82], 1, (&device(), F32));
    Correlate(mode).check([2, 35], [1, 82], 1, (&device(), F32));
}

#[test]
fn rows_of_one_value() {
    for call in [Filter(None), Convolve(Full), Correlate(Circular)] {
        call.check([3, 1], [1, 1], 1, (&device(), F32));
    }
}

#[rstest]
#[case::overlap_save(Convolve(Same), 50_000, 33)]
#[case::overlap_save_wraps(Convolve(Circular), 50_000, 33)]
#[case::overlap_save_wraps_forwards(Correlate(Circular), 50_000, 33)]
#[case::long_kernel(Convolve(Causal), 6000, 6000)]
#[case::long_kernel_backwards(Correlate(Full), 6000, 6000)]
#[case::prime_period(Convolve(Circular), 47, 47)]
#[case::prime_period_backwards(Correlate(Circular), 47, 47)]
fn a_convolution_of_each_kind(#[case] call: Filtering, #[case] len: usize, #[case] taps: usize) {
    call.check([3, len], [1, taps], 1, (&device(), F32));
}

#[rstest]
#[case::even(64, None, F32)]
#[case::double(64, None, F64)]
#[case::odd(45, None, F32)]
#[case::prime(47, None, F32)]
#[case::padded(50, Some(64), F32)]
#[case::padded_to_a_prime(40, Some(47), F32)]
#[case::padded_from_a_few_to_a_prime(5, Some(47), F32)]
#[case::cut(70, Some(64), F32)]
#[case::cut_to_a_prime(70, Some(47), F32)]
#[case::several_passes(16_384, None, F32)]
#[case::several_odd_passes(10_125, None, F32)]
fn a_filter_of_each_kind(#[case] len: usize, #[case] n: Option<usize>, #[case] dtype: DType) {
    let bins = n.unwrap_or(len) / 2 + 1;
    Filter(n).check([3, len], [1, bins], 1, (&device(), dtype));
}

#[rstest]
fn any_axis(#[values(0, 1)] dim: usize) {
    for (call, weights) in FORMS {
        let (mut x, mut w) = ([2, 2, 3], [1, 1, 3]);
        (x[dim], w[dim]) = (64, weights);
        call.check(x, w, dim, (&device(), F32));
    }
}

#[rstest]
#[case::nothing_shared([2, 3, 2], [2, 3, 2])]
#[case::one_signal([1, 1, 1], [2, 3, 2])]
#[case::weights_shared_on_two_axes([2, 3, 4], [1, 3, 1])]
#[case::both_ways([2, 1, 4], [1, 3, 1])]
#[case::many_summed_rows([1, 5000, 1], [1, 1, 1])]
fn the_other_axes_broadcast(#[case] x: [usize; 3], #[case] w: [usize; 3]) {
    for (call, weights) in FORMS {
        let rows = |[a, b, c]: [usize; 3], len| [a, b, c, len];
        call.check(rows(x, 64), rows(w, weights), 3, (&device(), F32));
    }
}

#[rstest]
#[case::transposed(|x: Tensor<2>, len| x.narrow(0, 0, len).narrow(1, 0, 3).transpose())]
#[case::sliced(|x: Tensor<2>, len| x.slice(s![2..5, 3..3 + len]))]
#[case::flipped(|x: Tensor<2>, len| x.slice(s![..3, ..len]).flip([0, 1]))]
#[case::one_row_expanded(|x: Tensor<2>, len| x.slice(s![..1, ..len]).expand([3, len]))]
#[case::one_column_expanded(|x: Tensor<2>, len| x.slice(s![..3, ..1]).expand([3, len]))]
fn views_are_as_their_copies(#[case] view: fn(Tensor<2>, usize) -> Tensor<2>) {
    for (call, weights) in FORMS {
        let operands = call.operands(&[70, 70], &[70, 70]);
        let through_views = |mut x: Vec<_>, w: Vec<_>| {
            let w = w.into_iter().map(|part| view(part, weights)).collect();
            vec![call.on_tensors(view(x.remove(0), 64), w, 1)]
        };
        let copy = |part: &ArrayD<f64>, len| download(view(upload(part, &device()), len));
        let copies = [(&operands[0], 64), (&operands[1], weights)]
            .map(|(parts, len)| Vec::from_iter(parts.iter().map(|part| copy(part, len))));
        let expected = call.expected::<2>(&copies, 1);
        let actual = Answer::of(through_views, &operands, None, (&device(), F32));
        assert_near(&actual.output, &expected.output, F32, &format!("{call:?}"));

        // The loss is linear in each operand, so it is that operand times its gradient.
        let loss = dot(&expected.output, &cotangent(1, &[3, 64]));
        for (operand, gradient) in operands.iter().zip(&actual.gradients) {
            assert!((dot(operand, gradient) - loss).abs() < 1e-3, "{call:?}");
        }
    }
}

#[test]
fn an_empty_batch_gives_the_weights_a_zero_gradient() {
    for (call, weights) in FORMS {
        let operands = call.operands(&[0, 64], &[1, weights]);
        let Answer { output, gradients } = call.answer::<2>(&operands, 1, None, (&device(), F32));
        assert_eq!(output[0].shape(), [0, 64]);
        assert_eq!(gradients[0][0].shape(), [0, 64]);
        let zeros = ArrayD::<f64>::zeros(vec![1, weights]);
        assert_eq!(gradients[1], vec![zeros; operands[1].len()]);
    }
}

#[rstest]
#[case::filter(Filter(None), 64, 33)]
#[case::odd_filter(Filter(None), 45, 23)]
#[case::convolution(Convolve(Causal), 64, 64)]
#[case::overlap_save(Convolve(Same), 50_000, 33)]
#[case::long_kernel(Convolve(Causal), 6000, 6000)]
fn a_nan_stays_in_its_row(#[case] call: Filtering, #[case] len: usize, #[case] weights: usize) {
    let mut operands = call.operands(&[4, len], &[4, weights]);
    let clean = call.answer::<2>(&operands, 1, None, (&device(), F32));
    operands[0][0][[1, 5]] = f64::NAN;
    operands[1][0][[2, 5]] = f64::NAN;
    let spoilt = call.answer::<2>(&operands, 1, None, (&device(), F32));
    assert!(spoilt.output[0][[1, 21]].is_nan() && spoilt.output[0][[2, 21]].is_nan());
    let other_rows = |Answer { output, gradients }| {
        let parts = output.into_iter().chain(gradients.into_iter().flatten());
        Vec::from_iter(parts.map(|part: ArrayD<f64>| part.select(Axis(0), &[0, 3])))
    };
    assert_eq!(other_rows(spoilt), other_rows(clean));
}

#[test]
fn a_summed_gradient_has_the_same_bits_twice() {
    for (call, weights) in FORMS {
        let operands = call.operands(&[5000, 64], &[1, weights]);
        let run = || call.answer::<2>(&operands, 1, None, (&device(), F32));
        assert!(run() == run(), "{call:?}");
    }
}

#[rstest]
fn one_operand_alone_may_be_tracked(#[values(0, 1)] tracked: usize) {
    let device = device().autodiff();
    for (call, weights) in FORMS {
        let operands = call.operands(&[3, 64], &[1, weights]);
        let mut tensors = operands.each_ref().map(|x| upload_parts::<2>(x, &device));
        // Of a response, only the imaginary part.
        let part = tensors[tracked].pop().unwrap().require_grad();
        tensors[tracked].push(part.clone());
        let [mut x, w] = tensors;
        let y = call.on_tensors(x.remove(0), w, 1) * upload(&cotangent(1, &[3, 64])[0], &device);
        let actual = download(part.grad(&y.sum().backward()).unwrap());
        let expected = call.expected::<2>(&operands, 1).gradients[tracked].pop();
        assert_near(&[actual], expected.as_slice(), F32, &format!("{call:?}"));
    }
}

/// Checkpointing drops the negations' results, and makes them again for the backward pass.
#[test]
fn checkpointing_recomputes_the_operands() {
    let device = device().autodiff().gradient_checkpointing();
    for (call, weights) in FORMS {
        let operands = call.operands(&[3, 64], &[1, weights]);
        let negated = |mut x: Vec<Tensor<2>>, w: Vec<Tensor<2>>| {
            vec![call.on_tensors(-x.remove(0), w.into_iter().map(Tensor::neg).collect(), 1)]
        };
        let actual = Answer::of(negated, &operands, None, (&device, F32));
        actual.assert_matches(&call.expected::<2>(&operands, 1), F32, &format!("{call:?}"));
    }
}

#[test]
fn a_tensor_may_be_both_operands() {
    let values = coarse(1, &[3, 64], 1);
    let x = upload::<2>(&values[0], &device().autodiff()).require_grad();
    let y = filter::convolve(x.clone(), x.clone(), -1, Causal);
    let loss = (y * upload(&cotangent(1, &[3, 64])[0], &x.device())).sum();
    let actual = download(x.grad(&loss.backward()).unwrap());
    let Answer { gradients, .. } = Convolve(Causal).expected::<2>(&[values.clone(), values], 1);
    assert_near(
        &[actual],
        &[&gradients[0][0] + &gradients[1][0]],
        F32,
        "gradient",
    );
}

#[rstest]
#[case(Filter(Some(47)), 24)]
#[case(Filter(Some(128)), 65)]
#[case(Convolve(Same), 8)]
#[case(Convolve(Same), 38)]
#[case(Correlate(Circular), 8)]
#[case(Correlate(Circular), 38)]
fn the_functions_on_arrays_agree(#[case] call: Filtering, #[case] weights: usize) {
    let operands = call.operands(&[64, 3], &[weights, 1]);
    let (x, w) = (&operands[0][0], &operands[1]);
    let actual = match call {
        Filter(n) => cpu::filter(x, &join(w), 0, n),
        Convolve(mode) => cpu::convolve(x, &w[0], 0, mode),
        Correlate(mode) => cpu::correlate(x, &w[0], -2, mode),
    };
    assert!(actual.is_standard_layout());
    assert_near(
        &[actual],
        &call.expected::<2>(&operands, 0).output,
        F64,
        "output",
    );
}
