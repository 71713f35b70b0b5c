//! Each class of arithmetic against u128, in single words and in vectors.

use bytemuck::cast_slice;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::arithmetic::{Arithmetic, Full, Goldilocks, Lazy, Tight};
use super::butterflies::{self, splat};
use super::dispatch::Transform;
use super::lanes::{Lanes, Residue, Scalar, WideLanes};
use super::modulus::{Class, Modulus};
use super::reversal;
use super::twiddles::Twiddles;
use crate::cpu::tests::primes::{boundary_primes, limb};
use crate::map::Direction;
use crate::ntt::{BABY_BEAR, GOLDILOCKS, field};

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

/// `ranges` are the forward and the inverse working ranges, in multiples of p.
fn check_arithmetic<L: Lanes, A: Arithmetic<L>>(lanes: L, p: u64, ranges: [u128; 2]) {
    let rng = &mut StdRng::seed_from_u64(p);
    let modulus = Modulus::<L::Word>::new(p);
    let (arithmetic, q) = (A::new(lanes, modulus.prime), u128::from(p));
    for w in samples(p, q, rng).into_iter().filter(|&w| w > 0) {
        let factor = splat(lanes, modulus.factor(modulus.times_r(L::Word::from_low(w))));
        let times_w = |x: u128| x % q * u128::from(w) % q;

        let any = samples(p, 1 << L::Word::BITS, rng);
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
            Class::Lazy => check_arithmetic::<L, Lazy<L>>(lanes, p, [4, 2]),
            Class::Tight => check_arithmetic::<L, Tight<L>>(lanes, p, [1, 1]),
            Class::Full | Class::Goldilocks => check_arithmetic::<L, Full<L>>(lanes, p, [1, 1]),
        }
    }
}

fn check_wide_classes<L: WideLanes>(lanes: L) {
    check_classes(lanes);
    check_arithmetic::<L, Goldilocks<L>>(lanes, GOLDILOCKS, [1, 1]);
}

#[test]
fn butterflies_match_u128_and_keep_their_ranges() {
    check_classes(Scalar::<u32>::default());
    check_wide_classes(Scalar::<u64>::default());
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = pulp::x86::V3::try_new() {
        check_classes(super::avx2::Narrow(simd));
        check_wide_classes(super::avx2::Wide(simd));
    }
}

fn ramp<W: Residue>(len: usize, p: u64) -> Vec<W> {
    (0..len as u64)
        .map(|i| W::from_low(p - 1 - i * i))
        .collect()
}

fn check_portable<W: Transform, A: Arithmetic<Scalar<W>>>(p: u64) {
    for len in (1..14).map(|log| 1 << log) {
        let twiddles = Twiddles::<W>::new(limb(p, len, 7), len, Direction::Forward, len / 2);
        let (lanes, scale) = (Scalar::default(), W::from_low(5));
        let mut portable = ramp::<W>(len, p);
        let mut native = portable.clone();

        butterflies::forward::<_, A>(lanes, &mut portable, &twiddles);
        reversal::reverse_bits(lanes, &mut portable);
        butterflies::inverse::<_, A>(lanes, &mut portable, &twiddles, scale);
        W::forward(&mut native, &twiddles);
        W::reverse_bits(&mut native);
        W::inverse(&mut native, &twiddles, scale);
        assert!(portable == native, "n = {len}");
    }
}

#[test]
fn portable_code_gives_the_same_residues() {
    check_portable::<u32, Tight<_>>(BABY_BEAR);
    check_portable::<u64, Goldilocks<_>>(GOLDILOCKS);
}

fn check_unstored<W: Transform>(p: u64) {
    const LEN: usize = 1 << 15;
    for shift in [1, 7] {
        let [stored, made] = [LEN / 2, 4].map(|blocks| {
            let table = |direction| Twiddles::<W>::new(limb(p, LEN, shift), LEN, direction, blocks);
            let mut spectrum = ramp::<W>(LEN, p);
            W::forward(&mut spectrum, &table(Direction::Forward));
            let (mut back, inverse) = (spectrum.clone(), table(Direction::Inverse));
            let reciprocal = W::from_low(field::inverse(LEN as u64, p));
            W::inverse(&mut back, &inverse, inverse.modulus.times_r(reciprocal));
            assert!(back == ramp::<W>(LEN, p), "p = {p}");
            spectrum
        });
        assert!(stored == made, "p = {p}");
    }
}

#[test]
fn twiddles_made_on_the_way_equal_stored_ones() {
    check_unstored::<u32>(BABY_BEAR);
    check_unstored::<u64>(0x0fff_ffff_fffc_0001);
    check_unstored::<u64>(GOLDILOCKS);
}
