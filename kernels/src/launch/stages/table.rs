//! Learned matrices, copied into the table that [`Matrices`](crate::algebra::Matrices) reads.

use cubecl::{prelude::*, server::Handle};

use super::LearnedStages;
use crate::{
    Error,
    algebra::Matrix,
    io::Plane,
    launch::{
        flat::list,
        grid::{address_type, cube_count},
        view::{Binding, View, table_arg},
    },
    plan::Plan,
};

const CUBE_UNITS: usize = 256;

/// `weights` has the pair, the step, a matrix's row and the stack as its batch axes, and a matrix's
/// column as the axis.
pub fn matrix_table(
    client: &Client,
    stages: &LearnedStages,
    (weights, stacks): (&View, usize),
    plan: &Plan,
    compute: ElemType,
) -> Result<Handle, Error> {
    let len = plan.passes[0].signal.extent;
    let (steps, pairs) = (len.ilog2(), if stages.per_pair { len / 2 } else { 1 });
    let count = stacks * steps as usize * pairs;
    let rounds = plan.passes.iter().flat_map(|pass| pass.tile.rounds());
    let digit_starts = rounds.map(|round| round.step as u32).sum::<u32>() + len as u32;
    let address_type = address_type(client, weights.buffer_len().max(4 * count))?;
    let table = client.empty(4 * count * compute.size());
    // SAFETY: the view lies inside its buffer for every pair and step, and each pair has one entry
    // in its stage's part of the table.
    unsafe {
        table_kernel::launch_unchecked(
            client,
            cube_count(client, count.div_ceil(CUBE_UNITS)),
            CubeDim::new_1d(CUBE_UNITS as u32),
            address_type,
            weights.plane(&[2], Binding::Own),
            table_arg(&table, compute, 4),
            count,
            steps,
            pairs as u32,
            digit_starts,
            stages.decreasing,
            stages.transposed,
            [compute, weights.element],
        );
    }
    Ok(table)
}

/// `digit_starts` has a bit set where each round's digit starts, and one above the last.
#[cube(launch_unchecked, address_type = "dynamic")]
#[allow(
    clippy::too_many_arguments,
    reason = "a kernel's arguments are its bindings"
)]
fn table_kernel<F: Float, E: Numeric>(
    weights: &Plane<E, Const<1>>,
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
