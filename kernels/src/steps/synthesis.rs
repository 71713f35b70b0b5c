//! Inverse transforms of frames, added up in shared memory; see [`Synthesis`](butterfly_plan::recipe::Synthesis).
//!
//! A **place** counts samples from the start of frame 0.

use std::sync::Arc;

use butterfly_plan::tile::Pass;
use cubecl::prelude::*;

use super::{Step, StepExpand, flat::list, stages::Number};
use crate::algebra::{Complex, Fourier};
use crate::io::{Memory, Read, Signal, Write};
use crate::tile::{self, Batch, Blocks, End, Place, Site, Staging, Store, StoreExpand};

/// The samples that a unit writes at once, so that whatever they load is in flight together.
const WRITES_AT_ONCE: usize = 8;

/// How the cubes share the rows.
#[derive(CubeType, CubeLaunch)]
pub struct Shares {
    pub rows: u32,
    /// The frames of a row.
    pub frames: u32,
    /// The cubes of a row.
    pub parts: u32,
    /// The hops that each owns at least.
    pub hops: u32,
    /// How many cubes of a row own one more.
    pub longer: u32,
    /// How many earlier frames reach into a hop.
    pub overlap: u32,
    pub hop: u32,
    pub pad: u32,
    /// The signal's last sample.
    pub last: u32,
    #[cube(comptime)]
    pub sums_len: usize,
    /// Whether what lies off the signal's ends is added to its mirror image.
    #[cube(comptime)]
    pub reflect: bool,
    #[cube(comptime)]
    pub slots_at_once: Option<usize>,
    /// The samples in one write.
    #[cube(comptime)]
    pub width: usize,
}

/// Writes the sum of the frames that `source` computes, times `window`.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn synthesis_kernel<
    S: Step<Fourier<Number>, Signal<Number, W>>,
    W: Read + Write,
    O: Read + Write,
    E: Read,
>(
    source: &S,
    window: &Signal<Number, W>,
    output: &mut Memory<O, E>,
    shares: &Shares,
    #[comptime] shared_pass: Arc<Pass>,
) {
    let pass = comptime![&*shared_pass];
    let mut staging =
        Staging::<Fourier<Number>>::with_len(comptime![pass.tile.shared_len().max(1)]);
    let mut values = Shared::<[Number]>::new_slice(comptime![shares.sums_len]);
    for address in range_stepped(UNIT_POS_X, comptime![shares.sums_len as u32], CUBE_DIM_X) {
        values[address as usize] = Number::cast_from(0u32);
    }
    sync_cube();

    // The cubes that round the grid up own nothing.
    let cube = CUBE_POS_Y * CUBE_COUNT_X + CUBE_POS_X;
    let (row, part) = (cube / shares.parts, cube % shares.parts);
    let first_hop = part * shares.hops + min(part, shares.longer);
    let end_hop = select(
        row < shares.rows,
        first_hop + shares.hops + u32::cast_from(part < shares.longer),
        0u32,
    );
    let first_frame = max(first_hop, shares.overlap) - shares.overlap;
    let end_frame = max(min(end_hop, shares.frames), first_frame);
    let in_pairs = comptime![pass.tile.mirror.is_some()];
    let sums = Sums::<Number> {
        values,
        origin: first_frame * shares.hop,
        len: comptime![shares.sums_len],
    };
    let columns = comptime![pass.tile.columns as u32];
    for turn in 0..(end_frame - first_frame).div_ceil(columns) {
        let first_line = row * shares.frames + first_frame + turn * columns;
        let batch = Batch {
            first: ComptimeOption::new_Some(first_line),
            place: ComptimeOption::new_Some(Place {
                first_line,
                lap: 0u32,
            }),
            lines: row * shares.frames + end_frame,
            extents: list(shares.frames),
        };
        let frames = source.compute(&mut staging, &batch, shared_pass.clone());
        let end = comptime![End::signal(pass)];
        let weights = tile::load::<Complex<Number>, Signal<Number, W>>(window, &batch, end);
        let goes = min(shares.overlap + 1, columns);
        // Each barrier also frees `staging` for the next turn.
        if comptime![shares.slots_at_once.is_some()] {
            let at_once = comptime![shares.slots_at_once.unwrap()];
            #[unroll]
            for go in 0..comptime![end.block_len.div_ceil(at_once)] {
                let slots = comptime![Some((go * at_once, (go + 1) * at_once))];
                let mut adder = Adder::<Number>::new(
                    &sums,
                    weights.clone(),
                    shares.hop,
                    0u32,
                    goes,
                    slots,
                    in_pairs,
                );
                tile::store::<Complex<Number>, Adder<Number>>(&mut adder, &frames, &batch, end);
                sync_cube();
            }
        } else {
            for go in 0..goes {
                let mut adder = Adder::<Number>::new(
                    &sums,
                    weights.clone(),
                    shares.hop,
                    go,
                    goes,
                    comptime![None],
                    in_pairs,
                );
                tile::store::<Complex<Number>, Adder<Number>>(&mut adder, &frames, &batch, end);
                sync_cube();
            }
        }
    }

    let (end, width) = (end_hop * shares.hop, comptime![shares.width as u32]);
    for first in range_stepped(
        first_hop * shares.hop + UNIT_POS_X * width,
        end,
        CUBE_DIM_X * WRITES_AT_ONCE as u32,
    ) {
        // All weights are loaded before the first write, whose branch would hold up the other loads.
        let mut positions = Sequence::<Sequence<u32>>::new();
        let mut values = Sequence::<Complex<Number>>::new();
        #[unroll]
        for index in 0..comptime![WRITES_AT_ONCE as u32 / width] {
            let place = first + CUBE_DIM_X * comptime![index * width];
            // The output takes nothing past its last sample, which is where those before it wrap to.
            let sample = select(place < end, place - shares.pad, shares.last + 1);
            let held = min(place, end - width);
            let mut total = sums.at(held);
            let next = if comptime![width == 2] {
                sums.after_even(held)
            } else {
                total
            };
            if comptime![shares.reflect] {
                if sample > 0 && sample <= shares.pad {
                    total += sums.at(shares.pad - sample);
                }
                if sample < shares.last && shares.last - sample <= shares.pad {
                    total += sums.at(2 * shares.last - sample + shares.pad);
                }
            }
            let (position, value) = (list(sample / width), Complex::<Number>::new(total, next));
            values.push(output.weighted::<Number>(&list(row), &position, value));
            positions.push(position);
        }
        #[unroll]
        for index in 0..values.len() {
            output.write_weighted::<Number>(
                &list(row),
                positions.index(index),
                *values.index(index),
            );
        }
    }
}

/// The sums at the places from `origin` on.
#[derive(CubeType)]
struct Sums<F: Float> {
    values: Shared<[F]>,
    origin: u32,
    #[cube(comptime)]
    len: usize,
}

#[cube]
impl<F: Float> Sums<F> {
    fn at(&self, place: u32) -> F {
        self.values[self.address(place)]
    }

    /// The sum at the place after an even one.
    fn after_even(&self, place: u32) -> F {
        self.values[self.address(place) + comptime![self.len / 2]]
    }

    /// Units that add neighbouring pairs then meet in no bank.
    fn address(&self, place: u32) -> usize {
        let offset = place - self.origin;
        (offset / 2 + offset % 2 * comptime![self.len as u32 / 2]) as usize
    }
}

/// Adds some `slots` of every windowed frame, or else all of the frame in every `goes`-th column, from
/// column `go` on.
#[derive(CubeType)]
struct Adder<F: Float> {
    sums: Sums<F>,
    weights: Blocks<Complex<F>>,
    hop: u32,
    go: u32,
    goes: u32,
    /// The first, and the one after the last.
    #[cube(comptime)]
    slots: Option<(usize, usize)>,
    /// Whether a value of the tile is two samples.
    #[cube(comptime)]
    in_pairs: bool,
}

#[cube]
impl<F: Float> Adder<F> {
    fn new(
        sums: &Sums<F>,
        weights: Blocks<Complex<F>>,
        hop: u32,
        go: u32,
        goes: u32,
        #[comptime] slots: Option<(usize, usize)>,
        #[comptime] in_pairs: bool,
    ) -> Adder<F> {
        let sums = Sums::<F> {
            values: sums.values.clone(),
            origin: sums.origin,
            len: comptime![sums.len],
        };
        Adder::<F> {
            sums,
            weights,
            hop,
            go,
            goes,
            slots,
            in_pairs,
        }
    }

    fn add(&mut self, site: &Site, value: &Complex<F>, is_due: bool) {
        // What comes before the branch is shared by the values of a block.
        let (weight, start) = (
            site.pick::<Complex<F>>(&self.weights),
            site.row[0usize] * self.hop,
        );
        if comptime![self.in_pairs] {
            let even = self.sums.address(start) + site.block_start as usize + site.block_offset;
            let odd = self.sums.address(start + 1) + site.block_start as usize + site.block_offset;
            if is_due {
                let totals = (
                    self.sums.values[even] + value.re * weight.re,
                    self.sums.values[odd] + value.im * weight.im,
                );
                self.sums.values[even] = totals.0;
                self.sums.values[odd] = totals.1;
            }
        } else {
            let address = self.sums.address(start + site.local[0usize]);
            if is_due {
                self.sums.values[address] += value.re * weight.re;
            }
        }
    }
}

#[cube]
impl<F: Float> Store<Complex<F>> for Adder<F> {
    fn store(&mut self, site: &Site, value: &Complex<F>) {
        if comptime![self.slots.is_none()] {
            self.add(site, value, site.column % self.goes == self.go);
        } else if comptime![
            self.slots
                .is_some_and(|(first, end)| (first..end).contains(&site.slot))
        ] {
            self.add(site, value, true);
        }
    }
}
