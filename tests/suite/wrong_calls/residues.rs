//! Wrong calls to the arithmetic around an NTT.

use std::fmt::Debug;

use burn_butterfly::Error;
use burn_butterfly::ntt::Domain::{Coefficients, Spectrum};
use burn_butterfly::ntt::{GOLDILOCKS, Kind, Rns, negacyclic_multiply};

use super::*;

fn limb(n: usize, p: u64, kind: Kind) -> Ntt {
    NttConfig::new(n, p).with_kind(kind).init().unwrap()
}

fn base(n: usize, primes: &[u64]) -> Rns {
    Rns::new(&Vec::from_iter(
        primes.iter().map(|&p| limb(n, p, Kind::Negacyclic)),
    ))
    .unwrap()
}

#[track_caller]
fn assert_error<T: Debug>(result: Result<T, Error>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn subsets() {
    let rns = base(4, &[17, 97]);
    assert_error(rns.subset(0..0), "names no limb");
    assert_error(
        rns.subset(0..usize::MAX),
        "no limb 2: an index must be below 2",
    );
    assert_error(rns.subset(std::iter::repeat(1)), "limb 1 twice");
}

#[test]
fn unlike_bases() {
    let (rns, twice, x) = (base(4, &[17, 97]), base(4, &[17, 17]), || ints([2, 4]));
    assert_error(
        rns.convert(x(), 0, &base(8, &[113])),
        "n = 4, and `onto` has n = 8",
    );
    assert_error(twice.convert(x(), 0, &rns), "the prime 17 in limbs 0 and 1");
    assert_error(
        twice.rescale(x(), Spectrum, 1, 0),
        "the prime 17 in limbs 0 and 1",
    );
    assert_error(
        rns.convert_digits(ints([1, 2]), 0, 0, 1, &rns),
        "`digit_len` = 0",
    );
    assert_error(
        base(4, &[17]).rescale(ints([1, 4]), Spectrum, 1, 0),
        "drop 1 of its 1 limbs",
    );
    for count in [0, 2, usize::MAX] {
        assert_error(
            rns.mod_down(x(), count, Coefficients, 1, 0),
            &format!("drop {count} of its 2"),
        );
    }
}

#[test]
fn exponents_that_give_no_automorphism() {
    for k in [0, 2, -4, i64::MIN] {
        let cause = format!("k = {k} is no automorphism: k must be odd");
        assert_error(ntt().automorphism(ints([1, 8]), k, Spectrum, 1), &cause);
    }
    let coset = limb(4, 17, Kind::Coset(3));
    assert_error(
        coset.automorphism(ints([1, 4]), 3, Coefficients, 1),
        "modulo 17 is on a coset",
    );
    let mixed = Rns::new(&[limb(4, 17, Kind::Cyclic), limb(4, 97, Kind::Negacyclic)]).unwrap();
    assert_error(
        mixed.automorphism(ints([2, 4]), 3, Spectrum, 1, 0),
        "limbs 0 and 1 differ in `Kind`",
    );
}

#[test]
fn operands_of_the_wrong_shape_or_dtype() {
    let (rns, x) = (base(4, &[17, 97]), || ints([2, 4]));
    assert_refused(
        || rns.scale_mod(x(), &[1, 2, 3], 0),
        &["Rns::scale_mod:", "3 values", "2 limbs"],
    );
    assert_refused(
        || rns.neg_mod(x(), 1),
        &["Rns::neg_mod:", "number of limbs, 2"],
    );
    assert_refused(
        || rns.sum_mod(x(), -2, 0),
        &["Rns::sum_mod:", "both name axis 0"],
    );
    assert_refused(
        || rns.dot_mod(x(), ints([2, 3]), 1, 0),
        &["Rns::dot_mod:", "broadcast"],
    );
    assert_refused(
        || rns.automorphism(ints([2, 8]), 3, Spectrum, 1, 0),
        &["Rns::automorphism:", "n = 4"],
    );
    assert_refused(
        || rns.rescale(ints([2, 8]), Coefficients, 1, 0),
        &["Rns::rescale:", "n = 4"],
    );
    assert_refused(
        || rns.rescale(ints([3, 4]), Spectrum, 1, 0),
        &["Rns::rescale:", "number of limbs, 2"],
    );
    assert_refused(
        || rns.convert_digits(x(), 1, 1, 0, &rns),
        &["`digit_dim` = 1", "length 1"],
    );
    assert_refused(
        || rns.convert(x(), 0, &base(4, &[GOLDILOCKS])),
        &["Rns::convert:", "I32", "too narrow"],
    );
    let vast = || ntt().dot_mod(ints([1 << 19, 1]), ints([1, 1 << 19]), 1);
    assert_refused(vast, &["Ntt::dot_mod:", "2^36"]);
    for [a, b] in [[6, 6], [4, 8], [0, 0]] {
        let phrases = [
            "ntt::negacyclic_multiply:",
            "the same length, a power of two",
        ];
        assert_refused(
            || negacyclic_multiply(ints([1, a]), ints([1, b]), 1),
            &phrases,
        );
    }
}
