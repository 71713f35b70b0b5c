//! Runs a kernel on every row along one axis, so that no transform deals with strides or threads.
//!
//! A contiguous row is handed over where it lies. Other rows are copied through a staging buffer, a
//! block of neighbours at a time, so that each cache line is fetched once.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use ndarray::{ArrayD, ArrayViewD};
use rayon::prelude::*;

use crate::map::MapAxis;

/// The most arrays on either side of a kernel: two parts of a complex array, or two operands.
const MAX_PARTS: usize = 2;
/// The most rows that are staged together: two cache lines of f32.
const MAX_BLOCK: usize = 32;
/// Fewer values than this do not repay waking a thread.
pub(super) const MIN_VALUES_PER_WORKER: usize = 1 << 15;
/// Several chunks for each worker, so that one that is held up leaves its share to the others.
const CHUNKS_PER_WORKER: usize = 8;
const CACHE_LINE_BYTES: usize = 64;

/// One row of each input. Slots beyond the number of inputs are empty.
pub(super) type Inputs<'a, T> = [&'a [T]; MAX_PARTS];
/// One row of each output. Slots beyond the number of outputs are empty.
pub(super) type Outputs<'a, T> = [&'a mut [T]; MAX_PARTS];
/// Fills the whole of each output row. It owns one thread's scratch.
pub(super) type Kernel<'a, A, B> = Box<dyn FnMut(Inputs<A>, Outputs<B>) + 'a>;

/// What a row can hold. The default is zero.
pub(super) trait Value: Copy + Default + Send + Sync {}
impl<T: Copy + Default + Send + Sync> Value for T {}

/// The shape of a kernel's work.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pass {
    pub dim: usize,
    /// Input rows are cut to this length. Shorter ones are left for the kernel to pad.
    pub reads: usize,
    /// Output rows are cut to this length for the kernel, and are zero beyond it.
    pub writes: usize,
    pub output_len: usize,
    pub output_parts: usize,
}

impl Pass {
    /// One output, and rows that keep their length.
    pub fn whole(dim: usize, len: usize) -> Self {
        Self {
            dim,
            reads: len,
            writes: len,
            output_len: len,
            output_parts: 1,
        }
    }

    pub fn new(axis: MapAxis, reads: usize, writes: usize, output_parts: usize) -> Self {
        Self {
            dim: axis.dim,
            reads,
            writes,
            output_len: axis.output_len,
            output_parts,
        }
    }
}

/// Maps the rows of `inputs`, which share a shape off the axis, to rows of new arrays in standard
/// layout.
///
/// The kernel is linear: it is not called on empty rows, whose result is zero.
pub(super) fn map_rows<'k, A: Value, B: Value>(
    inputs: &[ArrayViewD<A>],
    pass: Pass,
    new_kernel: &(dyn Fn() -> Kernel<'k, A, B> + Sync),
) -> Vec<ArrayD<B>> {
    map_numbered_rows(inputs, pass, &|| {
        let mut kernel = new_kernel();
        move |_, inputs: Inputs<A>, outputs: Outputs<B>| kernel(inputs, outputs)
    })
}

/// [`map_rows`] for a kernel that is also told its row's number, in row-major order.
pub(super) fn map_numbered_rows<A: Value, B: Value, K: FnMut(usize, Inputs<A>, Outputs<B>)>(
    inputs: &[ArrayViewD<A>],
    pass: Pass,
    new_kernel: &(dyn Fn() -> K + Sync),
) -> Vec<ArrayD<B>> {
    let output_shape = |input: &ArrayViewD<A>| {
        let mut shape = input.raw_dim();
        shape[pass.dim] = pass.output_len;
        shape
    };
    let shape = output_shape(&inputs[0]);
    // The unsafe code below takes every input to have the output's rows.
    assert!(inputs[1..].iter().all(|input| output_shape(input) == shape));
    let mut outputs: Vec<_> = (0..pass.output_parts)
        .map(|_| ArrayD::from_elem(shape.clone(), B::default()))
        .collect();
    if inputs.iter().any(|input| input.is_empty()) || outputs[0].is_empty() {
        return outputs;
    }

    let row_count = outputs[0].len() / pass.output_len;
    let sources: Vec<_> = inputs
        .iter()
        .map(|input| {
            let layout = Layout::new(input.shape(), input.strides(), pass.dim, pass.reads);
            Rows::new(input.as_ptr().cast_mut(), layout)
        })
        .collect();
    let targets: Vec<_> = outputs
        .iter_mut()
        .map(|output| {
            let layout = Layout::new(output.shape(), output.strides(), pass.dim, pass.writes);
            Rows::new(output.as_mut_ptr(), layout)
        })
        .collect();

    let workers = worker_count(row_count, pass.reads.max(pass.writes));
    let interleaved = sources.iter().any(|rows| rows.layout.is_interleaved())
        || targets[0].layout.is_interleaved();
    let block = match interleaved {
        true => MAX_BLOCK.min(row_count.div_ceil(workers)),
        false => 1,
    };
    for_each_chunk(row_count, block, workers, &|chunks| {
        let mut worker = None;
        for chunk in chunks {
            let worker =
                worker.get_or_insert_with(|| Worker::new(&sources, &targets, block, new_kernel()));
            for start in chunk.clone().step_by(block) {
                // SAFETY: the arrays outlive this call and have `row_count` rows each. The chunks
                // are disjoint parts of that range, and nothing else can reach the new outputs.
                unsafe { worker.run(start..chunk.end.min(start + block)) };
            }
        }
    });
    outputs
}

fn worker_count(row_count: usize, row_len: usize) -> usize {
    match row_count.min(row_count.saturating_mul(row_len) / MIN_VALUES_PER_WORKER) {
        // Asking for the size of rayon's pool would start it.
        0 | 1 => 1,
        useful => useful.min(rayon::current_num_threads()),
    }
}

type Chunks<'a> = &'a mut dyn Iterator<Item = Range<usize>>;

/// Calls `work` once for each worker. Between them, their chunks hold every row exactly once.
fn for_each_chunk(row_count: usize, block: usize, workers: usize, work: &(dyn Fn(Chunks) + Sync)) {
    if workers == 1 {
        return work(&mut std::iter::once(0..row_count));
    }
    let chunk_len = row_count
        .div_ceil(workers * CHUNKS_PER_WORKER)
        .next_multiple_of(block);
    let next = AtomicUsize::new(0);
    (0..workers).into_par_iter().for_each(|_| {
        work(&mut std::iter::from_fn(|| {
            let start = next.fetch_add(chunk_len, Ordering::Relaxed);
            (start < row_count).then(|| start..row_count.min(start + chunk_len))
        }));
    });
}

/// Where the rows of an array lie, numbered in row-major order of the other axes.
struct Layout {
    len: usize,
    stride: isize,
    /// The lengths and strides of the other axes, fastest first, merged where they step as one.
    batch: Vec<(usize, isize)>,
}

impl Layout {
    fn new(shape: &[usize], strides: &[isize], dim: usize, max_len: usize) -> Self {
        let mut batch: Vec<(usize, isize)> = Vec::new();
        for axis in (0..shape.len()).rev() {
            match batch.last_mut() {
                _ if axis == dim || shape[axis] == 1 => {}
                Some((len, stride)) if *len as isize * *stride == strides[axis] => {
                    *len *= shape[axis];
                }
                _ => batch.push((shape[axis], strides[axis])),
            }
        }
        let len = shape[dim].min(max_len);
        let stride = if len == 1 { 1 } else { strides[dim] };
        Self { len, stride, batch }
    }

    #[inline]
    fn offset(&self, mut row: usize) -> isize {
        let Some(((_, slowest_stride), faster)) = self.batch.split_last() else {
            return 0;
        };
        let mut offset = 0;
        for (len, stride) in faster {
            offset += (row % len) as isize * stride;
            row /= len;
        }
        offset + row as isize * slowest_stride
    }

    #[inline]
    fn is_contiguous(&self) -> bool {
        self.stride == 1
    }

    /// Whether the next row is nearer than the next value of the same row.
    #[inline]
    fn is_interleaved(&self) -> bool {
        let is_nearer = |(_, stride): &(usize, isize)| stride.abs() < self.stride.abs();
        !self.is_contiguous() && self.batch.first().is_some_and(is_nearer)
    }

    /// Calls `visit(offset in the array, index in the staging buffer)` for every value of at most
    /// [`MAX_BLOCK`] rows, in the order that suits the array.
    #[inline(always)]
    fn walk(&self, rows: Range<usize>, pitch: usize, mut visit: impl FnMut(isize, usize)) {
        if self.is_interleaved() {
            let mut starts = [0; MAX_BLOCK];
            let starts = &mut starts[..rows.len()];
            for (start, row) in starts.iter_mut().zip(rows) {
                *start = self.offset(row);
            }
            for index in 0..self.len {
                for (slot, start) in starts.iter().enumerate() {
                    visit(start + index as isize * self.stride, slot * pitch + index);
                }
            }
        } else {
            for (slot, row) in rows.enumerate() {
                let start = self.offset(row);
                for index in 0..self.len {
                    visit(start + index as isize * self.stride, slot * pitch + index);
                }
            }
        }
    }
}

/// An array that several threads address by row.
struct Rows<T> {
    first: *mut T,
    layout: Layout,
}

// SAFETY: the pointer is only followed in `Worker::run`, whose callers keep writers apart.
unsafe impl<T: Value> Sync for Rows<T> {}

impl<T> Rows<T> {
    fn new(first: *mut T, layout: Layout) -> Self {
        Self { first, layout }
    }
}

/// One thread's access to an array, with room for a block of its rows if they are not contiguous.
struct Staged<'a, T> {
    rows: &'a Rows<T>,
    buffer: Vec<T>,
    pitch: usize,
}

impl<'a, T: Value> Staged<'a, T> {
    fn new(rows: &'a Rows<T>, block: usize) -> Self {
        // An odd number of cache lines, or rows of 2^k values would all fall in one cache set.
        let line = CACHE_LINE_BYTES / size_of::<T>();
        let pitch = match rows.layout.is_contiguous() {
            true => 0,
            false => (rows.layout.len.div_ceil(line) | 1) * line,
        };
        let buffer = vec![T::default(); block * pitch];
        Self {
            rows,
            buffer,
            pitch,
        }
    }

    /// Where the kernel finds `row`, the `slot`th of its block.
    #[inline]
    fn row(&mut self, slot: usize, row: usize) -> *mut [T] {
        let Rows { first, layout } = self.rows;
        match layout.is_contiguous() {
            true => {
                let start = first.wrapping_offset(layout.offset(row));
                std::ptr::slice_from_raw_parts_mut(start, layout.len)
            }
            false => &raw mut self.buffer[slot * self.pitch..][..layout.len],
        }
    }

    /// # Safety
    ///
    /// `rows` must be rows of the array, which must be alive.
    unsafe fn gather(&mut self, rows: Range<usize>) {
        let Rows { first, layout } = self.rows;
        if layout.is_contiguous() {
            return;
        }
        let (array, buffer) = (*first, &mut self.buffer[..rows.len() * self.pitch]);
        layout.walk(rows, self.pitch, |offset, index| {
            // SAFETY: `offset` is that of an element, and `index` is below rows × pitch.
            unsafe { *buffer.get_unchecked_mut(index) = *array.offset(offset) };
        });
    }

    /// # Safety
    ///
    /// `rows` must be rows of the array, which must be alive, and this thread's to write.
    unsafe fn scatter(&self, rows: Range<usize>) {
        let Rows { first, layout } = self.rows;
        if layout.is_contiguous() {
            return;
        }
        let (array, buffer) = (*first, &self.buffer[..rows.len() * self.pitch]);
        layout.walk(rows, self.pitch, |offset, index| {
            // SAFETY: `offset` is that of an element, and `index` is below rows × pitch.
            unsafe { *array.offset(offset) = *buffer.get_unchecked(index) };
        });
    }
}

/// One thread's kernel and buffers.
struct Worker<'a, A, B, K> {
    sources: Vec<Staged<'a, A>>,
    targets: Vec<Staged<'a, B>>,
    kernel: K,
}

impl<'a, A: Value, B: Value, K: FnMut(usize, Inputs<A>, Outputs<B>)> Worker<'a, A, B, K> {
    fn new(sources: &'a [Rows<A>], targets: &'a [Rows<B>], block: usize, kernel: K) -> Self {
        Self {
            sources: sources.iter().map(|x| Staged::new(x, block)).collect(),
            targets: targets.iter().map(|x| Staged::new(x, block)).collect(),
            kernel,
        }
    }

    /// Maps one block of rows.
    ///
    /// # Safety
    ///
    /// The arrays must be alive and have these rows. Nothing may write to the sources, and nothing
    /// else may touch these rows of the targets, whose elements must not overlap.
    #[inline]
    unsafe fn run(&mut self, rows: Range<usize>) {
        for source in &mut self.sources {
            // SAFETY: the caller vouches for the rows.
            unsafe { source.gather(rows.clone()) };
        }
        for (slot, row) in rows.clone().enumerate() {
            let mut inputs: Inputs<A> = Default::default();
            let mut outputs: Outputs<B> = Default::default();
            for (input, source) in inputs.iter_mut().zip(&mut self.sources) {
                // SAFETY: the row is in a source or in its staging buffer, and neither is written
                // while the kernel runs.
                *input = unsafe { &*source.row(slot, row) };
            }
            for (output, target) in outputs.iter_mut().zip(&mut self.targets) {
                // SAFETY: the row is in this thread's part of a target or in its staging buffer.
                *output = unsafe { &mut *target.row(slot, row) };
            }
            (self.kernel)(row, inputs, outputs);
        }
        for target in &self.targets {
            // SAFETY: the caller vouches for the rows.
            unsafe { target.scatter(rows.clone()) };
        }
    }
}
