//! For kernels that work element by element, and use no tile.

use cubecl::prelude::*;

use super::{
    grid::{address_type, cube_count},
    view::View,
};
use crate::Error;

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

/// A row or a position with one axis.
#[cube]
pub fn list(value: u32) -> Sequence<u32> {
    let mut list = Sequence::new();
    list.push(value);
    list
}

const CUBE_UNITS: usize = 256;
/// With fewer elements in each unit, too few loads are in flight to fill the memory bus.
const TURNS: usize = 4;

/// A launch that deals the elements of an array to its units, a few to each.
pub struct Flat<'a> {
    client: &'a Client,
    extents: Vec<usize>,
    count: usize,
    pub address_type: AddressType,
}

/// The device's side of [`Flat`].
#[derive(CubeType, CubeLaunch)]
pub struct Elements {
    extents: Sequence<usize>,
    count: usize,
}

impl<'a> Flat<'a> {
    /// For axes of `extents`, the fastest first. None is empty.
    pub fn new<'v>(
        client: &'a Client,
        extents: impl Iterator<Item = usize>,
        views: impl IntoIterator<Item = &'v View>,
    ) -> Result<Self, Error> {
        let extents: Vec<usize> = extents.collect();
        if extents
            .iter()
            .any(|&extent| u32::try_from(extent - 1).is_err())
        {
            return Err(Error::TooLarge(
                "an elementwise operation takes at most 2^32 elements in a run",
            ));
        }
        let count = extents.iter().product::<usize>();
        let lens = views.into_iter().map(View::buffer_len);
        let longest = lens.fold(2 * count + CUBE_UNITS * TURNS, usize::max);
        Ok(Self {
            client,
            extents,
            count,
            address_type: address_type(client, longest)?,
        })
    }

    pub fn cube_count(&self) -> CubeCount {
        cube_count(self.client, self.count.div_ceil(CUBE_UNITS * TURNS))
    }

    pub fn cube_dim(&self) -> CubeDim {
        CubeDim::new_1d(CUBE_UNITS as u32)
    }

    pub fn arg(&self) -> ElementsLaunch {
        ElementsLaunch::new(self.extents.iter().copied().collect(), self.count)
    }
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
