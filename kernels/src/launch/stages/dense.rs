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

const CUBE_UNITS: usize = 128;
/// A unit makes this many outputs of this many rows, so that each load feeds several products.
const OUTPUTS: usize = 16;
const ROWS: usize = 4;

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
    let columns = prepare_signs(client, base, parts * OUTPUTS, compute);
    // SAFETY: each view lies inside its buffer and guards its positions, the kernel keeps to the
    // batch's rows, and the table has a padded column for each input.
    unsafe {
        dense_kernel::launch_unchecked(
            client,
            cube_count(client, rows.count().div_ceil(ROWS * CUBE_UNITS) * parts),
            CubeDim::new_1d(CUBE_UNITS as u32),
            address_type(client, input.buffer_len().max(output.buffer_len()))?,
            input.plane(&[base.order], Binding::Own),
            output.plane(&[parts * OUTPUTS], Binding::Own),
            table_arg(&columns, compute, 4),
            rows.extents().collect(),
            rows.count(),
            base.order as u32,
            [compute, input.element, output.element],
        );
    }
    Ok(())
}

/// Consecutive cubes share their rows, and make different outputs.
#[cube(launch_unchecked, address_type = "dynamic")]
fn dense_kernel<F: Float, I: Numeric, O: Numeric>(
    input: &Plane<I, Const<1>>,
    output: &mut Plane<O, Const<1>>,
    columns: &[Vector<F, Const<4>>],
    extents: &Sequence<usize>,
    count: usize,
    order: u32,
    #[define(F, I, O)] _types: [ElemType; 3],
) {
    let parts = order.div_ceil(OUTPUTS as u32) as usize;
    let part = CUBE_POS % parts;
    let first_row = CUBE_POS / parts * comptime![ROWS * CUBE_UNITS] + UNIT_POS as usize;
    let mut rows = Sequence::<Sequence<u32>>::new();
    #[unroll]
    for row in 0..ROWS {
        rows.push(coordinates(
            min(first_row + row * CUBE_UNITS, count - 1),
            extents,
        ));
    }

    let mut totals = Array::<F>::new(comptime![ROWS * OUTPUTS]);
    #[unroll]
    for index in 0..ROWS * OUTPUTS {
        totals[index] = F::new(0.0f32);
    }
    for column in 0..order {
        let mut values = Sequence::<F>::new();
        #[unroll]
        for row in 0..ROWS {
            values.push(input.read::<F>(rows.index(row), &list(column)));
        }
        let first = (column as usize * parts + part) * comptime![OUTPUTS / 4];
        #[unroll]
        for quad in 0..OUTPUTS / 4 {
            let signs = columns[first + quad];
            #[unroll]
            for index in 0..4 * ROWS {
                let total = comptime![index / 4 * OUTPUTS + 4 * quad + index % 4];
                totals[total] = fma(
                    signs.extract(comptime![index % 4]),
                    values[comptime![index / 4]],
                    totals[total],
                );
            }
        }
    }

    #[unroll]
    for row in 0..ROWS {
        if first_row + row * CUBE_UNITS < count {
            #[unroll]
            for index in 0..OUTPUTS {
                let position = list((part * OUTPUTS + index) as u32);
                output.write::<F>(rows.index(row), &position, totals[row * OUTPUTS + index]);
            }
        }
    }
}
