//! Sums over rows, in an order that depends only on how many there are.

use std::slice;

use cubecl::{prelude::*, std::tensor::TensorHandle};

use super::{
    flat::{coordinates, list},
    grid::{address_type, check_rows, cube_count},
    memory::{Memory, Operand, Sink, Source},
    rows::Rows,
    view::View,
};
use crate::{
    Error,
    algebra::{Complex, Pair},
    io::{Read, ReadExpand, Write, WriteExpand},
    tile::extend,
};

const CUBE_UNITS: usize = 256;
/// The most units that share one sum. The others take its neighbours, a sector or more of them.
const MAX_SLICES: usize = 32;
/// The most terms of one sum that a cube adds. More would run long, and lose accuracy.
const CUBE_TERMS: usize = 8192;
/// Partial sums hold about this many values: enough for every multiprocessor to have lines of its
/// own, and few enough to stay in the L2 cache.
const PARTIAL_VALUES: usize = 1 << 22;

/// Rows of complex zeros, among which the terms of each of a batch's sums are shared out.
pub struct PartialSums {
    /// The axes that are kept, and then one that counts the parts of a sum.
    pub rows: Rows,
    pub view: View,
}

impl PartialSums {
    /// For sums of rows of `len` values over all but the first `kept` axes of `terms`.
    pub fn new(
        client: &Client,
        terms: &Rows,
        kept: usize,
        len: usize,
        compute: ElemType,
    ) -> Result<Self, Error> {
        let sums = terms.truncated(kept, 1).count();
        let each = terms.count() / sums;
        let most = (PARTIAL_VALUES / (sums * len)).max(1);
        let rows = terms.truncated(kept, each.div_ceil(each.div_ceil(most)));
        address_type(client, 2 * rows.count() * len)?;
        let zeros = TensorHandle::zeros(client, vec![2 * rows.count() * len], compute);
        Ok(Self {
            view: rows.scratch_in(zeros.handle, len, compute, 2),
            rows,
        })
    }

    pub fn memory(&self) -> Memory<'_> {
        Memory::of(slice::from_ref(&self.view))
    }
}

/// Writes the sum of `terms` over the last axis of `rows` to `sums`, for `len` positions. No axis
/// is empty.
pub fn sum_rows<S: Source>(
    client: &Client,
    rows: &Rows,
    len: usize,
    terms: S,
    mut sums: Memory,
    compute: ElemType,
) -> Result<(), Error> {
    for view in sums.views.to_mut() {
        view.row_strides.resize(rows.extents().len(), 0);
    }
    sum_rows_into(client, rows, len, terms, sums, compute)
}

/// [`sum_rows`] into any sink that has the axes of `rows`, and does not move along the last.
pub fn sum_rows_into<S: Source, O: Sink>(
    client: &Client,
    rows: &Rows,
    len: usize,
    terms: S,
    sums: O,
    compute: ElemType,
) -> Result<(), Error> {
    check_rows(rows)?;
    let mut extents: Vec<usize> = rows.extents().collect();
    let count = extents.pop().expect("rows have an axis");
    let groups = count.div_ceil(CUBE_TERMS);
    if groups == 1 {
        return sum_groups(client, (extents, len), (count, 1), terms, sums, compute);
    }
    let group_rows = rows.truncated(extents.len(), groups);
    let partial = [group_rows.scratch(client, len, compute, 2)];
    sum_groups(
        client,
        (extents, len),
        (count, groups),
        terms,
        Memory::of(&partial),
        compute,
    )?;
    sum_rows_into(
        client,
        &group_rows,
        len,
        Memory::of(&partial),
        sums,
        compute,
    )
}

/// Deals `count` terms to `groups`, and writes each group's sum with its number as the last row
/// coordinate.
fn sum_groups<S: Source, O: Sink>(
    client: &Client,
    (mut extents, len): (Vec<usize>, usize),
    (count, groups): (usize, usize),
    terms: S,
    sums: O,
    compute: ElemType,
) -> Result<(), Error> {
    extents.push(groups);
    let outputs = extents.iter().product::<usize>() * len;
    let slices = (count / 8).clamp(1, MAX_SLICES).next_power_of_two();
    let across = CUBE_UNITS / slices;
    let buffers = terms.views().iter().chain(sums.views());
    let longest = buffers
        .map(View::buffer_len)
        .fold(outputs + CUBE_UNITS, usize::max);
    // SAFETY: each view lies inside its buffer for all of its rows, and guards its positions.
    unsafe {
        sum_kernel::launch_unchecked::<S::Reader<Operand<0>>, O::Writer<Operand<1>>>(
            client,
            cube_count(client, outputs.div_ceil(across)),
            CubeDim::new_2d(across as u32, slices as u32),
            address_type(client, longest)?,
            terms.reader(&[len], &[]),
            sums.writer(&[len], &[]),
            extents.into_iter().collect(),
            len,
            outputs,
            count as u32,
            compute,
        );
    }
    Ok(())
}

/// A cube's x axis takes neighbouring sums, and its y axis shares each one's terms.
#[cube(launch_unchecked, address_type = "dynamic")]
fn sum_kernel<F: Float, I: Read, O: Write>(
    terms: &I,
    sums: &mut O,
    extents: &Sequence<usize>,
    len: usize,
    outputs: usize,
    count: u32,
    #[define(F)] _compute: ElemType,
) {
    let number = CUBE_POS * CUBE_DIM_X as usize + UNIT_POS_X as usize;
    let output = min(number, outputs - 1);
    let position = list((output % len) as u32);
    let row = coordinates(output / len, extents);

    let mut share = Pair::<F>::new(F::new(0.0f32));
    let axes = extents.len().comptime();
    let last = comptime![axes - 1];
    let first = row[last] * CUBE_DIM_Y + UNIT_POS_Y;
    for term in range_stepped(first, count, extents[last] as u32 * CUBE_DIM_Y) {
        let mut whole_row = Sequence::<u32>::new();
        extend::<u32>(&mut whole_row, &row);
        whole_row.insert(last, term);
        share += terms.read::<F>(&whole_row, &position).to_pair();
    }
    let mut shares = Shared::<[Pair<F>]>::new_slice(CUBE_UNITS);
    shares[UNIT_POS as usize] = share;
    sync_cube();
    if UNIT_POS_Y == 0 && number < outputs {
        for slice in 1..CUBE_DIM_Y {
            share += shares[(slice * CUBE_DIM_X + UNIT_POS_X) as usize];
        }
        sums.write::<F>(&row, &position, Complex::<F>::from_pair(share));
    }
}
