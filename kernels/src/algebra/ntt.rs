//! Rounds of the number-theoretic transform.

use cubecl::prelude::*;

use super::{Modulus, Multiplier, Pair};
use crate::{
    plan::Round,
    tile::{Algebra, AlgebraExpand, extend},
};

/// Going forward values lie in \[0, 2B), and going backward in \[0, B); see [`Modulus`].
///
/// An outer factor has in row q - 1 of `table` the twiddles for value q. The tile's own factor is
/// merged into the butterflies: row 2^s - 1 + g serves group g of stage s.
#[derive(CubeType, CubeLaunch)]
pub struct Ntt {
    pub modulus: Modulus,
    /// Each entry is a [`Multiplier`]; the inverses, when going backward.
    pub table: Box<[Pair<u32>]>,
    /// Whether a block's spectrum stays in the bit-reversed order that butterflies leave.
    #[cube(comptime)]
    pub bit_reversed: bool,
}

#[cube]
impl Algebra for Ntt {
    type Value = u32;
    type Word = u32;

    fn pack(value: &u32) -> u32 {
        *value
    }

    fn unpack(word: u32) -> u32 {
        word
    }

    fn forward(
        &self,
        block: &Sequence<u32>,
        entries: &Sequence<u32>,
        #[comptime] round: &Round,
    ) -> Sequence<u32> {
        let modulus = &self.modulus;
        let mut values = Sequence::<u32>::new();
        extend::<u32>(&mut values, &self.twisted(block, entries, round));
        #[unroll]
        for stage in 0..round.radix.ilog2() as usize {
            let gap = comptime![round.radix >> (stage + 1)];
            #[unroll]
            for group in 0..1usize << stage {
                let twiddle = self.stage_twiddle(entries, round, stage, group);
                #[unroll]
                for low in 2 * group * gap..(2 * group + 1) * gap {
                    let a = modulus.fold(values[low]);
                    let b = modulus.multiply(values[low + gap], twiddle);
                    values.insert(low, a + b);
                    values.insert(low + gap, a - b + modulus.bound());
                }
            }
        }
        self.reordered(&values, round)
    }

    fn backward(
        &self,
        block: &Sequence<u32>,
        entries: &Sequence<u32>,
        #[comptime] round: &Round,
    ) -> Sequence<u32> {
        let modulus = &self.modulus;
        let mut values = Sequence::<u32>::new();
        extend::<u32>(&mut values, &self.reordered(block, round));
        let stages = comptime![round.radix.ilog2() as usize];
        #[unroll]
        for done in 0..stages {
            let stage = comptime![stages - 1 - done];
            let gap = comptime![1usize << done];
            #[unroll]
            for group in 0..1usize << stage {
                let twiddle = self.stage_twiddle(entries, round, stage, group);
                #[unroll]
                for low in 2 * group * gap..(2 * group + 1) * gap {
                    let a = values[low];
                    let b = values[low + gap];
                    values.insert(low, modulus.fold(a + b));
                    values.insert(
                        low + gap,
                        modulus.multiply(a - b + modulus.bound(), twiddle),
                    );
                }
            }
        }
        self.twisted(&values, entries, round)
    }
}

#[cube]
impl Ntt {
    /// Multiplies a block by the twiddles of the earlier passes' digits.
    fn twisted(
        &self,
        block: &Sequence<u32>,
        entries: &Sequence<u32>,
        #[comptime] round: &Round,
    ) -> Sequence<u32> {
        let mut values = Sequence::<u32>::new();
        extend::<u32>(&mut values, block);
        #[unroll]
        for factor in 0..round.factors.len() - 1 {
            #[unroll]
            for q in 1..round.radix {
                let twiddle = self.twiddle(entries, round, factor, q - 1);
                let product = self.modulus.multiply(values[q], twiddle);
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
    ) -> Multiplier {
        self.twiddle(
            entries,
            round,
            round.factors.len() - 1,
            comptime![(1usize << stage) - 1 + group],
        )
    }

    fn twiddle(
        &self,
        entries: &Sequence<u32>,
        #[comptime] round: &Round,
        #[comptime] factor: usize,
        #[comptime] row: usize,
    ) -> Multiplier {
        let entry = entries[factor] + comptime![(row * round.factors[factor].extent) as u32];
        let pair = self.table[entry as usize];
        Multiplier {
            value: pair.extract(0usize),
            quotient: pair.extract(1usize),
        }
    }

    /// Between the order of the butterflies and that of the spectrum, either way.
    fn reordered(&self, block: &Sequence<u32>, #[comptime] round: &Round) -> Sequence<u32> {
        let mut values = Sequence::<u32>::new();
        extend::<u32>(&mut values, block);
        if comptime![!self.bit_reversed] {
            #[unroll]
            for slot in 0..round.radix {
                values.insert(
                    slot,
                    block[comptime![crate::tables::reverse_bits(slot, round.radix)]],
                );
            }
        }
        values
    }
}
