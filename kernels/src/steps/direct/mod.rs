//! A convolution as a direct sum; see [`DirectSum`](butterfly_plan::recipe::DirectSum).
//!
//! A cube reads a stretch of the signal into shared memory once.

mod lags;
mod slide;

use butterfly_plan::recipe::DirectTile;
use cubecl::prelude::*;

pub use self::{lags::lags_kernel, slide::slide_kernel};
use super::flat::list;
use crate::{
    io::{Read, ReadExpand},
    tile::extend,
};

/// The sizes of one launch. A job is one group's share of the sums of one output row.
#[derive(CubeType, CubeLaunch)]
pub struct Work {
    /// The output's batch axes, and then the groups.
    pub job_extents: Sequence<u32>,
    pub jobs: u32,
    /// The batch axes that are summed over, and then the stretches of the kernel.
    pub term_extents: Sequence<u32>,
    pub terms: u32,
    /// The most terms in one job.
    pub job_terms: u32,
    pub output_stretches: u32,
    pub offset: u32,
    pub taps: u32,
    /// The signal has `samples` values, of which `lead` come before sample 0 if it is periodic.
    pub lead: u32,
    pub samples: u32,
}

/// One unit's place in its cube, and its column's job.
#[derive(CubeType)]
pub struct Seat {
    pub lane: u32,
    pub column: u32,
    pub output_stretch: u32,
    /// A column past the last job repeats that job, since it must reach every barrier.
    pub has_job: bool,
    pub job: Sequence<u32>,
}

/// What a job reads for one of its terms.
#[derive(CubeType)]
pub struct Term {
    /// False if the job has run out of terms, and repeats the last.
    pub exists: bool,
    pub row: Sequence<u32>,
    pub kernel_stretch: u32,
}

#[cube]
impl Work {
    pub fn seat(&self, #[comptime] tile: DirectTile) -> Seat {
        let (lanes, columns) = comptime![(tile.lanes as u32, tile.columns as u32)];
        let cube = CUBE_POS_Y * CUBE_COUNT_X + CUBE_POS_X;
        let bundles = self.jobs.div_ceil(columns);
        let inside = min(cube, bundles * self.output_stretches - 1);
        let lane = if comptime![tile.interleaved] {
            UNIT_POS_X / columns
        } else {
            UNIT_POS_X % lanes
        };
        let column = if comptime![tile.interleaved] {
            UNIT_POS_X % columns
        } else {
            UNIT_POS_X / lanes
        };
        // Neighbouring cubes follow memory, as neighbouring units do.
        let bundle = if comptime![tile.interleaved] {
            inside % bundles
        } else {
            inside / self.output_stretches
        };
        let output_stretch = if comptime![tile.interleaved] {
            inside / bundles
        } else {
            inside % self.output_stretches
        };
        let job = bundle * columns + column;
        Seat {
            lane,
            column,
            output_stretch,
            has_job: cube == inside && job < self.jobs,
            job: digits(min(job, self.jobs - 1), &self.job_extents),
        }
    }

    pub fn term(&self, seat: &Seat, index: u32) -> Term {
        let job_axes = self.job_extents.len().comptime();
        let term_axes = self.term_extents.len().comptime();
        let kept = comptime![job_axes - 1];
        let number = index * self.job_extents[kept] + seat.job[kept];
        let summed = digits(min(number, self.terms - 1), &self.term_extents);
        let mut row = Sequence::<u32>::new();
        #[unroll]
        for axis in 0..kept {
            row.push(seat.job[axis]);
        }
        extend::<u32>(&mut row, &summed);
        Term {
            exists: number < self.terms,
            row,
            kernel_stretch: summed[comptime![term_axes - 1]],
        }
    }

    /// Whether the signal has this sample. One before the first has wrapped to a large number.
    pub fn has_sample(&self, sample: u32) -> bool {
        sample + self.lead < self.samples
    }
}

#[cube]
impl Seat {
    /// Where this unit's column starts in shared memory that holds `len` values for each.
    pub fn origin(&self, #[comptime] len: usize, #[comptime] tile: DirectTile) -> usize {
        self.column as usize * comptime![if tile.interleaved { 1 } else { len }]
    }

    /// Copies the column's `len` values from position `first` of `row` to `shared`.
    pub fn load<F: Float, I: Read>(
        &self,
        source: &I,
        row: &Sequence<u32>,
        first: u32,
        shared: &mut [F],
        #[comptime] len: usize,
        #[comptime] tile: DirectTile,
    ) {
        let (origin, stride) = (self.origin(len, tile), comptime![tile.stride()]);
        #[unroll]
        for turn in 0..comptime![len.div_ceil(tile.lanes)] {
            let index = self.lane + comptime![(turn * tile.lanes) as u32];
            if comptime![(turn + 1) * tile.lanes <= len] || index < comptime![len as u32] {
                shared[origin + index as usize * stride] =
                    source.read::<F>(row, &list(first + index)).re;
            }
        }
    }
}

/// The coordinates of `number`, the fastest first. Division is several times faster in 32 bits.
#[cube]
fn digits(number: u32, extents: &Sequence<u32>) -> Sequence<u32> {
    let axes = extents.len().comptime();
    let mut rest = ComptimeCell::<u32>::new(number);
    let mut digits = Sequence::<u32>::new();
    #[unroll]
    for axis in 0..axes - 1 {
        let whole = rest.read();
        digits.push(whole % extents[axis]);
        rest.store(whole / extents[axis]);
    }
    digits.push(rest.read());
    digits
}
