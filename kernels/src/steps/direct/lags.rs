//! A short output of two long rows: each unit adds its own terms at every lag, and then the units of
//! a column add their sums in a fixed tree.

use butterfly_plan::recipe::DirectTile;
use cubecl::prelude::*;

use super::{Seat, Work};
use crate::{
    algebra::Complex,
    io::{Read, ReadExpand, Write, WriteExpand},
    steps::flat::{CUBE_UNITS, list},
};

/// The lags that go through the tree together. A tile has room for a multiple of this many.
const TREE_LAGS: usize = 4;

#[cube(launch_unchecked, address_type = "dynamic")]
pub fn lags_kernel<F: Float, S: Read, K: Read, O: Write>(
    signal: &S,
    kernel: &K,
    output: &mut O,
    work: &Work,
    #[comptime] tile: DirectTile,
    #[define(F)] _compute: ElemType,
) {
    let (window, stride, stretch) =
        comptime![(tile.window(), tile.stride(), tile.stretch() as u32)];
    let mut samples = Shared::<[F]>::new_slice(comptime![tile.columns * window]);
    let seat = work.seat(tile);
    let own_samples = seat.origin(window, tile);

    let mut sums = Array::<F>::new(tile.short);
    #[unroll]
    for lag in 0..tile.short {
        sums[lag] = F::from_int(0);
    }
    for number in 0..work.job_terms {
        let term = work.term(&seat, number);
        let first_tap = term.kernel_stretch * stretch;
        // The window starts at the sample that the stretch's last tap meets in output 0.
        let first_sample = work.offset - first_tap - (stretch - 1);
        let mut weights = Sequence::<F>::new();
        #[unroll]
        for turn in 0..tile.turns {
            let tap = first_tap + seat.lane + comptime![(turn * tile.lanes) as u32];
            weights.push(kernel.read::<F>(&term.row, &list(tap)).re);
        }
        seat.load::<F, S>(signal, &term.row, first_sample, &mut samples, window, tile);
        sync_cube();
        #[unroll]
        for turn in 0..tile.turns {
            let tap = seat.lane + comptime![(turn * tile.lanes) as u32];
            if term.exists && first_tap + tap < work.taps {
                let index = stretch - 1 - tap;
                let place = own_samples + index as usize * stride;
                #[unroll]
                for lag in 0..tile.short {
                    let exists = work.has_sample(first_sample + index + comptime![lag as u32]);
                    let sample = samples[place + comptime![lag * stride]];
                    sums[lag] = select(exists, fma(weights[turn], sample, sums[lag]), sums[lag]);
                }
            }
        }
        sync_cube();
    }
    write_totals::<F, O>(output, &sums, &seat, tile);
}

/// Adds each of `sums` over the units of a column.
#[cube]
fn write_totals<F: Float, O: Write>(
    output: &mut O,
    sums: &Array<F>,
    seat: &Seat,
    #[comptime] tile: DirectTile,
) {
    let mut shares = Shared::<[F]>::new_slice(comptime![TREE_LAGS * CUBE_UNITS]);
    let unit = UNIT_POS_X as usize;
    #[unroll]
    for batch in 0..comptime![tile.short / TREE_LAGS] {
        #[unroll]
        for lag in 0..TREE_LAGS {
            shares[comptime![lag * CUBE_UNITS] + unit] = sums[comptime![batch * TREE_LAGS + lag]];
        }
        for level in 0..comptime![tile.lanes.ilog2()] {
            sync_cube();
            let half = comptime![tile.lanes as u32 / 2].runtime() >> level;
            if seat.lane < half {
                #[unroll]
                for lag in 0..TREE_LAGS {
                    let own = comptime![lag * CUBE_UNITS] + unit;
                    let other = shares[own + half as usize * comptime![tile.stride()]];
                    shares[own] += other;
                }
            }
        }
        if seat.lane == 0 && seat.has_job {
            #[unroll]
            for lag in 0..TREE_LAGS {
                let total = shares[comptime![lag * CUBE_UNITS] + unit];
                let position = comptime![(batch * TREE_LAGS + lag) as u32].runtime();
                output.write::<F>(&seat.job, &list(position), Complex::<F>::new(total, total));
            }
        }
        sync_cube();
    }
}
