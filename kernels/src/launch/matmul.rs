//! A batch of products of complex matrices, at the full precision of their type.

use cubecl::{prelude::*, std::tensor::TensorHandle};

use super::{
    ModeMatrices, check_arrays, compute_type,
    flat::coordinates,
    grid::{address_type, cube_count},
    memory::{Memory, Operand, Sink, Source},
    mix::pair,
    new_array,
    rows::{Rows, check_parts},
    sum::sum_rows,
    view::View,
};
use crate::{
    Error,
    algebra::{Complex, Pair},
    io::{Read, ReadExpand, Write, WriteExpand},
};

const CUBE_UNITS: usize = 256;
/// The shared memory that a cube fills with small matrices.
const SHARED_BYTES: usize = 16 << 10;
/// The terms that are loaded between two barriers: a sector of f32.
const MAX_DEPTH: usize = 8;
/// Sums are split until there are about this many cubes, into parts of at least this many terms.
const BUSY_CUBES: usize = 512;
const MIN_TERMS: usize = 256;

/// The rows or the columns of a tile. Each of its `units` takes `block` of them, `units` apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Side {
    units: usize,
    block: usize,
    /// Whether this side's factor has neighbouring terms side by side in memory.
    terms_are_adjacent: bool,
    conjugated: bool,
}

/// A cube makes `layers` tiles of the product, from `depth` terms at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Tile {
    rows: Side,
    columns: Side,
    depth: usize,
    layers: usize,
}

impl Side {
    /// `factor` has this side as its first axis, and the terms as its second.
    fn new(factor: &View, conjugated: bool) -> Self {
        let (side, terms) = (factor.axes[0], factor.axes[1]);
        let len = side.len.min(64).next_power_of_two();
        let block = (len / 4).clamp(1, 4);
        Self {
            units: len / block,
            block,
            terms_are_adjacent: terms.stride < side.stride,
            conjugated,
        }
    }

    fn len(&self) -> usize {
        self.units * self.block
    }

    /// One more than the length, so that neighbouring terms lie in different banks.
    fn pitch(&self) -> usize {
        self.len() + 1
    }
}

impl Tile {
    fn new(rows: Side, columns: Side, terms: usize, compute: ElemType) -> Self {
        let depth = terms.min(MAX_DEPTH).next_power_of_two();
        let bytes = depth * (rows.pitch() + columns.pitch()) * 2 * compute.size();
        let layers = (SHARED_BYTES / bytes).clamp(1, CUBE_UNITS / (rows.units * columns.units));
        Self {
            rows,
            columns,
            depth,
            layers: 1 << layers.ilog2(),
        }
    }

    /// The units that make one tile.
    fn units(&self) -> usize {
        self.rows.units * self.columns.units
    }
}

/// Writes the product of the two `factors` to `product`. Unlike those of [`mix`](super::mix), the
/// arrays are `[batch, rows, columns]`. None is empty.
pub fn matmul(
    client: &Client,
    factors: [ModeMatrices; 2],
    product: &[TensorHandle; 2],
) -> Result<(), Error> {
    let [batch, rows, terms, columns] = checked_lens(client, factors, product)?;
    let compute = compute_type(client, product[0].dtype)?;
    let views = |factor: ModeMatrices, transposed: bool| {
        let dims = if transposed { [2, 1] } else { [1, 2] };
        let view = |part| View::new(part, &[Some(0)], &dims);
        factor.parts.each_ref().map(view)
    };
    let left = views(factors[0], factors[0].adjoint);
    let right = views(factors[1], !factors[1].adjoint);
    let tile = Tile::new(
        Side::new(&left[0], factors[0].adjoint),
        Side::new(&right[0], factors[1].adjoint),
        terms,
        compute,
    );

    let (down, across) = (
        rows.div_ceil(tile.rows.len()),
        columns.div_ceil(tile.columns.len()),
    );
    let wanted = (BUSY_CUBES * tile.layers / (batch * down * across)).max(1);
    let steps = terms.div_ceil(wanted).max(MIN_TERMS).min(terms);
    let steps = steps.div_ceil(tile.depth);
    let groups = terms.div_ceil(steps * tile.depth);
    let extents = [across, down, batch, groups];
    let tiles = extents.iter().product::<usize>();

    let launch = |sums: &[View; 2]| {
        type Array<const N: usize> = <Memory<'static> as Source>::Reader<Operand<N>>;
        let lens = left.iter().chain(&right).chain(sums).map(View::buffer_len);
        let anywhere = &[usize::MAX; 2];
        // SAFETY: each view lies inside its buffer and guards every position. The kernel clamps its
        // tile to `extents`, which hold the views' rows.
        unsafe {
            matmul_kernel::launch_unchecked::<Array<0>, Array<1>, Array<2>>(
                client,
                cube_count(client, tiles.div_ceil(tile.layers)),
                CubeDim::new_1d((tile.units() * tile.layers) as u32),
                address_type(client, lens.fold(2 * tiles + CUBE_UNITS, usize::max))?,
                Memory::of(&left).reader(anywhere, &[]),
                Memory::of(&right).reader(anywhere, &[]),
                Memory::of(sums).writer(anywhere, &[]),
                extents.into_iter().collect(),
                tiles,
                steps as u32,
                tile,
                compute,
            );
        }
        Ok(())
    };
    let view = |parts: &[TensorHandle; 2], batch: &[Option<usize>], dims: &[usize]| {
        parts.each_ref().map(|part| View::new(part, batch, dims))
    };
    if groups == 1 {
        return launch(&view(product, &[Some(0), None], &[1, 2]));
    }
    let part = || new_array(client, &[groups, batch, rows, columns], compute);
    let partial = [part()?, part()?];
    launch(&view(&partial, &[Some(1), Some(0)], &[2, 3]))?;
    sum_rows(
        client,
        &Rows::with_extents(&[rows, batch, groups], [1; 2]),
        columns,
        Memory::of(&view(&partial, &[Some(2), Some(1), Some(0)], &[3])),
        Memory::of(&view(product, &[Some(1), Some(0)], &[2])),
        compute,
    )
}

/// The batch, the rows, the terms and the columns.
fn checked_lens(
    client: &Client,
    [left, right]: [ModeMatrices; 2],
    product: &[TensorHandle; 2],
) -> Result<[usize; 4], Error> {
    let arrays = [
        (left.parts, left.adjoint),
        (right.parts, right.adjoint),
        (product, false),
    ];
    for (parts, _) in arrays {
        check_arrays(client, parts)?;
        check_parts(parts)?;
        compute_type(client, parts[0].dtype)?;
    }
    let shapes = arrays.map(|(parts, adjoint)| match parts[0].shape()[..] {
        [batch, rows, columns] if adjoint => vec![batch, columns, rows],
        ref shape => shape.to_vec(),
    });
    if let (&[batch, rows, terms], &[.., columns]) = (&shapes[0][..], &shapes[1][..])
        && shapes[1..] == [[batch, terms, columns], [batch, rows, columns]]
        && let lens = [batch, rows, terms, columns]
        && lens.iter().all(|len| (1..=1 << 31).contains(len))
    {
        return Ok(lens);
    }
    Err(Error::Arrays(format!(
        "shapes {shapes:?} are no batch of matrix products, with from 1 to 2^31 along each axis"
    )))
}

/// `extents` count the tiles across and down, the batch, and the groups that share each sum.
#[cube(launch_unchecked, address_type = "dynamic")]
#[allow(
    clippy::too_many_arguments,
    reason = "a kernel's arguments are its bindings"
)]
fn matmul_kernel<F: Float, A: Read, B: Read, O: Write>(
    left: &A,
    right: &B,
    product: &mut O,
    extents: &Sequence<usize>,
    tiles: usize,
    steps: u32,
    #[comptime] tile: Tile,
    #[define(F)] _compute: ElemType,
) {
    let (rows, columns, depth) = comptime![(tile.rows, tile.columns, tile.depth)];
    let (layer, unit) = (
        UNIT_POS_X as usize / comptime![tile.units()],
        UNIT_POS_X as usize % comptime![tile.units()],
    );
    // A layer past the last tile repeats that tile, since it must reach every barrier.
    let number = CUBE_POS * tile.layers + layer;
    let place = coordinates(min(number, tiles - 1), extents);
    let matrix = pair(place[2usize], place[3usize]);
    let first_row = place[1usize] * comptime![rows.len() as u32];
    let first_column = place[0usize] * comptime![columns.len() as u32];
    let (own_row, own_column) = (unit / columns.units, unit % columns.units);

    let (left_len, right_len) = comptime![(depth * rows.pitch(), depth * columns.pitch())];
    let mut lefts = Shared::<[Pair<F>]>::new_slice(comptime![tile.layers * left_len]);
    let mut rights = Shared::<[Pair<F>]>::new_slice(comptime![tile.layers * right_len]);
    let sums = comptime![rows.block * columns.block];
    let mut totals = Array::<Pair<F>>::new(sums);
    #[unroll]
    for sum in 0..sums {
        totals[sum] = Pair::<F>::new(F::from_int(0));
    }
    for step in 0..steps {
        let first_term = (place[3usize] * steps + step) * comptime![depth as u32];
        let (left_corner, right_corner) =
            (pair(first_row, first_term), pair(first_column, first_term));
        load::<F, A>(left, &matrix, &left_corner, &mut lefts, rows, tile);
        load::<F, B>(right, &matrix, &right_corner, &mut rights, columns, tile);
        sync_cube();
        // A step's terms are added apart, so the rounding error grows only with the steps.
        let mut re = Array::<F>::new(sums);
        let mut im = Array::<F>::new(sums);
        #[unroll]
        for sum in 0..sums {
            re[sum] = F::from_int(0);
            im[sum] = F::from_int(0);
        }
        #[unroll]
        for term in 0..depth {
            let a = block::<F>(&lefts, layer * left_len + own_row, term, rows);
            let b = block::<F>(&rights, layer * right_len + own_column, term, columns);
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

/// Copies one step's terms of a factor to shared memory, in the order of the factor's own memory.
/// What lies outside the factor is zero.
#[cube]
fn load<F: Float, I: Read>(
    factor: &I,
    matrix: &Sequence<u32>,
    corner: &Sequence<u32>,
    shared: &mut [Pair<F>],
    #[comptime] side: Side,
    #[comptime] tile: Tile,
) {
    let (len, depth, units) = comptime![(side.len(), tile.depth, tile.units())];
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
    #[comptime] side: Side,
) -> Sequence<Complex<F>> {
    let mut values = Sequence::<Complex<F>>::new();
    #[unroll]
    for index in 0..side.block {
        let place = first + comptime![term * side.pitch() + index * side.units];
        values.push(Complex::<F>::from_pair(shared[place]));
    }
    values
}
