//! A product of complex matrices at each mode of a spectrum: a neural operator's mixing of channels.

use cubecl::{prelude::*, std::tensor::TensorHandle};

use super::{
    compute_type,
    flat::{coordinates, list},
    grid::{address_type, cube_count},
    memory::{Memory, Operand, Sink, Source},
    rows::check_parts,
    view::{View, check_inside},
};
use crate::{
    Error,
    algebra::Complex,
    io::{Read, ReadExpand, Write, WriteExpand},
};

const CUBE_UNITS: usize = 256;
/// A unit keeps this many rows and columns of sums in registers, so that each load serves several.
const BLOCK: usize = 4;
/// Neighbouring units take this many modes, and then other blocks, which share their loads in L1.
const RUN: usize = 32;
/// Terms whose loads are in flight together.
const TERMS: u32 = 4;

/// The two parts of a complex array `[rows, columns, modes]`, and how it enters a product.
#[derive(Clone, Copy)]
pub struct ModeMatrices<'a> {
    /// The real and the imaginary part.
    pub parts: &'a [TensorHandle; 2],
    /// Whether each matrix is transposed and conjugated.
    pub adjoint: bool,
}

impl ModeMatrices<'_> {
    fn shape(&self) -> Option<[usize; 3]> {
        let [rows, columns, modes] = self.parts[0].shape()[..].try_into().ok()?;
        Some(match self.adjoint {
            true => [columns, rows, modes],
            false => [rows, columns, modes],
        })
    }

    fn views(&self) -> [View; 2] {
        let first = usize::from(self.adjoint);
        let view = |part| View::new(part, &[Some(first), Some(1 - first)], &[2]);
        self.parts.each_ref().map(view)
    }
}

/// Writes the product of the two `factors` at each mode to `product`. No array is empty.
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
        check_parts(array.parts)?;
        array.parts.iter().try_for_each(check_inside)?;
        compute_type(client, array.parts[0].dtype)?;
    }
    let shapes = arrays.map(|array| array.shape().unwrap_or_default());
    let ([rows, terms, modes], columns) = (shapes[0], shapes[1][1]);
    let fits = |len: &usize| (1..=1 << 31).contains(len);
    if shapes[1..] != [[terms, columns, modes], [rows, columns, modes]]
        || ![rows, terms, columns, modes].iter().all(fits)
    {
        return Err(Error::Arrays(format!(
            "shapes {shapes:?} are no product of matrices, with from 1 to 2^31 along each axis"
        )));
    }

    let run = RUN.min(modes);
    let extents = [
        run,
        rows.div_ceil(BLOCK),
        columns.div_ceil(BLOCK),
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
            left.reader(&[modes]),
            right.reader(&[modes]),
            sums.writer(&[modes], &[]),
            extents.into_iter().collect(),
            LensLaunch::new(rows as u32, terms as u32, columns as u32, modes as u32),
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
    modes: u32,
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn mix_kernel<F: Float, A: Read, B: Read, O: Write>(
    left: &A,
    right: &B,
    product: &mut O,
    extents: &Sequence<usize>,
    lens: &Lens,
    #[comptime] conjugated: [bool; 2],
    #[define(F)] _compute: ElemType,
) {
    let place = coordinates(CUBE_POS * CUBE_UNITS + UNIT_POS as usize, extents);
    let mode = place[3usize] * extents[0usize] as u32 + place[0usize];
    if mode >= lens.modes {
        terminate!();
    }
    let (row, column) = (place[1usize] * BLOCK as u32, place[2usize] * BLOCK as u32);
    let position = list(mode);

    let mut re = Array::<F>::new(BLOCK * BLOCK);
    let mut im = Array::<F>::new(BLOCK * BLOCK);
    #[unroll]
    for sum in 0..BLOCK * BLOCK {
        re[sum] = F::from_int(0);
        im[sum] = F::from_int(0);
    }
    for first in range_stepped(0u32, lens.terms, TERMS) {
        let mut lefts = Sequence::<Complex<F>>::new();
        let mut rights = Sequence::<Complex<F>>::new();
        #[unroll]
        for index in 0..TERMS * BLOCK as u32 {
            // Entries past an end repeat the last, and are then not added or not written.
            let term = min(first + comptime![index / BLOCK as u32], lens.terms - 1);
            let offset = comptime![index % BLOCK as u32];
            let a = left.read::<F>(&pair(min(row + offset, lens.rows - 1), term), &position);
            let b = right.read::<F>(
                &pair(term, min(column + offset, lens.columns - 1)),
                &position,
            );
            lefts.push(if comptime![conjugated[0]] {
                a.conj()
            } else {
                a
            });
            rights.push(if comptime![conjugated[1]] {
                b.conj()
            } else {
                b
            });
        }
        #[unroll]
        for term in 0..TERMS as usize {
            if first + comptime![term as u32] < lens.terms {
                #[unroll]
                for sum in 0..BLOCK * BLOCK {
                    let a = lefts[comptime![term * BLOCK + sum / BLOCK]];
                    let b = rights[comptime![term * BLOCK + sum % BLOCK]];
                    re[sum] = fma(a.re, b.re, fma(-a.im, b.im, re[sum]));
                    im[sum] = fma(a.re, b.im, fma(a.im, b.re, im[sum]));
                }
            }
        }
    }
    #[unroll]
    for sum in 0..BLOCK * BLOCK {
        let row = row + comptime![(sum / BLOCK) as u32];
        let column = column + comptime![(sum % BLOCK) as u32];
        if row < lens.rows && column < lens.columns {
            let value = Complex::<F>::new(re[sum], im[sum]);
            product.write::<F>(&pair(row, column), &position, value);
        }
    }
}

#[cube]
fn pair(row: u32, column: u32) -> Sequence<u32> {
    let mut pair = Sequence::new();
    pair.push(row);
    pair.push(column);
    pair
}
