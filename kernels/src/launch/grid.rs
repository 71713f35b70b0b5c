//! The cubes that one pass needs.

use cubecl::prelude::*;

use super::{rows::Rows, view::View};
use crate::{
    Error,
    plan::{Pass, Plan},
    tile::BatchLaunch,
};

/// Line numbers are 32-bit, and must not wrap in the spare cubes that round a grid up.
const MAX_LINES: usize = 1 << 31;

/// What every pass of one transform launches with.
pub struct Grid<'a> {
    client: &'a Client,
    rows: &'a Rows,
    pub address_type: AddressType,
}

impl<'a> Grid<'a> {
    /// Checks that every pass of `plan` can address `rows` in `views` and in scratch memory.
    pub fn new<'v>(
        client: &'a Client,
        rows: &'a Rows,
        plan: &Plan,
        views: impl IntoIterator<Item = &'v View>,
    ) -> Result<Self, Error> {
        let lines = |pass: &_| rows.count().saturating_mul(Pass::lines_per_row(pass));
        if plan.passes.iter().any(|pass| lines(pass) > MAX_LINES) {
            return Err(Error::TooLarge("a launch takes at most 2^31 rows"));
        }
        let scratch = rows.count() * plan.scratch_len();
        let longest = views
            .into_iter()
            .map(View::buffer_len)
            .fold(scratch, usize::max);

        // With 64-bit offsets the compiler knows that adding a constant cannot wrap, and folds it
        // into the access.
        let address_type = if client.properties().supports_address(AddressType::U64) {
            AddressType::U64
        } else if u32::try_from(longest).is_ok() {
            AddressType::U32
        } else {
            return Err(Error::TooLarge(
                "this device addresses at most 2^32 elements",
            ));
        };
        Ok(Self {
            client,
            rows,
            address_type,
        })
    }

    fn lines(&self, pass: &Pass) -> usize {
        self.rows.count() * pass.lines_per_row()
    }

    pub fn cube_count(&self, pass: &Pass) -> CubeCount {
        let cubes = self.lines(pass).div_ceil(pass.tile.columns) as u32;
        let height = cubes.div_ceil(self.client.properties().hardware.max_cube_count.0);
        CubeCount::Static(cubes.div_ceil(height), height, 1)
    }

    pub fn cube_dim(&self, pass: &Pass) -> CubeDim {
        CubeDim::new_1d(pass.tile.units as u32)
    }

    pub fn batch(&self, pass: &Pass) -> BatchLaunch {
        let extents = self.rows.extents();
        let faster = extents.len() - 1;
        let extents = extents.take(faster).map(|extent| extent as u32).collect();
        BatchLaunch::new(self.lines(pass) as u32, extents)
    }
}
