//! Transforms of short rows modulo one prime, several at a time.
//!
//! Rows that lie end to end and fill two vectors are transformed where they lie, a tile at a time.
//! Others go with a row in each lane, so that no stage needs a shuffle.

use std::iter::zip;

use butterfly_plan::op::{Direction, ExactOp, NttMap};
use ndarray::{ArrayD, ArrayViewD};

use super::butterflies::{MAX_FETCHED_BYTES, Place};
use super::dispatch::{Step, Transform};
use super::lanes::MIN_TILE_BYTES;
use super::modulus::is_narrow;
use super::plan::MAX_BUFFERED_BYTES;
use super::residues::{self, Buffer, StackBuffer};
use super::reversal::reversed;
use super::transform;
use super::twiddles::Twiddles;
use crate::cpu::Word;
use crate::cpu::memory::as_uninit;
use crate::cpu::rows::{CHUNKS_PER_WORKER, MIN_WIDTH, Tiling, map_tiles};
use crate::cpu::threads::{self, MIN_VALUES_PER_WORKER};

/// With a row in each lane, the narrowest tile of longer rows would not stay in the L1 cache.
const MAX_ROW_BYTES: usize = 1024;
/// Shorter rows do not fill two vectors. Portable code has vectors only with a row in each lane.
const MIN_END_TO_END_BYTES: usize = match cfg!(target_arch = "x86_64") {
    true => 128,
    false => 2 * MAX_ROW_BYTES,
};
/// A buffer above [`MAX_BUFFERED_BYTES`] is repaid only by this many rows.
const MIN_ROWS_PER_BUFFER: usize = 4;

/// The result of `map`, if it is one transform modulo one prime, of rows that suit either way.
pub(super) fn try_run<I: Word>(map: &NttMap, x: &ArrayViewD<I>) -> Option<ArrayD<I>> {
    let direction = match map.op {
        ExactOp::Forward => Direction::Forward,
        ExactOp::Inverse => Direction::Inverse,
        ExactOp::Pointwise | ExactOp::Multiply => return None,
    };
    match *map.ntt.limbs {
        [_] if map.ntt.in_pairs => None,
        [limb] if is_narrow(limb.modulus) => try_in::<I, u32>(map, direction, x),
        [_] => try_in::<I, u64>(map, direction, x),
        _ => None,
    }
}

fn try_in<I: Word, W: Transform>(
    map: &NttMap,
    direction: Direction,
    x: &ArrayViewD<I>,
) -> Option<ArrayD<I>> {
    let (len, shape) = (map.ntt.len, &x.shape()[map.dim..]);
    let workers = threads::at_most(x.len() / MIN_VALUES_PER_WORKER);
    let max_bytes = match x.len() >= MIN_ROWS_PER_BUFFER * workers * len {
        true => MAX_FETCHED_BYTES,
        false => MAX_BUFFERED_BYTES,
    };
    if map.ntt.bit_reversed
        && size_of::<I>() == size_of::<W>()
        && (MIN_END_TO_END_BYTES..=max_bytes).contains(&(len * size_of::<W>()))
        && shape[0] == len
        && shape[1..].iter().all(|&len| len == 1)
        && let Some(words) = x.as_slice()
    {
        let output = end_to_end::<I, W>(map, direction, words);
        // SAFETY: there is a value for each of `x`, so they fill its shape in standard layout.
        return Some(unsafe { ArrayD::from_shape_vec_unchecked(x.raw_dim(), output) });
    }
    let has_rows = x.len() >= MIN_WIDTH * shape[0];
    let is_short = (2..=MAX_ROW_BYTES / size_of::<I>()).contains(&len);
    (is_short && has_rows).then(|| in_lanes::<I, W>(map, direction, x))
}

fn end_to_end<I: Word, W: Transform>(map: &NttMap, direction: Direction, words: &[I]) -> Vec<I> {
    let len = map.ntt.len;
    let twiddles = &*Twiddles::<W>::cached(map.ntt.limbs[0], len, direction);
    let scale = (direction == Direction::Inverse).then(|| twiddles.modulus.reciprocal_form(len));
    let mut output = Box::new_uninit_slice(words.len());
    let targets = residues::in_place::<I, W>(&mut output).expect("the width was checked");

    let tile_len = len.max(MIN_TILE_BYTES / size_of::<W>());
    let workers = threads::at_most(words.len() / MIN_VALUES_PER_WORKER);
    let chunk_len = (words.len().div_ceil(workers * CHUNKS_PER_WORKER))
        .max(1)
        .next_multiple_of(tile_len);
    let chunks = zip(words.chunks(chunk_len), targets.chunks_mut(chunk_len));
    threads::share(workers, chunks, |chunks| {
        let (mut stack, mut heap) = (StackBuffer::new(), Buffer::default());
        let room = stack.row(tile_len).unwrap_or_else(|| heap.row(tile_len));
        for (mut words, mut targets) in chunks {
            while !words.is_empty() {
                // The rows after the last whole tile go in powers of two.
                let count = tile_len.min(1 << words.len().ilog2());
                let tile = words.split_off(..count).expect("there are this many");
                let target = targets.split_off_mut(..count).expect("there are as many");
                transform::of_words(tile, &mut room[..count], Some(target), len, twiddles, scale);
            }
        }
    });
    // SAFETY: the tiles cover the output, and each was filled.
    unsafe { output.assume_init() }.into_vec()
}

fn in_lanes<I: Word, W: Transform>(
    map: &NttMap,
    direction: Direction,
    x: &ArrayViewD<I>,
) -> ArrayD<I> {
    let (len, reorders) = (map.ntt.len, !map.ntt.bit_reversed);
    let twiddles = &*Twiddles::<W>::cached(map.ntt.limbs[0], len, direction);
    let (modulus, scale) = (twiddles.modulus, twiddles.modulus.reciprocal_form(len));
    let tiling = Tiling {
        dim: map.dim,
        reads: len,
        output_len: len,
        output_parts: 1,
    };
    let transform = |tile: &mut [W], width: usize| {
        if reorders && direction == Direction::Inverse {
            reverse_lines(tile, width);
        }
        let step = match direction {
            Direction::Forward => Step::ForwardColumns(tile, width),
            Direction::Inverse => Step::InverseColumns(tile, width, scale),
        };
        W::run(step, Place::WHOLE_ROW, twiddles);
        if reorders && direction == Direction::Forward {
            reverse_lines(tile, width);
        }
    };
    let mut outputs = map_tiles(x, tiling, &|width| {
        let mut spare = Buffer::default();
        move |words: &[I], output: &mut [I]| {
            // SAFETY: only residues are written.
            let output = unsafe { as_uninit(output) };
            if let Some(tile) = residues::in_place(output) {
                return transform(residues::load(modulus, words, tile), width);
            }
            let tile = residues::load(modulus, words, spare.row(words.len()));
            transform(tile, width);
            residues::store(tile, output);
        }
    });
    outputs.swap_remove(0)
}

/// Swaps each line with the one whose index has its bits reversed.
fn reverse_lines<W>(tile: &mut [W], width: usize) {
    let lines = tile.len() / width;
    for line in 0..lines {
        let partner = reversed(line, lines);
        if line < partner {
            let (low, high) = tile.split_at_mut(partner * width);
            low[line * width..][..width].swap_with_slice(&mut high[..width]);
        }
    }
}
