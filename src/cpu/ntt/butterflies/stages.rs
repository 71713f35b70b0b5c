//! The passes of a transform, each of which runs one or two stages of butterflies.

use std::iter::zip;
use std::ops::Range;

use bytemuck::{Zeroable, cast_slice_mut};

use super::Place;
use super::route::{Fetch, Pass, Route};
use crate::cpu::memory::{line_len, prefetch_near};
use crate::cpu::ntt::arithmetic::Arithmetic;
use crate::cpu::ntt::lanes::{Lanes, MAX_LANES};
use crate::cpu::ntt::modulus::Factor;
use crate::cpu::ntt::twiddles::Twiddles;

/// The twiddles of a row up to this length stay in the L2 cache.
const MAX_CACHED_LEN: usize = 1 << 14;

/// The stages of rows in one direction. Each keeps to that direction's working range.
pub(super) struct Stages<'a, L: Lanes, A, const FORWARD: bool> {
    pub(super) arithmetic: A,
    row_len: usize,
    place: Place,
    twiddles: &'a Twiddles<L::Word>,
    /// For twiddles that are not stored.
    spares: [Vec<L::Word>; 2],
}

impl<'a, L: Lanes, A: Arithmetic<L>, const FORWARD: bool> Stages<'a, L, A, FORWARD> {
    #[inline(always)]
    pub(super) fn new(
        lanes: L,
        row_len: usize,
        place: Place,
        twiddles: &'a Twiddles<L::Word>,
    ) -> Self {
        Self {
            arithmetic: A::new(lanes, twiddles.modulus.prime),
            row_len,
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
    pub(super) fn two_stages(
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

    /// The twiddles for `count` values from `start` on, in the stage whose blocks have `block`
    /// values. Several rows get those of one.
    #[inline(always)]
    fn twiddles<'b>(
        table: &'b Twiddles<L::Word>,
        (len, place): (usize, Place),
        (start, count): (usize, usize),
        block: usize,
        spare: &'b mut Vec<L::Word>,
    ) -> Factor<&'b [L::Word]> {
        let log = block.trailing_zeros();
        let first = place.part(start >> log, len >> log);
        table.of_blocks(first.blocks, first.index, count.min(len) >> log, spare)
    }

    /// One stage on the `values` from `start` on, in blocks of at least two vectors.
    #[inline(always)]
    pub(super) fn single(&mut self, values: &mut [L::Word], start: usize, block: usize) {
        let (arithmetic, row) = (self.arithmetic, (self.row_len, self.place));
        let part = (start, values.len());
        let twiddles = Self::twiddles(self.twiddles, row, part, block, &mut self.spares[0]);
        let half = block / (2 * L::COUNT);
        let vectors: &mut [L::Vector] = cast_slice_mut(values);
        for (index, block) in blocks(vectors, 2 * half) {
            let twiddle = repeated(arithmetic.lanes(), twiddles, index, 1);
            let (low, high) = block.split_at_mut(half);
            for (a, b) in zip(low, high) {
                [*a, *b] = Self::butterfly(arithmetic, [*a, *b], twiddle);
            }
        }
    }

    /// The stages of blocks of at least four vectors and of their halves, on the `values` from
    /// `start` on.
    #[inline(always)]
    pub(super) fn double(
        &mut self,
        values: &mut [L::Word],
        start: usize,
        block: usize,
        ahead: Option<Fetch<L::Word>>,
    ) {
        let (arithmetic, row) = (self.arithmetic, (self.row_len, self.place));
        let ([first, second], part) = (&mut self.spares, (start, values.len()));
        let of_blocks = Self::twiddles(self.twiddles, row, part, block, first);
        let of_halves = Self::twiddles(self.twiddles, row, part, block / 2, second);
        let quarter = block / (4 * L::COUNT);
        let vectors: &mut [L::Vector] = cast_slice_mut(values);
        for (index, block) in blocks(vectors, 4 * quarter) {
            let whole = repeated(arithmetic.lanes(), of_blocks, index, 1);
            let left = repeated(arithmetic.lanes(), of_halves, 2 * index, 1);
            let right = repeated(arithmetic.lanes(), of_halves, 2 * index + 1, 1);
            let (low, high) = block.split_at_mut(2 * quarter);
            let ((q0, q1), (q2, q3)) = (low.split_at_mut(quarter), high.split_at_mut(quarter));
            for i in 0..quarter {
                if let Some(fetch) = ahead {
                    fetch.for_pair(2 * (index * quarter + i));
                    fetch.for_pair(2 * (index * quarter + i) + 1);
                }
                let four = [q0[i], q1[i], q2[i], q3[i]];
                [q0[i], q1[i], q2[i], q3[i]] =
                    Self::two_stages(arithmetic, four, [whole, left, right]);
            }
        }
    }

    /// The stages of each whole row and of its halves, or only the first if a row is two vectors.
    /// Forward they are the first, and return the largest values that they read. The inverse's are
    /// the last, and take its `scale`. They end in \[0, p).
    ///
    /// # Safety
    ///
    /// For the inverse, the room must be initialised.
    #[inline(always)]
    pub(super) unsafe fn outermost(
        &self,
        route: &mut Route<L::Word>,
        scale: Option<L::Word>,
    ) -> L::Vector {
        // SAFETY: the caller vouches for the room.
        unsafe {
            match route.row_len() >= 4 * L::COUNT {
                true => self.on_parts::<4>(route, scale),
                false => self.on_parts::<2>(route, scale),
            }
        }
    }

    /// [`Self::outermost`] on rows of 2 or 4 `PARTS`, which makes one stage or two.
    ///
    /// # Safety
    ///
    /// As for that.
    #[inline(always)]
    pub(super) unsafe fn on_parts<const PARTS: usize>(
        &self,
        route: &mut Route<L::Word>,
        scale: Option<L::Word>,
    ) -> L::Vector {
        let (arithmetic, modulus, place) = (self.arithmetic, self.twiddles.modulus, self.place);
        let (lanes, part) = (arithmetic.lanes(), route.row_len() / (PARTS * L::COUNT));
        let of_sum = splat(lanes, modulus.factor(scale.unwrap_or(modulus.r)));
        let whole = match scale {
            Some(scale) => {
                let twiddle = self.twiddles.form(place.blocks, place.index);
                modulus.factor(modulus.montgomery(scale, twiddle))
            }
            None => self.twiddles.of_block(place.blocks, place.index),
        };
        let whole = splat(lanes, whole);
        let mut halves = [whole; 2];
        for (index, half) in halves.iter_mut().enumerate().filter(|_| PARTS == 4) {
            let place = place.part(index, 2);
            *half = splat(lanes, self.twiddles.of_block(place.blocks, place.index));
        }
        let pass = if FORWARD { Pass::First } else { Pass::Last };
        let (from, to) = route.pass::<L::Vector>(pass, 0..route.len());
        let mut largest = L::Vector::zeroed();
        for row in 0..route.len() >> route.row_len().trailing_zeros() {
            for first in PARTS * row * part..(PARTS * row + 1) * part {
                let mut values = [L::Vector::zeroed(); 4];
                for (index, value) in values[..PARTS].iter_mut().enumerate() {
                    // SAFETY: this is in the row, of the source or of a room that the caller vouches
                    // for.
                    *value = unsafe { *from.add(first + index * part) };
                    largest = lanes.max(largest, *value);
                }
                let [mut a, mut b, mut c, mut d] = values;
                match (FORWARD, PARTS) {
                    (true, 2) => [a, b] = arithmetic.first_forward([a, b], whole),
                    (true, _) => {
                        [a, c] = arithmetic.first_forward([a, c], whole);
                        [b, d] = arithmetic.first_forward([b, d], whole);
                        [a, b] = arithmetic.forward([a, b], halves[0]);
                        [c, d] = arithmetic.forward([c, d], halves[1]);
                    }
                    (false, 2) => [a, b] = arithmetic.last_inverse([a, b], of_sum, whole),
                    (false, _) => {
                        [a, b] = arithmetic.inverse([a, b], halves[0]);
                        [c, d] = arithmetic.inverse([c, d], halves[1]);
                        [a, c] = arithmetic.last_inverse([a, c], of_sum, whole);
                        [b, d] = arithmetic.last_inverse([b, d], of_sum, whole);
                    }
                }
                for (index, &value) in [a, b, c, d][..PARTS].iter().enumerate() {
                    // SAFETY: this is in the row, of an array that the route borrows mutably.
                    unsafe { *to.add(first + index * part) = value };
                }
            }
        }
        largest
    }

    /// The stages within two vectors, on a tile. Forward they are the last, and end in \[0, p). The
    /// inverse's are the first, and return the largest values that they read.
    ///
    /// # Safety
    ///
    /// Forward, this part of the room must be initialised.
    #[inline(always)]
    pub(super) unsafe fn innermost(
        &mut self,
        route: &mut Route<L::Word>,
        tile: Range<usize>,
    ) -> L::Vector {
        let mut largest = L::Vector::zeroed();
        // SAFETY: the caller vouches for the room, or else the first of these that runs fills it.
        unsafe {
            if L::COUNT == 1 {
                self.without_stage(route, tile, &mut largest);
            } else if FORWARD {
                self.within_vectors::<2>(route, tile.clone(), &mut largest);
                self.within_vectors::<4>(route, tile.clone(), &mut largest);
                self.within_vectors::<8>(route, tile.clone(), &mut largest);
                self.within_vectors::<MAX_LANES>(route, tile, &mut largest);
            } else {
                self.within_vectors::<MAX_LANES>(route, tile.clone(), &mut largest);
                self.within_vectors::<8>(route, tile.clone(), &mut largest);
                self.within_vectors::<4>(route, tile.clone(), &mut largest);
                self.within_vectors::<2>(route, tile, &mut largest);
            }
        }
        largest
    }

    /// The stage on a tile that has `BLOCKS` blocks in two vectors, if there is one.
    ///
    /// Each zip rotates the bits of the index by one, which puts the next stage's partners in the
    /// same lane of the two vectors, and its blocks in turn along the lanes. One zip more than
    /// there are stages restores the order. Each stage is a loop of its own, because in one loop
    /// the chain of dependent products is too long for the processor to overlap.
    ///
    /// # Safety
    ///
    /// Unless this is the inverse's first stage, this part of the room must be initialised.
    #[inline(always)]
    unsafe fn within_vectors<const BLOCKS: usize>(
        &mut self,
        route: &mut Route<L::Word>,
        tile: Range<usize>,
        largest: &mut L::Vector,
    ) {
        if const { BLOCKS > L::COUNT } {
            return;
        }
        let (arithmetic, row) = (self.arithmetic, (self.row_len, self.place));
        let (lanes, block) = (arithmetic.lanes(), 2 * L::COUNT / BLOCKS);
        let (part, is_shortest) = ((tile.start, tile.len()), block == 2);
        let twiddles = Self::twiddles(self.twiddles, row, part, block, &mut self.spares[0]);
        let ahead = route.ahead(FORWARD, &tile, L::COUNT);
        // Twiddles are fetched a few steps early, or a tile early if they are not in the cache.
        let lead = match self.row_len * self.place.blocks > MAX_CACHED_LEN {
            true => twiddles.value.len(),
            false => 8 * BLOCKS,
        };
        let pass = match (is_shortest, FORWARD) {
            (false, _) => Pass::Middle,
            (true, false) => Pass::First,
            (true, true) => Pass::Last,
        };
        let (from, to) = route.pass::<[L::Vector; 2]>(pass, tile.clone());
        for index in 0..tile.len() / (2 * L::COUNT) {
            if let Some(fetch) = ahead.get(BLOCKS.ilog2() as usize) {
                fetch.for_pair(index);
            }
            if 2 * BLOCKS >= line_len::<L::Word>() {
                for table in [twiddles.value, twiddles.quotient] {
                    prefetch_near(table.as_ptr().wrapping_add(index * BLOCKS + lead));
                }
            }
            let twiddle = repeated(lanes, twiddles, index, BLOCKS);
            // SAFETY: the pair is in the tile, of the source or of a room that the caller vouches
            // for.
            let pair = unsafe { *from.add(index) };
            let pair = match (FORWARD, is_shortest) {
                (true, false) => arithmetic.forward(lanes.zip(pair), twiddle),
                (true, true) => lanes.zip(arithmetic.last_forward(lanes.zip(pair), twiddle)),
                (false, false) => lanes.unzip(arithmetic.inverse(pair, twiddle)),
                (false, true) => {
                    *largest = lanes.max(*largest, lanes.max(pair[0], pair[1]));
                    lanes.unzip(arithmetic.inverse(lanes.unzip(pair), twiddle))
                }
            };
            // SAFETY: the pair is in the tile, of an array that the route borrows mutably.
            unsafe { *to.add(index) = pair };
        }
    }

    /// What the shortest stage within vectors does besides its butterflies, for single words.
    ///
    /// # Safety
    ///
    /// As for [`Self::innermost`].
    #[inline(always)]
    unsafe fn without_stage(
        &self,
        route: &mut Route<L::Word>,
        tile: Range<usize>,
        largest: &mut L::Vector,
    ) {
        let pass = if FORWARD { Pass::Last } else { Pass::First };
        let (from, to) = route.pass::<[L::Vector; 1]>(pass, tile.clone());
        for index in 0..tile.len() / L::COUNT {
            // SAFETY: this is in the tile, of the source or of a room that the caller vouches for.
            let mut value = unsafe { *from.add(index) };
            match FORWARD {
                true => self.arithmetic.normalize(&mut value),
                false => *largest = self.arithmetic.lanes().max(*largest, value[0]),
            }
            // SAFETY: this is in the tile, of an array that the route borrows mutably.
            unsafe { *to.add(index) = value };
        }
    }
}

/// Numbered blocks of `len`, which is a power of two. Unlike `chunks_exact_mut`, it does not divide.
#[inline(always)]
fn blocks<T>(mut values: &mut [T], len: usize) -> impl Iterator<Item = (usize, &mut [T])> {
    (0..).map_while(move |index| Some((index, values.split_off_mut(..len)?)))
}

/// One factor in every lane.
#[inline(always)]
pub(in crate::cpu::ntt) fn splat<L: Lanes>(lanes: L, factor: Factor<L::Word>) -> Factor<L::Vector> {
    Factor {
        value: lanes.repeat(&[factor.value]),
        quotient: lanes.repeat(&[factor.quotient]),
    }
}

/// The `index`th `count` twiddles, repeated to fill a vector. There is a power of two of them, and
/// the index wraps round for the next row.
#[inline(always)]
fn repeated<L: Lanes>(
    lanes: L,
    twiddles: Factor<&[L::Word]>,
    index: usize,
    count: usize,
) -> Factor<L::Vector> {
    let runs = twiddles.value.len().min(twiddles.quotient.len()) / count;
    assert!(runs > 0);
    let start = (index & (runs - 1)) * count;
    let run = start..start + count;
    // SAFETY: the masked index is below `runs`, and both slices have that many runs.
    let (value, quotient) = unsafe {
        (
            twiddles.value.get_unchecked(run.clone()),
            twiddles.quotient.get_unchecked(run),
        )
    };
    Factor {
        value: lanes.repeat(value),
        quotient: lanes.repeat(quotient),
    }
}
