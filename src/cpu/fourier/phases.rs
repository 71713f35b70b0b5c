//! The spectrum of a long real row, in steps that threads can share.
//!
//! Phase r of a row is its samples r, r + 8, r + 16 and so on. Each phase is transformed alone, and
//! one round of radix 8 joins them. One thread takes the same steps, so it gives the same bits.

use std::array;
use std::mem::MaybeUninit;
use std::sync::Arc;

use super::Gains;
use super::join::{PHASES, Spectra, Twiddles};
use super::packed::{Input, Packed, Planes};
use crate::cpu::threads::{self, Shared};
use crate::cpu::transpose::{Lines, transpose};
use crate::cpu::{Float, memory};

/// A shorter row fits the L2 cache, where RustFFT's one call is faster.
const MIN_LEN: usize = 1 << 18;
/// The samples of each phase that one task sorts.
const SORTED_TOGETHER: usize = 4096;

/// One row's transform, with its scratch.
pub(super) struct Phases<F> {
    phase_len: usize,
    pitch: usize,
    twiddles: Arc<Twiddles<F>>,
    /// A line for each phase: first its samples, and then the two planes of its spectrum.
    lines: Box<[MaybeUninit<F>]>,
}

impl<F: Float> Phases<F> {
    pub fn suit(len: usize) -> bool {
        len >= MIN_LEN && len.is_multiple_of(2 * PHASES)
    }

    pub fn new(len: usize) -> Self {
        let phase_len = len / PHASES;
        let pitch = memory::pitch::<F>(phase_len + 2);
        Self {
            phase_len,
            pitch,
            twiddles: Twiddles::cached(len),
            lines: Box::new_uninit_slice(PHASES * pitch + memory::line_len::<F>()),
        }
    }

    /// Fills planes of n/2 + 1 bins with the spectrum of a row of at most n samples.
    pub fn transform(&mut self, row: &[F], gains: Gains<F>, planes: Planes<F>) {
        let (phase_len, pitch, bins) = (self.phase_len, self.pitch, self.phase_len / 2 + 1);
        let workers = threads::at_most(PHASES);
        let lines = sort(
            row,
            memory::aligned_part(&mut self.lines, PHASES * pitch),
            workers,
        );
        threads::share(workers, lines.chunks_mut(pitch), |lines| {
            let mut packed = None;
            for line in lines {
                let packed =
                    packed.get_or_insert_with(|| Packed::new(phase_len, Input::Overwritten));
                packed.consume(&mut line[..phase_len]);
                packed.write(
                    Gains::new(1.0, 1.0, false),
                    line[..2 * bins].split_at_mut(bins).into(),
                );
            }
        });
        let spectra = Spectra {
            phases: array::from_fn(|r| lines[r * pitch..][..2 * bins].split_at(bins).into()),
            twiddles: &self.twiddles,
        };
        spectra.join(gains, planes, workers);
    }
}

/// Copies each phase to the start of its line, and fills the rest with zeros.
fn sort<'a, F: Float>(row: &[F], lines: &'a mut [MaybeUninit<F>], workers: usize) -> &'a mut [F] {
    let (pitch, (groups, rest)) = (lines.len() / PHASES, row.as_chunks::<PHASES>());
    assert!(groups.len() <= pitch);
    let first = Shared::new(lines.as_mut_ptr().cast::<F>());
    let tasks = groups.chunks(SORTED_TOGETHER).enumerate();
    threads::for_each(workers, tasks, |(task, groups)| {
        let from = Lines::new(groups.as_flattened().as_ptr().cast_mut(), PHASES as isize);
        let to = Lines::new(
            first.get().wrapping_add(task * SORTED_TOGETHER),
            pitch as isize,
        );
        // SAFETY: each group has a column of the lines, which no other task writes.
        unsafe { transpose(from, to, groups.len(), PHASES) };
    });
    threads::for_each(
        workers,
        lines.chunks_mut(pitch).enumerate(),
        |(phase, line)| {
            line[groups.len()..].fill(MaybeUninit::new(F::zero()));
            if let Some(&sample) = rest.get(phase) {
                line[groups.len()].write(sample);
            }
        },
    );
    // SAFETY: every line was written up to `groups.len()`, and then from there on.
    unsafe { lines.assume_init_mut() }
}
