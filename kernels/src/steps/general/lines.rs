//! Which values of the batch a unit reads and writes.

use butterfly_plan::recipe::GeneralTile;
use cubecl::prelude::*;

/// The lines of a pass.
#[derive(CubeType, CubeLaunch)]
pub struct Lines {
    pub count: u32,
    /// The points of each.
    pub len: u32,
    /// How many each row has.
    pub per_row: u32,
    /// The product of the lengths of the earlier passes.
    pub before: u32,
    /// How many rows take turns among neighbouring lines.
    pub interleaving: u32,
    /// The extent of each batch axis but the slowest, the fastest first.
    pub extents: Sequence<u32>,
    /// A cube takes two to this power.
    pub column_bits: u32,
}

/// A unit's share of one line. A unit keeps to one, so that it finds its row only once.
#[derive(CubeType)]
pub struct Line {
    pub column: u32,
    pub row: Sequence<u32>,
    /// Its number within its row.
    pub number: u32,
    pub first_point: u32,
    /// The units that share it.
    pub units: u32,
    pub is_present: bool,
}

#[cube]
impl Lines {
    /// With `is_across`, neighbouring units take neighbouring lines, and otherwise neighbouring points.
    pub fn line(&self, is_across: bool, #[comptime] size: GeneralTile) -> Line {
        let unit_bits = comptime![size.units.ilog2()].runtime() - self.column_bits;
        let low_bits = select(is_across, self.column_bits, unit_bits);
        let (low, high) = (
            UNIT_POS_X & ((1u32 << low_bits) - 1),
            UNIT_POS_X >> low_bits,
        );
        let column = select(is_across, low, high);
        let line = ((CUBE_POS_Y * CUBE_COUNT_X + CUBE_POS_X) << self.column_bits) + column;

        let slower = line / self.interleaving;
        let mut rest = ComptimeCell::<u32>::new(
            slower / self.per_row * self.interleaving + line % self.interleaving,
        );
        let mut row = Sequence::new();
        #[unroll]
        for axis in 0..self.extents.len() {
            let whole = rest.read();
            row.push(whole % self.extents[axis]);
            rest.store(whole / self.extents[axis]);
        }
        row.push(rest.read());
        Line {
            column,
            row,
            number: slower % self.per_row,
            first_point: select(is_across, high, low),
            units: 1u32 << unit_bits,
            is_present: line < self.count,
        }
    }

    /// Where in its row the input has `point` of `line`.
    pub fn input_index(&self, line: &Line, point: u32) -> u32 {
        line.number + point * self.per_row
    }

    /// Where in its row the output has the line's first bin, and the power of its second's twiddle.
    pub fn output_start(&self, line: &Line) -> (u32, u32) {
        let low = line.number % self.before;
        let high = line.number - low;
        (high * self.len + low, high)
    }
}

#[cube]
impl Line {
    /// `count`, or none for a line past the end of the batch.
    pub fn points(&self, count: u32) -> u32 {
        select(self.is_present, count, 0u32)
    }
}
