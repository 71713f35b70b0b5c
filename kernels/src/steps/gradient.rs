//! The gradients of learned stages.
//!
//! A cube stays at one place along the axis, and loops over rows. For each it runs the stages again,
//! with every activation kept in registers, and then takes the gradient back through them. The
//! matrices' gradients add up in registers too, and a second launch sums those of all cubes.

use std::sync::Arc;

use butterfly_plan::recipe::LearnedGradient;
use butterfly_plan::tile::Pass;
use cubecl::prelude::*;

use super::SharedBuffer;
use super::stages::{self, Lanes, Number, Value, ends};
use crate::{
    algebra::{BlockPair, Matrices, Matrix, position, without_digit},
    io::Types,
    tile::{self, Batch, Blocks, End, Load, Staging, entries, has_block},
};

const RADIX: usize = LearnedGradient::RADIX;

/// The compile-time part of the kernel, beside its pass. See [`LearnedGradient`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Network {
    pub per_pair: bool,
    pub decreasing: bool,
    pub transposed: bool,
    pub ascending: bool,
    pub has_stacks: bool,
}

impl Network {
    /// The tile's phase that runs after `depth` others.
    fn phase(self, pass: &Pass, depth: usize) -> usize {
        if self.ascending {
            pass.tile.last() - depth
        } else {
            depth
        }
    }

    /// Which of the pass's steps a pair's stage is.
    fn step(self, pass: &Pass, pair: BlockPair) -> usize {
        let bits = LearnedGradient::stages(pass);
        if self.decreasing {
            bits.end - 1 - pair.stage
        } else {
            pair.stage - bits.start
        }
    }

    /// Which of a unit's sums a pair adds to, as the first of four numbers.
    fn total(self, pass: &Pass, turn: usize, pair: BlockPair) -> usize {
        4 * match self.per_pair {
            true => (self.step(pass, pair) * Self::turns(pass) + turn) * (RADIX / 2) + pair.number,
            false => self.step(pass, pair),
        }
    }

    fn totals(pass: &Pass) -> usize {
        4 * LearnedGradient::stages(pass).len() * Self::turns(pass) * (RADIX / 2)
    }

    fn turns(pass: &Pass) -> usize {
        let turns = pass
            .tile
            .phases
            .iter()
            .map(|phase| phase.distribution.turns());
        turns.max().unwrap_or(1)
    }
}

/// `resident` is the lines that the cubes take at once. With a matrix for each pair it is whole rows,
/// and the same number of them from every stack.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn gradient_kernel(
    _shared: &Sequence<SharedBuffer>,
    _types: &Types<Number, Lanes>,
    input: &stages::Array<0>,
    gradient: &stages::Array<1>,
    result: &mut stages::Array<2>,
    partial: &mut [Matrix<Number>],
    algebra: &Matrices<Number, Lanes>,
    batch: &Batch,
    resident: &Batch,
    #[comptime] pass: Arc<Pass>,
    #[comptime] network: Network,
) {
    let pass = comptime![&*pass];
    let ends = comptime![ends(pass, network.ascending)];
    if CUBE_POS * pass.tile.columns >= resident.lines as usize {
        terminate!();
    }
    let count = comptime![Network::totals(pass)];
    let mut totals = Array::<Number>::new(count);
    #[unroll]
    for index in 0..count {
        totals[index] = Number::from_int(0);
    }
    let mut staging = Staging::<Matrices<Number, Lanes>>::repeated(&pass.tile);
    // A multiprocessor has registers for one cube, so only its own next rows can hide their loads.
    let mut next_x = Array::<Value>::new(comptime![ends[0].values()]);
    let mut next_g = Array::<Value>::new(comptime![ends[1].values()]);
    fetch::<stages::Array<0>>(
        &mut next_x,
        input,
        &batch.starting_at(0u32),
        comptime![ends[0]],
    );
    fetch::<stages::Array<1>>(
        &mut next_g,
        gradient,
        &batch.starting_at(0u32),
        comptime![ends[1]],
    );
    for first in range_stepped(0u32, batch.lines, resident.lines) {
        let lines = resident_part(batch, resident, first, network);
        let x = present(&next_x, &lines, comptime![ends[0]]);
        let g = present(&next_g, &lines, comptime![ends[1]]);
        let next = batch.starting_at(first + resident.lines);
        fetch::<stages::Array<0>>(&mut next_x, input, &next, comptime![ends[0]]);
        fetch::<stages::Array<1>>(&mut next_g, gradient, &next, comptime![ends[1]]);
        let results = there_and_back(
            algebra,
            &mut staging,
            &mut totals,
            x,
            g,
            resident,
            pass,
            network,
            0usize,
        );
        tile::store::<Value, stages::Array<2>>(result, &results, &lines, comptime![ends[0]]);
    }
    if comptime![network.per_pair] {
        store_pairs(partial, &totals, resident, pass, network);
    } else {
        let steps = comptime![LearnedGradient::stages(pass).len()];
        let first = (CUBE_POS * pass.tile.units + UNIT_POS as usize) * steps;
        #[unroll]
        for step in 0..steps {
            partial[first + step] = matrix(&totals, comptime![4 * step], network);
        }
    }
}

/// The lines that the cubes take from `first` on. Those of stacks may not fill the last cube, whose
/// spare columns must not run into the next part.
#[cube]
fn resident_part(
    batch: &Batch,
    resident: &Batch,
    first: u32,
    #[comptime] network: Network,
) -> Batch {
    let lines = if comptime![network.has_stacks] {
        first + min(batch.lines - first, resident.lines)
    } else {
        batch.lines
    };
    Batch {
        first: ComptimeOption::new_Some(first),
        place: ComptimeOption::new_None(),
        lines,
        extents: batch.extents.clone(),
    }
}

#[cube]
fn fetch<L: Load<Value>>(
    values: &mut Array<Value>,
    source: &L,
    lines: &Batch,
    #[comptime] end: End<'_>,
) {
    let blocks = tile::load::<Value, L>(source, lines, end);
    #[unroll]
    for index in 0..comptime![end.values()] {
        values[index] = blocks[comptime![index / end.block_len]][comptime![index % end.block_len]];
    }
}

/// What [`fetch`] loaded, with zeros for the lines past the batch's end.
#[cube]
fn present(values: &Array<Value>, lines: &Batch, #[comptime] end: End<'_>) -> Blocks<Value> {
    let mut kept = Sequence::new();
    #[unroll]
    for turn in 0..end.distribution.turns() {
        let is_present = lines.line(end.pass, end.distribution, turn).present;
        let mut block = Sequence::new();
        #[unroll]
        for slot in 0..end.block_len {
            block.push(select(
                is_present,
                values[comptime![turn * end.block_len + slot]],
                Vector::from_int(0),
            ));
        }
        kept.push(block);
    }
    kept
}

/// The gradient of `x`, which has come through `depth` of the tile's phases, given `g` after the last.
#[cube]
fn there_and_back(
    algebra: &Matrices<Number, Lanes>,
    staging: &mut Staging<Matrices<Number, Lanes>>,
    totals: &mut Array<Number>,
    x: Blocks<Value>,
    g: Blocks<Value>,
    resident: &Batch,
    #[comptime] pass: &Pass,
    #[comptime] network: Network,
    #[comptime] depth: usize,
) -> Blocks<Value> {
    let own = comptime![network.phase(pass, depth)];
    let phase = comptime![&pass.tile.phases[own]];
    let mut activations = Sequence::<Sequence<Value>>::new();
    let mut outputs = Sequence::<Sequence<Value>>::new();
    #[unroll]
    for turn in 0..phase.distribution.turns() {
        if comptime![phase.round.is_some()] {
            let round = comptime![phase.round.as_ref().unwrap()];
            let entries = entries(resident, pass, &phase.distribution, round, turn);
            let mut inputs = Sequence::<Value>::new();
            outputs.push(algebra.run(
                x.index(turn),
                &mut inputs,
                &entries,
                round,
                network.ascending,
                false,
            ));
            activations.push(inputs);
        } else {
            outputs.push(x.index(turn).clone());
        }
    }

    let gradients = if comptime![depth == pass.tile.last()] {
        g
    } else {
        let later = comptime![network.phase(pass, depth + 1)];
        let next = comptime![&pass.tile.phases[later]];
        let exchange = comptime![&pass.tile.exchanges[own.min(later)]];
        // A last phase with no round has no use for the activations.
        let handed = if comptime![next.round.is_none()] {
            g.clone()
        } else {
            staging.publish(&outputs, &phase.distribution, exchange);
            staging.collect(&next.distribution, exchange, next.signal_len())
        };
        let returned = there_and_back(
            algebra,
            staging,
            totals,
            handed,
            g,
            resident,
            pass,
            network,
            comptime![depth + 1],
        );
        staging.publish(&returned, &next.distribution, exchange);
        staging.collect(&phase.distribution, exchange, phase.signal_len())
    };

    if comptime![phase.round.is_some()] {
        let round = comptime![phase.round.as_ref().unwrap()];
        let pairs = comptime![BlockPair::all(round, network.ascending)];
        let mut results = Sequence::new();
        #[unroll]
        for turn in 0..phase.distribution.turns() {
            let entries = entries(resident, pass, &phase.distribution, round, turn);
            let mut slopes = Sequence::<Value>::new();
            results.push(algebra.run(
                gradients.index(turn),
                &mut slopes,
                &entries,
                round,
                network.ascending,
                true,
            ));
            if has_block(&phase.distribution, turn) {
                #[unroll]
                for number in 0..4 * pairs.len() {
                    let (index, entry) = comptime![(number / 4, number % 4)];
                    let slope = slopes[comptime![2 * (pairs.len() - 1 - index) + entry / 2]];
                    let input = activations[turn][comptime![2 * index + entry % 2]];
                    let total = comptime![network.total(pass, turn, pairs[index]) + entry];
                    totals[total] =
                        fma(slope.extract(0usize), input.extract(0usize), totals[total]);
                }
            }
        }
        results
    } else {
        gradients
    }
}

/// Writes each pair's sum to its place among the weights, in the part for the cube's row.
#[cube]
#[allow(clippy::needless_range_loop, reason = "only ranges unroll")]
fn store_pairs(
    partial: &mut [Matrix<Number>],
    totals: &Array<Number>,
    resident: &Batch,
    #[comptime] pass: &Pass,
    #[comptime] network: Network,
) {
    #[unroll]
    for index in 0..pass.tile.phases.len() {
        let phase = comptime![&pass.tile.phases[index]];
        if comptime![phase.round.is_some()] {
            let round = comptime![phase.round.as_ref().unwrap()];
            let pairs = comptime![BlockPair::all(round, true)];
            #[unroll]
            for turn in 0..phase.distribution.turns() {
                let line = resident.line(pass, &phase.distribution, turn);
                let row = if comptime![network.has_stacks] {
                    line.row[1usize] * resident.extents[0usize] + line.row[0usize]
                } else {
                    line.row[0usize]
                };
                let part =
                    row as usize * comptime![LearnedGradient::stages(pass).len() * (round.len / 2)];
                let start = position(
                    &entries(resident, pass, &phase.distribution, round, turn),
                    round,
                    0usize,
                );
                if has_block(&phase.distribution, turn) && line.present {
                    #[unroll]
                    for number in 0..pairs.len() {
                        let pair = comptime![pairs[number]];
                        let low = start + comptime![(pair.low * round.stride) as u32];
                        let place =
                            without_digit(low, comptime![1usize << pair.stage], 2usize) as usize;
                        let step = comptime![network.step(pass, pair) * (round.len / 2)];
                        partial[part + step + place] =
                            matrix(totals, comptime![network.total(pass, turn, pair)], network);
                    }
                }
            }
        }
    }
}

/// The four sums from `first`, as the gradient of the caller's matrix.
#[cube]
fn matrix(
    totals: &Array<Number>,
    #[comptime] first: usize,
    #[comptime] network: Network,
) -> Matrix<Number> {
    let mut matrix = Matrix::<Number>::new(totals[first]);
    #[unroll]
    for entry in 1..4usize {
        let source = comptime![if network.transposed {
            entry % 2 * 2 + entry / 2
        } else {
            entry
        }];
        matrix.insert(entry, totals[first + source]);
    }
    matrix
}
