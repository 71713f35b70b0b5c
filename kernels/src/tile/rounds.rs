//! Running a tile's phases, in either direction.

use butterfly_plan::tile::{Distribution, FactorIndex, Pass, Phase, Round};
use cubecl::prelude::*;

use super::{Batch, Blocks, Staging, Value, extend, index::evaluate, registers::push_parts};

/// The arithmetic of one kind of transform, on one block in registers.
///
/// `entries` has, for each of the round's [terms](Round::terms), the block's entry in its first row.
#[cube]
pub trait Algebra: CubeType {
    type Value: Value;
    /// A value as shared memory holds it.
    type Word: CubePrimitive;

    fn pack(value: &Self::Value) -> Self::Word;
    fn unpack(word: Self::Word) -> Self::Value;

    /// From `round.radix` values of the signal to `round.kept` of the spectrum.
    fn forward(
        &self,
        block: &Sequence<Self::Value>,
        entries: &Sequence<u32>,
        #[comptime] round: &Round,
    ) -> Sequence<Self::Value>;

    /// Undoes [`forward`](Self::forward), but for a factor of `round.radix`.
    fn backward(
        &self,
        block: &Sequence<Self::Value>,
        entries: &Sequence<u32>,
        #[comptime] round: &Round,
    ) -> Sequence<Self::Value>;
}

/// Takes blocks as the first phase holds them through phase `last`.
#[cube]
pub fn forward<A: Algebra>(
    algebra: &A,
    staging: &mut Staging<A>,
    signal: Blocks<A::Value>,
    batch: &Batch,
    #[comptime] pass: &Pass,
    #[comptime] last: usize,
) -> Blocks<A::Value> {
    let phase = comptime![&pass.tile.phases[last]];
    let blocks = if comptime![last > 0] {
        let exchange = comptime![&pass.tile.exchanges[last - 1]];
        let earlier = forward::<A>(algebra, staging, signal, batch, pass, last - 1);
        staging.publish(
            &earlier,
            comptime![&pass.tile.phases[last - 1].distribution],
            exchange,
        );
        staging.collect(&phase.distribution, exchange, phase.signal_len())
    } else {
        signal
    };
    run_round::<A>(algebra, blocks, batch, pass, phase, true)
}

/// Takes blocks as phase `last` holds them back through the first.
#[cube]
pub fn backward<A: Algebra>(
    algebra: &A,
    staging: &mut Staging<A>,
    spectrum: Blocks<A::Value>,
    batch: &Batch,
    #[comptime] pass: &Pass,
    #[comptime] last: usize,
) -> Blocks<A::Value> {
    backward_to::<A>(algebra, staging, spectrum, batch, pass, last, 0usize)
}

#[cube]
fn backward_to<A: Algebra>(
    algebra: &A,
    staging: &mut Staging<A>,
    spectrum: Blocks<A::Value>,
    batch: &Batch,
    #[comptime] pass: &Pass,
    #[comptime] last: usize,
    #[comptime] first: usize,
) -> Blocks<A::Value> {
    let phase = comptime![&pass.tile.phases[first]];
    let blocks = if comptime![first < last] {
        let exchange = comptime![&pass.tile.exchanges[first]];
        let later = backward_to::<A>(algebra, staging, spectrum, batch, pass, last, first + 1);
        staging.publish(
            &later,
            comptime![&pass.tile.phases[first + 1].distribution],
            exchange,
        );
        staging.collect(&phase.distribution, exchange, phase.spectrum_len())
    } else {
        spectrum
    };
    run_round::<A>(algebra, blocks, batch, pass, phase, false)
}

#[cube]
fn run_round<A: Algebra>(
    algebra: &A,
    blocks: Blocks<A::Value>,
    batch: &Batch,
    #[comptime] pass: &Pass,
    #[comptime] phase: &Phase,
    #[comptime] is_forward: bool,
) -> Blocks<A::Value> {
    if comptime![phase.round.is_some()] {
        let round = comptime![phase.round.as_ref().unwrap()];
        let turns = comptime![phase.distribution.turns()];
        let joined = comptime![if round.joins_turns { turns } else { 1 }];
        let mut results = Sequence::new();
        #[unroll]
        for call in 0..turns / joined {
            let mut values = Sequence::<A::Value>::new();
            let mut all_entries = Sequence::<u32>::new();
            #[unroll]
            for turn in call * joined..(call + 1) * joined {
                extend::<A::Value>(&mut values, blocks.index(turn));
                extend::<u32>(
                    &mut all_entries,
                    &entries(batch, pass, &phase.distribution, round, turn),
                );
            }
            if is_forward {
                push_parts::<A::Value>(
                    &mut results,
                    &algebra.forward(&values, &all_entries, round),
                    joined,
                );
            } else {
                push_parts::<A::Value>(
                    &mut results,
                    &algebra.backward(&values, &all_entries, round),
                    joined,
                );
            }
        }
        results
    } else {
        blocks
    }
}

/// What an [`Algebra`] is told of this unit's block at this turn.
#[cube]
#[allow(clippy::needless_range_loop, reason = "only ranges unroll")]
pub fn entries(
    batch: &Batch,
    #[comptime] pass: &Pass,
    #[comptime] distribution: &Distribution,
    #[comptime] round: &Round,
    #[comptime] turn: usize,
) -> Sequence<u32> {
    let line = batch.line(pass, distribution, turn);
    // In a loop the compiler cannot tell that this is zero. It would otherwise keep every twiddle
    // in a register from one turn to the next, and halve the cubes that run at once.
    let zero = batch.first_line() >> 31;
    let mut entries = Sequence::new();
    let terms = comptime![round.terms()];
    #[unroll]
    for index in 0..terms.len() {
        let term = comptime![terms[index]];
        let mut entry = ComptimeCell::<u32>::new(zero + comptime![term[0].offset as u32]);
        #[unroll]
        for place in 0..term.len() {
            let factor = comptime![&term[place]];
            let value = match comptime![&factor.index] {
                FactorIndex::Outer(digit) => *line.outer.index(comptime![*digit]),
                FactorIndex::Row(axis) => *line.row.index(comptime![*axis]),
                FactorIndex::Tile(form) => evaluate(distribution, comptime![form], turn),
            };
            entry.store(value * factor.weight as u32 + entry.read());
        }
        entries.push(entry.read());
    }
    entries
}
