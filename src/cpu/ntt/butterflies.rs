//! The NTT of contiguous rows of residues, for any arithmetic and width of vector.
//!
//! The forward transform is Cooley and Tukey's, from natural to bit-reversed order. The inverse is
//! Gentleman and Sande's, and undoes its stages one by one, but for a factor of 2 in each.
//!
//! The stages whose blocks exceed a vector run in twos, which halves the passes over memory. If
//! their number is odd, that of a row's quarters runs alone. The first pass can read another array
//! and the last can write one, which saves two copies.

mod route;
mod stages;

use std::iter::zip;

use bytemuck::cast_slice_mut;

use self::route::Fetch;
pub(super) use self::route::{MAX_FETCHED_BYTES, Route};
use self::stages::Stages;
pub(super) use self::stages::splat;
use super::arithmetic::Arithmetic;
use super::lanes::{Lanes, MIN_TILE_BYTES};
use super::twiddles::{MAX_RUN, Twiddles};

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

/// From coefficients to the bit-reversed spectrum, both in \[0, p). A row has two vectors or more.
#[inline(always)]
pub(super) fn forward<L: Lanes, A: Arithmetic<L>>(
    lanes: L,
    mut route: Route<L::Word>,
    place: Place,
    twiddles: &Twiddles<L::Word>,
) {
    let (len, total) = (route.row_len(), route.len());
    let tile_len = tile_len::<L>(total);
    let (doubles, has_single) = schedule::<L>(len);
    let mut stages = Stages::<L, A, true>::new(lanes, len, place, twiddles);
    // SAFETY: this is the forward transform, and nothing here reads the room.
    let largest = unsafe { stages.outermost(&mut route, None) };
    if !route.admits(largest, twiddles.modulus.prime) {
        return;
    }
    // A long row has passes to spare, and four of them each fetch a quarter of the next.
    let mut next_row = (doubles >= 5).then(|| route.take_next_source()).flatten();
    for start in (0..total).step_by(tile_len) {
        // Depth first: a block is split just before its first tile is needed.
        let part = |block: usize| start..start + tile_len.max(block);
        let [ahead, ..] = route.ahead(true, &part(tile_len), L::COUNT);
        // SAFETY: the first pass filled the room.
        let room = unsafe { route.room(0..total) };
        if has_single && start & (len / 4 - 1) == 0 {
            stages.single(&mut room[part(len / 4)], start, len / 4);
        }
        for double in (2..=doubles).rev() {
            let block = L::COUNT << (2 * double);
            if start & (block - 1) != 0 {
                continue;
            }
            let values = &mut room[part(block)];
            if let Some(first) = next_row.filter(|_| double <= 5) {
                let step = L::COUNT / 2;
                stages.double(values, start, block, Some(Fetch { first, step }));
                next_row = Some(first.wrapping_add(values.len() / 4));
            } else {
                stages.double(values, start, block, None);
            }
        }
        // Apart from the others, so that its inner loop of one step is compiled away.
        if doubles > 0 {
            stages.double(&mut room[part(tile_len)], start, 4 * L::COUNT, Some(ahead));
        }
        // SAFETY: the first pass filled the room.
        unsafe { stages.innermost(&mut route, part(tile_len)) };
    }
    route.finish();
}

/// From the bit-reversed spectrum to n·s times the coefficients, both in \[0, p), where `scale` is
/// the Montgomery form of s. A row has two vectors or more.
#[inline(always)]
pub(super) fn inverse<L: Lanes, A: Arithmetic<L>>(
    lanes: L,
    mut route: Route<L::Word>,
    place: Place,
    twiddles: &Twiddles<L::Word>,
    scale: L::Word,
) {
    let (len, total) = (route.row_len(), route.len());
    let tile_len = tile_len::<L>(total);
    let (doubles, has_single) = schedule::<L>(len);
    let mut stages = Stages::<L, A, false>::new(lanes, len, place, twiddles);
    for end in (tile_len..=total).step_by(tile_len) {
        let start = |block: usize| end - tile_len.max(block);
        let tile = start(tile_len);
        // SAFETY: this is the inverse, so nothing here reads the room.
        let largest = unsafe { stages.innermost(&mut route, tile..end) };
        if !route.admits(largest, twiddles.modulus.prime) {
            return;
        }
        let [ahead, ..] = route.ahead(false, &(tile..end), L::COUNT);
        // SAFETY: the first passes of this tile and of those before it filled this much.
        let room = unsafe { route.room(0..end) };
        if doubles > 0 {
            stages.double(&mut room[tile..], tile, 4 * L::COUNT, Some(ahead));
        }
        // Depth first: a block is merged just after its last tile.
        for double in 2..=doubles {
            let block = L::COUNT << (2 * double);
            if end & (block - 1) == 0 {
                stages.double(&mut room[start(block)..], start(block), block, None);
            }
        }
        if has_single && end & (len / 4 - 1) == 0 {
            stages.single(&mut room[start(len / 4)..], start(len / 4), len / 4);
        }
    }
    // SAFETY: the tiles filled the room.
    unsafe { stages.outermost(&mut route, Some(scale)) };
    route.finish();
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
    let mut stages = Stages::<L, A, true>::new(lanes, len, Place::WHOLE_ROW, twiddles);
    if count % 2 == 1 {
        stages.single(tile, 0, len);
    }
    for double in (1..=count / 2).rev() {
        stages.double(tile, 0, width << (2 * double), None);
    }
    stages.arithmetic.normalize(cast_slice_mut(tile));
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
    let mut stages = Stages::<L, A, false>::new(lanes, len, Place::WHOLE_ROW, twiddles);
    for double in 1..=count / 2 {
        stages.double(tile, 0, width << (2 * double), None);
    }
    if count % 2 == 1 {
        stages.single(tile, 0, len / 2);
    }
    // SAFETY: the room is the tile, which is initialised.
    unsafe { stages.on_parts::<2>(&mut Route::in_place(tile), Some(scale)) };
}

/// The stages of a block and of its halves, on the same columns of each of its quarters. They
/// end in \[0, p).
#[inline(always)]
pub(super) fn across<L: Lanes, A: Arithmetic<L>, const FORWARD: bool>(
    lanes: L,
    [q0, q1, q2, q3]: [&mut [L::Word]; 4],
    place: Place,
    twiddles: &Twiddles<L::Word>,
) {
    let arithmetic = A::new(lanes, twiddles.modulus.prime);
    let [whole, left, right] = [place, place.part(0, 2), place.part(1, 2)]
        .map(|place| twiddles.of_block(place.blocks, place.index));
    let factors = [splat(lanes, whole), splat(lanes, left), splat(lanes, right)];
    let low = zip(cast_slice_mut(q0), cast_slice_mut(q1));
    for ((a, b), (c, d)) in zip(low, zip(cast_slice_mut(q2), cast_slice_mut(q3))) {
        let mut four = Stages::<L, A, FORWARD>::two_stages(arithmetic, [*a, *b, *c, *d], factors);
        arithmetic.normalize(&mut four);
        [*a, *b, *c, *d] = four;
    }
}

#[inline(always)]
fn tile_len<L: Lanes>(len: usize) -> usize {
    const { assert!(L::TILE_BYTES >= MIN_TILE_BYTES) };
    const { assert!(L::TILE_BYTES / size_of::<L::Word>() / 2 <= MAX_RUN) };
    len.min(L::TILE_BYTES / size_of::<L::Word>())
}

/// How many double stages a row has below its outermost, and whether that of its quarters is left.
#[inline(always)]
fn schedule<L: Lanes>(len: usize) -> (u32, bool) {
    let stages = (len / L::COUNT).ilog2().saturating_sub(2);
    (stages / 2, stages % 2 == 1)
}
