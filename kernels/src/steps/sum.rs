//! Sums over rows, in an order that depends only on how many there are.

use butterfly_plan::recipe::Reduction;
use cubecl::prelude::*;

use super::flat::{CUBE_UNITS, coordinates, list};
use crate::{
    algebra::{Complex, Pair},
    io::{Read, ReadExpand, Write, WriteExpand},
    tile::extend,
};

/// A cube's x axis takes neighbouring sums, and its y axis shares each one's terms.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn sum_kernel<F: Float, I: Read, O: Write>(
    terms: &I,
    sums: &mut O,
    extents: &Sequence<usize>,
    len: usize,
    outputs: usize,
    count: u32,
    #[comptime] reduction: Reduction,
    #[define(F)] _compute: ElemType,
) {
    let number = CUBE_POS * CUBE_DIM_X as usize + UNIT_POS_X as usize;
    let output = min(number, outputs - 1);
    let position = list((output % len) as u32);
    let row = coordinates(output / len, extents);

    let axes = extents.len().comptime();
    let last = comptime![axes - 1];
    let mut share = Pair::<F>::new(F::new(0.0f32));
    if comptime![reduction == Reduction::Largest] {
        // Any term may start a maximum, even a unit's that has none.
        share = term::<F, I>(terms, &row, 0u32, &position);
    }
    let first = row[last] * CUBE_DIM_Y + UNIT_POS_Y;
    for number in range_stepped(first, count, extents[last] as u32 * CUBE_DIM_Y) {
        share = joined::<F>(
            share,
            term::<F, I>(terms, &row, number, &position),
            reduction,
        );
    }
    let mut shares = Shared::<[Pair<F>]>::new_slice(CUBE_UNITS);
    shares[UNIT_POS as usize] = share;
    sync_cube();
    if UNIT_POS_Y == 0 && number < outputs {
        for slice in 1..CUBE_DIM_Y {
            share = joined::<F>(
                share,
                shares[(slice * CUBE_DIM_X + UNIT_POS_X) as usize],
                reduction,
            );
        }
        sums.write::<F>(&row, &position, Complex::<F>::from_pair(share));
    }
}

/// Term `number` of the sum in `row`.
#[cube]
fn term<F: Float, I: Read>(
    terms: &I,
    row: &Sequence<u32>,
    number: u32,
    position: &Sequence<u32>,
) -> Pair<F> {
    let axes = row.len().comptime();
    let mut whole_row = Sequence::<u32>::new();
    extend::<u32>(&mut whole_row, row);
    whole_row.insert(comptime![axes - 1], number);
    terms.read::<F>(&whole_row, position).to_pair()
}

#[cube]
fn joined<F: Float>(a: Pair<F>, b: Pair<F>, #[comptime] reduction: Reduction) -> Pair<F> {
    match reduction {
        Reduction::Sum => a + b,
        Reduction::Largest => select_many(b.greater_than(&a).or(Vector::is_nan(b)), b, a),
    }
}
