//! The NTT of one contiguous row of residues, in place, for any width of vector.
//!
//! The forward transform is Cooley and Tukey's, from natural to bit-reversed order. The inverse is
//! Gentleman and Sande's, and undoes its stages one by one, but for a factor of 2 in each.

use std::ops::Range;

use bytemuck::{Pod, Zeroable, cast_slice_mut};

use super::modulus::{Factor, Modulus};
use super::twiddles::Twiddles;

/// The stages within this many values run together, while those are in the L1 cache.
const TILE_LEN: usize = 2048;
/// The most lanes that a vector has.
const MAX_LANES: usize = 8;

/// An instruction set's vectors of residues in \[0, p).
pub(super) trait Lanes: Copy {
    /// `COUNT` residues, aligned like one.
    type Vector: Pod;
    const COUNT: usize = size_of::<Self::Vector>() / size_of::<u32>();

    /// `values`, whose length divides `COUNT`, repeated to fill a vector.
    fn repeat(self, values: &[u32]) -> Self::Vector;

    /// a + b.
    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    /// a - b.
    fn sub(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;

    /// a·w.
    fn mul(self, a: Self::Vector, factor: Factor<Self::Vector>) -> Self::Vector;

    /// From (a0 a1 .., b0 b1 ..) to a0 b0 a1 b1 .., in two halves.
    fn zip(self, pair: [Self::Vector; 2]) -> [Self::Vector; 2];

    /// The inverse of [`Self::zip`].
    fn unzip(self, pair: [Self::Vector; 2]) -> [Self::Vector; 2];
}

/// One value at a time. The compiler still vectorises all but the last stages.
impl Lanes for Modulus {
    type Vector = u32;

    #[inline(always)]
    fn repeat(self, values: &[u32]) -> u32 {
        values[0]
    }

    #[inline(always)]
    fn add(self, a: u32, b: u32) -> u32 {
        Modulus::add(self, a, b)
    }

    #[inline(always)]
    fn sub(self, a: u32, b: u32) -> u32 {
        Modulus::sub(self, a, b)
    }

    #[inline(always)]
    fn mul(self, a: u32, factor: Factor) -> u32 {
        Modulus::mul(self, a, factor)
    }

    #[inline(always)]
    fn zip(self, pair: [u32; 2]) -> [u32; 2] {
        pair
    }

    #[inline(always)]
    fn unzip(self, pair: [u32; 2]) -> [u32; 2] {
        pair
    }
}

/// Calls `$function(lanes, $row, ..)` with the widest lanes of which the row has `$min_vectors`.
macro_rules! with_widest_lanes {
    ($modulus:expr, $min_vectors:expr, $function:ident($row:ident $(, $argument:ident)*)) => {{
        #[cfg(target_arch = "x86_64")]
        if let Some(lanes) = super::avx2::Avx2::try_new($modulus)
            && $row.len() >= $min_vectors * MAX_LANES
        {
            return lanes.simd.vectorize(once(
                #[inline(always)]
                move || $function(lanes, $row $(, $argument)*),
            ));
        }
        $function($modulus, $row $(, $argument)*)
    }};
}

/// Makes a closure `FnOnce` by birth. Any other is called through a shim that incremental builds do
/// not inline, which leaves every AVX2 intrinsic a function call.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn once<F: FnOnce()>(work: F) -> F {
    work
}

/// From coefficients to the bit-reversed spectrum.
pub(super) fn forward(row: &mut [u32], twiddles: &Twiddles) {
    with_widest_lanes!(twiddles.modulus, 2, forward_with(row, twiddles));
}

/// From the bit-reversed spectrum to n times the coefficients.
pub(super) fn inverse(row: &mut [u32], twiddles: &Twiddles) {
    with_widest_lanes!(twiddles.modulus, 2, inverse_with(row, twiddles));
}

/// Swaps each value with the one whose index has its bits reversed.
pub(super) fn reverse_bits(row: &mut [u32], modulus: Modulus) {
    with_widest_lanes!(modulus, MAX_LANES, reverse_bits_with(row));
}

#[inline(always)]
fn forward_with<L: Lanes>(lanes: L, row: &mut [u32], twiddles: &Twiddles) {
    let tile_len = row.len().min(TILE_LEN);
    for start in (0..row.len()).step_by(tile_len) {
        // Depth first: a block is split just before its first tile is needed.
        for log_block in (L::COUNT.ilog2() + 1..=row.len().ilog2()).rev() {
            if start.trailing_zeros() >= log_block {
                let end = start + tile_len.max(1 << log_block);
                stage::<L, true>(lanes, row, start..end, log_block, twiddles);
            }
        }
        lane_stages::<L, true>(lanes, row, start..start + tile_len, twiddles);
    }
}

#[inline(always)]
fn inverse_with<L: Lanes>(lanes: L, row: &mut [u32], twiddles: &Twiddles) {
    let tile_len = row.len().min(TILE_LEN);
    for end in (tile_len..=row.len()).step_by(tile_len) {
        lane_stages::<L, false>(lanes, row, end - tile_len..end, twiddles);
        // Depth first: a block is merged just after its last tile.
        for log_block in L::COUNT.ilog2() + 1..=end.trailing_zeros() {
            let start = end - tile_len.max(1 << log_block);
            stage::<L, false>(lanes, row, start..end, log_block, twiddles);
        }
    }
}

#[inline(always)]
fn butterfly<L: Lanes, const FORWARD: bool>(
    lanes: L,
    [a, b]: [L::Vector; 2],
    twiddle: Factor<L::Vector>,
) -> [L::Vector; 2] {
    if FORWARD {
        let product = lanes.mul(b, twiddle);
        [lanes.add(a, product), lanes.sub(a, product)]
    } else {
        [lanes.add(a, b), lanes.mul(lanes.sub(a, b), twiddle)]
    }
}

/// The `index`th `count` twiddles, repeated to fill a vector.
#[inline(always)]
fn repeated<L: Lanes>(
    lanes: L,
    twiddles: Factor<&[u32]>,
    index: usize,
    count: usize,
) -> Factor<L::Vector> {
    Factor {
        value: lanes.repeat(&twiddles.value[index * count..][..count]),
        quotient: lanes.repeat(&twiddles.quotient[index * count..][..count]),
    }
}

/// One stage on `part` of a row, whose blocks of 2^`log_block` values are at least two vectors.
#[inline(always)]
fn stage<L: Lanes, const FORWARD: bool>(
    lanes: L,
    row: &mut [u32],
    part: Range<usize>,
    log_block: u32,
    twiddles: &Twiddles,
) {
    let count = part.len() >> log_block;
    let twiddles = twiddles.of_blocks(row.len() >> log_block, part.start >> log_block, count);
    let half = (1 << log_block) / (2 * L::COUNT);
    let vectors: &mut [L::Vector] = cast_slice_mut(&mut row[part]);
    for (index, block) in vectors.chunks_exact_mut(2 * half).enumerate() {
        let twiddle = repeated(lanes, twiddles, index, 1);
        let (low, high) = block.split_at_mut(half);
        for (a, b) in low.iter_mut().zip(high) {
            [*a, *b] = butterfly::<L, FORWARD>(lanes, [*a, *b], twiddle);
        }
    }
}

/// The stages on `part` of a row whose blocks are one vector or less.
///
/// They take two vectors at a time. Each zip rotates the bits of the index by one, which puts the
/// next stage's partners in the same lane of the two vectors, and its blocks in turn along the
/// lanes. One zip more than there are stages restores the order. Each stage is a loop of its own,
/// because in one loop the chain of dependent products is too long for the processor to overlap.
#[inline(always)]
fn lane_stages<L: Lanes, const FORWARD: bool>(
    lanes: L,
    row: &mut [u32],
    part: Range<usize>,
    twiddles: &Twiddles,
) {
    if FORWARD {
        lane_stage::<L, FORWARD, 2>(lanes, row, part.clone(), twiddles);
        lane_stage::<L, FORWARD, 4>(lanes, row, part.clone(), twiddles);
        lane_stage::<L, FORWARD, MAX_LANES>(lanes, row, part, twiddles);
    } else {
        lane_stage::<L, FORWARD, MAX_LANES>(lanes, row, part.clone(), twiddles);
        lane_stage::<L, FORWARD, 4>(lanes, row, part.clone(), twiddles);
        lane_stage::<L, FORWARD, 2>(lanes, row, part, twiddles);
    }
}

/// The stage that has `BLOCKS` blocks in two vectors, if there is one.
#[inline(always)]
fn lane_stage<L: Lanes, const FORWARD: bool, const BLOCKS: usize>(
    lanes: L,
    row: &mut [u32],
    part: Range<usize>,
    twiddles: &Twiddles,
) {
    if BLOCKS > L::COUNT {
        return;
    }
    let block = 2 * L::COUNT / BLOCKS;
    let is_shortest = block == 2;
    let twiddles = twiddles.of_blocks(row.len() / block, part.start / block, part.len() / block);
    let (pairs, _) = cast_slice_mut::<_, L::Vector>(&mut row[part]).as_chunks_mut::<2>();
    for (index, pair) in pairs.iter_mut().enumerate() {
        let twiddle = repeated(lanes, twiddles, index, BLOCKS);
        *pair = if FORWARD {
            let split = butterfly::<L, FORWARD>(lanes, lanes.zip(*pair), twiddle);
            if is_shortest { lanes.zip(split) } else { split }
        } else {
            let split = if is_shortest {
                lanes.unzip(*pair)
            } else {
                *pair
            };
            lanes.unzip(butterfly::<L, FORWARD>(lanes, split, twiddle))
        };
    }
}

/// Reads an index as (line, square, lane), with as many lines as lanes. Reversing its bits swaps
/// each square with the one of the reversed number, transposed, with its lines and lanes reversed.
#[inline(always)]
fn reverse_bits_with<L: Lanes>(lanes: L, row: &mut [u32]) {
    let vectors: &mut [L::Vector] = cast_slice_mut(row);
    let squares = vectors.len() / L::COUNT;
    for square in 0..squares {
        let partner = reversed(square, squares);
        if square > partner {
            continue;
        }
        let ours = reversed_square(lanes, vectors, square);
        let theirs = reversed_square(lanes, vectors, partner);
        for line in 0..L::COUNT {
            let start = reversed(line, L::COUNT) * squares;
            vectors[start + partner] = ours[line];
            vectors[start + square] = theirs[line];
        }
    }
}

/// The transpose of a square whose lines are read in bit-reversed order.
#[inline(always)]
fn reversed_square<L: Lanes>(
    lanes: L,
    vectors: &[L::Vector],
    square: usize,
) -> [L::Vector; MAX_LANES] {
    let squares = vectors.len() / L::COUNT;
    let mut lines = [L::Vector::zeroed(); MAX_LANES];
    for (line, vector) in lines[..L::COUNT].iter_mut().enumerate() {
        *vector = vectors[reversed(line, L::COUNT) * squares + square];
    }
    let half = L::COUNT / 2;
    for _ in 0..L::COUNT.ilog2() {
        let before = lines;
        for line in 0..half {
            [lines[2 * line], lines[2 * line + 1]] = lanes.zip([before[line], before[line + half]]);
        }
    }
    lines
}

/// `index` with its log `count` bits reversed.
#[inline(always)]
fn reversed(index: usize, count: usize) -> usize {
    index.reverse_bits().rotate_left(count.trailing_zeros())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map::Direction;
    use crate::ntt::{Kind, NttConfig};

    #[test]
    fn portable_code_gives_the_same_residues() {
        for len in (0..14).map(|log| 1 << log) {
            let config = NttConfig::new(len, 0x7800_0001).with_kind(Kind::Negacyclic);
            let twiddles =
                Twiddles::cached(config.init().unwrap().parameters(), Direction::Forward);
            let modulus = twiddles.modulus;
            let mut portable: Vec<u32> = (0..len as u32).collect();
            let mut native = portable.clone();

            forward_with(modulus, &mut portable, &twiddles);
            reverse_bits_with(modulus, &mut portable);
            inverse_with(modulus, &mut portable, &twiddles);
            forward(&mut native, &twiddles);
            reverse_bits(&mut native, modulus);
            inverse(&mut native, &twiddles);
            assert!(portable == native, "n = {len}");
        }
    }
}
