//! Every power of two from 1 to 2^24, against the CPU path.

use burn_butterfly::cpu;
use burn_butterfly::ntt::{Kind, NttConfig};
use ndarray::Axis;
use rstest::rstest;

use crate::support::modular::{self, BABY_BEAR_FIELD, assert_same, evaluate};
use crate::support::{Op::*, *};

/// An odd batch, so that the last cube is not full, while memory allows.
fn shape(log_n: u32) -> [usize; 2] {
    [if log_n <= 18 { 3 } else { 1 }, 1 << log_n]
}

#[rstest]
fn float_transforms_and_their_inverses(
    #[values(Fft, Rfft, Fwht)] op: Op,
    #[values(
        0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24
    )]
    log_n: u32,
) {
    let (forward, inverse) = (
        Call::new(op, 1 << log_n),
        Call::new(op.inverse(), 1 << log_n),
    );
    let signal = forward.random_input(&shape(log_n));
    let spectrum = forward.on_cpu(&signal);

    let device = device();
    assert_close(
        &forward.on_device::<2>(&signal, &device),
        &spectrum,
        TOLERANCE,
        "forward",
    );
    assert_close(
        &inverse.on_device::<2>(&spectrum, &device),
        &signal,
        TOLERANCE,
        "inverse",
    );
}

#[rstest]
fn ntt_and_its_inverse(
    #[values(
        0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24
    )]
    log_n: u32,
) {
    let (n, (p, _)) = (1 << log_n, BABY_BEAR_FIELD);
    let ntt = NttConfig::new(n, p).init().unwrap();
    let x = modular::residues(&shape(log_n), p, 1);

    let on_device = ntt.forward(modular::upload::<2>(&x, &device()), -1);
    let spectrum = modular::download(on_device.clone());
    assert_same(&spectrum, &cpu::ntt::forward(&ntt, &x, -1), "forward");
    assert_same(
        &modular::download(ntt.inverse(on_device, -1)),
        &x,
        "inverse",
    );

    // On a CPU device the comparison above is of the CPU path with itself.
    let (row, k) = (
        x.lanes(Axis(1)).into_iter().next().unwrap(),
        (n / 3) | (n / 2),
    );
    let point = modular::point_of_bin(k, n, Kind::Cyclic, BABY_BEAR_FIELD);
    assert_eq!(spectrum[[0, k]], evaluate(row, point, p));
}

/// At a root of the ring's modulus a product's value is the product of the values, and any one
/// wrong coefficient changes it. Products compile slowly, so they take fewer lengths.
#[rstest]
fn ntt_products(#[values(0, 1, 3, 6, 9, 12, 13, 15, 16, 20, 24)] log_n: u32) {
    let (n, (p, _)) = (1 << log_n, BABY_BEAR_FIELD);
    let kind = [Kind::Negacyclic, Kind::Cyclic][log_n as usize % 2];
    let ntt = NttConfig::new(n, p).with_kind(kind).init().unwrap();
    let [a, b] = [1, 2].map(|seed| modular::residues(&shape(log_n), p, seed));
    let upload = |x| modular::upload::<2>(x, &device());

    let product = modular::download(ntt.multiply(upload(&a), upload(&b), -1));
    assert!(product.iter().all(|&coefficient| coefficient < p));
    let point = modular::point_of_bin((n / 3) | 1, n, kind, BABY_BEAR_FIELD);
    for ((a, b), product) in a.rows().into_iter().zip(b.rows()).zip(product.rows()) {
        let expected = evaluate(a, point, p) * evaluate(b, point, p) % p;
        assert_eq!(evaluate(product, point, p), expected);
    }
}
