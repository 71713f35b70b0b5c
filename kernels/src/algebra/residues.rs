//! Sums of residues in \[0, p), for any modulus that an unsigned word holds.
//!
//! Unlike a [`Modulus`], these need no table, and fit an algebra that also takes floats.

use butterfly_plan::arithmetic::Class;
use cubecl::prelude::*;

use super::{Modulus, Word, modular::difference};

#[derive(CubeType, CubeLaunch)]
pub struct Residues {
    pub modulus: InputScalar,
    /// Words above this are negative numbers in two's complement. It is at least p - 1.
    pub largest: InputScalar,
}

#[cube]
impl Residues {
    /// From any word.
    pub fn reduce<W: Numeric>(&self, word: W) -> W {
        let modulus = self.modulus.get::<W>();
        let mut residue = word;
        // Division is slow, and most inputs are residues already.
        if word >= modulus {
            let zero = W::from_int(0);
            let is_negative = word > self.largest.get::<W>();
            let rest = select(is_negative, zero - word, word) % modulus;
            residue = select(is_negative, self.minus::<W>(zero, rest), rest);
        }
        residue
    }

    pub fn plus<W: Numeric>(&self, a: W, b: W) -> W {
        // a + b may not fit a word, but a - (p - b) does.
        self.minus::<W>(a, self.modulus.get::<W>() - b)
    }

    /// `b` may be p as well.
    pub fn minus<W: Numeric>(&self, a: W, b: W) -> W {
        difference::<W>(a, b, self.modulus.get::<W>())
    }

    /// Their products too, for an odd p whose `inverse` modulo 2^bits is given.
    pub fn with_inverse<W: Word>(&self, inverse: W) -> Modulus<W> {
        let prime = self.modulus.get::<W>();
        Modulus::<W> {
            prime,
            inverse,
            negation: W::from_int(0) - prime,
            class: comptime![Class::Full],
        }
    }
}
