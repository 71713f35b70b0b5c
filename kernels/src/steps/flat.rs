//! For kernels that work element by element, and use no tile.

use butterfly_plan::recipe::{Elementwise, Grid};
use cubecl::prelude::*;

pub const CUBE_UNITS: usize = Grid::UNITS;
const TURNS: usize = Elementwise::TURNS;

/// The coordinates of element `number`, the fastest first.
#[cube]
pub fn coordinates(number: usize, extents: &Sequence<usize>) -> Sequence<u32> {
    let axes = extents.len().comptime();
    let mut rest = ComptimeCell::<usize>::new(number);
    let mut coordinates = Sequence::<u32>::new();
    #[unroll]
    for axis in 0..axes - 1 {
        let whole = rest.read();
        coordinates.push((whole % extents[axis]) as u32);
        rest.store(whole / extents[axis]);
    }
    coordinates.push(rest.read() as u32);
    coordinates
}

/// All of `coordinates` but one.
#[cube]
pub fn without(coordinates: &Sequence<u32>, #[comptime] left_out: usize) -> Sequence<u32> {
    let mut others = Sequence::<u32>::new();
    #[unroll]
    for axis in 0..coordinates.len() {
        if comptime![axis != left_out] {
            others.push(coordinates[axis]);
        }
    }
    others
}

/// A row or a position with one axis.
#[cube]
pub fn list(value: u32) -> Sequence<u32> {
    let mut list = Sequence::new();
    list.push(value);
    list
}

/// A row or a position with two axes.
#[cube]
pub fn pair(row: u32, column: u32) -> Sequence<u32> {
    let mut pair = list(row);
    pair.push(column);
    pair
}

/// Adds the units' `count` sums in a tree. Total number i is then at `i * CUBE_UNITS`.
#[cube]
pub fn totals<F: Float>(sums: &Array<F>, #[comptime] count: usize) -> Shared<[F]> {
    let mut totals = Shared::<[F]>::new_slice(count * CUBE_UNITS);
    let unit = UNIT_POS as usize;
    #[unroll]
    for index in 0..count {
        totals[index * CUBE_UNITS + unit] = sums[index];
    }
    sync_cube();
    #[unroll]
    for level in 1..comptime![CUBE_UNITS.ilog2() as usize + 1] {
        let half = comptime![CUBE_UNITS >> level];
        if unit < half {
            #[unroll]
            for index in 0..count {
                let further = totals[index * CUBE_UNITS + unit + half];
                totals[index * CUBE_UNITS + unit] += further;
            }
        }
        sync_cube();
    }
    totals
}

/// Zeroes the first `len` vectors.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn clear_kernel(words: &mut [Vector<u32, Const<4>>], len: usize) {
    let index = CUBE_POS * CUBE_UNITS + UNIT_POS as usize;
    if index < len {
        words[index] = Vector::new(0u32);
    }
}

/// Copies `len` words, from `from` in the source to `to` in the sink.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn copy_kernel(source: &[u32], sink: &mut [u32], from: usize, to: usize, len: usize) {
    let index = CUBE_POS * CUBE_UNITS + UNIT_POS as usize;
    if index < len {
        sink[to + index] = source[from + index];
    }
}

/// The elements of an array, dealt to the units a few at a time.
#[derive(CubeType, CubeLaunch)]
pub struct Elements {
    /// The fastest first.
    extents: Sequence<usize>,
    count: usize,
}

#[cube]
impl Elements {
    /// The elements that each unit takes.
    pub fn turns() -> comptime_type!(usize) {
        TURNS
    }

    /// Whether this unit has an element at this turn.
    pub fn has(&self, #[comptime] turn: usize) -> bool {
        number(turn) < self.count
    }

    /// The coordinates of that element, or else of the array's last.
    pub fn coordinates(&self, #[comptime] turn: usize) -> Sequence<u32> {
        coordinates(min(number(turn), self.count - 1), &self.extents)
    }
}

#[cube]
fn number(#[comptime] turn: usize) -> usize {
    let cube = (CUBE_POS_Y * CUBE_COUNT_X + CUBE_POS_X) as usize;
    (cube * TURNS + turn) * CUBE_UNITS + UNIT_POS_X as usize
}
