//! Transposes a matrix, a square of vectors at a time.

use std::ops::Range;

use super::rows::Value;

/// A matrix whose lines are contiguous and start `pitch` values apart.
#[derive(Clone, Copy)]
pub(super) struct Lines<T> {
    first: *mut T,
    pitch: isize,
}

impl<T> Lines<T> {
    pub fn new(first: *mut T, pitch: isize) -> Self {
        Self { first, pitch }
    }

    #[inline(always)]
    fn at(&self, line: usize, column: usize) -> *mut T {
        (self.first).wrapping_offset(line as isize * self.pitch + column as isize)
    }
}

/// Copies `lines` × `columns` values of `from` to `columns` × `lines` of `to`.
///
/// # Safety
///
/// Those of `from` must be valid to read and those of `to` valid to write, and they must not overlap.
pub(super) unsafe fn transpose<T: Value>(
    from: Lines<T>,
    to: Lines<T>,
    lines: usize,
    columns: usize,
) {
    #[cfg(target_arch = "x86_64")]
    if matches!(size_of::<T>(), 4 | 8) && is_x86_feature_detected!("avx") {
        let side = avx::side::<T>();
        let (tall, wide) = (lines - lines % side, columns - columns % side);
        // SAFETY: the processor has AVX, and these are three parts of the caller's matrix.
        return unsafe {
            avx::by_squares(from, to, tall, wide);
            by_values(from, to, 0..tall, wide..columns);
            by_values(from, to, tall..lines, 0..columns);
        };
    }
    // SAFETY: this is the caller's matrix.
    unsafe { by_values(from, to, 0..lines, 0..columns) }
}

/// # Safety
///
/// As for [`transpose`], in these lines and columns.
unsafe fn by_values<T: Value>(
    from: Lines<T>,
    to: Lines<T>,
    lines: Range<usize>,
    columns: Range<usize>,
) {
    // SAFETY: the caller vouches for each line and column that this is given.
    let copy = |line, column| unsafe { to.at(column, line).write(from.at(line, column).read()) };
    // The short side goes fastest, so that few cache lines are in use at once.
    if columns.len() <= lines.len() {
        lines.for_each(|line| columns.clone().for_each(|column| copy(line, column)));
    } else {
        columns.for_each(|column| lines.clone().for_each(|line| copy(line, column)));
    }
}

#[cfg(target_arch = "x86_64")]
mod avx {
    use std::arch::x86_64::*;

    use super::{Lines, Value};
    use crate::cpu::memory::{line_len, prefetch};

    /// Lines are fetched this many ahead, since the processor follows no stride across pages.
    const LINES_AHEAD: usize = 16;

    pub const fn side<T>() -> usize {
        size_of::<__m256>() / size_of::<T>()
    }

    /// # Safety
    ///
    /// As for [`transpose`](super::transpose). `T` has 4 or 8 bytes, and [`side`] divides both sizes.
    #[target_feature(enable = "avx")]
    pub unsafe fn by_squares<T: Value>(from: Lines<T>, to: Lines<T>, lines: usize, columns: usize) {
        let side = side::<T>();
        // The short side goes fastest, so that few cache lines are in use at once.
        if columns <= lines {
            for line in (0..lines).step_by(side) {
                fetch(from, line + LINES_AHEAD, columns);
                for column in (0..columns).step_by(side) {
                    // SAFETY: the square is inside the caller's matrix.
                    unsafe { square(from, to, line, column) };
                }
            }
        } else {
            for column in (0..columns).step_by(side) {
                fetch(to, column + LINES_AHEAD, lines);
                for line in (0..lines).step_by(side) {
                    // SAFETY: the square is inside the caller's matrix.
                    unsafe { square(from, to, line, column) };
                }
            }
        }
    }

    /// Asks for `width` values in each of a square's lines. They need not exist.
    #[inline]
    #[target_feature(enable = "avx")]
    fn fetch<T>(matrix: Lines<T>, first_line: usize, width: usize) {
        // Lines that are close together make one stream, which the processor does follow.
        if matrix.pitch.unsigned_abs() <= width + line_len::<T>() {
            return;
        }
        for line in first_line..first_line + side::<T>() {
            prefetch(matrix.at(line, 0), width);
        }
    }

    /// Each vector is loaded as two halves, from lines half a square apart, so that no shuffle has
    /// to cross its middle.
    ///
    /// # Safety
    ///
    /// As for [`by_squares`], in the square that starts at this line and column.
    #[inline]
    #[target_feature(enable = "avx")]
    unsafe fn square<T: Value>(from: Lines<T>, to: Lines<T>, line: usize, column: usize) {
        let half = side::<T>() / 2;
        for column in [column, column + half] {
            // SAFETY: for an index below `half`, both halves are inside the square.
            let load = |index| unsafe {
                let [low, high] = [line + index, line + half + index];
                _mm256_loadu2_m128(from.at(high, column).cast(), from.at(low, column).cast())
            };
            // SAFETY: for an index below `half`, this is a line of the transposed square.
            let store = |index, vector| unsafe {
                _mm256_storeu_ps(to.at(column + index, line).cast(), vector);
            };
            let store_pairs = |index, a, b| {
                store(index, _mm256_shuffle_ps::<0b01_00_01_00>(a, b));
                store(index + 1, _mm256_shuffle_ps::<0b11_10_11_10>(a, b));
            };
            if size_of::<T>() == 8 {
                store_pairs(0, load(0), load(1));
            } else {
                let [a, b, c, d] = [load(0), load(1), load(2), load(3)];
                store_pairs(0, _mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d));
                store_pairs(2, _mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d));
            }
        }
    }
}
