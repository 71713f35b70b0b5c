//! Sums of products modulo a prime, which are reduced only once.

use cubecl::prelude::*;

use super::modular::difference;
use super::{Modulus, Word};

/// The number `high`·R + `low`, modulo p·R. So `high` is below p.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
pub struct Wide<W: Word> {
    pub high: W,
    pub low: W,
}

#[cube]
impl<W: Word> Wide<W> {
    pub fn new(word: W) -> Wide<W> {
        Wide::<W> {
            high: W::from_int(0),
            low: word,
        }
    }

    /// For a·b < p·R: two bounded values, or any word and a residue.
    pub fn product(a: W, b: W) -> Wide<W> {
        let high = Vector::<W, Const<1>>::new(a).mul_hi(Vector::new(b));
        Wide::<W> {
            high: high.extract(0usize),
            low: a * b,
        }
    }

    pub fn plus(&self, term: Wide<W>, prime: W) -> Wide<W> {
        let low = self.low + term.low;
        let more = term.high + W::cast_from(low < term.low);
        Wide::<W> {
            high: difference::<W>(self.high, prime - more, prime),
            low,
        }
    }

    /// The number over R, in \[0, p), by Montgomery's reduction.
    pub fn over_radix(&self, modulus: &Modulus<W>) -> W {
        let excess = Wide::<W>::product(self.low * modulus.inverse, modulus.prime).high;
        difference::<W>(self.high, excess, modulus.prime)
    }
}
