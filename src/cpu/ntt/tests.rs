//! Each class of arithmetic against u128, in single words and in vectors.

mod transforms;

use std::iter::repeat_n;
use std::mem::MaybeUninit;

use butterfly_plan::field;
use butterfly_plan::op::{Direction, Limb};
use bytemuck::cast_slice;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::arithmetic::{Arithmetic, Full, Goldilocks, Lazy, Tight};
use super::butterflies::{Place, Route, splat};
use super::dispatch::{Step, Transform};
use super::lanes::{Lanes, MIN_TILE_BYTES, Residue, Scalar, WideLanes};
use super::modulus::{Class, Modulus};
use super::twiddles::Twiddles;
#[cfg(target_arch = "x86_64")]
use super::{avx2, avx512, modulus::FUSED_RANGE};
use super::{reversal, transform};
use crate::cpu::Word;
#[cfg(target_arch = "x86_64")]
use crate::cpu::avx512::{Avx512, Ifma};
use crate::cpu::tests::primes::{boundary_primes, limb};
use crate::cpu::threads::lines;
use crate::ntt::{BABY_BEAR, GOLDILOCKS};

const LAZY_WIDE: u64 = 0x0fff_ffff_fffc_0001;

/// 32 values below `bound`: the edges of each multiple of p and of a half word, then random ones.
fn samples(p: u64, bound: u128, rng: &mut StdRng) -> Vec<u64> {
    let p = u128::from(p);
    let edges = [1, p, 2 * p, 3 * p, 1 << 32, bound].into_iter();
    let edges = edges
        .flat_map(|edge| [edge - 1, edge])
        .filter(|&x| x < bound);
    let random = std::iter::repeat_with(|| rng.random_range(0..bound));
    edges.chain(random).take(32).map(|x| x as u64).collect()
}

fn vectors<L: Lanes>(values: &[u64]) -> Vec<L::Vector> {
    let words: Vec<_> = values.iter().map(|&x| L::Word::from_low(x)).collect();
    cast_slice(&words).to_vec()
}

/// Asserts that each lane is below `bound` and congruent to what is `expected` of its index.
#[track_caller]
fn assert_lanes<L: Lanes>(
    found: &[L::Vector],
    p: u64,
    bound: u128,
    expected: impl Fn(usize) -> u128,
) {
    for (index, &word) in cast_slice::<_, L::Word>(found).iter().enumerate() {
        let word: u64 = word.into();
        assert!(u128::from(word) < bound, "{word} is out of range for {p}");
        assert_eq!(
            u128::from(word % p),
            expected(index) % u128::from(p),
            "p = {p}"
        );
    }
}

/// The modulus for lanes that multiply any value of `bits` bits.
fn modulus_for<W: Residue>(p: u64, bits: u32) -> Modulus<W> {
    match bits == W::BITS {
        true => Modulus::new(p),
        false => Modulus::new(p).fused(),
    }
}

/// `ranges` are the forward and the inverse working ranges, in multiples of p. The lanes multiply
/// any value of `bits` bits.
fn check_arithmetic<L: Lanes, A: Arithmetic<L>>(lanes: L, p: u64, ranges: [u128; 2], bits: u32) {
    let rng = &mut StdRng::seed_from_u64(p);
    let modulus = modulus_for::<L::Word>(p, bits);
    let (arithmetic, q) = (A::new(lanes, modulus.prime), u128::from(p));
    for w in samples(p, q, rng).into_iter().filter(|&w| w > 0) {
        let factor = splat(lanes, modulus.factor(modulus.times_r(L::Word::from_low(w))));
        let times_w = |x: u128| x % q * u128::from(w) % q;

        let any = samples(p, 1 << bits, rng);
        let mut products = vectors::<L>(&any);
        products
            .iter_mut()
            .for_each(|x| *x = arithmetic.mul(*x, factor));
        assert_lanes::<L>(&products, p, q, |i| times_w(any[i].into()));

        for (is_forward, bound) in [(true, ranges[0] * q), (false, ranges[1] * q)] {
            let values = samples(p, bound, rng);
            for &b in &values {
                let partner = lanes.repeat(&[L::Word::from_low(b)]);
                let butterfly = |a| -> (L::Vector, L::Vector) {
                    match is_forward {
                        true => arithmetic.forward([a, partner], factor).into(),
                        false => arithmetic.inverse([a, partner], factor).into(),
                    }
                };
                let (mut low, high): (Vec<_>, Vec<_>) =
                    vectors::<L>(&values).into_iter().map(butterfly).unzip();
                let (a, b) = (|i: usize| u128::from(values[i]), u128::from(b));
                if is_forward {
                    assert_lanes::<L>(&low, p, bound, |i| a(i) + times_w(b));
                    assert_lanes::<L>(&high, p, bound, |i| a(i) + q - times_w(b));
                    arithmetic.normalize(&mut low);
                    assert_lanes::<L>(&low, p, q, |i| a(i) + times_w(b));
                    let last = |a| arithmetic.last_forward([a, partner], factor).into();
                    let (low, high): (Vec<_>, Vec<_>) = vectors::<L>(&values)
                        .into_iter()
                        .map::<(_, _), _>(last)
                        .unzip();
                    assert_lanes::<L>(&low, p, q, |i| a(i) + times_w(b));
                    assert_lanes::<L>(&high, p, q, |i| a(i) + q - times_w(b));
                } else {
                    assert_lanes::<L>(&low, p, bound, |i| a(i) + b);
                    assert_lanes::<L>(&high, p, bound, |i| times_w(a(i) + bound - b));
                }
            }
        }
    }
}

fn check_classes<L: Lanes>(lanes: L) {
    let fits = |p: &u64| p.ilog2() < L::Word::BITS;
    for p in boundary_primes(2).into_iter().filter(fits) {
        match Modulus::<L::Word>::new(p).class {
            Class::Fused => unreachable!("no modulus begins in this class"),
            Class::Lazy => check_arithmetic::<L, Lazy<L>>(lanes, p, [4, 2], L::Word::BITS),
            Class::Tight => check_arithmetic::<L, Tight<L>>(lanes, p, [1, 1], L::Word::BITS),
            Class::Full | Class::Goldilocks => {
                check_arithmetic::<L, Full<L>>(lanes, p, [1, 1], L::Word::BITS)
            }
        }
    }
}

fn check_wide_classes<L: WideLanes>(lanes: L) {
    check_classes(lanes);
    check_arithmetic::<L, Goldilocks<L>>(lanes, GOLDILOCKS, [1, 1], 64);
}

#[test]
fn butterflies_match_u128_and_keep_their_ranges() {
    check_classes(Scalar::<u32>::default());
    check_wide_classes(Scalar::<u64>::default());
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = pulp::x86::V3::try_new() {
        check_classes(avx2::Narrow(simd));
        check_wide_classes(avx2::Wide(simd));
    }
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = Avx512::try_new() {
        check_classes(avx512::Narrow(simd));
        check_wide_classes(avx512::Wide(simd));
    }
    #[cfg(target_arch = "x86_64")]
    if let Some(lanes) = Ifma::try_new().map(avx512::Fused) {
        for p in boundary_primes(2) {
            match FUSED_RANGE / p {
                0 | 1 => {}
                2 | 3 => check_arithmetic::<_, Tight<_>>(lanes, p, [1, 1], 52),
                _ => check_arithmetic::<_, Lazy<_>>(lanes, p, [4, 2], 52),
            }
            if p < 1 << 62 {
                check_arithmetic::<_, Lazy<_>>(avx512::Estimated(lanes.0), p, [4, 2], 64);
            }
        }
    }
}
