//! Sums of products modulo a prime, which are reduced only once.

use super::modulus::Modulus;
use crate::cpu::Word;

/// The arithmetic of one prime, of any size, in 64-bit words.
#[derive(Clone, Copy)]
pub(super) struct Lazy(pub Modulus<u64>);

impl Lazy {
    pub fn new(prime: u64) -> Self {
        Self(Modulus::new(prime))
    }

    /// Any integer, taken to \[0, p). A negative one has more bits than any p that its type holds.
    #[inline(always)]
    pub fn residue<I: Word>(self, word: I) -> u64 {
        match word.wrapped() {
            residue if residue < self.0.prime => residue,
            _ => self.0.residue(word),
        }
    }

    /// The sum of `terms` in \[0, p). Each is below p·2^64.
    #[inline(always)]
    pub fn sum(self, terms: impl Iterator<Item = u128>) -> u64 {
        let (modulus, bound) = (self.0, u128::from(self.0.prime) << 64);
        let add = |sum: u128, term: u128| match sum.overflowing_sub(bound - term) {
            (less, false) => less,
            (less, true) => less.wrapping_add(bound),
        };
        let sum = terms.fold(0, add);
        let low = modulus.montgomery(sum as u64, modulus.r);
        modulus.add(modulus.times_r((sum >> 64) as u64), low)
    }
}

#[inline(always)]
pub(super) fn product(a: u64, b: u64) -> u128 {
    u128::from(a) * u128::from(b)
}
