//! Runs a kernel on many short rows at once, so that each lane of a vector works on its own row.

use std::ops::Range;

use ndarray::{ArrayD, ArrayViewD};

use super::layout::Layout;
use super::staging::Rows;
use super::{CHUNKS_PER_WORKER, Value, pieces};
use crate::cpu::memory::Aligned;
use crate::cpu::threads::{self, MIN_VALUES_PER_WORKER};
use crate::cpu::transpose::{Lines, transpose};

/// The fewest rows in a tile, which fill the widest vector.
pub(in crate::cpu) const MIN_WIDTH: usize = 16;
/// A tile takes this much of the L1 cache, unless that would make it too narrow.
const TILE_BYTES: usize = 8 << 10;

/// A tile has a line for each position along the axis, and a column for each row.
#[derive(Clone, Copy)]
pub(in crate::cpu) struct Tiling {
    pub dim: usize,
    /// The input is cut or padded with zeros to this many lines.
    pub reads: usize,
    pub output_len: usize,
    pub output_parts: usize,
}

/// Maps the rows of `input` to rows of new arrays in standard layout.
///
/// `new_kernel` is told the width of a tile: a power of two, at least [`MIN_WIDTH`]. Its kernel fills
/// the lines of each output in turn, and must keep columns apart, since the last ones may be stale.
pub(in crate::cpu) fn map_tiles<T: Value, K: FnMut(&[T], &mut [T])>(
    input: &ArrayViewD<T>,
    tiling: Tiling,
    new_kernel: &(dyn Fn(usize) -> K + Sync),
) -> Vec<ArrayD<T>> {
    let Tiling {
        dim,
        reads,
        output_len,
        output_parts,
    } = tiling;
    let mut shape = input.raw_dim();
    shape[dim] = output_len;
    if input.is_empty() || output_len == 0 {
        return vec![ArrayD::from_elem(shape, T::default()); output_parts];
    }
    let mut outputs = Vec::from_iter((0..output_parts).map(|_| ArrayD::<T>::uninit(shape.clone())));
    let layout = Layout::new(input.shape(), input.strides(), dim, reads);
    let source = Rows::new(input.as_ptr().cast_mut(), layout);
    let targets = Vec::from_iter(outputs.iter_mut().map(|output| {
        let layout = Layout::new(output.shape(), output.strides(), dim, output_len);
        Rows::new(output.as_mut_ptr().cast::<T>(), layout)
    }));

    let row_count = input.len() / input.shape()[dim];
    let fitting = TILE_BYTES / size_of::<T>() / reads.next_power_of_two();
    let width = fitting.min(row_count.next_power_of_two()).max(MIN_WIDTH);
    let workers = threads::at_most(row_count * reads / MIN_VALUES_PER_WORKER);
    let chunk_len = row_count
        .div_ceil(workers * CHUNKS_PER_WORKER)
        .next_multiple_of(width);
    threads::share(workers, pieces(0..row_count, chunk_len), |chunks| {
        let mut kernel = new_kernel(width);
        let mut from = Aligned::zeros(reads * width);
        let mut to = Aligned::zeros(output_parts * output_len * width);
        for rows in chunks.flat_map(|chunk| pieces(chunk, width)) {
            // SAFETY: the input has these rows, and is only read.
            unsafe { copy::<T, true>(&source, rows.clone(), &mut from, width) };
            kernel(&from, &mut to);
            for (target, tile) in targets.iter().zip(to.chunks_mut(output_len * width)) {
                // SAFETY: the new outputs have these rows, which are in no other chunk.
                unsafe { copy::<T, false>(target, rows.clone(), tile, width) };
            }
        }
    });
    // SAFETY: the workers wrote the whole of every row.
    let written = |output: ArrayD<_>| unsafe { output.assume_init() };
    outputs.into_iter().map(written).collect()
}

/// Copies between `rows` of an array and the first columns of a tile.
///
/// # Safety
///
/// `rows` must be rows of the array, which must be alive. Unless `TO_TILE`, they must be this thread's
/// to write.
unsafe fn copy<T: Value, const TO_TILE: bool>(
    array: &Rows<T>,
    rows: Range<usize>,
    tile: &mut [T],
    width: usize,
) {
    let layout = &array.layout;
    assert!(rows.len() <= width && layout.len * width <= tile.len());
    for run in layout.runs(rows.clone()) {
        let (outside, step) = (array.start(run.start), layout.row_stride());
        let inside = tile[run.start - rows.start..].as_mut_ptr();
        let ways = |outside, inside| {
            if TO_TILE {
                (outside, inside)
            } else {
                (inside, outside)
            }
        };
        if layout.is_contiguous() {
            let (array, tile) = (
                Lines::new(outside, step),
                Lines::new(inside, width as isize),
            );
            // SAFETY: the run's rows are the lines of a matrix, and the tile has a column for each.
            unsafe {
                match TO_TILE {
                    true => transpose(array, tile, run.len(), layout.len),
                    false => transpose(tile, array, layout.len, run.len()),
                }
            }
            continue;
        }
        for line in 0..layout.len {
            let outside = outside.wrapping_offset(line as isize * layout.stride);
            let inside = inside.wrapping_add(line * width);
            if step == 1 {
                let (from, to): (*mut T, *mut T) = ways(outside, inside);
                // SAFETY: this position of the run's rows is contiguous in the array and in the tile.
                unsafe { to.copy_from_nonoverlapping(from, run.len()) };
                continue;
            }
            for column in 0..run.len() {
                let (from, to) = ways(
                    outside.wrapping_offset(column as isize * step),
                    inside.wrapping_add(column),
                );
                // SAFETY: both point to this position of one of the run's rows.
                unsafe { to.write(from.read()) };
            }
        }
    }
}
