//! Where each row of an array lies.

use std::ops::Range;

/// The most interleaved rows that are staged together.
pub(super) const MAX_BLOCK: usize = 64;

/// Where the rows of an array lie, numbered in row-major order of the other axes.
pub(super) struct Layout {
    pub len: usize,
    pub stride: isize,
    /// Whether the axis is longer than `len`.
    pub is_cut: bool,
    /// The lengths and strides of the other axes, fastest first, merged where they step as one.
    batch: Vec<(usize, isize)>,
}

impl Layout {
    pub fn new(shape: &[usize], strides: &[isize], dim: usize, max_len: usize) -> Self {
        let mut batch: Vec<(usize, isize)> = Vec::new();
        for axis in (0..shape.len()).rev() {
            match batch.last_mut() {
                _ if axis == dim || shape[axis] == 1 => {}
                Some((len, stride)) if *len as isize * *stride == strides[axis] => {
                    *len *= shape[axis];
                }
                _ => batch.push((shape[axis], strides[axis])),
            }
        }
        let len = shape[dim].min(max_len);
        let stride = if len == 1 { 1 } else { strides[dim] };
        Self {
            len,
            stride,
            is_cut: len < shape[dim],
            batch,
        }
    }

    #[inline]
    pub fn offset(&self, mut row: usize) -> isize {
        let Some(((_, slowest_stride), faster)) = self.batch.split_last() else {
            return 0;
        };
        let mut offset = 0;
        for (len, stride) in faster {
            offset += (row % len) as isize * stride;
            row /= len;
        }
        offset + row as isize * slowest_stride
    }

    #[inline]
    pub fn is_contiguous(&self) -> bool {
        self.stride == 1
    }

    /// Whether the next row is nearer than the next value of the same row.
    #[inline]
    pub fn is_interleaved(&self) -> bool {
        let is_nearer = |(_, stride): &(usize, isize)| stride.abs() < self.stride.abs();
        !self.is_contiguous() && self.batch.first().is_some_and(is_nearer)
    }

    /// Whether a row's values are apart, and those of the next row lie right beside them.
    #[inline]
    pub fn has_adjacent_rows(&self) -> bool {
        self.is_interleaved() && self.row_stride() == 1
    }

    /// From one row to the next, within each of the [`runs`](Self::runs).
    pub fn row_stride(&self) -> isize {
        self.batch.first().map_or(0, |&(_, stride)| stride)
    }

    /// Cuts `rows` where the fastest of the other axes starts again.
    pub fn runs(&self, mut rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let period = self.batch.first().map_or(1, |&(len, _)| len);
        std::iter::from_fn(move || {
            let run = rows.start..rows.end.min((rows.start + 1).next_multiple_of(period));
            rows.start = run.end;
            (!run.is_empty()).then_some(run)
        })
    }

    /// Calls `visit(offset in the array, index in the staging buffer)` for every value of `rows`,
    /// in the order that suits the array. Interleaved rows are at most [`MAX_BLOCK`].
    #[inline(always)]
    pub fn walk(&self, rows: Range<usize>, pitch: usize, mut visit: impl FnMut(isize, usize)) {
        if self.is_interleaved() {
            let mut starts = [0; MAX_BLOCK];
            let starts = &mut starts[..rows.len()];
            for (start, row) in starts.iter_mut().zip(rows) {
                *start = self.offset(row);
            }
            for index in 0..self.len {
                for (slot, start) in starts.iter().enumerate() {
                    visit(start + index as isize * self.stride, slot * pitch + index);
                }
            }
        } else {
            for (slot, row) in rows.enumerate() {
                let start = self.offset(row);
                for index in 0..self.len {
                    visit(start + index as isize * self.stride, slot * pitch + index);
                }
            }
        }
    }
}
