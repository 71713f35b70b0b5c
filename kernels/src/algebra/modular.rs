//! Arithmetic modulo an odd prime p, in words of 32 or 64 bits. R is 2^bits.
//!
//! Values are reduced lazily. **Bounded** ones lie below B, and **loose** ones below L:
//!
//! | [`Class`] | B | L | Multiplication by a constant |
//! |---|---|---|---|
//! | `Spacious` | 4p | 8p | Shoup's, with a quotient that may be up to two below Shoup's |
//! | `Roomy` | 2p | 4p | Shoup's |
//! | `Tight` | p | 2p | Shoup's |
//! | `Full`, `Goldilocks` | p | p | Montgomery's |
//!
//! A `Spacious` word also holds 2L, so a forward transform reduces only at every other stage.

use butterfly_plan::arithmetic::Class;
use cubecl::prelude::*;

use super::halves::{halves, two, widening};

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
fn subtract_once<W: Word, N: Size>(x: Vector<W, N>, bound: W) -> Vector<W, N> {
    let less = x - Vector::new(bound);
    if comptime![size_of::<W>() == 4] {
        // Below the bound the difference wraps, and loses the minimum.
        min(x, less)
    } else {
        // A sign takes one comparison, where a 64-bit minimum takes two.
        let is_negative = Vector::<i64, N>::cast_from(less).less_than(&Vector::new(0i64));
        select_many(is_negative, x, less)
    }
}

/// R - p for Goldilocks, which has no high half, where it is `wanted`; or else zero.
#[cube]
fn goldilocks_negation<W: Word, N: Size>(wanted: Vector<bool, N>) -> Vector<W, N> {
    Vector::<W, N>::cast_from(select_many(
        wanted,
        Vector::new(0xffff_ffffu32),
        Vector::new(0u32),
    ))
}

/// The arithmetic on one word is that on a vector of one.
type One = Const<1>;

#[cube]
impl<W: Word> Modulus<W> {
    /// B.
    pub fn bound(&self) -> W {
        match comptime![self.class] {
            Class::Spacious => self.prime << W::from_int(2),
            Class::Roomy => self.prime + self.prime,
            _ => self.prime,
        }
    }

    /// From bounded values to loose ones.
    pub fn sums<N: Size>(&self, a: Vector<W, N>, b: Vector<W, N>) -> Vector<W, N> {
        match comptime![self.class] {
            // a + b may not fit a word, but a - (p - b) does.
            Class::Full => self.differences::<N>(a, Vector::new(self.prime) - b),
            Class::Goldilocks => {
                let room = Vector::new(self.prime) - b;
                a + b + goldilocks_negation::<W, N>(a.greater_equal(&room))
            }
            _ => a + b,
        }
    }

    /// From bounded values to loose ones. `b` may be B as well.
    pub fn differences<N: Size>(&self, a: Vector<W, N>, b: Vector<W, N>) -> Vector<W, N> {
        match comptime![self.class] {
            Class::Full => {
                let (prime, zero) = (Vector::new(self.prime), Vector::new(W::from_int(0)));
                a - b + select_many(a.less_than(&b), prime, zero)
            }
            Class::Goldilocks => a - b - goldilocks_negation::<W, N>(a.less_than(&b)),
            _ => a - b + Vector::new(self.bound()),
        }
    }

    /// From loose to bounded.
    pub fn folded<N: Size>(&self, x: Vector<W, N>) -> Vector<W, N> {
        if comptime![self.class.has_spare_bit()] {
            subtract_once::<W, N>(x, self.bound())
        } else {
            x
        }
    }

    /// From what a forward transform leaves to loose.
    pub fn loosened<N: Size>(&self, x: Vector<W, N>) -> Vector<W, N> {
        if comptime![self.class == Class::Spacious] {
            subtract_once::<W, N>(x, self.bound() + self.bound())
        } else {
            x
        }
    }

    /// Any words times a constant, bounded.
    pub fn products<N: Size>(&self, x: Vector<W, N>, by: Multiplier<W>) -> Vector<W, N> {
        let (value, quotient) = (Vector::new(by.value), Vector::new(by.quotient));
        match comptime![self.class] {
            Class::Full => self.differences::<N>(x.mul_hi(value), self.excess::<N>(x * quotient)),
            Class::Goldilocks => self.montgomery_products::<N>(x, value),
            // Words of 64 bits come one at a time.
            Class::Spacious => Vector::new(self.rough_product(x.extract(0usize), by)),
            _ => self.tightened::<N>(x * value + x.mul_hi(quotient) * Vector::new(self.negation)),
        }
    }

    /// a·b/R, bounded, for a·b < p·R: two bounded values, or any word and a residue.
    pub fn montgomery_products<N: Size>(&self, a: Vector<W, N>, b: Vector<W, N>) -> Vector<W, N> {
        let (high, low) = (a.mul_hi(b), a * b);
        match comptime![self.class] {
            Class::Full => {
                self.differences::<N>(high, self.excess::<N>(low * Vector::new(self.inverse)))
            }
            Class::Goldilocks => {
                // p⁻¹ is 2^32 + 1, and the high word of m·p is m - ⌊m/2^32⌋, less that sum's carry.
                let half = Vector::new(W::from_int(32));
                let multiple = low + (low << half);
                let carry =
                    Vector::<u32, N>::cast_from(multiple >> half)
                        .less_than(&Vector::<u32, N>::cast_from(low));
                self.differences::<N>(
                    high,
                    multiple - (multiple >> half) - Vector::<W, N>::cast_from(carry),
                )
            }
            _ => {
                let excess = self.excess::<N>(low * Vector::new(self.inverse));
                self.tightened::<N>(high - excess + Vector::new(self.prime))
            }
        }
    }

    pub fn sum(&self, a: W, b: W) -> W {
        self.sums::<One>(Vector::new(a), Vector::new(b))
            .extract(0usize)
    }

    pub fn difference(&self, a: W, b: W) -> W {
        self.differences::<One>(Vector::new(a), Vector::new(b))
            .extract(0usize)
    }

    pub fn fold(&self, x: W) -> W {
        self.folded::<One>(Vector::new(x)).extract(0usize)
    }

    /// From what a forward transform leaves to bounded.
    pub fn settle(&self, x: W) -> W {
        self.folded::<One>(self.loosened::<One>(Vector::new(x)))
            .extract(0usize)
    }

    pub fn multiply(&self, x: W, by: Multiplier<W>) -> W {
        self.products::<One>(Vector::new(x), by).extract(0usize)
    }

    pub fn montgomery(&self, a: W, b: W) -> W {
        self.montgomery_products::<One>(Vector::new(a), Vector::new(b))
            .extract(0usize)
    }

    /// From bounded to \[0, p).
    pub fn canonical(&self, x: W) -> W {
        let (x, prime) = (Vector::<W, One>::new(x), self.prime);
        let residue = match comptime![self.class] {
            Class::Spacious => {
                subtract_once::<W, One>(subtract_once::<W, One>(x, prime + prime), prime)
            }
            Class::Roomy => subtract_once::<W, One>(x, prime),
            _ => x,
        };
        residue.extract(0usize)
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

    /// Shoup's product of 64-bit words, below 4p. Its quotient leaves out the lowest of four partial
    /// products and every carry, so it may be up to two below Shoup's.
    fn rough_product(&self, x: W, by: Multiplier<W>) -> W {
        let (parts, share) = (halves::<W>(x), halves::<W>(by.quotient));
        let parts = two(parts.0, parts.1);
        let crossed = parts.mul_hi(two(share.1, share.0));
        // Only the second product is needed; see `widening` for why it comes in a pair.
        let straight = widening::<W>(parts, two(u32::cast_from(by.value), share.1));
        let quotient = straight.extract(1usize)
            + W::cast_from(crossed.extract(0usize))
            + W::cast_from(crossed.extract(1usize));
        // Spelling this out in halves saves 4% of the instructions, but compiles a third longer.
        x * by.value + quotient * self.negation
    }

    /// The high word of `multiple`·p, which is below p.
    fn excess<N: Size>(&self, multiple: Vector<W, N>) -> Vector<W, N> {
        multiple.mul_hi(Vector::new(self.prime))
    }

    /// From \[0, 2p) to bounded, where there is a spare bit.
    fn tightened<N: Size>(&self, x: Vector<W, N>) -> Vector<W, N> {
        if comptime![self.class == Class::Tight] {
            self.folded::<N>(x)
        } else {
            x
        }
    }
}
