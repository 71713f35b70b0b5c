//! One pass of the gradients of learned stages.

mod kernel;

use std::{slice, sync::Arc};

use self::kernel::{Job, gradient_kernel, stage_bits};
use super::{
    LearnedStages,
    pass::{Endpoint, Lanes, Number, Passes},
    stacks::Stacks,
};
use crate::{
    Error,
    algebra::MatricesLaunch,
    launch::{
        grid::{Grid, cube_count},
        memory::Memory,
        rows::Rows,
        sum::sum_rows,
        view::{View, ViewAxis, table_arg},
    },
    plan::{Pass, Request},
    tile::BatchLaunch,
};

/// Each value takes five registers for each stage: its activation, and half of a matrix and of that
/// matrix's gradient. Four values and ten stages fill a unit.
const RADIX: usize = 4;
const TILE_BYTES: usize = 4 << 10;
/// About this many values are in cubes at once: two tiles for each multiprocessor of a large device.
const RESIDENT_VALUES: usize = 1 << 18;

/// `request` with tiles that have room for the gradients.
pub fn request(request: Request) -> Request {
    Request {
        limit: Some((RADIX, TILE_BYTES / request.value_bytes)),
        may_chain: false,
        ..request
    }
}

pub struct GradientPass<'a> {
    pub passes: &'a Passes<'a>,
    pub grid: Grid<'a>,
    pub pass: &'a Arc<Pass>,
    pub stages: &'a LearnedStages,
    pub stacks: Stacks,
}

impl GradientPass<'_> {
    /// From the pass's input and its output's gradient, to its input's gradient, which may take the
    /// input's place, and its steps' part of `sums`.
    pub fn run(
        &self,
        [input, gradient, result]: [&View; 3],
        algebra: MatricesLaunch<Number, Lanes>,
        sums: &View,
    ) -> Result<(), Error> {
        let Passes {
            client,
            rows,
            number,
            ascending,
            ..
        } = *self.passes;
        let (pass, len, bits) = (self.pass, self.pass.signal.extent, stage_bits(self.pass));
        let (per_row, columns) = (pass.lines_per_row(), pass.tile.columns);
        let lines =
            (RESIDENT_VALUES / pass.lens[0]).min((rows.count() * per_row).next_power_of_two());
        let (lines, pairs, parts) = match (self.stacks, self.stages.per_pair) {
            (Stacks::Several { count, batch }, _) => {
                let parts = (lines / (count * per_row)).clamp(1, batch);
                (parts * count * per_row, len / 2, vec![count, parts])
            }
            (Stacks::None, true) => {
                let lines = lines.max(per_row).max(columns);
                (lines, len / 2, vec![lines / per_row])
            }
            (Stacks::None, false) => (
                lines.max(columns),
                1,
                vec![lines.div_ceil(columns) * pass.tile.units],
            ),
        };
        let part_rows = Rows::with_extents(&parts, [1; 2]);
        let stack_extents = &parts[..parts.len() - 1];
        let numbers = 4 * pairs * bits.len();
        let partial = [part_rows.scratch(client, numbers, number, 1)];
        let stages = LearnedStages {
            dim: 0,
            ..*self.stages
        };
        // SAFETY: each view lies inside its buffer and guards its positions, the table was made for
        // this plan, and `partial` has a row for each of the `lines` rows or units that write one.
        unsafe {
            gradient_kernel::launch_unchecked(
                client,
                cube_count(client, lines.div_ceil(columns)),
                self.grid.cube_dim(pass),
                self.grid.address_type,
                (number, 1),
                Endpoint::plain(input).arg::<0>(pass, number, &[]),
                Endpoint::plain(gradient).arg::<1>(pass, number, &[]),
                Endpoint::plain(result).arg::<2>(pass, number, slice::from_ref(input)),
                table_arg(&partial[0].handle, number, 4),
                algebra,
                self.grid.batch(pass),
                BatchLaunch::new(
                    None.into(),
                    None.into(),
                    lines as u32,
                    stack_extents.iter().map(|&count| count as u32).collect(),
                ),
                pass.clone(),
                Job {
                    stages,
                    ascending,
                    has_stacks: !stack_extents.is_empty(),
                },
            );
        }
        let first_step = if stages.decreasing {
            len.ilog2() as usize - bits.end
        } else {
            bits.start
        };
        let steps = View {
            start: 4 * pairs * first_step,
            row_strides: vec![4 * pairs * len.ilog2() as usize; stack_extents.len()],
            axes: vec![ViewAxis {
                stride: 1,
                len: numbers,
            }],
            ..sums.clone()
        };
        sum_rows(
            client,
            &part_rows,
            numbers,
            Memory::of(&partial),
            Memory::of(slice::from_ref(&steps)),
            number,
        )
    }
}
