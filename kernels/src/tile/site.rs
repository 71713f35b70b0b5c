//! Where a value belongs in the batch.

use butterfly_plan::tile::{Distribution, Pass};
use cubecl::prelude::*;

use super::{Blocks, Value, index::evaluate, with_first};

/// The rows that a launch transforms.
#[derive(CubeType, CubeLaunch)]
pub struct Batch {
    /// In a loop over parts of the batch: the first cube's first line.
    pub first: ComptimeOption<u32>,
    /// Where the cube works, if its position in the grid does not say.
    pub place: ComptimeOption<Place>,
    /// Rows times the lines in each.
    pub lines: u32,
    /// The extent of each batch axis but the slowest, the fastest first.
    pub extents: Sequence<u32>,
}

/// The lines that a cube has drawn in a chain, or takes in one of its turns.
#[derive(CubeType, CubeLaunch)]
pub struct Place {
    pub first_line: u32,
    /// How often scratch memory has been used up before. It follows a row's coordinates.
    pub lap: u32,
}

/// The line that a block belongs to.
#[derive(CubeType)]
pub struct Line {
    pub column: u32,
    /// The coordinate along each batch axis.
    pub row: Sequence<u32>,
    /// The value of each outer digit.
    pub outer: Sequence<u32>,
    /// Always 0, but a loop over places hides that from the compiler; see `Batch::origin`.
    pub origin: u32,
    /// False for an idle line or past the end of the batch. The other fields then describe a line
    /// that is present.
    pub present: bool,
}

/// The place of one value.
#[derive(CubeType)]
pub struct Site {
    /// Which of the cube's lines it is in.
    pub column: u32,
    /// The coordinate along each batch axis.
    pub row: Sequence<u32>,
    /// Where its line starts along the main axis.
    pub origin: u32,
    /// Its index in the tile along each axis.
    pub local: Sequence<u32>,
    /// `local[0]` for the first value of its block.
    pub block_start: u32,
    /// How far `local[0]` lies beyond `block_start`.
    #[cube(comptime)]
    pub block_offset: usize,
    /// How far apart the line's values lie along the main axis.
    #[cube(comptime)]
    pub spacing: usize,
    /// Which of the unit's blocks holds it.
    #[cube(comptime)]
    pub turn: usize,
    /// Its place in that block.
    #[cube(comptime)]
    pub slot: usize,
}

#[cube]
impl Batch {
    /// The part of the batch whose first cube starts at line `first`.
    pub fn starting_at(&self, first: u32) -> Batch {
        Batch {
            first: ComptimeOption::new_Some(first),
            place: ComptimeOption::new_None(),
            lines: self.lines,
            extents: self.extents.clone(),
        }
    }

    pub fn first_line(&self) -> u32 {
        #[comptime]
        match &self.first {
            ComptimeOption::Some(first) => *first,
            ComptimeOption::None => 0u32,
        }
    }

    /// Zero. In a cube that loops over places the compiler cannot tell that. It would otherwise keep
    /// every value's offset in a register from one turn to the next.
    fn origin(&self) -> u32 {
        #[comptime]
        match &self.place {
            ComptimeOption::Some(_) => self.first_line() >> 31,
            ComptimeOption::None => 0u32,
        }
    }

    /// The line of this unit's block at this turn.
    pub fn line(
        &self,
        #[comptime] pass: &Pass,
        #[comptime] distribution: &Distribution,
        #[comptime] turn: usize,
    ) -> Line {
        let column = evaluate(distribution, &pass.column(), turn);
        #[comptime]
        let number = match &self.place {
            ComptimeOption::Some(place) => place.first_line + column,
            ComptimeOption::None => {
                let cube = CUBE_POS_Y * CUBE_COUNT_X + CUBE_POS_X;
                self.first_line() + cube * pass.tile.columns as u32 + column
            }
        };
        let mut rest = ComptimeCell::<u32>::new(min(number, self.lines - 1));

        let mut present = ComptimeCell::<bool>::new(number < self.lines);
        let mut row = Sequence::new();
        let mut outer = Sequence::new();
        let before_outer = comptime![usize::from(pass.rows_first)];
        #[unroll]
        for axis in 0..before_outer {
            row.push(take_digit(&mut rest, *self.extents.index(axis)));
        }
        #[unroll]
        for digit in 0..pass.outer.len() {
            let value = take_digit(&mut rest, pass.lines_along(digit) as u32);
            if comptime![pass.lines_along(digit) > pass.outer[digit]] {
                let last = comptime![pass.outer[digit] as u32 - 1];
                let in_batch = present.read();
                present.store(in_batch && value <= last);
                outer.push(min(value, last));
            } else {
                outer.push(value);
            }
        }
        #[unroll]
        for axis in before_outer..self.extents.len() {
            row.push(take_digit(&mut rest, *self.extents.index(axis)));
        }
        row.push(rest.read());
        #[comptime]
        if let ComptimeOption::Some(place) = &self.place {
            row.push(place.lap);
        }
        Line {
            column,
            row,
            outer,
            origin: self.origin(),
            present: present.read(),
        }
    }
}

#[cube]
fn take_digit(number: &mut ComptimeCell<u32>, extent: u32) -> u32 {
    let whole = number.read();
    number.store(whole / extent);
    whole % extent
}

#[cube]
impl Site {
    /// This site's value in `blocks`.
    pub fn pick<V: Value>(&self, blocks: &Blocks<V>) -> V {
        blocks.index(self.turn).index(self.slot).clone()
    }

    /// The position along each axis.
    pub fn position(&self) -> Sequence<u32> {
        self.position_at(*self.local.index(0usize))
    }

    /// The position along each axis of the line's value number `index` along the main axis.
    pub fn position_at(&self, index: u32) -> Sequence<u32> {
        with_first::<u32>(
            &self.local,
            self.origin + index * comptime![self.spacing as u32],
        )
    }
}
