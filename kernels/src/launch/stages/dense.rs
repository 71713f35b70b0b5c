//! A matrix of signs that is too large for a round, as a plain product along one axis.

use cubecl::{prelude::*, std::tensor::TensorHandle};

use super::Base;
use crate::{
    Error,
    io::Plane,
    launch::{
        cache::prepare_signs,
        flat::{coordinates, list},
        grid::{address_type, check_rows, cube_count},
        rows::Rows,
        view::{Binding, table_arg},
    },
};

/// A cube's x axis takes neighbouring rows. Its y axis takes parts of their outputs, and so reads
/// each input from the L1 cache several times.
const CUBE_ROWS: usize = 32;
const MAX_CUBE_PARTS: usize = 4;
/// A unit makes this many outputs of this many rows, so that each load feeds several products.
const OUTPUTS: usize = 16;
const ROWS: usize = 4;
/// The inputs whose loads are in flight together. Every order above 2 is a multiple of it.
const INPUTS: usize = 4;

/// Writes `base` times `input` along `dim` to `output`.
pub fn dense_product(
    client: &Client,
    base: &Base,
    dim: usize,
    input: &[TensorHandle],
    output: &[TensorHandle],
    compute: ElemType,
) -> Result<(), Error> {
    let rows = Rows::new(input, output, &[dim])?;
    check_rows(&rows)?;
    if rows.count() == 0 {
        return Ok(());
    }
    let (input, output) = (&rows.views(input)[0], &rows.views(output)[0]);
    let parts = base.order.div_ceil(OUTPUTS);
    let cubes_across = parts.div_ceil(MAX_CUBE_PARTS);
    let inputs = if base.order.is_multiple_of(INPUTS) {
        INPUTS
    } else {
        1
    };
    let columns = prepare_signs(client, base, parts * OUTPUTS, compute);
    // SAFETY: each view lies inside its buffer and guards its positions, the kernel keeps to the
    // batch's rows, and the table has a padded column for each input.
    unsafe {
        dense_kernel::launch_unchecked(
            client,
            cube_count(
                client,
                rows.count().div_ceil(ROWS * CUBE_ROWS) * cubes_across,
            ),
            CubeDim::new_2d(CUBE_ROWS as u32, parts.div_ceil(cubes_across) as u32),
            address_type(client, input.buffer_len().max(output.buffer_len()))?,
            input.plane(&[base.order], Binding::Own),
            output.plane(&[parts * OUTPUTS], Binding::Own),
            table_arg(&columns, compute, 4),
            rows.extents().collect(),
            rows.count(),
            base.order as u32,
            inputs,
            [compute, input.element, output.element],
        );
    }
    Ok(())
}

#[cube(launch_unchecked, address_type = "dynamic")]
#[allow(
    clippy::too_many_arguments,
    reason = "a kernel's arguments are its bindings"
)]
fn dense_kernel<F: Float, I: Numeric, O: Numeric>(
    input: &Plane<I, Const<1>>,
    output: &mut Plane<O, Const<1>>,
    columns: &[Vector<F, Const<4>>],
    extents: &Sequence<usize>,
    count: usize,
    order: u32,
    #[comptime] inputs: usize,
    #[define(F, I, O)] _types: [ElemType; 3],
) {
    let parts = order.div_ceil(OUTPUTS as u32) as usize;
    let cubes_across = parts.div_ceil(CUBE_DIM_Y as usize);
    let part = CUBE_POS % cubes_across * CUBE_DIM_Y as usize + UNIT_POS_Y as usize;
    if part >= parts {
        terminate!();
    }
    let first_row = CUBE_POS / cubes_across * comptime![ROWS * CUBE_ROWS] + UNIT_POS_X as usize;
    let mut rows = Sequence::<Sequence<u32>>::new();
    #[unroll]
    for row in 0..ROWS {
        rows.push(coordinates(
            min(first_row + row * CUBE_ROWS, count - 1),
            extents,
        ));
    }

    let mut totals = Array::<F>::new(comptime![ROWS * OUTPUTS]);
    #[unroll]
    for index in 0..ROWS * OUTPUTS {
        totals[index] = F::new(0.0f32);
    }
    for first_column in range_stepped(0u32, order, inputs as u32) {
        let mut values = Sequence::<F>::new();
        #[unroll]
        for index in 0..inputs * ROWS {
            let column = first_column + comptime![(index / ROWS) as u32];
            values.push(input.read::<F>(rows.index(comptime![index % ROWS]), &list(column)));
        }
        #[unroll]
        for quad in 0..OUTPUTS / 4 {
            let mut signs = Sequence::<Vector<F, Const<4>>>::new();
            #[unroll]
            for column in 0..inputs {
                let first =
                    ((first_column as usize + column) * parts + part) * comptime![OUTPUTS / 4];
                signs.push(columns[first + quad]);
            }
            #[unroll]
            for index in 0..4 * ROWS {
                let (row, lane) = comptime![(index / 4, index % 4)];
                // Adding these inputs first halves the rounding error of the long sum.
                let mut sum = signs[0usize].extract(lane) * values[row];
                #[unroll]
                for column in 1..inputs {
                    sum = fma(
                        signs[column].extract(lane),
                        values[comptime![column * ROWS + row]],
                        sum,
                    );
                }
                totals[comptime![row * OUTPUTS + 4 * quad + lane]] += sum;
            }
        }
    }

    #[unroll]
    for row in 0..ROWS {
        if first_row + row * CUBE_ROWS < count {
            #[unroll]
            for index in 0..OUTPUTS {
                let position = list((part * OUTPUTS + index) as u32);
                output.write::<F>(rows.index(row), &position, totals[row * OUTPUTS + index]);
            }
        }
    }
}
