//! A batch of products of complex matrices, at the full precision of their type.

use butterfly_plan::recipe::{MatmulSide, MatmulTile};
use cubecl::prelude::*;

use super::flat::{coordinates, pair};
use crate::{
    algebra::{Complex, Pair},
    io::{Read, ReadExpand, Write, WriteExpand},
};

/// `extents` count the tiles across and down, the batch, and the groups that share each sum.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn matmul_kernel<F: Float, A: Read, B: Read, O: Write>(
    left: &A,
    right: &B,
    product: &mut O,
    extents: &Sequence<usize>,
    tiles: usize,
    loads: u32,
    #[comptime] tile: MatmulTile,
    #[define(F)] _compute: ElemType,
) {
    let (rows, columns, depth) = comptime![(tile.rows, tile.columns, tile.depth)];
    let (own_tile, unit) = (
        UNIT_POS_X as usize / comptime![tile.units()],
        UNIT_POS_X as usize % comptime![tile.units()],
    );
    // Units past the last tile repeat that tile, since they must reach every barrier.
    let number = CUBE_POS * tile.per_cube + own_tile;
    let place = coordinates(min(number, tiles - 1), extents);
    let matrix = pair(place[2usize], place[3usize]);
    let first_row = place[1usize] * comptime![rows.extent() as u32];
    let first_column = place[0usize] * comptime![columns.extent() as u32];
    let (own_row, own_column) = (unit / columns.units, unit % columns.units);

    let (left_len, right_len) = comptime![(depth * rows.pitch(), depth * columns.pitch())];
    let mut lefts = Shared::<[Pair<F>]>::new_slice(comptime![tile.per_cube * left_len]);
    let mut rights = Shared::<[Pair<F>]>::new_slice(comptime![tile.per_cube * right_len]);
    let sums = comptime![rows.block * columns.block];
    let mut totals = Array::<Pair<F>>::new(sums);
    #[unroll]
    for sum in 0..sums {
        totals[sum] = Pair::<F>::new(F::from_int(0));
    }
    for load_number in 0..loads {
        let first_term = (place[3usize] * loads + load_number) * comptime![depth as u32];
        let (left_corner, right_corner) =
            (pair(first_row, first_term), pair(first_column, first_term));
        load::<F, A>(left, &matrix, &left_corner, &mut lefts, rows, tile);
        load::<F, B>(right, &matrix, &right_corner, &mut rights, columns, tile);
        sync_cube();
        // The terms of one load are added apart, so the rounding error grows only with the loads.
        let mut re = Array::<F>::new(sums);
        let mut im = Array::<F>::new(sums);
        #[unroll]
        for sum in 0..sums {
            re[sum] = F::from_int(0);
            im[sum] = F::from_int(0);
        }
        #[unroll]
        for term in 0..depth {
            let a = block::<F>(&lefts, own_tile * left_len + own_row, term, rows);
            let b = block::<F>(&rights, own_tile * right_len + own_column, term, columns);
            #[unroll]
            for sum in 0..sums {
                let a = a[comptime![sum / columns.block]];
                let b = b[comptime![sum % columns.block]];
                re[sum] = fma(a.re, b.re, fma(-a.im, b.im, re[sum]));
                im[sum] = fma(a.re, b.im, fma(a.im, b.re, im[sum]));
            }
        }
        #[unroll]
        for sum in 0..sums {
            totals[sum] += Complex::<F>::new(re[sum], im[sum]).to_pair();
        }
        sync_cube();
    }
    if number < tiles {
        #[unroll]
        for sum in 0..sums {
            let row = own_row + comptime![sum / columns.block * rows.units];
            let column = own_column + comptime![sum % columns.block * columns.units];
            let position = pair(first_row + row as u32, first_column + column as u32);
            product.write::<F>(&matrix, &position, Complex::<F>::from_pair(totals[sum]));
        }
    }
}

/// Copies `tile.depth` terms of a factor to shared memory, in the order of the factor's own memory.
/// What lies outside the factor is zero.
#[cube]
fn load<F: Float, I: Read>(
    factor: &I,
    matrix: &Sequence<u32>,
    corner: &Sequence<u32>,
    shared: &mut [Pair<F>],
    #[comptime] side: MatmulSide,
    #[comptime] tile: MatmulTile,
) {
    let (len, depth, units) = comptime![(side.extent(), tile.depth, tile.units())];
    let origin = UNIT_POS_X as usize / units * comptime![depth * side.pitch()];
    #[unroll]
    for turn in 0..comptime![(len * depth).div_ceil(units)] {
        let entry = UNIT_POS_X as usize % units + comptime![turn * units];
        if comptime![len * depth >= units] || entry < comptime![len * depth] {
            let index = if comptime![side.terms_are_adjacent] {
                entry / depth
            } else {
                entry % len
            };
            let term = if comptime![side.terms_are_adjacent] {
                entry % depth
            } else {
                entry / len
            };
            let position = pair(corner[0usize] + index as u32, corner[1usize] + term as u32);
            let value = factor.read::<F>(matrix, &position);
            let value = if comptime![side.conjugated] {
                value.conj()
            } else {
                value
            };
            shared[origin + term * comptime![side.pitch()] + index] = value.to_pair();
        }
    }
}

/// One term of each of a unit's rows or columns, of which the first lies at `first`.
#[cube]
fn block<F: Float>(
    shared: &[Pair<F>],
    first: usize,
    #[comptime] term: usize,
    #[comptime] side: MatmulSide,
) -> Sequence<Complex<F>> {
    let mut values = Sequence::<Complex<F>>::new();
    #[unroll]
    for index in 0..side.block {
        let place = first + comptime![term * side.pitch() + index * side.units];
        values.push(Complex::<F>::from_pair(shared[place]));
    }
    values
}
