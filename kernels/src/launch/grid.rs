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

const TOO_MANY_ROWS: Error = Error::TooLarge("a launch takes at most 2^31 rows");

/// What every pass of one transform launches with.
#[derive(Clone, Copy)]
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
            return Err(TOO_MANY_ROWS);
        }
        let scratch = rows.count() * plan.scratch_len() * usize::from(plan.passes.len() > 1);
        let longest = views
            .into_iter()
            .map(View::buffer_len)
            .fold(scratch, usize::max);

        Ok(Self {
            client,
            rows,
            address_type: address_type(client, longest)?,
        })
    }

    pub fn client(&self) -> &'a Client {
        self.client
    }

    pub fn rows(&self) -> &'a Rows {
        self.rows
    }

    /// The same launches for a batch that has no more rows than this one.
    pub fn for_fewer(self, rows: &'a Rows) -> Self {
        Self { rows, ..self }
    }

    pub fn lines(&self, pass: &Pass) -> usize {
        self.rows.count() * pass.lines_per_row()
    }

    pub fn cube_count(&self, pass: &Pass) -> CubeCount {
        cube_count(self.client, self.lines(pass).div_ceil(pass.tile.columns))
    }

    pub fn cube_dim(&self, pass: &Pass) -> CubeDim {
        CubeDim::new_1d(pass.tile.units as u32)
    }

    pub fn batch(&self, pass: &Pass) -> BatchLaunch {
        let extents = self.rows.extents();
        let faster = extents.len() - 1;
        let extents = extents.take(faster).map(|extent| extent as u32).collect();
        BatchLaunch::new(None.into(), None.into(), self.lines(pass) as u32, extents)
    }
}

/// The limit that holds with any plan, and with none: every kernel's coordinates are 32-bit.
pub fn check_rows(rows: &Rows) -> Result<(), Error> {
    if rows.count() <= MAX_LINES {
        Ok(())
    } else {
        Err(TOO_MANY_ROWS)
    }
}

/// At least `cubes` cubes, numbered along x and then along y.
pub fn cube_count(client: &Client, cubes: usize) -> CubeCount {
    let height = cubes.div_ceil(client.properties().hardware.max_cube_count.0 as usize);
    CubeCount::Static(cubes.div_ceil(height) as u32, height as u32, 1)
}

/// The offsets for buffers of up to `longest` numbers.
pub fn address_type(client: &Client, longest: usize) -> Result<AddressType, Error> {
    // With 64-bit offsets the compiler knows that adding a constant cannot wrap, and folds it into
    // the access.
    if client.properties().supports_address(AddressType::U64) {
        Ok(AddressType::U64)
    } else if u32::try_from(longest).is_ok() {
        Ok(AddressType::U32)
    } else {
        Err(Error::TooLarge(
            "this device addresses at most 2^32 elements",
        ))
    }
}
