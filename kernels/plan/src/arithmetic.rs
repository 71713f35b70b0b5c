//! Which modular arithmetic a kernel is compiled for.

use crate::Element;
use crate::field::{self, GOLDILOCKS};

/// How much of a word a prime p leaves free, which decides how its residues are reduced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// 16p fits a word of 64 bits.
    Spacious,
    /// 4p fits a word.
    Roomy,
    /// 2p fits a word.
    Tight,
    /// Any odd p.
    Full,
    /// As `Full`, with a reduction that needs no multiplication.
    Goldilocks,
}

impl Class {
    /// Whether a word holds the sum of two residues.
    pub fn has_spare_bit(self) -> bool {
        matches!(self, Self::Spacious | Self::Roomy | Self::Tight)
    }
}

/// The arithmetic that a kernel is compiled for. It serves every smaller prime too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Arithmetic {
    /// 32 or 64.
    pub bits: u32,
    /// How residues are reduced.
    pub class: Class,
}

impl Arithmetic {
    /// The fastest that serves all of `primes`.
    pub fn serving(mut primes: impl Iterator<Item = u64> + Clone) -> Self {
        let used = u64::BITS - primes.clone().max().unwrap_or(0).leading_zeros();
        let bits = if used <= 32 { 32 } else { 64 };
        let class = match bits - used {
            0 if primes.all(|prime| prime == GOLDILOCKS) => Class::Goldilocks,
            0 => Class::Full,
            1 => Class::Tight,
            4.. if bits == 64 => Class::Spacious,
            _ => Class::Roomy,
        };
        Self { bits, class }
    }

    /// The type of its words.
    pub fn word(self) -> Element {
        match self.bits {
            32 => Element::U32,
            _ => Element::U64,
        }
    }

    /// A residue as a constant factor for Shoup's or Montgomery's multiplication, in the low bits
    /// of two words.
    pub fn multiplier(self, value: u64, prime: u64) -> [u64; 2] {
        if self.class.has_spare_bit() {
            let quotient = (u128::from(value) << self.bits) / u128::from(prime);
            [value, quotient as u64]
        } else {
            let lifted = field::shifted(value, self.bits, prime);
            [lifted, lifted.wrapping_mul(field::word_inverse(prime))]
        }
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case(&[3], 32, Class::Roomy)]
    #[case(&[(1 << 30) - 35], 32, Class::Roomy)]
    #[case(&[(1 << 30) + 3], 32, Class::Tight)]
    #[case(&[(1 << 31) + 11], 32, Class::Full)]
    #[case(&[17, (1 << 32) + 15], 64, Class::Spacious)]
    #[case(&[(1 << 60) - 93], 64, Class::Spacious)]
    #[case(&[(1 << 60) + 33], 64, Class::Roomy)]
    #[case(&[(1 << 62) + 135], 64, Class::Tight)]
    #[case(&[(1 << 63) + 29], 64, Class::Full)]
    #[case(&[GOLDILOCKS; 2], 64, Class::Goldilocks)]
    #[case(&[GOLDILOCKS, 17], 64, Class::Full)]
    fn the_largest_prime_picks_the_arithmetic(
        #[case] primes: &[u64],
        #[case] bits: u32,
        #[case] class: Class,
    ) {
        let found = Arithmetic::serving(primes.iter().copied());
        assert_eq!(found, Arithmetic { bits, class });
    }
}
