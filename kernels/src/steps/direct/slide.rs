//! A short kernel along a signal: each unit adds all the terms of a few outputs.

use butterfly_plan::recipe::DirectTile;
use cubecl::prelude::*;

use super::Work;
use crate::{
    algebra::Complex,
    io::{Read, Write, WriteExpand},
    steps::flat::list,
};

#[cube(launch_unchecked, address_type = "dynamic")]
pub fn slide_kernel<F: Float, S: Read, K: Read, O: Write>(
    signal: &S,
    kernel: &K,
    output: &mut O,
    work: &Work,
    #[comptime] tile: DirectTile,
    #[define(F)] _compute: ElemType,
) {
    let (window, stride) = comptime![(tile.window(), tile.stride())];
    let mut samples = Shared::<[F]>::new_slice(comptime![tile.columns * window]);
    let mut taps = Shared::<[F]>::new_slice(comptime![tile.columns * tile.short]);
    let seat = work.seat(tile);
    let first_output = seat.output_stretch * comptime![tile.stretch() as u32];
    // The window starts at the sample that the last tap meets in the first output.
    let last_tap = work.taps - 1;
    let first_sample = first_output + work.offset - last_tap;
    let own_first = first_sample + seat.lane;
    let own_last = own_first + last_tap + comptime![(tile.stretch() - tile.lanes) as u32];
    let is_inside = work.has_sample(own_first) && work.has_sample(own_last);
    let (own_samples, own_taps) = (seat.origin(window, tile), seat.origin(tile.short, tile));

    let mut sums = Array::<F>::new(tile.turns);
    #[unroll]
    for turn in 0..tile.turns {
        sums[turn] = F::from_int(0);
    }
    for number in 0..work.job_terms {
        let term = work.term(&seat, number);
        seat.load::<F, S>(signal, &term.row, first_sample, &mut samples, window, tile);
        seat.load::<F, K>(kernel, &term.row, 0u32, &mut taps, tile.short, tile);
        sync_cube();
        if term.exists {
            for tap in 0..work.taps {
                let weight = taps[own_taps + tap as usize * stride];
                let index = seat.lane + last_tap - tap;
                let place = own_samples + index as usize * stride;
                if is_inside {
                    #[unroll]
                    for turn in 0..tile.turns {
                        let sample = samples[place + comptime![turn * tile.lanes * stride]];
                        sums[turn] = fma(weight, sample, sums[turn]);
                    }
                } else {
                    #[unroll]
                    for turn in 0..tile.turns {
                        let later = comptime![turn * tile.lanes];
                        if work.has_sample(first_sample + index + comptime![later as u32]) {
                            let sample = samples[place + comptime![later * stride]];
                            sums[turn] = fma(weight, sample, sums[turn]);
                        }
                    }
                }
            }
        }
        sync_cube();
    }
    if seat.has_job {
        #[unroll]
        for turn in 0..tile.turns {
            let position = first_output + seat.lane + comptime![(turn * tile.lanes) as u32];
            let sum = Complex::<F>::new(sums[turn], sums[turn]);
            output.write::<F>(&seat.job, &list(position), sum);
        }
    }
}
