//! How the units of a cube share a direct sum.

use cubecl::prelude::*;

use crate::{
    io::{Read, ReadExpand},
    launch::flat::list,
    tile::extend,
};

pub const CUBE_UNITS: usize = 256;
/// With fewer units along a row, the samples that two tiles share would outweigh a tile's own.
const MIN_LANES: usize = 8;

/// A cube has `columns` jobs, each on a stretch of one row. The `lanes` units of a column take that
/// stretch in `turns`, with neighbouring positions in each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tile {
    pub lanes: usize,
    pub columns: usize,
    pub turns: usize,
    /// The room for the short operand: a power of two.
    pub short: usize,
    /// Whether neighbours in memory belong to different rows, so neighbouring units do too.
    pub interleaved: bool,
}

impl Tile {
    /// For rows of `long` values, of which `neighbours` interleave.
    pub fn new(long: usize, short: usize, neighbours: usize, value_bytes: usize) -> Self {
        let lanes = long.div_ceil(4).next_power_of_two();
        let lanes = lanes.min(CUBE_UNITS / neighbours).max(MIN_LANES);
        let is_roomy = value_bytes <= 4 && long >= 32 * lanes;
        Self {
            lanes,
            columns: CUBE_UNITS / lanes,
            turns: if is_roomy { 8 } else { 4 },
            short: short.next_power_of_two(),
            interleaved: neighbours > 1,
        }
    }

    /// The positions of one stretch.
    pub fn span(&self) -> usize {
        self.lanes * self.turns
    }

    /// The samples that a stretch meets, at most.
    pub fn window(&self) -> usize {
        self.span() + self.short
    }

    /// How far apart a column's neighbouring values lie in shared memory.
    pub fn step(&self) -> usize {
        if self.interleaved { self.columns } else { 1 }
    }
}

/// The sizes of one launch. A job is one group's share of the sums of one output row.
#[derive(CubeType, CubeLaunch)]
pub struct Work {
    /// The output's batch axes, and then the groups.
    pub job_extents: Sequence<u32>,
    pub jobs: u32,
    /// The batch axes that are summed over, and then the tiles of the kernel.
    pub item_extents: Sequence<u32>,
    pub items: u32,
    /// The most items in one job.
    pub steps: u32,
    pub output_tiles: u32,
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
    pub output_tile: u32,
    /// A column past the last job repeats that job, since it must reach every barrier.
    pub has_job: bool,
    pub job: Sequence<u32>,
}

/// What a job reads at one step.
#[derive(CubeType)]
pub struct Item {
    /// False if the job has run out of items, and repeats the last.
    pub exists: bool,
    pub row: Sequence<u32>,
    pub kernel_tile: u32,
}

#[cube]
impl Work {
    pub fn seat(&self, #[comptime] tile: Tile) -> Seat {
        let (lanes, columns) = comptime![(tile.lanes as u32, tile.columns as u32)];
        let cube = CUBE_POS_Y * CUBE_COUNT_X + CUBE_POS_X;
        let bundles = self.jobs.div_ceil(columns);
        let inside = min(cube, bundles * self.output_tiles - 1);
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
            inside / self.output_tiles
        };
        let output_tile = if comptime![tile.interleaved] {
            inside / bundles
        } else {
            inside % self.output_tiles
        };
        let job = bundle * columns + column;
        Seat {
            lane,
            column,
            output_tile,
            has_job: cube == inside && job < self.jobs,
            job: digits(min(job, self.jobs - 1), &self.job_extents),
        }
    }

    pub fn item(&self, seat: &Seat, step: u32) -> Item {
        let job_axes = self.job_extents.len().comptime();
        let item_axes = self.item_extents.len().comptime();
        let kept = comptime![job_axes - 1];
        let number = step * self.job_extents[kept] + seat.job[kept];
        let summed = digits(min(number, self.items - 1), &self.item_extents);
        let mut row = Sequence::<u32>::new();
        #[unroll]
        for axis in 0..kept {
            row.push(seat.job[axis]);
        }
        extend::<u32>(&mut row, &summed);
        Item {
            exists: number < self.items,
            row,
            kernel_tile: summed[comptime![item_axes - 1]],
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
    pub fn origin(&self, #[comptime] len: usize, #[comptime] tile: Tile) -> usize {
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
        #[comptime] tile: Tile,
    ) {
        let (origin, step) = (self.origin(len, tile), comptime![tile.step()]);
        #[unroll]
        for turn in 0..comptime![len.div_ceil(tile.lanes)] {
            let index = self.lane + comptime![(turn * tile.lanes) as u32];
            if comptime![(turn + 1) * tile.lanes <= len] || index < comptime![len as u32] {
                shared[origin + index as usize * step] =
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
