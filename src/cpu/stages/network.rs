//! The steps of a [`StageMap`] on one row.
//!
//! Every step has the same geometry, as in Pease's FFT, so that short strides vectorise as well as
//! long ones. Where strides rise, a step reads neighbours and writes them to the row's two halves,
//! which rotates the index by one bit; where they fall, it does the reverse. After all the steps
//! the row is in order again. The matrices are permuted to match, once for the call.

use std::iter::zip;
use std::mem::swap;

use butterfly_plan::op::StageMap;
use ndarray::{ArrayD, ArrayView4, ArrayViewD, Axis, Ix4};

use crate::cpu::Float;

/// The pairs of one inner loop. A matrix for a whole stage is repeated this many times.
const TILE: usize = 256;

/// Where each entry of each matrix lies in a table of `[step][tile][row][column][pair]`.
#[derive(Clone, Copy)]
struct Table {
    map: StageMap,
    steps: usize,
    /// The pairs in a tile.
    width: usize,
    /// The tiles that a step stores: a power of two, and 1 if its pairs share a matrix.
    tiles: usize,
}

impl Table {
    fn len(&self) -> usize {
        self.steps * self.tiles * 4 * self.width
    }

    fn rising(&self) -> bool {
        self.map.decreasing == self.map.transposed
    }

    #[inline(always)]
    fn tile(&self, step: usize, tile: usize) -> std::ops::Range<usize> {
        let start = (step * self.tiles + (tile & (self.tiles - 1))) * 4 * self.width;
        start..start + 4 * self.width
    }

    /// Calls `visit(place in the table, index in the weights)` for every entry. `flipped` takes
    /// the table's matrices as transposed.
    #[inline(always)]
    fn walk(&self, flipped: bool, mut visit: impl FnMut(usize, [usize; 4])) {
        let (last, pairs) = (self.steps - 1, self.tiles * self.width);
        let entries = match self.map.transposed != flipped {
            true => [[0, 0], [1, 0], [0, 1], [1, 1]],
            false => [[0, 0], [0, 1], [1, 0], [1, 1]],
        };
        for step in 0..=last {
            let stage = if self.rising() { step } else { last - step };
            let matrix = if self.map.transposed {
                last - step
            } else {
                step
            };
            for tile in 0..self.tiles {
                let start = self.tile(step, tile).start;
                for lane in 0..self.width {
                    let slot = tile * self.width + lane;
                    let pair = match self.map.per_pair {
                        true => (slot << stage | slot >> (last - stage)) & (pairs - 1),
                        false => 0,
                    };
                    for (plane, [row, column]) in entries.into_iter().enumerate() {
                        visit(
                            start + plane * self.width + lane,
                            [matrix, pair, row, column],
                        );
                    }
                }
            }
        }
    }
}

/// A map with its matrices. Steps are numbered as they run.
pub(super) struct Network<F> {
    table: Table,
    entries: Vec<F>,
}

impl<F: Float> Network<F> {
    pub fn new(map: &StageMap, weights: ArrayViewD<F>) -> Self {
        let weights: ArrayView4<F> = match map.per_pair {
            true => weights.into_dimensionality::<Ix4>(),
            false => weights.insert_axis(Axis(1)).into_dimensionality(),
        }
        .expect("the call checks the weights' shape");
        let (steps, pairs, ..) = weights.dim();
        let width = TILE.min(1 << (steps - 1));
        let table = Table {
            map: *map,
            steps,
            width,
            tiles: pairs.div_ceil(width),
        };
        let mut entries = vec![F::zero(); table.len()];
        table.walk(false, |place, index| entries[place] = weights[index]);
        Self { table, entries }
    }

    pub fn steps(&self) -> usize {
        self.table.steps
    }

    /// How many sums [`Self::accumulate`] needs.
    pub fn sum_count(&self) -> usize {
        self.table.len()
    }

    /// Runs a range of steps, which must not be empty.
    #[inline(always)]
    pub fn run<'a>(
        &self,
        steps: std::ops::Range<usize>,
        input: &[F],
        mut output: &'a mut [F],
        mut scratch: &'a mut [F],
    ) {
        // The two buffers take turns, and the last turn must be the output's.
        if steps.len().is_multiple_of(2) {
            swap(&mut output, &mut scratch);
        }
        self.step(steps.start, false, input, output);
        for step in steps.skip(1) {
            swap(&mut output, &mut scratch);
            self.step(step, false, scratch, output);
        }
    }

    /// Runs one step, or its transpose.
    #[inline(always)]
    pub fn step(&self, step: usize, transposed: bool, input: &[F], output: &mut [F]) {
        let (width, half) = (self.table.width, input.len() / 2);
        for (tile, start) in (0..half).step_by(width).enumerate() {
            let (top, bottom) = self.entries[self.table.tile(step, tile)].split_at(2 * width);
            let ((a, mut b), (mut c, d)) = (top.split_at(width), bottom.split_at(width));
            if transposed {
                swap(&mut b, &mut c);
            }
            if self.table.rising() != transposed {
                let (low, high) = output.split_at_mut(half);
                let pairs = &input.as_chunks().0[start..][..width];
                split([a, b, c, d], pairs, &mut low[start..], &mut high[start..]);
            } else {
                let pairs = &mut output.as_chunks_mut().0[start..][..width];
                merge([a, b, c, d], &input[start..], &input[half + start..], pairs);
            }
        }
    }

    /// Adds the gradient of one step's matrices, from its input and its output's gradient.
    #[inline(always)]
    pub fn accumulate(&self, step: usize, input: &[F], gradient: &[F], sums: &mut [f64]) {
        let (width, half) = (self.table.width, input.len() / 2);
        // Where strides fall the two change places, which transposes the sums.
        let (pairs, halves) = match self.table.rising() {
            true => (input.as_chunks().0, gradient),
            false => (gradient.as_chunks().0, input),
        };
        for (tile, start) in (0..half).step_by(width).enumerate() {
            let rows = sums[self.table.tile(step, tile)].chunks_exact_mut(2 * width);
            for (row, factors) in zip(rows, halves.chunks_exact(half)) {
                let (left, right) = row.split_at_mut(width);
                add_products(&pairs[start..][..width], &factors[start..], left, right);
            }
        }
    }

    /// What [`Self::accumulate`] has summed, in the weights' `shape`.
    pub fn weight_gradient(&self, sums: &[f64], shape: &[usize]) -> ArrayD<F> {
        let mut totals = ArrayD::<f64>::zeros(shape);
        let flat = totals.as_slice_mut().expect("a new array is contiguous");
        let pairs = flat.len() / (4 * self.steps());
        let add = |place: usize, [step, pair, row, column]: [usize; 4]| {
            flat[(step * pairs + pair) * 4 + 2 * row + column] += sums[place];
        };
        self.table.walk(!self.table.rising(), add);
        totals.mapv(F::rounded)
    }
}

// The inner loops are functions, on slices cut to one length, because only then do they vectorise.

/// Multiplies pairs of neighbours, and writes the results apart.
#[inline(always)]
fn split<F: Float>([a, b, c, d]: [&[F]; 4], pairs: &[[F; 2]], low: &mut [F], high: &mut [F]) {
    let len = pairs.len();
    let (a, b, c, d) = (&a[..len], &b[..len], &c[..len], &d[..len]);
    let (low, high) = (&mut low[..len], &mut high[..len]);
    for i in 0..len {
        let (x, y) = (pairs[i][0], pairs[i][1]);
        (low[i], high[i]) = (a[i] * x + b[i] * y, c[i] * x + d[i] * y);
    }
}

/// Multiplies pairs that lie apart, and writes the results as neighbours.
#[inline(always)]
fn merge<F: Float>([a, b, c, d]: [&[F]; 4], low: &[F], high: &[F], pairs: &mut [[F; 2]]) {
    let len = pairs.len();
    let (a, b, c, d) = (&a[..len], &b[..len], &c[..len], &d[..len]);
    let (low, high) = (&low[..len], &high[..len]);
    for i in 0..len {
        let (x, y) = (low[i], high[i]);
        (pairs[i][0], pairs[i][1]) = (a[i] * x + b[i] * y, c[i] * x + d[i] * y);
    }
}

/// Adds the two values of each pair, times its factor, to a sum each.
#[inline(always)]
fn add_products<F: Float>(pairs: &[[F; 2]], factors: &[F], left: &mut [f64], right: &mut [f64]) {
    let len = pairs.len();
    let (factors, left, right) = (&factors[..len], &mut left[..len], &mut right[..len]);
    for i in 0..len {
        left[i] += (factors[i] * pairs[i][0]).widened();
        right[i] += (factors[i] * pairs[i][1]).widened();
    }
}
