//! The arrays that a transform's passes read and write.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::slice;

use bytemuck::{Pod, cast_slice};

use crate::cpu::memory::prefetch_line;
use crate::cpu::ntt::lanes::{MIN_TILE_BYTES, Residue};

/// A longer row that was fetched early would not stay in the cache beside the one at work.
pub(in crate::cpu::ntt) const MAX_FETCHED_BYTES: usize = 512 << 10;

#[derive(Clone, Copy)]
pub(super) enum Pass {
    First,
    Middle,
    Last,
}

/// The first pass goes from the source to the room, the last from the room to the target, and the
/// others stay in the room. Either end may be the room itself.
///
/// All three have one length, a power of two. They hold one row, or several within a tile.
pub(in crate::cpu::ntt) struct Route<'a, W> {
    source: *const W,
    room: *mut W,
    target: *mut W,
    len: usize,
    row_len: usize,
    /// There if the source may hold any words. It is set once the target is filled.
    is_done: Option<&'a mut bool>,
    /// Whether the transform fetches the next row's source by itself.
    is_source_taken: bool,
    arrays: PhantomData<&'a mut [W]>,
}

impl<'a, W: Residue> Route<'a, W> {
    #[inline]
    pub fn in_place(row: &'a mut [W]) -> Self {
        assert!(row.len().is_power_of_two());
        let room = row.as_mut_ptr();
        Self {
            source: room,
            room,
            target: room,
            len: row.len(),
            row_len: row.len(),
            is_done: None,
            is_source_taken: false,
            arrays: PhantomData,
        }
    }

    /// From a source of any words. The transform gives up unless all are below the prime, and sets
    /// `is_done` only if it filled the room and the target.
    #[inline]
    pub fn checked(source: &'a [W], room: &'a mut [MaybeUninit<W>], is_done: &'a mut bool) -> Self {
        assert!(source.len().is_power_of_two() && source.len() == room.len());
        let room = room.as_mut_ptr().cast();
        Self {
            source: source.as_ptr(),
            room,
            target: room,
            len: source.len(),
            row_len: source.len(),
            is_done: Some(is_done),
            is_source_taken: false,
            arrays: PhantomData,
        }
    }

    /// Leaves the result in `target`, if there is one, and not in the room.
    #[inline]
    pub fn ending_in(mut self, target: Option<&'a mut [MaybeUninit<W>]>) -> Self {
        if let Some(target) = target {
            assert!(target.len() == self.len);
            self.target = target.as_mut_ptr().cast();
        }
        self
    }

    /// Takes the values as rows of `row_len`.
    #[inline]
    pub fn in_rows_of(mut self, row_len: usize) -> Self {
        assert!(row_len.is_power_of_two() && row_len <= self.len);
        assert!(row_len == self.len || self.len * size_of::<W>() <= MIN_TILE_BYTES);
        self.row_len = row_len;
        self
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn row_len(&self) -> usize {
        self.row_len
    }

    /// Where a pass reads and writes `part`. `V` is an array of words.
    #[inline(always)]
    pub(super) fn pass<V: Pod>(&mut self, pass: Pass, part: Range<usize>) -> (*const V, *mut V) {
        const { assert!(align_of::<V>() == align_of::<W>()) };
        assert!(part.start <= part.end && part.end <= self.len);
        let (from, to) = match pass {
            Pass::First => (self.source, self.room),
            Pass::Middle => (self.room.cast_const(), self.room),
            Pass::Last => (self.room.cast_const(), self.target),
        };
        (
            from.wrapping_add(part.start).cast(),
            to.wrapping_add(part.start).cast(),
        )
    }

    /// # Safety
    ///
    /// The first pass must have filled `part`.
    #[inline(always)]
    pub(super) unsafe fn room(&mut self, part: Range<usize>) -> &mut [W] {
        assert!(part.start <= part.end && part.end <= self.len);
        // SAFETY: this is a part of the room, which the route borrows mutably, and the caller
        // vouches for its values.
        unsafe { slice::from_raw_parts_mut(self.room.add(part.start), part.len()) }
    }

    /// Whether the transform may go on, given the `largest` values that its first pass has read.
    #[inline(always)]
    pub(super) fn admits<V: Pod>(&self, largest: V, prime: W) -> bool {
        let are_residues = |all, &word: &W| all & (word < prime);
        self.is_done.is_none() || cast_slice(&[largest]).iter().fold(true, are_residues)
    }

    /// Records that the target is filled.
    #[inline(always)]
    pub(super) fn finish(self) {
        if let Some(is_done) = self.is_done {
            *is_done = true;
        }
    }

    /// The next row's source, for the caller to fetch in place of [`Self::ahead`], if that is worth it.
    #[inline(always)]
    pub(super) fn take_next_source(&mut self) -> Option<*const W> {
        let is_apart = self.source != self.room && self.target != self.room;
        self.is_source_taken = is_apart && self.len * size_of::<W>() <= MAX_FETCHED_BYTES;
        (self.is_source_taken).then(|| self.source.wrapping_add(self.len))
    }

    /// What to fetch while `tile` takes each of its four shortest passes, in vectors of `lanes`
    /// values, so that the passes at the ends do not wait for memory. The next rows are taken to
    /// follow these, and need not exist.
    #[inline(always)]
    pub(super) fn ahead(
        &self,
        is_forward: bool,
        tile: &Range<usize>,
        lanes: usize,
    ) -> [Fetch<W>; 4] {
        let is_short = self.len * size_of::<W>() <= MAX_FETCHED_BYTES;
        let (source, target) = match is_forward {
            true => (is_short.then_some(tile.start + self.len), Some(tile.end)),
            false => (Some(tile.end), is_short.then_some(tile.start)),
        };
        // The tile itself is in the cache, so it stands for nothing to fetch.
        let at = |array: *const W, start: Option<usize>| match start {
            Some(start) if array != self.room => array.wrapping_add(start),
            _ => self.room.wrapping_add(tile.start),
        };
        let (source, target) = (at(self.source, source), at(self.target, target));
        let (first, second, len, step) = match self.is_source_taken {
            true => (
                target,
                target.wrapping_add(tile.len() / 2),
                tile.len() / 4,
                lanes / 2,
            ),
            false => (source, target, tile.len() / 2, lanes),
        };
        let fetch = |first| Fetch { first, step };
        [
            fetch(first),
            fetch(first.wrapping_add(len)),
            fetch(second),
            fetch(second.wrapping_add(len)),
        ]
    }
}

/// Values that a pass brings into the cache: `step` for each two vectors that it works on.
#[derive(Clone, Copy)]
pub(super) struct Fetch<W> {
    pub first: *const W,
    pub step: usize,
}

impl<W> Fetch<W> {
    #[inline(always)]
    pub fn for_pair(self, index: usize) {
        prefetch_line(self.first.wrapping_add(index * self.step));
    }
}
