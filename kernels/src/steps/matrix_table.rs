//! Copies learned matrices into the table that [`Matrices`](crate::algebra::Matrices) reads.

use cubecl::prelude::*;

use super::flat::{CUBE_UNITS, list};
use crate::{algebra::Matrix, io::Strided};

/// `digit_starts` has a bit set where each round's digit starts, and one above the last.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn table_kernel<F: Float, E: Numeric>(
    weights: &Strided<E, Const<1>>,
    table: &mut [Matrix<F>],
    count: usize,
    steps: u32,
    pairs: u32,
    digit_starts: u32,
    #[comptime] decreasing: bool,
    #[comptime] transposed: bool,
    #[define(F, E)] _types: [ElemType; 2],
) {
    let number = CUBE_POS * CUBE_UNITS + UNIT_POS as usize;
    if number < count {
        let (table_row, pair) = (number / pairs as usize, (number % pairs as usize) as u32);
        let (stack, stage) = (
            (table_row / steps as usize) as u32,
            (table_row % steps as usize) as u32,
        );
        let mut matrix = Matrix::<F>::new(F::new(0.0f32));
        #[unroll]
        for entry in 0..4usize {
            let (i, j) = comptime![if transposed {
                (entry % 2, entry / 2)
            } else {
                (entry / 2, entry % 2)
            }];
            let mut row = Sequence::<u32>::new();
            row.push(pair);
            row.push(if decreasing { steps - 1 - stage } else { stage });
            row.push(i as u32);
            row.push(stack);
            matrix.insert(entry, weights.read::<F>(&row, &list(j as u32)));
        }

        // A pair's number is its index without the stage's bit. The digit's other bits go on top.
        let low = 31 - (digit_starts & ((2 << stage) - 1)).leading_zeros();
        let high = stage + (digit_starts >> (stage + 1)).trailing_zeros();
        let in_block = (pair >> low) & ((1 << (high - low)) - 1);
        let block = ((pair >> high) << low) | (pair & ((1 << low) - 1));
        let place = in_block * (pairs >> (high - low)) + block;
        table[table_row * pairs as usize + place as usize] = matrix;
    }
}
