//! A product of complex matrices at each mode of a spectrum: a neural operator's mixing of channels.

use cubecl::{prelude::*, std::tensor::TensorHandle};

use super::{
    check_arrays, compute_type,
    flat::coordinates,
    grid::{address_type, cube_count},
    memory::{Memory, Operand, Sink, Source},
    rows::check_parts,
    view::View,
};
use crate::{
    Error,
    algebra::Complex,
    io::{Read, ReadExpand, Write, WriteExpand},
};

const CUBE_UNITS: usize = 256;
/// A unit keeps this many rows and columns of sums in registers, so that each load serves several,
/// and loads this many terms at once.
const BLOCK: Block = Block {
    rows: 4,
    terms: 4,
    columns: 4,
};
/// Neighbouring units take this many modes, and then other blocks, which share their loads in L1.
const RUN: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Block {
    rows: usize,
    terms: usize,
    columns: usize,
}

/// The two parts of a complex array of matrices, and how it enters a product.
#[derive(Clone, Copy)]
pub struct ModeMatrices<'a> {
    /// The real and the imaginary part.
    pub parts: &'a [TensorHandle; 2],
    /// Whether each matrix is transposed and conjugated.
    pub adjoint: bool,
}

impl ModeMatrices<'_> {
    /// The rows and the columns, and the axes of the modes.
    fn shape(&self) -> ([usize; 2], &[usize]) {
        match self.parts[0].shape()[..] {
            [rows, columns, ref modes @ ..] if self.adjoint => ([columns, rows], modes),
            [rows, columns, ref modes @ ..] => ([rows, columns], modes),
            _ => ([0; 2], &[]),
        }
    }

    /// With the modes' axes from the last.
    fn views(&self) -> [View; 2] {
        let first = usize::from(self.adjoint);
        let dims: Vec<usize> = (2..self.parts[0].shape().len()).rev().collect();
        let view = |part| View::new(part, &[Some(first), Some(1 - first)], &dims);
        self.parts.each_ref().map(view)
    }
}

/// Writes the product of the two `factors` at each mode to `product`. The arrays are
/// `[rows, columns, modes...]`, and none is empty.
pub fn mix(
    client: &Client,
    factors: [ModeMatrices; 2],
    product: &[TensorHandle; 2],
) -> Result<(), Error> {
    let product = ModeMatrices {
        parts: product,
        adjoint: false,
    };
    let arrays = [factors[0], factors[1], product];
    for array in arrays {
        check_arrays(client, array.parts)?;
        check_parts(array.parts)?;
        compute_type(client, array.parts[0].dtype)?;
    }
    let shapes = arrays.each_ref().map(ModeMatrices::shape);
    let (([rows, terms], axes), columns) = (shapes[0], shapes[1].0[1]);
    let fits = |len: &usize| (1..=1 << 31).contains(len);
    if shapes[1..] != [([terms, columns], axes), ([rows, columns], axes)]
        || axes.is_empty()
        || ![rows, terms, columns].iter().chain(axes).all(fits)
    {
        return Err(Error::Arrays(format!(
            "shapes {shapes:?} are no product of matrices, with from 1 to 2^31 along each axis"
        )));
    }

    // One channel needs no block. The batch has no say, or its size would compile a kernel.
    let sums_batch = factors[0].adjoint;
    let block = Block {
        rows: if sums_batch && rows == 1 {
            1
        } else {
            BLOCK.rows
        },
        terms: if !sums_batch && terms == 1 {
            1
        } else {
            BLOCK.terms
        },
        columns: if columns == 1 { 1 } else { BLOCK.columns },
    };
    let reach: Vec<usize> = axes.iter().rev().copied().collect();
    let modes = reach.iter().product::<usize>();
    let run = RUN.min(modes);
    let extents = [
        run,
        rows.div_ceil(block.rows),
        columns.div_ceil(block.columns),
        modes.div_ceil(run),
    ];
    let units = extents.iter().product::<usize>();
    let views = arrays.map(|array| array.views());
    let lens = views.iter().flatten().map(View::buffer_len);
    let address_type = address_type(client, lens.fold(units + CUBE_UNITS, usize::max))?;
    let [left, right, sums] = views.each_ref().map(|views| Memory::of(views));
    type Reader<const N: usize> = <Memory<'static> as Source>::Reader<Operand<N>>;
    // SAFETY: each view lies inside its buffer, and the kernel keeps to the shapes checked above.
    unsafe {
        mix_kernel::launch_unchecked::<Reader<0>, Reader<1>, Reader<2>>(
            client,
            cube_count(client, units.div_ceil(CUBE_UNITS)),
            CubeDim::new_1d(CUBE_UNITS as u32),
            address_type,
            left.reader(&reach, &[]),
            right.reader(&reach, &[]),
            sums.writer(&reach, &[]),
            extents.into_iter().collect(),
            LensLaunch::new(
                rows as u32,
                terms as u32,
                columns as u32,
                modes,
                reach.iter().copied().collect(),
            ),
            block,
            factors.map(|factor| factor.adjoint),
            compute_type(client, product.parts[0].dtype)?,
        );
    }
    Ok(())
}

#[derive(CubeType, CubeLaunch)]
struct Lens {
    rows: u32,
    terms: u32,
    columns: u32,
    modes: usize,
    /// The axes of the modes, the fastest first.
    axes: Sequence<usize>,
}

#[cube(launch_unchecked, address_type = "dynamic")]
#[allow(
    clippy::too_many_arguments,
    reason = "a kernel's arguments are its bindings"
)]
fn mix_kernel<F: Float, A: Read, B: Read, O: Write>(
    left: &A,
    right: &B,
    product: &mut O,
    extents: &Sequence<usize>,
    lens: &Lens,
    #[comptime] block: Block,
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

/// A row or a position with two axes.
#[cube]
pub fn pair(row: u32, column: u32) -> Sequence<u32> {
    let mut pair = Sequence::new();
    pair.push(row);
    pair.push(column);
    pair
}
