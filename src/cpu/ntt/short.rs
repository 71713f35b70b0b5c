//! Transforms of many short rows, with a row in each lane, so that no stage needs a shuffle.

use butterfly_plan::op::{Direction, ExactOp, NttMap};
use ndarray::{ArrayD, ArrayViewD};

use super::butterflies::Place;
use super::dispatch::{Step, Transform};
use super::modulus::is_narrow;
use super::residues::{self, Buffer};
use super::reversal::reversed;
use super::twiddles::Twiddles;
use crate::cpu::Word;
use crate::cpu::memory::as_uninit;
use crate::cpu::rows::{MIN_WIDTH, Tiling, map_tiles};

/// The narrowest tile of longer rows would not stay in the L1 cache.
const MAX_ROW_BYTES: usize = 1024;

/// The result of `map`, if it is one transform modulo one prime, of enough rows that are short.
pub(super) fn try_run<I: Word>(map: &NttMap, x: &ArrayViewD<I>) -> Option<ArrayD<I>> {
    let direction = match map.op {
        ExactOp::Forward => Direction::Forward,
        ExactOp::Inverse => Direction::Inverse,
        ExactOp::Pointwise | ExactOp::Multiply => return None,
    };
    let (ntt, has_rows) = (&map.ntt, x.len() >= MIN_WIDTH * x.shape()[map.dim]);
    let is_short = (2..=MAX_ROW_BYTES / size_of::<I>()).contains(&ntt.len);
    let suits = is_short && has_rows && ntt.limbs.len() == 1 && !ntt.in_pairs;
    suits.then(|| match is_narrow(ntt.limbs[0].modulus) {
        true => run::<I, u32>(map, direction, x),
        false => run::<I, u64>(map, direction, x),
    })
}

fn run<I: Word, W: Transform>(map: &NttMap, direction: Direction, x: &ArrayViewD<I>) -> ArrayD<I> {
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
