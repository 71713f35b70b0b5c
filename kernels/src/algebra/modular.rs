//! Arithmetic modulo an odd prime p, in words of 32 or 64 bits. R is 2^bits.
//!
//! Values are reduced lazily. **Bounded** ones lie below B, and **loose** ones below L:
//!
//! | [`Class`] | B | L | Multiplication by a constant |
//! |---|---|---|---|
//! | `Roomy` | 2p | 4p | Shoup's |
//! | `Tight` | p | 2p | Shoup's |
//! | `Full`, `Goldilocks` | p | p | Montgomery's |

use butterfly_plan::arithmetic::Class;
use cubecl::prelude::*;

/// `u32` or `u64`.
pub trait Word: Int + MulHi {}
impl Word for u32 {}
impl Word for u64 {}

/// A constant w in \[0, p), as w and ⌊w·R/p⌋ for Shoup's multiplication, or as v = w·R mod p and
/// v·p⁻¹ mod R for Montgomery's.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub struct Multiplier<W: Word> {
    pub value: W,
    pub quotient: W,
}

#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub struct Modulus<W: Word> {
    pub prime: W,
    /// p⁻¹ mod R.
    pub inverse: W,
    /// R - p. Adding its multiples takes fewer instructions than subtracting those of p.
    pub negation: W,
    #[cube(comptime)]
    pub class: Class,
}

/// a - b in \[0, `modulus`), for any modulus that a word holds. `b` may be the modulus as well.
#[cube]
pub fn difference<W: Numeric>(a: W, b: W, modulus: W) -> W {
    a - b + select(a < b, modulus, W::from_int(0))
}

/// From \[0, 2·bound) to \[0, bound), for a bound below R/2.
#[cube]
fn subtract_once<W: Word>(x: W, bound: W) -> W {
    let less = x - bound;
    if comptime![size_of::<W>() == 4] {
        // Below the bound the difference wraps, and loses the minimum.
        min(x, less)
    } else {
        // A sign takes one comparison, where a 64-bit minimum takes two.
        select(i64::cast_from(less) < 0, x, less)
    }
}

/// R - p for Goldilocks, which has no high half, if it is `wanted`; or else zero.
#[cube]
fn goldilocks_negation<W: Word>(wanted: bool) -> W {
    W::cast_from(select(wanted, 0xffff_ffffu32, 0u32))
}

#[cube]
impl<W: Word> Modulus<W> {
    /// B.
    pub fn bound(&self) -> W {
        if comptime![self.class == Class::Roomy] {
            self.prime + self.prime
        } else {
            self.prime
        }
    }

    /// From bounded values to a loose one.
    pub fn sum(&self, a: W, b: W) -> W {
        match comptime![self.class] {
            // a + b may not fit a word, but a - (p - b) does.
            Class::Full => self.difference(a, self.prime - b),
            Class::Goldilocks => a + b + goldilocks_negation::<W>(a >= self.prime - b),
            _ => a + b,
        }
    }

    /// From bounded values to a loose one. `b` may be B as well.
    pub fn difference(&self, a: W, b: W) -> W {
        match comptime![self.class] {
            Class::Full => difference::<W>(a, b, self.prime),
            Class::Goldilocks => a - b - goldilocks_negation::<W>(a < b),
            _ => a - b + self.bound(),
        }
    }

    /// From loose to bounded.
    pub fn fold(&self, x: W) -> W {
        if comptime![self.class.has_spare_bit()] {
            subtract_once::<W>(x, self.bound())
        } else {
            x
        }
    }

    /// From bounded to \[0, p).
    pub fn canonical(&self, x: W) -> W {
        if comptime![self.class == Class::Roomy] {
            subtract_once::<W>(x, self.prime)
        } else {
            x
        }
    }

    /// Any word times a constant, bounded.
    pub fn multiply(&self, x: W, by: Multiplier<W>) -> W {
        match comptime![self.class] {
            Class::Full => self.difference(x.mul_hi(by.value), self.excess(x * by.quotient)),
            Class::Goldilocks => self.montgomery(x, by.value),
            _ => self.tighten(x * by.value + x.mul_hi(by.quotient) * self.negation),
        }
    }

    /// a·b/R, bounded, for a·b < p·R: two bounded values, or any word and a residue.
    pub fn montgomery(&self, a: W, b: W) -> W {
        let (high, low) = (a.mul_hi(b), a * b);
        match comptime![self.class] {
            Class::Full => self.difference(high, self.excess(low * self.inverse)),
            Class::Goldilocks => {
                // p⁻¹ is 2^32 + 1, and the high word of m·p is m - ⌊m/2^32⌋, less that sum's carry.
                let half = W::from_int(32);
                let multiple = low + (low << half);
                let carry = W::cast_from(u32::cast_from(multiple >> half) < u32::cast_from(low));
                self.difference(high, multiple - (multiple >> half) - carry)
            }
            _ => self.tighten(high - self.excess(low * self.inverse) + self.prime),
        }
    }

    /// (a₀ + a₁x)(b₀ + b₁x)/R modulo x² - `point`, or x² + `point` if `negated`. All are bounded.
    pub fn pair_product(
        &self,
        a: (W, W),
        b: (W, W),
        point: Multiplier<W>,
        #[comptime] negated: bool,
    ) -> (W, W) {
        let constant = self.montgomery(a.0, b.0);
        let wrapped = self.multiply(self.montgomery(a.1, b.1), point);
        let low = if negated {
            self.difference(constant, wrapped)
        } else {
            self.sum(constant, wrapped)
        };
        let high = self.sum(self.montgomery(a.0, b.1), self.montgomery(a.1, b.0));
        (self.fold(low), self.fold(high))
    }

    /// The high word of `multiple`·p, which is below p.
    fn excess(&self, multiple: W) -> W {
        multiple.mul_hi(self.prime)
    }

    /// From \[0, 2p) to bounded, where there is a spare bit.
    fn tighten(&self, x: W) -> W {
        if comptime![self.class == Class::Roomy] {
            x
        } else {
            self.fold(x)
        }
    }
}
