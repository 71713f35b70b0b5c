//! `staged` and `butterfly`, against dense matrices and the CPU path.

mod gradients;
mod inverse;
mod layer;

use burn::tensor::DType::{F32, F64};
use burn::tensor::{Tensor, s};
use burn_butterfly::butterfly::StrideOrder::{self, Decreasing, Increasing};
use burn_butterfly::cpu;
use ndarray::{Array3, Array4, Axis, Ix3, Ix4};
use rstest::rstest;

use crate::support::Staging::{self, *};
use crate::support::*;

fn output<const D: usize>(staging: Staging, [x, w]: &Operands, dim: usize) -> Parts {
    let (x, w) = (upload::<D>(&x[0], &device()), upload(&w[0], &device()));
    vec![download(staging.on_tensors(x, w, dim))]
}

#[rstest]
fn the_result_is_a_product_of_dense_matrices(#[values(2, 8)] n: usize) {
    for staging in STAGINGS {
        let operands = staging.operands(&[3, n], 1);
        let expected = staging.by_definition(&operands[0][0], &operands[1][0], 1);
        assert_near(
            &output::<2>(staging, &operands, 1),
            &[expected],
            F32,
            &format!("{staging:?}"),
        );
    }
}

#[rstest]
fn the_cpu_functions_take_views(#[values(2, 32)] n: usize) {
    let x = random(&[3, n, 2], 1).reversed_axes();
    for staging in [
        Staged,
        Repeated,
        Butterfly(Increasing),
        Butterfly(Decreasing),
    ] {
        let mut w = staging.weights(n);
        w.swap_axes(2, 3);
        let actual = match staging {
            Butterfly(order) => cpu::butterfly(
                &x,
                w.view().into_dimensionality::<Ix4>().unwrap(),
                -2,
                order,
            ),
            _ => cpu::staged(
                &x,
                w.index_axis(Axis(1), 0)
                    .into_dimensionality::<Ix3>()
                    .unwrap(),
                -2,
            ),
        };
        assert!(actual.is_standard_layout());
        assert_near(
            &[actual],
            &[staging.by_definition(&x, &w, 1)],
            F64,
            &format!("{staging:?}"),
        );
    }
}

/// Rows too long for a dense matrix, pair by pair.
#[rstest]
fn the_cpu_path_numbers_the_pairs_of_long_rows(
    #[values(Increasing, Decreasing)] order: StrideOrder,
) {
    let (n, steps) = (4096, 12);
    let (x, w) = (random(&[n], 1), Butterfly(order).weights(n));
    let mut expected = x.clone();
    for step in 0..steps {
        let stride = if order == Increasing {
            1 << step
        } else {
            n >> (step + 1)
        };
        for (pair, i) in (0..n).filter(|i| i & stride == 0).enumerate() {
            let (a, b) = (expected[i], expected[i + stride]);
            expected[i] = w[[step, pair, 0, 0]] * a + w[[step, pair, 0, 1]] * b;
            expected[i + stride] = w[[step, pair, 1, 0]] * a + w[[step, pair, 1, 1]] * b;
        }
    }
    let actual = cpu::butterfly(&x, &w.into_dimensionality::<Ix4>().unwrap(), 0, order);
    assert_near(&[actual], &[expected], F64, "4096");
}

#[rstest]
#[case::one_pair(Butterfly(Increasing), [3, 2])]
#[case::one_row(Butterfly(Increasing), [1, 1024])]
#[case::decreasing(Butterfly(Decreasing), [3, 1024])]
#[case::staged(Staged, [3, 1024])]
#[case::many_rows(Butterfly(Increasing), [9001, 8])]
#[case::many_staged_rows(Staged, [9001, 8])]
#[case::long(Transposed(Increasing), [3, 4096])]
#[case::longer(Butterfly(Increasing), [3, 1 << 15])]
#[case::longer_staged(Staged, [3, 1 << 15])]
fn the_output_and_gradients_match_the_cpu_path(
    #[case] staging: Staging,
    #[case] shape: [usize; 2],
) {
    staging.check(shape, 1, (&device(), F32));
}

#[rstest]
#[case::first(Staged, [8, 3, 5], 0)]
#[case::middle(Butterfly(Increasing), [3, 8, 5], 1)]
fn any_axis(#[case] staging: Staging, #[case] shape: [usize; 3], #[case] dim: usize) {
    let operands = staging.operands(&shape, dim);
    let expected = staging.by_definition(&operands[0][0], &operands[1][0], dim);
    assert_near(
        &output::<3>(staging, &operands, dim),
        &[expected],
        F32,
        "output",
    );
    staging.check(shape, dim, (&device(), F32));
}

type View<const D: usize> = fn(Tensor<D>) -> Tensor<D>;

#[rstest]
#[case::transposed([8, 6], |x: Tensor<2>| x.transpose(), [3, 4, 2, 2], |w: Tensor<4>| w.swap_dims(2, 3))]
#[case::flipped([6, 8], |x: Tensor<2>| x.flip([0, 1]), [3, 4, 2, 2], |w: Tensor<4>| w.flip([0, 1, 3]))]
#[case::offset([8, 13], |x: Tensor<2>| x.slice(s![1..7, 3..11]), [4, 5, 3, 3], |w: Tensor<4>| w.slice(s![1.., 1.., 1.., 1..]))]
#[case::broadcast([1, 8], |x: Tensor<2>| x.expand([6, 8]), [3, 1, 2, 2], |w: Tensor<4>| w.expand([3, 4, 2, 2]))]
fn both_operands_may_be_views(
    #[case] x_shape: [usize; 2],
    #[case] x_view: View<2>,
    #[case] w_shape: [usize; 4],
    #[case] w_view: View<4>,
) {
    let staging = Butterfly(Increasing);
    let operands = [coarse(1, &x_shape, 1), coarse(1, &w_shape, 2)];
    let call = |mut x: Vec<_>, mut w: Vec<_>| {
        vec![staging.on_tensors(x_view(x.remove(0)), w_view(w.remove(0)), 1)]
    };
    let actual = Answer::of(call, &operands, None, (&device(), F32));
    let expected = Answer::of(call, &operands, None, (&burn::tensor::Device::flex(), F64));
    actual.assert_matches(&expected, F32, "views");

    let x = download(x_view(upload(&operands[0][0], &device())));
    let w = download(w_view(upload(&operands[1][0], &device())));
    assert_near(
        &actual.output,
        &[staging.by_definition(&x, &w, 1)],
        F32,
        "dense copies",
    );
}

#[rstest]
fn an_empty_batch_gives_zero_gradients(#[values(Staged, Butterfly(Increasing))] staging: Staging) {
    let operands = staging.operands(&[0, 8], 1);
    let answer = staging.answer::<2>(&operands, 1, (&device(), F32));
    assert_eq!([&answer.output, &answer.gradients[0]], [&operands[0]; 2]);
    assert_eq!(answer.gradients[1], [&operands[1][0] * 0.0]);
}

#[test]
fn length_one_is_the_identity() {
    let (x, device) = (random(&[3, 1], 1), device());
    for staging in STAGINGS.into_iter().chain([Inverse]) {
        let w = Tensor::zeros(staging.weights(1).shape().to_vec(), &device);
        assert_eq!(
            download(staging.on_tensors::<2>(upload(&x, &device), w, 1)),
            x
        );
    }
    assert_eq!(cpu::staged(&x, &Array3::zeros((1, 2, 2)), 1), x);
    assert_eq!(
        cpu::butterfly(&x, &Array4::zeros((0, 0, 2, 2)), 1, Increasing),
        x
    );
}

#[rstest]
fn a_call_gives_the_same_bits_twice(#[values(Staged, Butterfly(Increasing))] staging: Staging) {
    let operands = staging.operands(&[9001, 8], 1);
    let answer = || staging.answer::<2>(&operands, 1, (&device(), F32));
    assert_eq!(answer(), answer());
}

#[test]
fn the_cpu_sums_do_not_depend_on_the_threads() {
    let staging = Butterfly(Increasing);
    let operands = staging.operands(&[5001, 64], 1);
    let answer = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        pool.unwrap()
            .install(|| staging.expected::<2>(&operands, 1))
    };
    assert_eq!(answer(1), answer(3));
}

#[rstest]
fn a_nan_stays_in_its_row(#[values(Staged, Butterfly(Increasing))] staging: Staging) {
    let mut operands = staging.operands(&[3, 8], 1);
    let clean = output::<2>(staging, &operands, 1).remove(0);
    operands[0][0][[1, 5]] = f64::NAN;
    let spoilt = output::<2>(staging, &operands, 1).remove(0);
    assert!(spoilt.index_axis(Axis(0), 1).iter().all(|y| y.is_nan()));
    assert_eq!(
        spoilt.select(Axis(0), &[0, 2]),
        clean.select(Axis(0), &[0, 2])
    );
}
