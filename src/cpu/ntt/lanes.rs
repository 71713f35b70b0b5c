//! The words that hold residues, and what an instruction set does to vectors of them.

use std::hint::select_unpredictable;
use std::marker::PhantomData;

use bytemuck::Pod;

use super::modulus::Factor;
use crate::cpu::rows::Value;

/// The most lanes that a vector has.
pub(super) const MAX_LANES: usize = 16;
/// The least [`Lanes::TILE_BYTES`].
pub(super) const MIN_TILE_BYTES: usize = 8 << 10;

/// A word that holds residues: `u32` or `u64`. R stands for 2^`BITS` throughout.
pub(super) trait Residue: Pod + Value + Ord + Into<u64> {
    const BITS: u32;

    /// Keeps the low bits.
    fn from_low(value: u64) -> Self;

    fn wrapping_add(self, other: Self) -> Self;

    fn wrapping_sub(self, other: Self) -> Self;

    fn wrapping_mul(self, other: Self) -> Self;

    /// The low and the high word of the product.
    fn wide_product(self, other: Self) -> [Self; 2];
}

macro_rules! residues {
    ($($word:ty => $double:ty),*) => {$(
        impl Residue for $word {
            const BITS: u32 = <$word>::BITS;

            #[inline(always)]
            fn from_low(value: u64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn wrapping_add(self, other: Self) -> Self {
                <$word>::wrapping_add(self, other)
            }

            #[inline(always)]
            fn wrapping_sub(self, other: Self) -> Self {
                <$word>::wrapping_sub(self, other)
            }

            #[inline(always)]
            fn wrapping_mul(self, other: Self) -> Self {
                <$word>::wrapping_mul(self, other)
            }

            #[inline(always)]
            fn wide_product(self, other: Self) -> [Self; 2] {
                let product = <$double>::from(self).wrapping_mul(other.into());
                [product as Self, (product >> Self::BITS) as Self]
            }
        }
    )*};
}

residues!(u32 => u64, u64 => u128);

/// An instruction set's vectors of unsigned words. Arithmetic wraps, and knows no modulus.
pub(super) trait Lanes: Copy {
    type Word: Residue;
    /// `COUNT` words, aligned like one.
    type Vector: Pod;
    const COUNT: usize = size_of::<Self::Vector>() / size_of::<Self::Word>();
    /// The stages within this many bytes run together, while they and their twiddles are in the L1
    /// cache.
    const TILE_BYTES: usize = MIN_TILE_BYTES;

    /// Runs `work` in a function of its own that is compiled for these vectors, as far as it is inlined.
    fn vectorize(self, work: impl FnOnce());

    /// `values`, whose length divides `COUNT`, repeated to fill a vector.
    fn repeat(self, values: &[Self::Word]) -> Self::Vector;

    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    fn sub(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    fn min(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    fn max(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    /// `value` where a < b, and zero elsewhere.
    fn if_less(self, a: Self::Vector, b: Self::Vector, value: Self::Vector) -> Self::Vector;

    fn low_product(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    fn high_product(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    /// Shoup's a·w in \[0, 2p), for any a and p < R/2. The estimated quotient is at most one short.
    #[inline(always)]
    fn shoup(self, a: Self::Vector, w: Factor<Self::Vector>, prime: Self::Vector) -> Self::Vector {
        let multiple = self.low_product(self.high_product(a, w.quotient), prime);
        self.sub(self.low_product(a, w.value), multiple)
    }

    /// From (a0 a1 .., b0 b1 ..) to a0 b0 a1 b1 .., in two halves.
    fn zip(self, pair: [Self::Vector; 2]) -> [Self::Vector; 2];

    /// The inverse of [`Self::zip`].
    fn unzip(self, pair: [Self::Vector; 2]) -> [Self::Vector; 2];
}

/// What reduction by the Goldilocks prime needs besides.
pub(super) trait WideLanes: Lanes<Word = u64> {
    /// The low and the high words, for less than the cost of each alone.
    fn wide_product(self, a: Self::Vector, b: Self::Vector) -> [Self::Vector; 2];

    fn shift_left_32(self, a: Self::Vector) -> Self::Vector;

    fn shift_right_32(self, a: Self::Vector) -> Self::Vector;
}

/// One word at a time, without branches, so that the compiler can vectorise loops of 32-bit ones.
#[derive(Clone, Copy, Default)]
pub(super) struct Scalar<W>(PhantomData<W>);

impl<W: Residue> Lanes for Scalar<W> {
    type Word = W;
    type Vector = W;

    fn vectorize(self, work: impl FnOnce()) {
        work();
    }

    #[inline(always)]
    fn repeat(self, values: &[W]) -> W {
        values[0]
    }

    #[inline(always)]
    fn add(self, a: W, b: W) -> W {
        a.wrapping_add(b)
    }

    #[inline(always)]
    fn sub(self, a: W, b: W) -> W {
        a.wrapping_sub(b)
    }

    #[inline(always)]
    fn min(self, a: W, b: W) -> W {
        select_unpredictable(a < b, a, b)
    }

    #[inline(always)]
    fn max(self, a: W, b: W) -> W {
        select_unpredictable(a < b, b, a)
    }

    #[inline(always)]
    fn if_less(self, a: W, b: W, value: W) -> W {
        select_unpredictable(a < b, value, W::default())
    }

    #[inline(always)]
    fn low_product(self, a: W, b: W) -> W {
        a.wrapping_mul(b)
    }

    #[inline(always)]
    fn high_product(self, a: W, b: W) -> W {
        a.wide_product(b)[1]
    }

    #[inline(always)]
    fn zip(self, pair: [W; 2]) -> [W; 2] {
        pair
    }

    #[inline(always)]
    fn unzip(self, pair: [W; 2]) -> [W; 2] {
        pair
    }
}

impl WideLanes for Scalar<u64> {
    #[inline(always)]
    fn wide_product(self, a: u64, b: u64) -> [u64; 2] {
        a.wide_product(b)
    }

    #[inline(always)]
    fn shift_left_32(self, a: u64) -> u64 {
        a << 32
    }

    #[inline(always)]
    fn shift_right_32(self, a: u64) -> u64 {
        a >> 32
    }
}
