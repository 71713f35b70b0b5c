//! The transforms of one row, whose length is a power of two. Threads share a long one.
//!
//! Its first stages are cut into columns, and the blocks that they leave are independent. Residues
//! are exact, so how a row is cut changes no result.

use std::mem::MaybeUninit;
use std::ptr;

use super::butterflies::{Place, Route};
use super::dispatch::{Step, Transform};
use super::residues;
use super::twiddles::Twiddles;
use crate::cpu::Word;
use crate::cpu::threads::{self, MIN_VALUES_PER_WORKER, Shared};

/// The columns of a block's quarters that make one task.
const COLUMNS: usize = MIN_VALUES_PER_WORKER / 8;
/// Blocks are cut until each worker has this many, so that all end at about the same time.
const BLOCKS_PER_WORKER: usize = 2;

/// See [`butterflies::forward`](super::butterflies::forward).
pub(super) fn forward<W: Transform>(row: &mut [W], twiddles: &Twiddles<W>) {
    if row.len() > 1 {
        forward_block(row, Place::WHOLE_ROW, twiddles);
    }
}

/// See [`butterflies::inverse`](super::butterflies::inverse).
pub(super) fn inverse<W: Transform>(row: &mut [W], twiddles: &Twiddles<W>, scale: W) {
    match row {
        [value] => *value = twiddles.modulus.montgomery(*value, scale),
        _ => inverse_block(row, Place::WHOLE_ROW, twiddles, scale),
    }
}

/// Whether rows of `len` suit [`of_words`]: they have a stage, and are left to one thread.
#[inline]
pub(super) fn is_direct(len: usize) -> bool {
    len > 1 && workers(len, Place::WHOLE_ROW).is_none()
}

/// [`forward`], or with a `scale` [`inverse`], of integers that are padded to the length of `room`.
/// It initialises the room, and leaves the result there or fills the `target` with it.
///
/// That is one row of `len`, or a power of two of them within a tile.
#[inline]
pub(super) fn of_words<I: Word, W: Transform>(
    words: &[I],
    room: &mut [MaybeUninit<W>],
    mut target: Option<&mut [MaybeUninit<W>]>,
    len: usize,
    twiddles: &Twiddles<W>,
    scale: Option<W>,
) {
    let run = |route: Route<W>, target: Option<&mut [MaybeUninit<W>]>| {
        let route = route.ending_in(target).in_rows_of(len);
        let step = match scale {
            None => Step::Forward(route),
            Some(scale) => Step::Inverse(route, scale),
        };
        W::run(step, Place::WHOLE_ROW, twiddles);
    };
    let mut is_done = false;
    if words.len() == room.len()
        && let Some(source) = residues::likely(twiddles.modulus, words)
    {
        run(
            Route::checked(source, room, &mut is_done),
            target.as_deref_mut(),
        );
    }
    if !is_done {
        run(
            Route::in_place(residues::load(twiddles.modulus, words, room)),
            target,
        );
    }
}

pub(super) fn reverse_bits<W: Transform>(row: &mut [W]) {
    assert!(row.len().is_power_of_two());
    let (len, first) = (row.len(), Shared::new(row.as_mut_ptr()));
    let shares = len.div_ceil(MIN_VALUES_PER_WORKER);
    threads::for_each(threads::at_most(shares), 0..shares, |share| {
        let row = ptr::slice_from_raw_parts_mut(first.get(), len);
        // SAFETY: the row is borrowed for this call, in which each share is made once.
        unsafe { W::reverse_bits(row, share, shares) };
    });
}

fn forward_block<W: Transform>(block: &mut [W], place: Place, twiddles: &Twiddles<W>) {
    let Some(workers) = workers(block.len(), place) else {
        return W::run(Step::Forward(Route::in_place(block)), place, twiddles);
    };
    threads::for_each(workers, threads::columns(block, COLUMNS), |quarters| {
        W::run(Step::Split(quarters), place, twiddles);
    });
    for_each_quarter(workers, block, place, &|block, place| {
        forward_block(block, place, twiddles)
    });
}

fn inverse_block<W: Transform>(block: &mut [W], place: Place, twiddles: &Twiddles<W>, scale: W) {
    let Some(workers) = workers(block.len(), place) else {
        return W::run(
            Step::Inverse(Route::in_place(block), scale),
            place,
            twiddles,
        );
    };
    for_each_quarter(workers, block, place, &|block, place| {
        inverse_block(block, place, twiddles, scale)
    });
    threads::for_each(workers, threads::columns(block, COLUMNS), |quarters| {
        W::run(Step::Merge(quarters), place, twiddles);
    });
}

/// How many workers share a block, if it should be cut at all.
#[inline]
fn workers(len: usize, place: Place) -> Option<usize> {
    let workers = threads::at_most(len / MIN_VALUES_PER_WORKER);
    let is_cut = workers > 1 && place.blocks < BLOCKS_PER_WORKER * rayon::current_num_threads();
    is_cut.then_some(workers)
}

fn for_each_quarter<W: Transform>(
    workers: usize,
    block: &mut [W],
    place: Place,
    work: &(dyn Fn(&mut [W], Place) + Sync),
) {
    let quarters = threads::lines::<W, 4>(block).into_iter().enumerate();
    threads::for_each(workers.min(4), quarters, |(index, quarter)| {
        work(quarter, place.part(index, 4))
    });
}
