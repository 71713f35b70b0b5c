//! The Walsh-Hadamard transform of one contiguous row, for any width of vector.
//!
//! Every width runs the stages from the shortest stride up, so all give the same bits.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

use crate::cpu::Float;

/// The stages of one round: 8 vectors and their sums fit in 16 registers.
const ROUND_STAGES: u32 = 3;
/// The rounds within this many bytes run together, while those are in the L1 cache.
const TILE_BYTES: usize = 16 << 10;

/// An instruction set's vectors of `F`.
pub(in crate::cpu) trait Lanes<F>: Copy {
    /// A power of two of `F`s, aligned like one.
    type Vector: Pod;

    /// (a + b, a - b).
    fn butterfly(self, a: Self::Vector, b: Self::Vector) -> (Self::Vector, Self::Vector);

    /// The transform of the lanes of `scale`·`vector`.
    fn transform_lanes(self, vector: Self::Vector, scale: F) -> Self::Vector;
}

/// One value at a time. The compiler still vectorises the rounds after the first.
#[derive(Clone, Copy)]
struct Portable;

impl<F: Float> Lanes<F> for Portable {
    type Vector = F;

    #[inline(always)]
    fn butterfly(self, a: F, b: F) -> (F, F) {
        (a + b, a - b)
    }

    #[inline(always)]
    fn transform_lanes(self, value: F, scale: F) -> F {
        value * scale
    }
}

/// Writes `scale` times the transform of `input` to `output`. Both have the same length 2^k.
#[cfg(target_arch = "x86_64")]
pub(in crate::cpu) fn transform_row<F: Float>(input: &[F], output: &mut [F], scale: F)
where
    pulp::x86::V3: Lanes<F>,
{
    match pulp::x86::V3::try_new() {
        Some(avx2) if size_of_val(input) >= size_of::<pulp::f32x8>() => avx2.vectorize(
            #[inline(always)]
            move || transform(avx2, input, output, scale),
        ),
        _ => transform(Portable, input, output, scale),
    }
}

/// Writes `scale` times the transform of `input` to `output`. Both have the same length 2^k.
#[cfg(not(target_arch = "x86_64"))]
pub(in crate::cpu) fn transform_row<F: Float>(input: &[F], output: &mut [F], scale: F) {
    transform(Portable, input, output, scale);
}

#[inline(always)]
fn transform<F: Float, L: Lanes<F>>(lanes: L, input: &[F], output: &mut [F], scale: F) {
    let input: &[L::Vector] = cast_slice(input);
    let output: &mut [L::Vector] = cast_slice_mut(output);
    let len = output.len();
    let tile_len = len.min(TILE_BYTES / size_of::<L::Vector>());
    let first_radix = len.min(1 << ROUND_STAGES);

    // Shifts stand for divisions throughout: one division costs as much as a short row.
    for tile in 0..len >> tile_len.trailing_zeros() {
        let start = tile * tile_len;
        let end = start + tile_len;
        let (from, to) = (&input[start..end], &mut output[start..end]);
        match first_radix {
            1 => first_round::<F, L, 1>(lanes, from, to, scale),
            2 => first_round::<F, L, 2>(lanes, from, to, scale),
            4 => first_round::<F, L, 4>(lanes, from, to, scale),
            _ => first_round::<F, L, 8>(lanes, from, to, scale),
        }
        // Depth first: a round runs as soon as this tile completes one of its spans.
        let mut stride = first_radix;
        while stride < len {
            let radix = (len >> stride.trailing_zeros()).min(1 << ROUND_STAGES);
            let span = stride * radix;
            if end & (span - 1) != 0 {
                break;
            }
            let done = &mut output[end - span.max(tile_len)..end];
            match radix {
                2 => round::<F, L, 2>(lanes, done, stride),
                4 => round::<F, L, 4>(lanes, done, stride),
                _ => round::<F, L, 8>(lanes, done, stride),
            }
            stride = span;
        }
    }
}

/// Copies and scales, with the stages inside a vector and those among `RADIX` neighbours.
#[inline(always)]
fn first_round<F: Float, L: Lanes<F>, const RADIX: usize>(
    lanes: L,
    input: &[L::Vector],
    output: &mut [L::Vector],
    scale: F,
) {
    let (groups, _) = input.as_chunks::<RADIX>();
    for (from, to) in groups.iter().zip(output.as_chunks_mut::<RADIX>().0) {
        let mut group = *from;
        for vector in &mut group {
            *vector = lanes.transform_lanes(*vector, scale);
        }
        *to = transform_group(lanes, group);
    }
}

/// The stages among each `RADIX` vectors that lie `stride` apart.
#[inline(always)]
fn round<F, L: Lanes<F>, const RADIX: usize>(lanes: L, vectors: &mut [L::Vector], stride: usize) {
    let mut rest = vectors;
    while let Some((span, later)) = rest.split_at_mut_checked(stride * RADIX) {
        rest = later;
        for first in 0..stride {
            let mut group = [L::Vector::zeroed(); RADIX];
            for (digit, vector) in group.iter_mut().enumerate() {
                // SAFETY: first < stride and digit < RADIX, so the index is inside the span.
                *vector = unsafe { *span.get_unchecked(first + digit * stride) };
            }
            for (digit, vector) in transform_group(lanes, group).iter().enumerate() {
                // SAFETY: these are the indices that were just read.
                unsafe { *span.get_unchecked_mut(first + digit * stride) = *vector };
            }
        }
    }
}

#[inline(always)]
fn transform_group<F, L: Lanes<F>, const RADIX: usize>(
    lanes: L,
    mut group: [L::Vector; RADIX],
) -> [L::Vector; RADIX] {
    for stage in 0..RADIX.ilog2() {
        let bit = 1 << stage;
        for low in 0..RADIX {
            if low & bit == 0 {
                (group[low], group[low | bit]) = lanes.butterfly(group[low], group[low | bit]);
            }
        }
    }
    group
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn portable_code_gives_the_same_bits() {
        for len in (0..17).map(|log| 1 << log) {
            let input: Vec<f32> = (0..len).map(|i| (i as f32).sin()).collect();
            let (mut portable, mut native) = (vec![0.0; len], vec![1.0; len]);
            transform(Portable, &input, &mut portable, 0.3);
            transform_row(&input, &mut native, 0.3);
            assert!(portable == native, "n = {len}");
        }
    }
}
