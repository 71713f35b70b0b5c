//! Runs a kernel on every row along one axis, so that no transform deals with strides or threads.
//!
//! A contiguous row is handed over where it lies. Other rows are copied through a staging buffer, a
//! block of neighbours at a time, so that each cache line is fetched once.

mod layout;
mod staging;
mod tiles;

use std::mem::MaybeUninit;
use std::ops::Range;

use butterfly_plan::op::MapAxis;
use ndarray::{ArrayD, ArrayViewD, Dimension};
use num_complex::Complex;

use self::layout::{Layout, MAX_BLOCK};
use self::staging::{Rows, Staged};
pub(super) use self::tiles::{MIN_WIDTH, Tiling, map_tiles};
use super::memory;
use super::threads::{self, MIN_VALUES_PER_WORKER};

/// The most arrays on either side of a kernel: two parts of a complex array, or two operands.
const MAX_PARTS: usize = 2;
/// Contiguous rows are cleared this many bytes at a time, which the kernel then finds in L1.
const CLEARED_BYTES: usize = 4096;
/// Each array's interleaved rows are staged up to twice this many bytes at a time, for the L2 cache.
const STAGED_BYTES: usize = 256 << 10;
/// However long they are, this many go together: a cache line of f32.
const MIN_BLOCK: usize = 16;
/// Several chunks for each worker, so that one that is held up leaves its share to the others.
pub(super) const CHUNKS_PER_WORKER: usize = 8;

/// One row of each input. Slots beyond the number of inputs are empty.
pub(super) type Inputs<'a, T> = [&'a [T]; MAX_PARTS];
/// One row of each output. Slots beyond the number of outputs are empty.
pub(super) type Outputs<'a, T> = [&'a mut [T]; MAX_PARTS];
/// Fills the whole of each output row. It owns one thread's scratch.
pub(super) type Kernel<'a, A, B> = Box<dyn FnMut(Inputs<A>, Outputs<B>) + 'a>;

/// A kernel that takes a row's number, and output rows that may not be initialised.
pub(super) trait RawKernel<A, B>: FnMut(usize, Inputs<A>, Outputs<MaybeUninit<B>>) {}
impl<A, B, K: FnMut(usize, Inputs<A>, Outputs<MaybeUninit<B>>)> RawKernel<A, B> for K {}

/// What a row can hold. The default is zero.
///
/// # Safety
///
/// The type has no padding, so that it can be moved as plain bytes.
pub(crate) unsafe trait Value: Copy + Default + Send + Sync {}

macro_rules! values {
    ($($number:ty),*) => {$(
        // SAFETY: a number has no padding.
        unsafe impl Value for $number {}
    )*};
}

values!(f32, f64, i32, u32, i64, u64);

// SAFETY: this is `repr(C)`, with two fields of one type that has no padding.
unsafe impl<T: Value> Value for Complex<T> {}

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
    let new_kernel = || {
        let mut kernel = new_kernel();
        move |_, inputs: Inputs<A>, outputs: Outputs<MaybeUninit<B>>| {
            // SAFETY: a row in an output was cleared. One in a staging buffer holds zeros, or what
            // this kernel wrote before.
            kernel(inputs, outputs.map(|row| unsafe { row.assume_init_mut() }));
        }
    };
    // SAFETY: the rows start initialised, and this kernel can write only initialised values.
    unsafe { run::<A, B, _, true>(inputs, pass, &new_kernel) }
}

/// [`map_rows`] for a kernel that is also told its row's number, in row-major order, and that saves
/// the pass which clears its outputs.
///
/// # Safety
///
/// The kernel must initialise the whole of each output row.
pub(super) unsafe fn write_numbered_rows<A: Value, B: Value, K: RawKernel<A, B>>(
    inputs: &[ArrayViewD<A>],
    pass: Pass,
    new_kernel: &(dyn Fn() -> K + Sync),
) -> Vec<ArrayD<B>> {
    // SAFETY: the caller vouches for the kernel.
    unsafe { run::<A, B, K, false>(inputs, pass, new_kernel) }
}

/// # Safety
///
/// The kernel must leave each output row initialised. With `CLEARS` it finds them so.
unsafe fn run<A: Value, B: Value, K: RawKernel<A, B>, const CLEARS: bool>(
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
    // The unsafe code below takes every input to have the output's rows, and every output to reach
    // the kernel.
    assert!(pass.output_parts <= MAX_PARTS);
    assert!(inputs[1..].iter().all(|input| output_shape(input) == shape));
    if inputs.iter().any(|input| input.is_empty()) || shape.size() == 0 {
        return vec![ArrayD::from_elem(shape, B::default()); pass.output_parts];
    }
    let mut outputs: Vec<_> = (0..pass.output_parts)
        .map(|_| ArrayD::<B>::uninit(shape.clone()))
        .collect();

    let row_count = shape.size() / pass.output_len;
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
            if pass.writes < pass.output_len {
                memory::clear(output.as_slice_mut().expect("a new array is contiguous"));
            }
            let layout = Layout::new(output.shape(), output.strides(), pass.dim, pass.writes);
            Rows::new(output.as_mut_ptr().cast::<B>(), layout)
        })
        .collect();

    let row_len = pass.reads.max(pass.writes);
    let useful = row_count.saturating_mul(row_len) / MIN_VALUES_PER_WORKER;
    let workers = threads::at_most(useful.min(row_count));
    let interleaved = sources.iter().any(|rows| rows.layout.is_interleaved())
        || targets[0].layout.is_interleaved();
    let block = match interleaved {
        true => (STAGED_BYTES / size_of::<B>() / row_len)
            .clamp(MIN_BLOCK, MAX_BLOCK)
            .next_power_of_two(),
        false => (CLEARED_BYTES / size_of::<B>() / row_len).max(1),
    };
    let block = block.min(row_count.div_ceil(workers));
    let chunk_len = row_count
        .div_ceil(workers * CHUNKS_PER_WORKER)
        .next_multiple_of(block);
    threads::share(workers, pieces(0..row_count, chunk_len), |chunks| {
        let mut worker = None;
        for chunk in chunks {
            let worker =
                worker.get_or_insert_with(|| Worker::new(&sources, &targets, block, new_kernel()));
            for rows in pieces(chunk, block) {
                // SAFETY: the arrays outlive this call and have `row_count` rows each. The inputs are
                // only read, so their rows may overlap. The chunks are disjoint parts of that range,
                // nothing else can reach the new outputs, and the caller vouches for the kernel.
                unsafe { worker.run(rows, CLEARS) };
            }
        }
    });
    // SAFETY: the workers wrote every row up to `pass.writes`, and longer rows were cleared first.
    let written = |output: ArrayD<_>| unsafe { output.assume_init() };
    outputs.into_iter().map(written).collect()
}

fn pieces(rows: Range<usize>, len: usize) -> impl Iterator<Item = Range<usize>> {
    let end = rows.end;
    rows.step_by(len)
        .map(move |start| start..end.min(start + len))
}

/// One thread's kernel and buffers.
struct Worker<'a, A, B, K> {
    sources: Vec<Staged<'a, A>>,
    targets: Vec<Staged<'a, B>>,
    kernel: K,
}

impl<'a, A: Value, B: Value, K: RawKernel<A, B>> Worker<'a, A, B, K> {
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
    /// else may touch these rows of the targets, which must be in standard layout. The kernel
    /// must leave its output rows initialised.
    #[inline]
    unsafe fn run(&mut self, rows: Range<usize>, clears: bool) {
        for source in &mut self.sources {
            // SAFETY: the caller vouches for the rows.
            unsafe { source.gather(rows.clone()) };
        }
        for target in self.targets.iter().filter(|_| clears) {
            // SAFETY: the caller vouches for the rows.
            unsafe { target.clear(rows.clone()) };
        }
        for (slot, row) in rows.clone().enumerate() {
            let mut inputs: Inputs<A> = Default::default();
            let mut outputs: Outputs<MaybeUninit<B>> = Default::default();
            for (input, source) in inputs.iter_mut().zip(&mut self.sources) {
                // SAFETY: the row is in a source or in its staging buffer, and neither is written
                // while the kernel runs.
                *input = unsafe { &*source.row(slot, row) };
            }
            for (output, target) in outputs.iter_mut().zip(&mut self.targets) {
                // SAFETY: the row is in this thread's part of a target or in its staging buffer.
                *output = unsafe { &mut *(target.row(slot, row) as *mut [MaybeUninit<B>]) };
            }
            (self.kernel)(row, inputs, outputs);
        }
        for target in &self.targets {
            // SAFETY: the caller vouches for the rows.
            unsafe { target.scatter(rows.clone()) };
        }
    }
}
