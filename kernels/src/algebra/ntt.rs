//! Rounds of the number-theoretic transform.

use butterfly_plan::tile::{Factor, Round};
use cubecl::prelude::*;

use super::{LimbTable, Multiplier, Word};
use crate::tile::{Algebra, AlgebraExpand, extend};

/// Going forward values are loose, and going backward bounded; see [`Modulus`](super::Modulus).
///
/// A round's last [term](Round::terms) is merged into its butterflies, and each other one costs a
/// multiplication of the block.
#[derive(CubeType, CubeLaunch)]
pub struct Ntt<W: Word> {
    /// It holds the inverses, when going backward.
    pub table: LimbTable<W>,
    /// Whether a block's spectrum stays in the bit-reversed order that butterflies leave.
    #[cube(comptime)]
    pub bit_reversed: bool,
    /// Whether the stage on adjacent coefficients is left out.
    #[cube(comptime)]
    pub in_pairs: bool,
}

#[cube]
impl<W: Word> Algebra for Ntt<W> {
    type Value = W;
    type Word = W;

    fn pack(value: &W) -> W {
        *value
    }

    fn unpack(word: W) -> W {
        word
    }

    fn forward(
        &self,
        block: &Sequence<W>,
        entries: &Sequence<u32>,
        #[comptime] round: &Round,
    ) -> Sequence<W> {
        let modulus = self.table.modulus();
        let mut values = Sequence::<W>::new();
        extend::<W>(&mut values, &self.twisted(block, entries, round));
        #[unroll]
        for stage in 0..comptime![stages(round, self.in_pairs)] {
            let gap = comptime![round.radix >> (stage + 1)];
            #[unroll]
            for group in 0..1usize << stage {
                let twiddle = self.stage_twiddle(entries, round, stage, group);
                #[unroll]
                for low in 2 * group * gap..(2 * group + 1) * gap {
                    // The twist has left all values but the first bounded.
                    let a = if comptime![stage == 0 && low > 0 && round.terms().len() > 1] {
                        values[low]
                    } else {
                        modulus.fold(values[low])
                    };
                    let b = modulus.multiply(values[low + gap], twiddle);
                    values.insert(low, modulus.sum(a, b));
                    values.insert(low + gap, modulus.difference(a, b));
                }
            }
        }
        self.reordered(&values, round)
    }

    fn backward(
        &self,
        block: &Sequence<W>,
        entries: &Sequence<u32>,
        #[comptime] round: &Round,
    ) -> Sequence<W> {
        let modulus = self.table.modulus();
        let mut values = Sequence::<W>::new();
        extend::<W>(&mut values, &self.reordered(block, round));
        let stages = comptime![stages(round, self.in_pairs)];
        #[unroll]
        for done in 0..stages {
            let stage = comptime![stages - 1 - done];
            let gap = comptime![round.radix >> (stage + 1)];
            #[unroll]
            for group in 0..1usize << stage {
                let twiddle = self.stage_twiddle(entries, round, stage, group);
                #[unroll]
                for low in 2 * group * gap..(2 * group + 1) * gap {
                    let a = values[low];
                    let b = values[low + gap];
                    values.insert(low, modulus.fold(modulus.sum(a, b)));
                    values.insert(
                        low + gap,
                        modulus.multiply(modulus.difference(a, b), twiddle),
                    );
                }
            }
        }
        self.twisted(&values, entries, round)
    }
}

fn holds_pairs(round: &Round, in_pairs: bool) -> bool {
    in_pairs && round.stride == 1
}

fn stages(round: &Round, in_pairs: bool) -> usize {
    round.radix.ilog2() as usize - usize::from(holds_pairs(round, in_pairs))
}

#[cube]
impl<W: Word> Ntt<W> {
    /// The Montgomery products of two loose blocks that the last `round` has left. They are bounded.
    pub fn products(
        &self,
        a: &Sequence<W>,
        b: &Sequence<W>,
        entries: &Sequence<u32>,
        #[comptime] round: Option<&Round>,
    ) -> Sequence<W> {
        let modulus = self.table.modulus();
        let mut products = Sequence::<W>::new();
        if comptime![self.in_pairs] {
            let round = comptime![round.expect("pairs come from a round")];
            let stage = comptime![stages(round, true) - 1];
            #[unroll]
            for pair in 0..round.radix / 2 {
                // The last stage split x⁴ - w² into x² - w and x² + w.
                let product = modulus.pair_product(
                    (modulus.fold(a[2 * pair]), modulus.fold(a[2 * pair + 1])),
                    (modulus.fold(b[2 * pair]), modulus.fold(b[2 * pair + 1])),
                    self.stage_twiddle(entries, round, stage, comptime![pair / 2]),
                    comptime![pair % 2 == 1],
                );
                products.push(product.0);
                products.push(product.1);
            }
        } else {
            #[unroll]
            for slot in 0..a.len() {
                products.push(modulus.montgomery(modulus.fold(a[slot]), modulus.fold(b[slot])));
            }
        }
        products
    }

    /// Multiplies a block by the twiddles of every term but the last.
    fn twisted(
        &self,
        block: &Sequence<W>,
        entries: &Sequence<u32>,
        #[comptime] round: &Round,
    ) -> Sequence<W> {
        let modulus = self.table.modulus();
        let mut values = Sequence::<W>::new();
        extend::<W>(&mut values, block);
        #[unroll]
        for term in 0..comptime![round.terms().len() - 1] {
            #[unroll]
            for q in 1..round.radix {
                let twiddle = self.twiddle(entries, round, term, comptime![q - 1]);
                let product = modulus.multiply(values[q], twiddle);
                values.insert(q, product);
            }
        }
        values
    }

    fn stage_twiddle(
        &self,
        entries: &Sequence<u32>,
        #[comptime] round: &Round,
        #[comptime] stage: usize,
        #[comptime] group: usize,
    ) -> Multiplier<W> {
        let term = comptime![round.terms().len() - 1];
        self.twiddle(
            entries,
            round,
            term,
            comptime![(1usize << stage) - 1 + group],
        )
    }

    fn twiddle(
        &self,
        entries: &Sequence<u32>,
        #[comptime] round: &Round,
        #[comptime] term: usize,
        #[comptime] row: usize,
    ) -> Multiplier<W> {
        let beyond = comptime![row * Factor::row_len(round.terms()[term])];
        self.table.twiddle(entries[term], beyond)
    }

    /// Between the order of the butterflies and that of the spectrum, either way.
    fn reordered(&self, block: &Sequence<W>, #[comptime] round: &Round) -> Sequence<W> {
        let mut values = Sequence::<W>::new();
        extend::<W>(&mut values, block);
        if comptime![!self.bit_reversed && !holds_pairs(round, self.in_pairs)] {
            #[unroll]
            for slot in 0..round.radix {
                values.insert(
                    slot,
                    block[comptime![butterfly_plan::field::reverse_bits(slot, round.radix)]],
                );
            }
        }
        values
    }
}
