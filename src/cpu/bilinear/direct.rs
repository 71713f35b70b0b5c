//! A convolution with a short operand, as a direct sum of the terms that exist.

use std::iter::zip;
use std::ops::Range;

use butterfly_plan::op::{BilinearMap, Convolution, Operand};
use ndarray::{ArrayD, ArrayViewD, Axis};

use crate::cpu::rows::{Pass, map_rows};
use crate::cpu::threads::{self, MIN_VALUES_PER_WORKER};
use crate::cpu::{Float, vectorized};

/// This many values stay in the L1 cache while each position of the short operand passes over them.
const BLOCK: usize = 1024;
/// The independent sums of a dot product, which fill a few vector registers.
const LANES: usize = 32;
/// Rows that are still to be summed are made about this many values at a time.
const PENDING_VALUES: usize = 1 << 20;

pub(super) fn convolution<F: Float>(
    map: &BilinearMap,
    form: Convolution,
    inputs: &[ArrayViewD<F>],
) -> ArrayD<F> {
    let (dim, offset) = (form.dim, form.offset as isize);
    let last_tap = map.shape(Operand::Weights)[dim] as isize - 1;
    let turned = |index: usize, is_turned: bool| {
        let mut view = inputs[index].view();
        if is_turned {
            view.invert_axis(Axis(dim));
        }
        view
    };
    // Each of the three maps is a correlation, which reads both rows forwards.
    let (mut signal, mut kernel, mut shift) = match map.output {
        Operand::Result => (
            turned(0, false),
            turned(1, !form.reversed),
            offset - last_tap,
        ),
        Operand::Signal => (turned(1, false), turned(0, form.reversed), -offset),
        Operand::Weights => (turned(0, false), turned(1, false), offset - last_tap),
    };
    let [samples, taps] = [&signal, &kernel].map(|view| view.shape()[dim]);
    let shape = map.shape(map.output);
    if form.period.is_none() && samples < taps && samples < shape[dim] {
        // With both taken backwards, the shorter one can be the kernel.
        std::mem::swap(&mut signal, &mut kernel);
        signal.invert_axis(Axis(dim));
        kernel.invert_axis(Axis(dim));
        shift += taps as isize - samples as isize;
    }
    // A periodic signal is three copies of itself.
    let shifts = match form.period.map(|period| period as isize) {
        Some(period) => vec![shift + period, shift, shift - period],
        None => vec![shift],
    };
    let is_backwards = map.output == Operand::Weights && !form.reversed;

    let operands = [&signal, &kernel].map(|view| {
        let mut rows = map.shape(Operand::Result).to_vec();
        rows[dim] = view.shape()[dim];
        view.broadcast(rows).expect("the call checks the shapes")
    });
    let pass = Pass {
        reads: samples.max(taps),
        ..Pass::whole(dim, shape[dim])
    };
    let correlate = |operands: &[ArrayViewD<F>; 2]| {
        map_rows(operands, pass, &|| {
            Box::new(|[signal, kernel], [output, _]| {
                match kernel.len() <= output.len() {
                    true => slide(signal, kernel, &shifts, output),
                    false => dot_products(signal, kernel, &shifts, output),
                }
                if is_backwards {
                    output.reverse();
                }
            })
        })
        .remove(0)
    };
    if summed_axis(operands[0].shape(), shape, dim).is_none() {
        return correlate(&operands);
    }
    // In f64, or the error would grow with the batch.
    let mut sums = ArrayD::zeros(shape);
    add_rows(&mut sums, operands, dim, &correlate);
    sums.mapv(F::rounded)
}

/// The indices below `len` that name one of `samples` once `shift` is added, and those samples.
#[inline(always)]
fn overlap<F>(len: usize, shift: isize, samples: &[F]) -> (Range<usize>, &[F]) {
    let skipped = shift.clamp(0, samples.len() as isize) as usize;
    let start = (-shift).clamp(0, len as isize) as usize;
    let count = (len - start).min(samples.len() - skipped);
    (start..start + count, &samples[skipped..][..count])
}

/// output\[t\] = Σ kernel\[j\]·signal\[t + j + shift\] over j and `shifts`, for a short kernel.
fn slide<F: Float>(signal: &[F], kernel: &[F], shifts: &[isize], output: &mut [F]) {
    let workers = threads::at_most(output.len() / MIN_VALUES_PER_WORKER);
    let blocks = output.chunks_mut(BLOCK).enumerate();
    threads::for_each(workers, blocks, |(block, sums)| {
        vectorized(
            #[inline(always)]
            || {
                sums.fill(F::zero());
                for shift in shifts {
                    for (tap, &weight) in kernel.iter().enumerate() {
                        let shift = shift + (block * BLOCK + tap) as isize;
                        let (reached, samples) = overlap(sums.len(), shift, signal);
                        for (sum, &sample) in zip(&mut sums[reached], samples) {
                            *sum = *sum + weight * sample;
                        }
                    }
                }
            },
        );
    });
}

/// The same sum for a short output. Blocks are added in f64, or the error would grow with the row.
fn dot_products<F: Float>(signal: &[F], kernel: &[F], shifts: &[isize], output: &mut [F]) {
    let mut totals = vec![0.0; output.len()];
    vectorized(
        #[inline(always)]
        || {
            for (block, weights) in kernel.chunks(BLOCK).enumerate() {
                for shift in shifts {
                    for (lag, total) in totals.iter_mut().enumerate() {
                        let shift = shift + (block * BLOCK + lag) as isize;
                        let (reached, samples) = overlap(weights.len(), shift, signal);
                        *total += dot(&weights[reached], samples);
                    }
                }
            }
        },
    );
    zip(output, totals).for_each(|(value, total)| *value = F::rounded(total));
}

#[inline(always)]
fn dot<F: Float>(a: &[F], b: &[F]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let rest = zip(a_rest, b_rest).map(|(&a, &b)| (a * b).widened());
    if a.is_empty() {
        return rest.sum();
    }
    let mut sums = [F::zero(); LANES];
    for (a, b) in zip(a, b) {
        for lane in 0..LANES {
            sums[lane] = sums[lane] + a[lane] * b[lane];
        }
    }
    sums.into_iter().map(F::widened).chain(rest).sum()
}

/// The first axis along which several of `rows` add to one row of `output`.
fn summed_axis(rows: &[usize], output: &[usize], dim: usize) -> Option<Axis> {
    (0..rows.len())
        .find(|&axis| axis != dim && rows[axis] > output[axis])
        .map(Axis)
}

/// Adds what `correlate` makes of each row of `operands` to its row of `sums`, in row-major order.
fn add_rows<F: Float>(
    sums: &mut ArrayD<f64>,
    operands: [ArrayViewD<F>; 2],
    dim: usize,
    correlate: &impl Fn(&[ArrayViewD<F>; 2]) -> ArrayD<F>,
) {
    let rows = operands[0].shape();
    let values = operands[0].len() / rows[dim] * sums.shape()[dim];
    match summed_axis(rows, sums.shape(), dim) {
        Some(axis) if values > PENDING_VALUES => {
            let half = rows[axis.index()] / 2;
            let [signal, kernel] = operands.map(|view| view.split_at(axis, half));
            add_rows(sums, [signal.0, kernel.0], dim, correlate);
            add_rows(sums, [signal.1, kernel.1], dim, correlate);
        }
        _ => {
            for terms in correlate(&operands).exact_chunks(sums.raw_dim()) {
                sums.zip_mut_with(&terms, |sum, term| *sum += term.widened());
            }
        }
    }
}
