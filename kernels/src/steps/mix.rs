//! A product of complex matrices at each mode of a spectrum: a neural operator's mixing of channels.

use butterfly_plan::recipe::MixBlock;
use cubecl::prelude::*;

use super::flat::{CUBE_UNITS, coordinates, pair};
use crate::{
    algebra::Complex,
    io::{Read, ReadExpand, Write, WriteExpand},
};

#[derive(CubeType, CubeLaunch)]
pub struct Lens {
    rows: u32,
    terms: u32,
    columns: u32,
    modes: usize,
    /// The axes of the modes, the fastest first.
    axes: Sequence<usize>,
}

#[cube(launch_unchecked, address_type = "dynamic")]
pub fn mix_kernel<F: Float, A: Read, B: Read, O: Write>(
    left: &A,
    right: &B,
    product: &mut O,
    extents: &Sequence<usize>,
    lens: &Lens,
    #[comptime] block: MixBlock,
    #[comptime] conjugated: [bool; 2],
    #[define(F)] _compute: ElemType,
) {
    let place = coordinates(CUBE_POS * CUBE_UNITS + UNIT_POS as usize, extents);
    let mode = place[3usize] as usize * extents[0usize] + place[0usize] as usize;
    if mode >= lens.modes {
        terminate!();
    }
    let position = coordinates(mode, &lens.axes);
    let (row, column) = (
        place[1usize] * block.rows as u32,
        place[2usize] * block.columns as u32,
    );

    let sums = comptime![block.rows * block.columns];
    let mut re = Array::<F>::new(sums);
    let mut im = Array::<F>::new(sums);
    #[unroll]
    for sum in 0..sums {
        re[sum] = F::from_int(0);
        im[sum] = F::from_int(0);
    }
    for first in range_stepped(0u32, lens.terms, block.terms as u32) {
        // Entries past an end repeat the last, and are then not added or not written.
        let mut lefts = Sequence::<Complex<F>>::new();
        let mut rights = Sequence::<Complex<F>>::new();
        #[unroll]
        for later in 0..block.terms as u32 {
            let term = min(first + later, lens.terms - 1);
            #[unroll]
            for offset in 0..block.rows as u32 {
                let a = left.read::<F>(&pair(min(row + offset, lens.rows - 1), term), &position);
                lefts.push(if comptime![conjugated[0]] {
                    a.conj()
                } else {
                    a
                });
            }
            #[unroll]
            for offset in 0..block.columns as u32 {
                let b = right.read::<F>(
                    &pair(term, min(column + offset, lens.columns - 1)),
                    &position,
                );
                rights.push(if comptime![conjugated[1]] {
                    b.conj()
                } else {
                    b
                });
            }
        }
        #[unroll]
        for later in 0..block.terms {
            if first + comptime![later as u32] < lens.terms {
                #[unroll]
                for sum in 0..sums {
                    let a = lefts[comptime![later * block.rows + sum / block.columns]];
                    let b = rights[comptime![later * block.columns + sum % block.columns]];
                    re[sum] = fma(a.re, b.re, fma(-a.im, b.im, re[sum]));
                    im[sum] = fma(a.re, b.im, fma(a.im, b.re, im[sum]));
                }
            }
        }
    }
    #[unroll]
    for sum in 0..sums {
        let row = row + comptime![(sum / block.columns) as u32];
        let column = column + comptime![(sum % block.columns) as u32];
        if row < lens.rows && column < lens.columns {
            let value = Complex::<F>::new(re[sum], im[sum]);
            product.write::<F>(&pair(row, column), &position, value);
        }
    }
}
