//! Parts of a sum of shifted rows.

use cubecl::prelude::*;

use super::flat::{CUBE_UNITS, coordinates, list, without};
use crate::io::Strided;

/// Rows that start at some place on the line. Their view guards every position.
#[derive(CubeType, CubeLaunch)]
pub struct Piece<F: Float> {
    rows: Strided<F, Const<1>>,
    start: u32,
}

/// See [`SplicedRows`](butterfly_plan::recipe::SplicedRows). Differences wrap, so a position before a
/// piece is past its end.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn splice_kernel<F: Float>(
    inputs: &Sequence<Piece<F>>,
    outputs: &mut Sequence<Piece<F>>,
    extents: &Sequence<usize>,
    count: usize,
    #[comptime] faster_axes: usize,
) {
    let number = CUBE_POS * CUBE_UNITS + UNIT_POS as usize;
    if number < count {
        let all = coordinates(number, extents);
        let row = without(&all, faster_axes);
        let mut position = all[faster_axes];
        #[unroll]
        for index in 0..outputs.len() {
            let output = outputs.index_mut(index);
            let len = output.rows.axes.index(0usize).len;
            if position < len {
                let mut sum = F::new(0.0f32);
                #[unroll]
                for term in 0..inputs.len() {
                    let input = inputs.index(term);
                    sum += input
                        .rows
                        .read::<F>(&row, &list(output.start + position - input.start));
                }
                output.rows.write::<F>(&row, &list(position), sum);
            }
            position -= len;
        }
    }
}
