//! Moves blocks of rows between an array and a buffer in which each is contiguous.

use std::ops::Range;
use std::slice;

use super::Value;
use super::layout::Layout;
use crate::cpu::memory::{self, Aligned};
use crate::cpu::transpose::{Lines, transpose};

/// An array that several threads address by row.
pub(super) struct Rows<T> {
    first: *mut T,
    pub layout: Layout,
}

// SAFETY: the pointer is only followed in unsafe functions, whose callers keep writers apart.
unsafe impl<T: Value> Sync for Rows<T> {}

impl<T> Rows<T> {
    pub fn new(first: *mut T, layout: Layout) -> Self {
        Self { first, layout }
    }

    /// The first value of `row`.
    #[inline]
    pub fn start(&self, row: usize) -> *mut T {
        self.first.wrapping_offset(self.layout.offset(row))
    }
}

/// One thread's access to an array, with room for a block of its rows if they are not contiguous.
pub(super) struct Staged<'a, T> {
    rows: &'a Rows<T>,
    buffer: Aligned<T>,
    pitch: usize,
}

impl<'a, T: Value> Staged<'a, T> {
    pub fn new(rows: &'a Rows<T>, block: usize) -> Self {
        let pitch = match rows.layout.is_contiguous() {
            true => 0,
            false => memory::pitch::<T>(rows.layout.len),
        };
        let buffer = Aligned::zeros(block * pitch);
        Self {
            rows,
            buffer,
            pitch,
        }
    }

    /// Where the kernel finds `row`, the `slot`th of its block.
    #[inline]
    pub fn row(&mut self, slot: usize, row: usize) -> *mut [T] {
        let Rows { first, layout } = self.rows;
        match layout.is_contiguous() {
            true => {
                let start = first.wrapping_offset(layout.offset(row));
                std::ptr::slice_from_raw_parts_mut(start, layout.len)
            }
            false => &raw mut self.buffer[slot * self.pitch..][..layout.len],
        }
    }

    /// # Safety
    ///
    /// `rows` must be rows of the array, which must be alive and initialised. Nothing may write them.
    pub unsafe fn gather(&mut self, rows: Range<usize>) {
        let Rows { first, layout } = self.rows;
        if layout.is_contiguous() {
            return;
        }
        let (array, buffer) = (*first, &mut self.buffer[..rows.len() * self.pitch]);
        if layout.has_adjacent_rows() {
            for run in layout.runs(rows.clone()) {
                let from = Lines::new(self.rows.start(run.start), layout.stride);
                let slots = &mut buffer[(run.start - rows.start) * self.pitch..];
                let to = Lines::new(slots.as_mut_ptr(), self.pitch as isize);
                // SAFETY: the run's rows are the columns of a matrix in the array, and the buffer
                // has a line for each.
                unsafe { transpose(from, to, layout.len, run.len()) };
            }
            return;
        }
        layout.walk(rows, self.pitch, |offset, index| {
            // SAFETY: `offset` is that of an element, and `index` is below rows × pitch.
            unsafe { *buffer.get_unchecked_mut(index) = *array.offset(offset) };
        });
    }

    /// Initialises `rows`, if the kernel will write them where they lie. Cut rows are left to the
    /// array's owner, with the gaps between them.
    ///
    /// # Safety
    ///
    /// As for [`Self::scatter`]. The array must be in standard layout.
    pub unsafe fn clear(&self, rows: Range<usize>) {
        let Rows { first, layout } = self.rows;
        if layout.is_contiguous() && !layout.is_cut {
            let start = first.wrapping_offset(layout.offset(rows.start)).cast();
            // SAFETY: whole contiguous rows lie end to end in standard layout, and the caller
            // vouches for them.
            memory::clear::<T>(unsafe {
                slice::from_raw_parts_mut(start, rows.len() * layout.len)
            });
        }
    }

    /// # Safety
    ///
    /// `rows` must be rows of the array, which must be alive, and this thread's to write.
    pub unsafe fn scatter(&self, rows: Range<usize>) {
        let Rows { first, layout } = self.rows;
        if layout.is_contiguous() {
            return;
        }
        let (array, buffer) = (*first, &self.buffer[..rows.len() * self.pitch]);
        if layout.has_adjacent_rows() {
            for run in layout.runs(rows.clone()) {
                let slots = &buffer[(run.start - rows.start) * self.pitch..];
                let from = Lines::new(slots.as_ptr().cast_mut(), self.pitch as isize);
                let to = Lines::new(self.rows.start(run.start), layout.stride);
                // SAFETY: the run's rows are the columns of a matrix in the array, and the buffer
                // has a line for each.
                unsafe { transpose(from, to, run.len(), layout.len) };
            }
            return;
        }
        layout.walk(rows, self.pitch, |offset, index| {
            // SAFETY: `offset` is that of an element, and `index` is below rows × pitch.
            unsafe { *array.offset(offset) = *buffer.get_unchecked(index) };
        });
    }
}
