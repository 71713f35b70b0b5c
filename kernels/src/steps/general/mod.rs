//! The general kernel; see [`GeneralPass`](butterfly_plan::recipe::GeneralPass).
//!
//! It is all loops, so that it compiles quickly.

mod ends;
mod lines;
mod rounds;

use butterfly_plan::recipe::GeneralTile;
use cubecl::prelude::*;

use self::{ends::End, ends::Turn, lines::Lines, rounds::Rounds, rounds::Tile};
pub use self::{
    ends::{EndLaunch, TurnLaunch, phasor_code},
    lines::LinesLaunch,
    rounds::rounds_arg,
};
use super::SharedBuffer;
use crate::io::{Read, Write};

/// Reads the cube's lines into shared memory, takes them through the rounds, and writes them.
#[cube(launch_unchecked, address_type = "dynamic")]
#[allow(clippy::manual_swap, reason = "a kernel cannot call `mem::swap`")]
pub fn general_kernel<F: Float, I: Read, R: Read, O: Write>(
    _shared: &Sequence<SharedBuffer>,
    input: &I,
    source: &End,
    turn: &ComptimeOption<Turn<R>>,
    output: &mut O,
    sink: &End,
    lines: &Lines,
    rounds: &Rounds,
    #[comptime] size: GeneralTile,
    #[define(F)] _compute: ElemType,
) {
    let mut tile = Tile::<F>::new(lines.len, lines.column_bits, size);
    // The rounds go back and forth between two arrays, and `from` is where the values are.
    let (mut from, mut to) = (0u32, comptime![size.array_len() as u32].runtime());

    let line = lines.line(source.is_across != 0, size);
    for point in range_stepped(line.first_point, line.points(source.points), line.units) {
        let value = source.load::<F, I>(input, &line.row, lines.input_index(&line, point));
        tile.set(from, tile.index(line.column, point), value);
    }
    sync_cube();

    let (mut low, mut high) = (rounds.low, rounds.high);
    let mut done = 1u32;
    let mut must_turn = comptime![turn.is_some()].runtime();
    while low != 0 || must_turn {
        let round = low & 255;
        low = (low >> 8) | (high << 24);
        high >>= 8;
        if round != 0 {
            done *= tile.run(round, done, from, to);
        } else {
            #[comptime]
            if let ComptimeOption::Some(turn) = turn {
                for point in range_stepped(line.first_point, line.points(turn.points), line.units) {
                    let index = tile.index(line.column, point);
                    let bin = tile.get(from, index);
                    let stepped = turn.step::<F>(&line.row, lines.input_index(&line, point), bin);
                    tile.set(to, index, stepped);
                }
                low = turn.rounds.low;
                high = turn.rounds.high;
                done = 1u32;
                must_turn = false;
            }
        }
        sync_cube();
        let written = to;
        to = from;
        from = written;
    }

    let line = lines.line(sink.is_across != 0, size);
    let (first, twiddle_step) = lines.output_start(&line);
    for point in range_stepped(line.first_point, line.points(sink.points), line.units) {
        let value = tile.get(from, tile.index(line.column, point));
        let index = first + point * lines.before;
        sink.store::<F, O>(output, &line.row, index, (point, twiddle_step), value);
    }
}
