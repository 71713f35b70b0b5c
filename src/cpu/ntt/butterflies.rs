//! The NTT of one contiguous row of residues, in place, for any arithmetic and width of vector.
//!
//! The forward transform is Cooley and Tukey's, from natural to bit-reversed order. The inverse is
//! Gentleman and Sande's, and undoes its stages one by one, but for a factor of 2 in each.
//!
//! The stage of the whole row runs alone. The others whose blocks exceed a vector run in twos,
//! counted from the shortest, which halves the passes over memory.

use std::iter::zip;
use std::ops::Range;

use bytemuck::cast_slice_mut;

use super::arithmetic::Arithmetic;
use super::lanes::{Lanes, MAX_LANES};
use super::modulus::Factor;
use super::twiddles::{MAX_RUN, Twiddles};

/// The stages within this many bytes run together, while they and their twiddles are in the L1
/// cache.
const TILE_BYTES: usize = 8192;
const _: () = assert!(TILE_BYTES / size_of::<u32>() / 2 <= MAX_RUN);

/// Which of a stage's blocks a slice is. The later stages of a block need nothing outside it.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub blocks: usize,
    pub index: usize,
}

impl Place {
    pub const WHOLE_ROW: Self = Self {
        blocks: 1,
        index: 0,
    };

    /// The `index`th of `count` equal parts of this block.
    #[inline(always)]
    pub fn part(self, index: usize, count: usize) -> Self {
        Self {
            blocks: self.blocks * count,
            index: self.index * count + index,
        }
    }
}

/// From coefficients in the forward working range to the bit-reversed spectrum in \[0, p). The row
/// has two vectors or more.
#[inline(always)]
pub(super) fn forward<L: Lanes, A: Arithmetic<L>>(
    lanes: L,
    row: &mut [L::Word],
    place: Place,
    twiddles: &Twiddles<L::Word>,
) {
    let (len, tile_len) = (row.len(), tile_len::<L>(row.len()));
    let (doubles, has_single) = schedule::<L>(len);
    let mut stages = Stages::<L, A, true>::new(lanes, row, place, twiddles);
    stages.single(0..len, len);
    for start in (0..len).step_by(tile_len) {
        // Depth first: a block is split just before its first tile is needed.
        let part = |block: usize| start..start + tile_len.max(block);
        if has_single && start & (len / 2 - 1) == 0 {
            stages.single(part(len / 2), len / 2);
        }
        for double in (2..=doubles).rev() {
            let block = L::COUNT << (2 * double);
            if start & (block - 1) == 0 {
                stages.double(part(block), block);
            }
        }
        let tile = part(tile_len);
        // Apart from the others, so that its inner loop of one step is compiled away.
        if doubles > 0 {
            stages.double(tile.clone(), 4 * L::COUNT);
        }
        stages.within_vectors::<2>(tile.clone());
        stages.within_vectors::<4>(tile.clone());
        stages.within_vectors::<8>(tile.clone());
        stages.within_vectors::<MAX_LANES>(tile.clone());
        // With more lanes, the last of the stages above has done this.
        if L::COUNT == 1 {
            let vectors = cast_slice_mut(&mut stages.row[tile]);
            stages.arithmetic.normalize(vectors);
        }
    }
}

/// From the bit-reversed spectrum to n·s times the coefficients, both in \[0, p), where `scale` is
/// the Montgomery form of s. The row has two vectors or more.
#[inline(always)]
pub(super) fn inverse<L: Lanes, A: Arithmetic<L>>(
    lanes: L,
    row: &mut [L::Word],
    place: Place,
    twiddles: &Twiddles<L::Word>,
    scale: L::Word,
) {
    let (len, tile_len) = (row.len(), tile_len::<L>(row.len()));
    let (doubles, has_single) = schedule::<L>(len);
    let mut stages = Stages::<L, A, false>::new(lanes, row, place, twiddles);
    for end in (tile_len..=len).step_by(tile_len) {
        let part = |block: usize| end - tile_len.max(block)..end;
        let tile = part(tile_len);
        stages.within_vectors::<MAX_LANES>(tile.clone());
        stages.within_vectors::<8>(tile.clone());
        stages.within_vectors::<4>(tile.clone());
        stages.within_vectors::<2>(tile.clone());
        if doubles > 0 {
            stages.double(tile, 4 * L::COUNT);
        }
        // Depth first: a block is merged just after its last tile.
        for double in 2..=doubles {
            let block = L::COUNT << (2 * double);
            if end & (block - 1) == 0 {
                stages.double(part(block), block);
            }
        }
        if has_single && end & (len / 2 - 1) == 0 {
            stages.single(part(len / 2), len / 2);
        }
    }
    stages.merge_and_scale(scale);
}

/// [`forward`] on each column of a tile, whose lines have `width` values: one vector or more. These
/// are the first stages of the tile taken as one row.
#[inline(always)]
pub(super) fn forward_columns<L: Lanes, A: Arithmetic<L>>(
    lanes: L,
    tile: &mut [L::Word],
    width: usize,
    twiddles: &Twiddles<L::Word>,
) {
    let (len, count) = (tile.len(), (tile.len() / width).ilog2());
    let mut stages = Stages::<L, A, true>::new(lanes, tile, Place::WHOLE_ROW, twiddles);
    if count % 2 == 1 {
        stages.single(0..len, len);
    }
    for double in (1..=count / 2).rev() {
        stages.double(0..len, width << (2 * double));
    }
    stages.arithmetic.normalize(cast_slice_mut(stages.row));
}

/// [`inverse`] on each column of a tile, as in [`forward_columns`]. It has two lines or more.
#[inline(always)]
pub(super) fn inverse_columns<L: Lanes, A: Arithmetic<L>>(
    lanes: L,
    tile: &mut [L::Word],
    width: usize,
    twiddles: &Twiddles<L::Word>,
    scale: L::Word,
) {
    let (len, count) = (tile.len(), (tile.len() / 2 / width).ilog2());
    let mut stages = Stages::<L, A, false>::new(lanes, tile, Place::WHOLE_ROW, twiddles);
    for double in 1..=count / 2 {
        stages.double(0..len, width << (2 * double));
    }
    if count % 2 == 1 {
        stages.single(0..len, len / 2);
    }
    stages.merge_and_scale(scale);
}

/// The stages of a block and of its halves, on the same columns of each of its quarters. The
/// inverse's end in \[0, p).
#[inline(always)]
pub(super) fn across<L: Lanes, A: Arithmetic<L>, const FORWARD: bool>(
    lanes: L,
    [q0, q1, q2, q3]: [&mut [L::Word]; 4],
    place: Place,
    twiddles: &Twiddles<L::Word>,
) {
    let (arithmetic, modulus) = (A::new(lanes, twiddles.modulus.prime), twiddles.modulus);
    let [whole, left, right] = [place, place.part(0, 2), place.part(1, 2)]
        .map(|place| modulus.factor(twiddles.form(place.blocks, place.index)));
    let factors = [splat(lanes, whole), splat(lanes, left), splat(lanes, right)];
    let low = zip(cast_slice_mut(q0), cast_slice_mut(q1));
    for ((a, b), (c, d)) in zip(low, zip(cast_slice_mut(q2), cast_slice_mut(q3))) {
        let mut four = Stages::<L, A, FORWARD>::two_stages(arithmetic, [*a, *b, *c, *d], factors);
        if !FORWARD {
            arithmetic.normalize(&mut four);
        }
        [*a, *b, *c, *d] = four;
    }
}

#[inline(always)]
fn tile_len<L: Lanes>(len: usize) -> usize {
    len.min(TILE_BYTES / size_of::<L::Word>())
}

/// How many double stages a row has, and whether the stage of its halves is left over.
#[inline(always)]
fn schedule<L: Lanes>(len: usize) -> (u32, bool) {
    let stages = (len / 2 / L::COUNT).ilog2();
    (stages / 2, stages % 2 == 1)
}

/// The stages of one row in one direction. Each keeps to that direction's working range.
struct Stages<'a, L: Lanes, A, const FORWARD: bool> {
    arithmetic: A,
    row: &'a mut [L::Word],
    place: Place,
    twiddles: &'a Twiddles<L::Word>,
    /// For twiddles that are not stored.
    spares: [Vec<L::Word>; 2],
}

impl<'a, L: Lanes, A: Arithmetic<L>, const FORWARD: bool> Stages<'a, L, A, FORWARD> {
    #[inline(always)]
    fn new(
        lanes: L,
        row: &'a mut [L::Word],
        place: Place,
        twiddles: &'a Twiddles<L::Word>,
    ) -> Self {
        Self {
            arithmetic: A::new(lanes, twiddles.modulus.prime),
            row,
            place,
            twiddles,
            spares: Default::default(),
        }
    }

    #[inline(always)]
    fn butterfly(arithmetic: A, pair: [L::Vector; 2], w: Factor<L::Vector>) -> [L::Vector; 2] {
        match FORWARD {
            true => arithmetic.forward(pair, w),
            false => arithmetic.inverse(pair, w),
        }
    }

    /// The butterflies of a block and of its two halves, whose twiddles are in that order.
    #[inline(always)]
    fn two_stages(
        arithmetic: A,
        [mut a, mut b, mut c, mut d]: [L::Vector; 4],
        [whole, left, right]: [Factor<L::Vector>; 3],
    ) -> [L::Vector; 4] {
        if FORWARD {
            [a, c] = arithmetic.forward([a, c], whole);
            [b, d] = arithmetic.forward([b, d], whole);
        }
        [a, b] = Self::butterfly(arithmetic, [a, b], left);
        [c, d] = Self::butterfly(arithmetic, [c, d], right);
        if !FORWARD {
            [a, c] = arithmetic.inverse([a, c], whole);
            [b, d] = arithmetic.inverse([b, d], whole);
        }
        [a, b, c, d]
    }

    /// The twiddles for `part` of a row of `len`, in the stage whose blocks have `block` values.
    #[inline(always)]
    fn twiddles<'b>(
        table: &'b Twiddles<L::Word>,
        (len, place): (usize, Place),
        part: &Range<usize>,
        block: usize,
        spare: &'b mut Vec<L::Word>,
    ) -> Factor<&'b [L::Word]> {
        let log = block.trailing_zeros();
        let first = place.part(part.start >> log, len >> log);
        table.of_blocks(first.blocks, first.index, part.len() >> log, spare)
    }

    /// One stage on `part` of the row, in blocks of at least two vectors.
    #[inline(always)]
    fn single(&mut self, part: Range<usize>, block: usize) {
        let (arithmetic, row) = (self.arithmetic, (self.row.len(), self.place));
        let twiddles = Self::twiddles(self.twiddles, row, &part, block, &mut self.spares[0]);
        let half = block / (2 * L::COUNT);
        let vectors: &mut [L::Vector] = cast_slice_mut(&mut self.row[part]);
        for (index, block) in vectors.chunks_exact_mut(2 * half).enumerate() {
            let twiddle = repeated(arithmetic.lanes(), twiddles, index, 1);
            let (low, high) = block.split_at_mut(half);
            for (a, b) in zip(low, high) {
                [*a, *b] = Self::butterfly(arithmetic, [*a, *b], twiddle);
            }
        }
    }

    /// The stages of blocks of at least four vectors and of their halves, on `part` of the row.
    #[inline(always)]
    fn double(&mut self, part: Range<usize>, block: usize) {
        let (arithmetic, row) = (self.arithmetic, (self.row.len(), self.place));
        let [first, second] = &mut self.spares;
        let of_blocks = Self::twiddles(self.twiddles, row, &part, block, first);
        let of_halves = Self::twiddles(self.twiddles, row, &part, block / 2, second);
        let quarter = block / (4 * L::COUNT);
        let vectors: &mut [L::Vector] = cast_slice_mut(&mut self.row[part]);
        for (index, block) in vectors.chunks_exact_mut(4 * quarter).enumerate() {
            let whole = repeated(arithmetic.lanes(), of_blocks, index, 1);
            let left = repeated(arithmetic.lanes(), of_halves, 2 * index, 1);
            let right = repeated(arithmetic.lanes(), of_halves, 2 * index + 1, 1);
            let (low, high) = block.split_at_mut(2 * quarter);
            let ((q0, q1), (q2, q3)) = (low.split_at_mut(quarter), high.split_at_mut(quarter));
            for i in 0..quarter {
                let four = [q0[i], q1[i], q2[i], q3[i]];
                [q0[i], q1[i], q2[i], q3[i]] =
                    Self::two_stages(arithmetic, four, [whole, left, right]);
            }
        }
    }

    /// The stage on `part` of the row that has `BLOCKS` blocks in two vectors, if there is one.
    ///
    /// Each zip rotates the bits of the index by one, which puts the next stage's partners in the
    /// same lane of the two vectors, and its blocks in turn along the lanes. One zip more than
    /// there are stages restores the order. Each stage is a loop of its own, because in one loop
    /// the chain of dependent products is too long for the processor to overlap.
    #[inline(always)]
    fn within_vectors<const BLOCKS: usize>(&mut self, part: Range<usize>) {
        if const { BLOCKS > L::COUNT } {
            return;
        }
        let (arithmetic, row) = (self.arithmetic, (self.row.len(), self.place));
        let (lanes, block) = (arithmetic.lanes(), 2 * L::COUNT / BLOCKS);
        let is_shortest = block == 2;
        let twiddles = Self::twiddles(self.twiddles, row, &part, block, &mut self.spares[0]);
        let (pairs, _) = cast_slice_mut::<_, L::Vector>(&mut self.row[part]).as_chunks_mut::<2>();
        for (index, pair) in pairs.iter_mut().enumerate() {
            let twiddle = repeated(lanes, twiddles, index, BLOCKS);
            *pair = if FORWARD {
                let mut split = arithmetic.forward(lanes.zip(*pair), twiddle);
                if is_shortest {
                    arithmetic.normalize(&mut split);
                    split = lanes.zip(split);
                }
                split
            } else {
                let split = if is_shortest {
                    lanes.unzip(*pair)
                } else {
                    *pair
                };
                lanes.unzip(arithmetic.inverse(split, twiddle))
            };
        }
    }

    /// The inverse's last stage, whose twiddle takes half of the scaling. It ends in \[0, p).
    #[inline(always)]
    fn merge_and_scale(&mut self, scale: L::Word) {
        let (arithmetic, modulus) = (self.arithmetic, self.twiddles.modulus);
        let twiddle = self.twiddles.form(self.place.blocks, self.place.index);
        let scaled_twiddle = modulus.montgomery(scale, twiddle);
        let of_sum = splat(arithmetic.lanes(), modulus.factor(scale));
        let of_difference = splat(arithmetic.lanes(), modulus.factor(scaled_twiddle));
        let vectors: &mut [L::Vector] = cast_slice_mut(self.row);
        let (low, high) = vectors.split_at_mut(vectors.len() / 2);
        for (a, b) in zip(low, high) {
            let [sum, difference] = arithmetic.sum_and_difference([*a, *b]);
            *a = arithmetic.mul(sum, of_sum);
            *b = arithmetic.mul(difference, of_difference);
        }
    }
}

/// One factor in every lane.
#[inline(always)]
pub(super) fn splat<L: Lanes>(lanes: L, factor: Factor<L::Word>) -> Factor<L::Vector> {
    Factor {
        value: lanes.repeat(&[factor.value]),
        quotient: lanes.repeat(&[factor.quotient]),
    }
}

/// The `index`th `count` twiddles, repeated to fill a vector.
#[inline(always)]
fn repeated<L: Lanes>(
    lanes: L,
    twiddles: Factor<&[L::Word]>,
    index: usize,
    count: usize,
) -> Factor<L::Vector> {
    Factor {
        value: lanes.repeat(&twiddles.value[index * count..][..count]),
        quotient: lanes.repeat(&twiddles.quotient[index * count..][..count]),
    }
}
