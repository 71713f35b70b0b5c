//! One contiguous row of a [`HadamardShape`].

use std::iter::zip;

use butterfly_plan::op::{Base, HadamardShape};

use crate::cpu::memory::as_uninit;
use crate::cpu::{Float, vectorized};

/// The columns that the base multiplies together, while they are in the cache.
const COLUMNS: usize = 64;
/// Terms are added in groups of this many, or the error would grow with the order.
const GROUP: usize = 32;

/// One thread's transform, with its scratch.
pub(super) struct Blocks<'a, F> {
    shape: &'a HadamardShape,
    scale: F,
    /// A block before the base multiplies it.
    scratch: Vec<F>,
}

impl<'a, F: Float> Blocks<'a, F> {
    pub fn new(shape: &'a HadamardShape, scale: f64) -> Self {
        let scratch_len = if shape.base.is_some() { shape.block } else { 0 };
        Self {
            shape,
            scale: F::rounded(scale),
            scratch: vec![F::zero(); scratch_len],
        }
    }

    pub fn transform(&mut self, input: &[F], output: &mut [F]) {
        let block = self.shape.block;
        let Some(base) = &self.shape.base else {
            return sylvester(input, output, block, self.scale);
        };
        let width = block / base.order;
        for (input, output) in zip(input.chunks(block), output.chunks_mut(block)) {
            sylvester(input, &mut self.scratch, width, self.scale);
            let from = &self.scratch;
            vectorized(
                #[inline(always)]
                || match width {
                    1..4 => multiply::<F, 1>(base, from, output),
                    4..16 => multiply::<F, 4>(base, from, output),
                    16..COLUMNS => multiply::<F, 16>(base, from, output),
                    _ => multiply::<F, COLUMNS>(base, from, output),
                },
            );
        }
    }
}

fn sylvester<F: Float>(input: &[F], output: &mut [F], len: usize, scale: F) {
    // SAFETY: `hadamard_rows` writes only initialised values.
    F::hadamard_rows(input, unsafe { as_uninit(output) }, len, scale);
}

/// `output` = `base`·`input`, both being K rows of a multiple of `N` columns.
#[inline(always)]
fn multiply<F: Float, const N: usize>(base: &Base, input: &[F], output: &mut [F]) {
    let (input, output) = (input.as_chunks::<N>().0, output.as_chunks_mut::<N>().0);
    let (order, pitch) = (base.order, input.len() / base.order);
    let (row_step, term_step) = if base.transposed {
        (1, order)
    } else {
        (order, 1)
    };
    for column in 0..pitch {
        for row in 0..order {
            let mut total = [F::zero(); N];
            for first in (0..order).step_by(GROUP) {
                let mut sums = [F::zero(); N];
                for term in first..order.min(first + GROUP) {
                    let sign = F::rounded(base.signs[row * row_step + term * term_step].into());
                    for (sum, &value) in zip(&mut sums, &input[term * pitch + column]) {
                        *sum = *sum + sign * value;
                    }
                }
                for (total, sum) in zip(&mut total, sums) {
                    *total = *total + sum;
                }
            }
            output[row * pitch + column] = total;
        }
    }
}
