//! A matrix of signs that is too large for a round, as a plain product along one axis.

use butterfly_plan::recipe::DenseProduct;
use cubecl::prelude::*;

use super::flat::{coordinates, list};
use crate::algebra::Complex;
use crate::io::{Strided, Write, WriteExpand};

const CUBE_ROWS: usize = DenseProduct::CUBE_ROWS;
const ROWS: usize = DenseProduct::UNIT_ROWS;
const OUTPUTS: usize = DenseProduct::UNIT_OUTPUTS;

/// A cube's x axis takes neighbouring rows, and its y axis takes parts of their outputs.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn dense_kernel<F: Float, I: Numeric, O: Write>(
    input: &Strided<I, Const<1>>,
    output: &mut O,
    columns: &[Vector<F, Const<4>>],
    extents: &Sequence<usize>,
    count: usize,
    order: u32,
    #[comptime] inputs: usize,
    #[define(F, I)] _types: [ElemType; 2],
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
                let total = totals[row * OUTPUTS + index];
                output.write::<F>(rows.index(row), &position, Complex::<F>::new(total, total));
            }
        }
    }
}
