//! Arithmetic modulo an odd prime p below 2^31, without branches, so that loops over it vectorise.

use crate::cpu::Word;

/// A constant factor w in \[0, p), prepared for Shoup's multiplication.
#[derive(Clone, Copy, Debug)]
pub(super) struct Factor<T = u32> {
    pub value: T,
    /// ⌊w·2^32 / p⌋.
    pub quotient: T,
}

/// p, and the constants that reduce by it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Modulus {
    pub prime: u32,
    /// 1/p mod 2^32.
    prime_inverse: u32,
    one: Factor,
    two_to_32: Factor,
}

impl Modulus {
    pub fn new(prime: u64) -> Self {
        assert!(prime < 1 << 31, "the modulus {prime} was not checked");
        let prime = prime as u32;
        // p is its own inverse to 3 bits, and each Newton step doubles them.
        let newton = |x: u32, _| x.wrapping_mul(2u32.wrapping_sub(prime.wrapping_mul(x)));
        Self {
            prime,
            prime_inverse: (0..4).fold(prime, newton),
            one: prepare(1, prime),
            two_to_32: prepare(((1u64 << 32) % u64::from(prime)) as u32, prime),
        }
    }

    /// `value` is in \[0, p).
    #[inline]
    pub fn factor(self, value: u32) -> Factor {
        prepare(value, self.prime)
    }

    /// The factor that undoes the division in [`Self::montgomery`].
    pub fn two_to_32(self) -> Factor {
        self.two_to_32
    }

    /// From \[0, 2p) to \[0, p). Below p the difference wraps round, and the minimum drops it.
    #[inline(always)]
    fn reduce(self, value: u32) -> u32 {
        value.min(value.wrapping_sub(self.prime))
    }

    /// From (-p, p), wrapped, to \[0, p).
    #[inline(always)]
    fn lift(self, value: u32) -> u32 {
        value.min(value.wrapping_add(self.prime))
    }

    /// The operands and the result are in \[0, p).
    #[inline(always)]
    pub fn add(self, a: u32, b: u32) -> u32 {
        self.reduce(a.wrapping_add(b))
    }

    /// The operands and the result are in \[0, p).
    #[inline(always)]
    pub fn sub(self, a: u32, b: u32) -> u32 {
        self.lift(a.wrapping_sub(b))
    }

    /// a·w in \[0, p), for any `a`. The estimated quotient is at most one short.
    #[inline(always)]
    pub fn mul(self, a: u32, factor: Factor) -> u32 {
        let multiple = high_product(a, factor.quotient).wrapping_mul(self.prime);
        self.reduce(a.wrapping_mul(factor.value).wrapping_sub(multiple))
    }

    /// a·b / 2^32 in \[0, p), for operands in \[0, p).
    #[inline(always)]
    pub fn montgomery(self, a: u32, b: u32) -> u32 {
        let quotient = a.wrapping_mul(b).wrapping_mul(self.prime_inverse);
        self.sub(high_product(a, b), high_product(quotient, self.prime))
    }

    /// Any integer, taken to \[0, p).
    #[inline(always)]
    pub fn residue<I: Word>(self, word: I) -> u32 {
        let bits = word.wrapped();
        let low = self.mul(bits as u32, self.one);
        let high = (bits >> 32) as u32;
        match (size_of::<I>(), I::IS_SIGNED) {
            (4, false) => low,
            // The high half is 0 or -1.
            (4, true) => self.sub(low, high & self.two_to_32.value),
            (_, false) => self.add(low, self.mul(high, self.two_to_32)),
            (_, true) => {
                let magnitude = self.mul((high as i32).unsigned_abs(), self.two_to_32);
                match (high as i32) < 0 {
                    true => self.sub(low, magnitude),
                    false => self.add(low, magnitude),
                }
            }
        }
    }
}

#[inline]
fn prepare(value: u32, prime: u32) -> Factor {
    let quotient = ((u64::from(value) << 32) / u64::from(prime)) as u32;
    Factor { value, quotient }
}

#[inline(always)]
fn high_product(a: u32, b: u32) -> u32 {
    (u64::from(a).wrapping_mul(u64::from(b)) >> 32) as u32
}
