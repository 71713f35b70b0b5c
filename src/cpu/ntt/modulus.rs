//! Arithmetic that is right for every odd prime p below R, one residue at a time.
//!
//! The Montgomery form of x is x·R mod p. Only constants are kept in it, never a row.

use super::lanes::{Lanes, Residue, Scalar};
use crate::cpu::Word;

/// 2^64 - 2^32 + 1.
const GOLDILOCKS: u64 = 0xffff_ffff_0000_0001;
/// What a 52-bit product reads of each word is below this.
pub(super) const FUSED_RANGE: u64 = 1 << 52;

/// Which [`Arithmetic`](super::arithmetic::Arithmetic) suits a prime.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Class {
    /// p < R/4.
    Lazy,
    /// p < R/2.
    Tight,
    /// p < 2^51 in 64-bit words, for vectors with 52-bit products. Only [`Modulus::fused`] gives it.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    Fused,
    Full,
    Goldilocks,
}

/// A constant factor w, as [`Modulus::factor`] prepares it for a class.
#[derive(Clone, Copy, Debug)]
pub(super) struct Factor<T> {
    /// w in the lazy, tight and fused classes, and its Montgomery form in the others.
    pub value: T,
    /// ⌊w·R / p⌋ in the lazy and tight classes, ⌊w·2^52 / p⌋ in the fused one, and `value` / p
    /// mod R in the others.
    pub quotient: T,
}

/// Whether residues of `prime` go in 32-bit words.
pub(super) fn is_narrow(prime: u64) -> bool {
    prime < 1 << 32
}

/// p, and the constants that reduce by it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Modulus<W> {
    pub prime: W,
    pub class: Class,
    /// R mod p: the Montgomery form of 1.
    pub r: W,
    /// R² mod p.
    r_squared: W,
    /// 1/p mod R.
    prime_inverse: W,
}

impl<W: Residue> Modulus<W> {
    pub fn new(prime: u64) -> Self {
        let spare_bits = W::BITS.checked_sub(prime.ilog2() + 1);
        let class = match spare_bits.expect("the prime fits the word") {
            0 if prime == GOLDILOCKS => Class::Goldilocks,
            0 => Class::Full,
            1 => Class::Tight,
            _ => Class::Lazy,
        };
        // p is its own inverse to 3 bits, and each Newton step doubles them.
        let newton = |x: u64, _| x.wrapping_mul(2u64.wrapping_sub(prime.wrapping_mul(x)));
        let times_r = |x: u64| ((u128::from(x) << W::BITS) % u128::from(prime)) as u64;
        let r = times_r(1);
        Self {
            prime: W::from_low(prime),
            class,
            r: W::from_low(r),
            r_squared: W::from_low(times_r(r)),
            prime_inverse: W::from_low((0..5).fold(prime, newton)),
        }
    }

    /// The same, with factors for 52-bit products.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
    pub fn fused(self) -> Self {
        assert!(W::BITS == 64 && self.prime.into() < FUSED_RANGE / 2);
        Self {
            class: Class::Fused,
            ..self
        }
    }

    /// The operands and the result are in \[0, p).
    #[inline(always)]
    pub fn add(self, a: W, b: W) -> W {
        // As a difference, since a sum may not fit the word.
        self.sub(a, self.prime.wrapping_sub(b))
    }

    /// a - b in \[0, p), for a in \[0, p) and b in \[0, p\].
    #[inline(always)]
    pub fn sub(self, a: W, b: W) -> W {
        let borrowed = Scalar::default().if_less(a, b, self.prime);
        a.wrapping_sub(b).wrapping_add(borrowed)
    }

    /// a·b / R in \[0, p), for any a, and b in \[0, p).
    #[inline(always)]
    pub fn montgomery(self, a: W, b: W) -> W {
        let [low, high] = a.wide_product(b);
        let [_, multiple] = low
            .wrapping_mul(self.prime_inverse)
            .wide_product(self.prime);
        self.sub(high, multiple)
    }

    /// a·R in \[0, p), for any a.
    #[inline(always)]
    pub fn times_r(self, a: W) -> W {
        self.montgomery(a, self.r_squared)
    }

    /// The Montgomery form of 1/n, for an n that divides p - 1, which makes 1/n equal -(p - 1)/n.
    pub fn reciprocal_form(self, n: usize) -> W {
        let prime: u64 = self.prime.into();
        self.times_r(W::from_low(prime - (prime - 1) / n as u64))
    }

    /// Prepares the factor whose Montgomery form, in \[1, p), is `form`.
    #[inline(always)]
    pub fn factor(self, form: W) -> Factor<W> {
        let quotient = form.wrapping_mul(self.prime_inverse);
        match self.class {
            // w·R = ⌊w·R / p⌋·p + form. Its low word gives the quotient and its high word w, so
            // nothing is divided.
            Class::Lazy | Class::Tight | Class::Fused => {
                let quotient = W::default().wrapping_sub(quotient);
                let [_, high] = quotient.wide_product(self.prime);
                let value = high.wrapping_add(W::from_low(1));
                let quotient = match self.class {
                    Class::Fused => W::from_low(quotient.into() >> (64 - FUSED_RANGE.ilog2())),
                    _ => quotient,
                };
                Factor { value, quotient }
            }
            Class::Full | Class::Goldilocks => Factor {
                value: form,
                quotient,
            },
        }
    }

    /// Any integer, taken to \[0, p).
    #[inline(always)]
    pub fn residue<I: Word>(self, word: I) -> W {
        let bits = word.wrapped();
        let mut residue = self.montgomery(W::from_low(bits), self.r);
        // What the bits of a negative number exceed it by.
        let mut excess = self.r;
        if size_of::<I>() > size_of::<W>() {
            residue = self.add(residue, self.times_r(W::from_low(bits >> 32)));
            excess = self.r_squared;
        }
        match I::IS_SIGNED && (bits as i64) < 0 {
            true => self.sub(residue, excess),
            false => residue,
        }
    }
}
