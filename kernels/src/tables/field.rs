//! The host's side of modular arithmetic: exact, and too slow for anything but tables.

/// 2^64 - 2^32 + 1.
const GOLDILOCKS: u64 = 0xffff_ffff_0000_0001;

/// The integers modulo an odd prime.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub prime: u64,
}

impl Field {
    pub fn multiply(self, a: u64, b: u64) -> u64 {
        (u128::from(a) * u128::from(b) % u128::from(self.prime)) as u64
    }

    pub fn power(self, base: u64, exponent: u64) -> u64 {
        let bits = (0..u64::BITS - exponent.leading_zeros()).rev();
        bits.fold(1, |power, bit| match exponent >> bit & 1 {
            0 => self.multiply(power, power),
            _ => self.multiply(self.multiply(power, power), base),
        })
    }

    pub fn inverse(self, value: u64) -> u64 {
        self.power(value, self.prime - 2)
    }

    /// `value`·2^`bits`.
    pub fn shifted(self, value: u64, bits: u32) -> u64 {
        ((u128::from(value) << bits) % u128::from(self.prime)) as u64
    }

    /// p⁻¹ modulo 2^64.
    pub fn word_inverse(self) -> u64 {
        // Each of Newton's steps doubles the correct low bits, from the three that p itself has.
        let refine = |x: u64, _| x.wrapping_mul(2u64.wrapping_sub(self.prime.wrapping_mul(x)));
        (0..5).fold(self.prime, refine)
    }
}

/// How much of a word a prime p leaves free, which decides how its residues are reduced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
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
        matches!(self, Self::Roomy | Self::Tight)
    }
}

/// The arithmetic that a kernel is compiled for. It serves every smaller prime too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arithmetic {
    /// 32 or 64.
    pub bits: u32,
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
            _ => Class::Roomy,
        };
        Self { bits, class }
    }

    pub fn bytes(self) -> usize {
        self.bits as usize / 8
    }

    /// A residue as a [`Multiplier`](crate::algebra::Multiplier), in the low bits of two words.
    pub fn multiplier(self, field: Field, value: u64) -> [u64; 2] {
        if self.class.has_spare_bit() {
            let quotient = (u128::from(value) << self.bits) / u128::from(field.prime);
            [value, quotient as u64]
        } else {
            let lifted = field.shifted(value, self.bits);
            [lifted, lifted.wrapping_mul(field.word_inverse())]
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
    #[case(&[17, (1 << 32) + 15], 64, Class::Roomy)]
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
