//! Cuts rows of 2^k values into tiles and threads' shares, and picks the vectors for them.

use std::iter::zip;
use std::mem::MaybeUninit;

#[cfg(target_arch = "x86_64")]
use pulp::x86::V3;

use super::butterflies::{self, Lanes, Portable, TILE_BYTES};
use crate::cpu::Float;
#[cfg(target_arch = "x86_64")]
use crate::cpu::avx512::Avx512;
use crate::cpu::threads::{self, MIN_COPIES_PER_WORKER, MIN_VALUES_PER_WORKER};

/// An instruction set that a float can be transformed in.
pub(in crate::cpu) trait Target<F>: Lanes<F> + Sync {
    /// Runs `work` compiled for it.
    fn run(self, work: impl FnOnce());
}

impl<F: Float> Target<F> for Portable {
    #[inline(always)]
    fn run(self, work: impl FnOnce()) {
        work();
    }
}

#[cfg(target_arch = "x86_64")]
impl<F> Target<F> for V3
where
    Self: Lanes<F>,
{
    #[inline(always)]
    fn run(self, work: impl FnOnce()) {
        self.vectorize(work);
    }
}

#[cfg(target_arch = "x86_64")]
impl<F> Target<F> for Avx512
where
    Self: Lanes<F>,
{
    #[inline(always)]
    fn run(self, work: impl FnOnce()) {
        self.vectorize(work);
    }
}

/// Fills `output` with `scale` times the transform of each row of `input`, whose length is `len`.
#[cfg(target_arch = "x86_64")]
pub(in crate::cpu) fn transform_rows<F: Float>(
    input: &[F],
    output: &mut [MaybeUninit<F>],
    len: usize,
    scale: F,
) where
    V3: Lanes<F>,
    Avx512: Lanes<F>,
{
    if let Some(simd) = Avx512::try_new().filter(|_| len > 1) {
        rows(simd, input, output, len, scale);
    } else if let Some(simd) = V3::try_new().filter(|_| len > 1) {
        rows(simd, input, output, len, scale);
    } else {
        rows(Portable, input, output, len, scale);
    }
}

/// Fills `output` with `scale` times the transform of each row of `input`, whose length is `len`.
#[cfg(not(target_arch = "x86_64"))]
pub(in crate::cpu) fn transform_rows<F: Float>(
    input: &[F],
    output: &mut [MaybeUninit<F>],
    len: usize,
    scale: F,
) {
    rows(Portable, input, output, len, scale);
}

fn rows<F: Float, L: Target<F>>(
    lanes: L,
    input: &[F],
    output: &mut [MaybeUninit<F>],
    len: usize,
    scale: F,
) {
    assert_eq!(input.len(), output.len());
    let workers = threads::at_most(input.len() / MIN_COPIES_PER_WORKER);
    if workers > 1 && input.len() > len {
        let piece = len.max(MIN_VALUES_PER_WORKER);
        let pieces = zip(input.chunks(piece), output.chunks_mut(piece));
        threads::for_each(workers, pieces, |(input, output)| {
            rows(lanes, input, output, len, scale)
        });
    } else if len < L::COUNT {
        lanes.run(
            #[inline(always)]
            move || butterflies::rows_within_vectors(lanes, input, output, len, scale),
        );
    } else if len * size_of::<F>() <= TILE_BYTES {
        lanes.run(
            #[inline(always)]
            move || butterflies::short_rows(lanes, input, output, len, scale),
        );
    } else {
        for (input, output) in zip(input.chunks(len), output.chunks_mut(len)) {
            // More than 8 lines would not fit the one set of the L1 cache that they all fall in.
            match len * size_of::<F>() / TILE_BYTES {
                2 => long_row::<F, L, 2>(lanes, input, output, scale, workers),
                4 => long_row::<F, L, 4>(lanes, input, output, scale, workers),
                _ => long_row::<F, L, 8>(lanes, input, output, scale, workers),
            }
        }
    }
}

/// Transforms each of `LINES` parts of the row, and then runs the stages among them.
fn long_row<F: Float, L: Target<F>, const LINES: usize>(
    lanes: L,
    input: &[F],
    output: &mut [MaybeUninit<F>],
    scale: F,
    workers: usize,
) {
    let line = input.len() / LINES;
    rows(lanes, input, output, line, scale);
    // SAFETY: `rows` wrote every value.
    let output = unsafe { output.assume_init_mut() };
    let width = if workers == 1 {
        line
    } else {
        MIN_VALUES_PER_WORKER / LINES
    };
    threads::for_each(
        workers,
        threads::columns::<F, LINES>(output, width),
        |lines| {
            lanes.run(
                #[inline(always)]
                move || butterflies::across(lanes, lines),
            );
        },
    );
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Three rows, one stage at a time, against the same rows written at each alignment in turn.
    fn check<F: Float, L: Target<F>>(lanes: L) {
        let scale = F::rounded(0.3);
        for log in u32::from(L::COUNT > 1)..18 {
            let (len, skipped) = (1 << log, log as usize);
            let input = Vec::from_iter((0..3 * len).map(|i| F::rounded((i as f64).sin())));
            let mut expected = Vec::from_iter(input.iter().map(|&x| x * scale));
            for stride in (0..log).map(|stage| 1 << stage) {
                for low in (0..3 * len).filter(|index| index & stride == 0) {
                    let (a, b) = (expected[low], expected[low + stride]);
                    (expected[low], expected[low + stride]) = (a + b, a - b);
                }
            }
            let mut output = vec![MaybeUninit::new(F::one()); skipped + 3 * len];
            rows(lanes, &input, &mut output[skipped..], len, scale);
            // SAFETY: every value was initialised when the vector was made.
            let actual = unsafe { output[skipped..].assume_init_ref() };
            assert!(actual == expected, "n = {len}");
        }
    }

    #[test]
    fn every_width_of_vector_gives_the_bits_of_plain_stages() {
        check::<f32, _>(Portable);
        check::<f64, _>(Portable);
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = V3::try_new() {
            check::<f32, _>(simd);
            check::<f64, _>(simd);
        }
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = Avx512::try_new() {
            check::<f32, _>(simd);
            check::<f64, _>(simd);
        }
    }
}
