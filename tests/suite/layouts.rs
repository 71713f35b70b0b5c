//! Any axis, and inputs that are views.

use std::ops::Range;

use burn::tensor::kind::Basic;
use burn::tensor::{Tensor, s};
use burn_butterfly::cpu;
use burn_butterfly::ntt::{Kind, NttConfig};
use ndarray::{ArrayD, Axis};
use rstest::rstest;

use crate::support::modular::{self, BABY_BEAR_FIELD, assert_same};
use crate::support::{Op::*, *};

const N: usize = 64;

#[derive(Clone, Copy, Debug)]
enum View {
    Transposed,
    Flipped,
    Stepped,
    Offset,
    BroadcastRows,
    BroadcastValues,
}
use View::*;

impl View {
    /// The shape of a tensor whose view has the shape `[6, len]`.
    fn base_shape(self, len: usize) -> [usize; 2] {
        match self {
            Transposed => [len, 6],
            Flipped => [6, len],
            Stepped => [12, 3 * len],
            Offset => [8, len + 5],
            BroadcastRows => [1, len],
            BroadcastValues => [6, 1],
        }
    }

    fn of<K: Basic>(self, base: Tensor<2, K>, len: usize) -> Tensor<2, K> {
        match self {
            Transposed => base.transpose(),
            Flipped => base.flip([0, 1]),
            Stepped => base.slice(s![..;2, ..;3]),
            Offset => base.slice(s![1..7, 3..len + 3]),
            BroadcastRows | BroadcastValues => base.expand([6, len]),
        }
    }
}

#[rstest]
fn float_transforms_along_any_axis(
    #[values(Fft, Ifft, Rfft, Irfft, Fwht)] op: Op,
    #[values(0, 1, 2, 3, -1, -3)] dim: isize,
) {
    let mut shape = [2, 3, 5, 3];
    shape[dim.rem_euclid(4) as usize] = N;
    let call = Call::new(op, N).along(dim);
    call.assert_matches_definition::<4>(&call.random_input(&shape), &device());
}

#[rstest]
fn long_float_transforms_along_a_middle_axis(#[values(Fft, Rfft, Irfft, Fwht)] op: Op) {
    let call = Call::new(op, 1 << 16).along(1);
    let input = call.random_input(&[2, 1 << 16, 3]);
    let actual = call.on_device::<3>(&input, &device());
    assert_close(&actual, &call.on_cpu(&input), TOLERANCE, "middle axis");
}

#[rstest]
fn long_rows_are_padded_and_cut(
    #[values(Fft, Rfft, Irfft)] op: Op,
    #[values(20_001, 70_001)] input_len: usize,
) {
    let call = Call::new(op, 1 << 16);
    let input = random_parts(op.input_parts(), &[3, input_len], 1);
    let actual = call.on_device::<2>(&input, &device());
    assert_close(&actual, &call.on_cpu(&input), TOLERANCE, "resized");
}

#[rstest]
fn float_transforms_of_views(
    #[values(Fft, Rfft, Irfft, Fwht)] op: Op,
    #[values(Transposed, Flipped, Stepped, Offset, BroadcastRows, BroadcastValues)] view: View,
) {
    let (call, len) = (Call::new(op, N), op.input_len(N));
    let bases = random_parts(op.input_parts(), &view.base_shape(len), 1);
    let views = || {
        bases
            .iter()
            .map(|base| view.of(upload(base, &device()), len))
    };
    let expected = call.by_definition(&download_parts(views()));
    let actual = download_parts(call.on_tensors(views().collect()));
    assert_close(&actual, &expected, TOLERANCE, "view");
}

#[rstest]
#[case(Fft, Transposed)]
#[case(Rfft, Offset)]
#[case(Irfft, BroadcastRows)]
fn transforms_of_views_along_both_axes(#[case] op: Op, #[case] view: View) {
    let (call, len) = (NdCall::new(op, &[0, 1], None), op.input_len(12));
    let bases = upload_parts(&call.random_input(&view.base_shape(len)), &device());
    let views = Vec::from_iter(bases.into_iter().map(|base| view.of(base, len)));
    let expected = call.by_definition(&download_parts(views.clone()));
    assert_close(
        &download_parts(call.on_tensors(views)),
        &expected,
        TOLERANCE,
        "view",
    );
}

#[rstest]
fn the_two_parts_may_be_laid_out_differently(#[values(Fft, Irfft)] op: Op) {
    let (call, len) = (Call::new(op, N), op.input_len(N));
    let part = |view: View| view.of(upload(&random(&view.base_shape(len), 1), &device()), len);
    let parts = vec![part(Offset), part(Transposed)];
    let expected = call.by_definition(&download_parts(parts.clone()));
    assert_close(
        &download_parts(call.on_tensors(parts)),
        &expected,
        TOLERANCE,
        "parts",
    );
}

/// A GPU slices without a copy only at offsets that are multiples of 512 bytes, as in the second
/// case, whose columns also take more than one pass on any device.
#[rstest]
#[case(Fft, [4096, 1028], 0..1024)]
#[case(Fwht, [4096, 1028], 0..1024)]
#[case(Fft, [16_384, 384], 128..256)]
#[case(Rfft, [16_384, 384], 128..256)]
#[case(Fwht, [16_384, 384], 128..256)]
fn the_row_pitch_holds_in_every_pass(
    #[case] op: Op,
    #[case] shape: [usize; 2],
    #[case] columns: Range<usize>,
) {
    let call = Call::new(op, shape[0]).along(0);
    let wide = upload_parts::<2>(&call.random_input(&shape), &device());
    let cut = |part: Tensor<2>| part.slice(s![.., columns.clone()]);
    let cut: Vec<_> = wide.into_iter().map(cut).collect();
    let expected = call.on_cpu(&download_parts(cut.clone()));
    let actual = download_parts(call.on_tensors(cut));
    assert_close(&actual, &expected, TOLERANCE, "pitch");
}

#[test]
fn the_row_pitch_holds_in_every_pass_of_an_ntt() {
    let (n, (p, _)) = (16_384, BABY_BEAR_FIELD);
    let ntt = NttConfig::new(n, p).init().unwrap();
    let wide = modular::upload::<2>(&modular::residues(&[n, 384], p, 1), &device());
    let cut = wide.slice(s![.., 128..256]);
    let expected = cpu::ntt::forward(&ntt, &modular::download(cut.clone()), 0);
    assert_same(&modular::download(ntt.forward(cut, 0)), &expected, "pitch");
}

#[rstest]
fn ntt_along_any_axis(#[values(0, 1, 2, -1, -3)] dim: isize) {
    let (p, _) = BABY_BEAR_FIELD;
    let ntt = NttConfig::new(N, p).init().unwrap();
    let axis = Axis(dim.rem_euclid(3) as usize);
    let mut shape = [2, 3, 5];
    shape[axis.index()] = N;
    let [a, b] = [1, 2].map(|seed| modular::residues(&shape, p, seed));
    let upload = |x| modular::upload::<3>(x, &device());

    let spectrum = modular::transform(&a, axis, Kind::Cyclic, BABY_BEAR_FIELD);
    assert_same(
        &modular::download(ntt.forward(upload(&a), dim)),
        &spectrum,
        "forward",
    );
    assert_same(
        &modular::download(ntt.inverse(upload(&spectrum), dim)),
        &a,
        "inverse",
    );
    let product = modular::download(ntt.multiply(upload(&a), upload(&b), dim));
    assert_same(
        &product,
        &modular::product(&a, &b, axis, Kind::Cyclic, p),
        "multiply",
    );
}

#[test]
fn a_long_ntt_along_a_middle_axis() {
    let (n, (p, _)) = (1 << 16, BABY_BEAR_FIELD);
    let ntt = NttConfig::new(n, p).init().unwrap();
    let x = modular::residues(&[2, n, 3], p, 1);
    let spectrum = ntt.forward(modular::upload::<3>(&x, &device()), 1);
    let expected = cpu::ntt::forward(&ntt, &x, 1);
    assert_same(&modular::download(spectrum.clone()), &expected, "forward");
    assert_same(&modular::download(ntt.inverse(spectrum, 1)), &x, "inverse");
}

#[test]
fn a_long_product_along_a_middle_axis_broadcasts() {
    let (n, (p, _)) = (1 << 16, BABY_BEAR_FIELD);
    let ntt = NttConfig::new(n, p).init().unwrap();
    let (a, b) = (
        modular::residues(&[2, n, 3], p, 1),
        modular::residues(&[1, n, 1], p, 2),
    );
    let upload = |x| modular::upload::<3>(x, &device());
    let product = modular::download(ntt.multiply(upload(&a), upload(&b), 1));
    assert_same(&product, &cpu::ntt::multiply(&ntt, &a, &b, 1), "multiply");

    // On a CPU device the comparison above is of the CPU path with itself.
    let point = modular::point_of_bin(12_345, n, Kind::Cyclic, BABY_BEAR_FIELD);
    let values = |x: &ArrayD<u64>| x.map_axis(Axis(1), |row| modular::evaluate(row, point, p));
    assert_same(&values(&product), &(values(&a) * values(&b) % p), "values");
}

#[rstest]
fn ntt_of_views(
    #[values(Transposed, Flipped, Stepped, Offset, BroadcastRows, BroadcastValues)] view: View,
) {
    let (p, _) = BABY_BEAR_FIELD;
    let ntt = NttConfig::new(N, p).init().unwrap();
    let base = modular::residues(&view.base_shape(N), p, 1);
    let viewed = || view.of(modular::upload(&base, &device()), N);
    let (a, b) = (
        modular::download(viewed()),
        modular::residues(&[6, N], p, 2),
    );

    let spectrum = modular::transform(&a, Axis(1), Kind::Cyclic, BABY_BEAR_FIELD);
    assert_same(
        &modular::download(ntt.forward(viewed(), 1)),
        &spectrum,
        "forward",
    );
    let product = modular::download(ntt.multiply(viewed(), modular::upload(&b, &device()), 1));
    assert_same(
        &product,
        &modular::product(&a, &b, Axis(1), Kind::Cyclic, p),
        "multiply",
    );
}
