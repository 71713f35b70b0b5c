//! Identities that need no reference, at lengths too long for the O(n²) definitions.

use std::f64::consts::TAU;

use burn_butterfly::Norm;
use ndarray::{Array1, ArrayD};
use rstest::rstest;

use crate::support::{Op::*, *};

/// Each side of an identity has its own rounding error.
const TWO_SIDED: f64 = 2.0 * TOLERANCE;

fn row(len: usize, value: impl Fn(usize) -> f64) -> ArrayD<f64> {
    Array1::from_shape_fn(len, value).into_dyn()
}

/// The first `bins` values of exp(-2πi·jk/n).
fn phases(j: usize, n: usize, bins: usize) -> Parts {
    let angle = |k| -TAU * (j * k % n) as f64 / n as f64;
    vec![row(bins, |k| angle(k).cos()), row(bins, |k| angle(k).sin())]
}

#[rstest]
fn an_impulse_gives_a_column_of_the_matrix(
    #[values(Fft, Rfft, Fwht)] op: Op,
    #[values(1 << 13, 1 << 16, 1 << 20)] n: usize,
) {
    let j = (n / 3) | 1;
    let mut impulse = vec![row(n, |i| f64::from(i == j)), row(n, |_| 0.0)];
    impulse.truncate(op.input_parts());
    let column = match op {
        Fwht => vec![row(n, |k| (-1f64).powi((j & k).count_ones() as i32))],
        _ => phases(j, n, op.inverse().input_len(n)),
    };
    let actual = Call::new(op, n).on_device::<1>(&impulse, &device());
    assert_close(&actual, &column, TOLERANCE, "impulse");
}

#[rstest]
fn a_delay_turns_the_phase(
    #[values(Fft, Rfft)] op: Op,
    #[values(1 << 13, 1 << 16, 1 << 20)] n: usize,
) {
    let call = Call::new(op, n);
    let x = call.random_input(&[n]);
    let delay = |part: &ArrayD<f64>| row(n, |j| part[(j + n - 1) % n]);
    let delayed: Parts = x.iter().map(delay).collect();

    let z = call.on_device::<1>(&x, &device());
    let w = phases(1, n, z[0].len());
    let turned = [&z[0] * &w[0] - &z[1] * &w[1], &z[0] * &w[1] + &z[1] * &w[0]];
    assert_close(
        &call.on_device::<1>(&delayed, &device()),
        &turned,
        TWO_SIDED,
        "delay",
    );
}

#[rstest]
fn transforms_are_linear(#[values(Fft, Ifft, Rfft, Irfft, Fwht)] op: Op) {
    let n = 1 << 18;
    let transform = |x: &Parts| Call::new(op, n).on_device::<1>(x, &device());
    let combine = |x: &Parts, y: &Parts| x.iter().zip(y).map(|(x, y)| x * 3.0 - y).collect();
    let [x, y] = [1, 2].map(|seed| random_parts(op.input_parts(), &[op.input_len(n)], seed));
    let combined: Parts = combine(&transform(&x), &transform(&y));
    assert_close(
        &transform(&combine(&x, &y)),
        &combined,
        TWO_SIDED,
        "linearity",
    );
}

#[rstest]
fn orthonormal_transforms_keep_the_energy(#[values(Fft, Ifft, Fwht, Ifwht)] op: Op) {
    let call = Call::new(op, 1 << 19).with_norm(Norm::Ortho);
    let x = call.random_input(&[1 << 19]);
    let y = call.on_device::<1>(&x, &device());
    let ratio = dot(&y, &y) / dot(&x, &x);
    assert!(
        (ratio - 1.0).abs() < TWO_SIDED,
        "the energy changed by {ratio}"
    );
}
