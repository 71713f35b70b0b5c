//! The transform length and the segments of a linear convolution.
//!
//! Real polynomials modulo x²ᵐ + 1 are complex ones modulo xᵐ - i: coefficients j and j + m become
//! the two parts of one value. A [twisted](super::Request::twisted) transform of m points therefore
//! convolves 2m real samples, and no bin has to meet its mirror image. What wraps round changes
//! sign, and lands only on results that are dropped.

use super::radices::fast_len;

/// Shorter blocks spend more on their addresses than they save.
const MIN_BLOCK: usize = 1024;
/// Up to here a block goes there and back in one pass on most devices.
const ONE_PASS_BLOCK: usize = 16384;
/// Segments start at multiples of this, so that they share the alignment of their row.
const ALIGNMENT: usize = 32;

/// output\[t\] = Σ kernel\[j\]·signal\[t + `offset` - j\], by the lengths of the three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Convolution {
    pub signal: usize,
    pub kernel: usize,
    pub output: usize,
    pub offset: isize,
    /// Whether the signal goes on beyond its ends.
    pub periodic: bool,
}

/// A convolution as `count` transforms of `len` real samples.
///
/// The first one reads the signal from sample `start`, and its result at `skip` is output 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segments {
    /// Even.
    pub len: usize,
    pub start: isize,
    pub skip: usize,
    pub count: usize,
    /// How many samples of the operand that is cut up go to each segment.
    pub hop: usize,
}

impl Convolution {
    /// The same convolution with all three operands taken backwards.
    pub fn reversed(self) -> Self {
        let full = (self.signal + self.kernel - 1) as isize;
        Self {
            offset: full - self.output as isize - self.offset,
            ..self
        }
    }

    /// Segments that each give `hop` outputs, from a signal that moves on by as much: overlap-save.
    pub fn by_output(self) -> Segments {
        let skip = (self.kernel - 1).next_multiple_of(ALIGNMENT);
        self.cheapest(skip, |len| Segments {
            len,
            start: self.offset - skip as isize,
            skip,
            count: self.output.div_ceil(len - skip),
            hop: len - skip,
        })
    }

    /// Segments that each take `hop` samples of the kernel, with a signal that moves back by as
    /// much. Their results add up to the output.
    pub fn by_kernel(self) -> Segments {
        let overlap = self.output.next_multiple_of(ALIGNMENT);
        self.cheapest(overlap, |len| Segments {
            len,
            start: self.offset - (len - overlap) as isize,
            skip: len - overlap,
            count: self.kernel.div_ceil(len - overlap),
            hop: len - overlap,
        })
    }

    /// One transform for everything.
    fn whole(self) -> Segments {
        // Results before the first output may be spoilt, and need no room where there are none.
        let skip = match self.periodic {
            true => self.kernel - 1,
            false => (self.offset.max(0) as usize).min(self.kernel - 1),
        };
        let start = self.offset - skip as isize;
        let wrapping = match skip + 1 < self.kernel {
            true => self.signal + start.unsigned_abs() + self.kernel - 1 - skip,
            false => 0,
        };
        let len = 2 * fast_len((skip + self.output).max(wrapping).div_ceil(2));
        Segments {
            len,
            start,
            skip,
            count: 1,
            hop: len,
        }
    }

    fn cheapest(self, overlap: usize, blocks: impl Fn(usize) -> Segments) -> Segments {
        let whole = self.whole();
        let shortest = (2 * overlap).next_power_of_two().max(MIN_BLOCK);
        let lens = std::iter::successors(Some(shortest), |len| len.checked_mul(2));
        let candidates = lens.take_while(|&len| len < whole.len).map(blocks);
        std::iter::once(whole)
            .chain(candidates)
            .min_by_key(Segments::cost)
            .unwrap_or(whole)
    }
}

impl Segments {
    fn cost(&self) -> u64 {
        let trips = if self.len <= ONE_PASS_BLOCK { 2 } else { 5 };
        (self.count * self.len) as u64 * u64::from(self.len.ilog2()) * trips
    }
}
