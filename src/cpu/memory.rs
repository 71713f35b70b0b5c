//! Memory for the kernels: aligned scratch, and rows that are not yet initialised.

use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut};

use super::rows::Value;
use super::threads::{self, MIN_COPIES_PER_WORKER};

const CACHE_LINE_BYTES: usize = 64;

/// Room for `len` values in an odd number of cache lines. Rows of 2^k values that lay end to end
/// would all fall in one cache set.
pub(super) fn pitch<T>(len: usize) -> usize {
    let line = line_len::<T>();
    (len.div_ceil(line) | 1) * line
}

/// A buffer that starts on a cache line, so that no vector straddles two.
#[derive(Default)]
pub(super) struct Aligned<T> {
    values: Vec<T>,
    start: usize,
}

impl<T: Value> Aligned<T> {
    pub fn zeros(len: usize) -> Self {
        let slack = if len == 0 { 0 } else { line_len::<T>() };
        let mut values = vec![T::default(); len + slack];
        let start = values.as_ptr().align_offset(CACHE_LINE_BYTES).min(slack);
        values.truncate(start + len);
        Self { values, start }
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.values[self.start..]
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.values[self.start..]
    }
}

/// Sets every value to zero, on several threads if there are many.
pub(super) fn clear<T: Value>(values: &mut [MaybeUninit<T>]) {
    let workers = threads::at_most(values.len() / MIN_COPIES_PER_WORKER);
    let pieces = values.chunks_mut(MIN_COPIES_PER_WORKER);
    threads::for_each(workers, pieces, |piece| {
        piece.fill(MaybeUninit::new(T::default()));
    });
}

/// Starts to bring `len` values into the L2 cache. They need not exist.
#[inline(always)]
pub(super) fn prefetch<T>(first: *const T, len: usize) {
    let mut line = first
        .cast::<i8>()
        .map_addr(|address| address & !(CACHE_LINE_BYTES - 1));
    while line < first.wrapping_add(len).cast() {
        prefetch_line(line);
        line = line.wrapping_add(CACHE_LINE_BYTES);
    }
}

/// [`prefetch`] for the cache line of one value.
#[inline(always)]
pub(super) fn prefetch_line<T>(_value: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE, and a prefetch reads nothing.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(_value.cast());
    }
}

/// [`prefetch_line`] into the L1 cache.
#[inline(always)]
pub(super) fn prefetch_near<T>(_value: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE, and a prefetch reads nothing.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_value.cast());
    }
}

/// `len` values from the first cache line of `room`, which has [`line_len`] more than that.
pub(super) fn aligned_part<T>(room: &mut [T], len: usize) -> &mut [T] {
    let start = room.as_ptr().align_offset(CACHE_LINE_BYTES);
    &mut room[start.min(line_len::<T>())..][..len]
}

/// The values in a cache line.
pub(super) const fn line_len<T>() -> usize {
    CACHE_LINE_BYTES / size_of::<T>()
}

/// The same values, for a function that does not need them to be initialised.
///
/// # Safety
///
/// Only initialised values may be written through the result.
#[inline]
pub(super) unsafe fn as_uninit<T: Value>(values: &mut [T]) -> &mut [MaybeUninit<T>] {
    // SAFETY: the two slices have one layout, and the caller keeps the values initialised.
    unsafe { &mut *(std::ptr::from_mut(values) as *mut [MaybeUninit<T>]) }
}
