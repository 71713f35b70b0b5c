//! Arithmetic modulo an odd prime p below 2^31, in 32-bit words.
//!
//! Values are reduced lazily, against a bound B: 2p when 4p fits a word, and p otherwise.

use cubecl::prelude::*;

/// A constant w in \[0, p) with ⌊w·2^32 / p⌋, for Shoup's multiplication.
#[derive(CubeType, CubeLaunch, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub struct Multiplier {
    pub value: u32,
    pub quotient: u32,
}

#[derive(CubeType, CubeLaunch, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub struct Modulus {
    pub prime: u32,
    /// p⁻¹ mod 2^32.
    pub inverse: u32,
    /// ⌊2^32 / p⌋.
    pub reciprocal: u32,
    /// The least multiple of p that is at least 2^31.
    pub lift: u32,
    /// 2^32 mod p.
    pub carry: Multiplier,
    /// Whether 4p fits a word.
    #[cube(comptime)]
    pub roomy: bool,
}

/// From \[0, 2·bound) to \[0, bound). Below the bound the difference wraps, and loses the minimum.
#[cube]
fn subtract_once(x: u32, bound: u32) -> u32 {
    min(x, x - bound)
}

#[cube]
impl Modulus {
    /// B.
    pub fn bound(&self) -> u32 {
        if comptime![self.roomy] {
            self.prime * 2
        } else {
            self.prime
        }
    }

    /// From \[0, 2B) to \[0, B).
    pub fn fold(&self, x: u32) -> u32 {
        subtract_once(x, self.bound())
    }

    /// From \[0, 2p) to \[0, B).
    fn tighten(&self, x: u32) -> u32 {
        if comptime![self.roomy] {
            x
        } else {
            self.fold(x)
        }
    }

    /// From \[0, B) to \[0, p).
    pub fn canonical(&self, x: u32) -> u32 {
        if comptime![self.roomy] {
            subtract_once(x, self.prime)
        } else {
            x
        }
    }

    /// Any word times a constant, in \[0, B).
    pub fn multiply(&self, x: u32, by: Multiplier) -> u32 {
        self.tighten(x * by.value - x.mul_hi(by.quotient) * self.prime)
    }

    /// a·b·2^-32 in \[0, B), for a and b in \[0, B).
    pub fn montgomery(&self, a: u32, b: u32) -> u32 {
        // Both high words are below p, since B² ≤ p·2^32.
        let excess = (a * b * self.inverse).mul_hi(self.prime);
        self.tighten(a.mul_hi(b) - excess + self.prime)
    }

    /// Any unsigned word, in \[0, B).
    pub fn reduce(&self, x: u32) -> u32 {
        self.tighten(x - x.mul_hi(self.reciprocal) * self.prime)
    }

    /// Any word in two's complement, in \[0, B).
    pub fn reduce_signed(&self, x: u32) -> u32 {
        self.reduce(select(x >= 0x8000_0000u32, x + self.lift, x))
    }

    /// high·2^32 + low in \[0, B), for `high` in \[0, B) and any `low`.
    pub fn reduce_wide(&self, high: u32, low: u32) -> u32 {
        self.fold(self.multiply(high, self.carry) + self.reduce(low))
    }
}
