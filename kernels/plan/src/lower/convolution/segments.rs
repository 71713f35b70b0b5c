//! The transform length and the segments of a linear convolution.
//!
//! Real polynomials modulo x²ᵐ + 1 are complex ones modulo xᵐ - i: coefficients j and j + m become
//! the two parts of one value. A [twisted](crate::tile::Algebra::TwistedFourier) transform of m points therefore
//! convolves 2m real samples, and no bin has to meet its mirror image. What wraps round changes
//! sign, and lands only on results that are dropped.

use crate::tile::fast_len;

/// Segments start at multiples of this, so that they share the alignment of their row.
const ALIGNMENT: usize = 32;

/// output\[t\] = Σ kernel\[j\]·signal\[t + `offset` - j\], by the lengths of the three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lens {
    pub signal: usize,
    pub kernel: usize,
    pub output: usize,
    pub offset: isize,
    /// Whether the signal goes on beyond its ends.
    pub periodic: bool,
}

/// The lengths of segment that suit a device, in real samples.
#[derive(Clone, Copy)]
pub struct BlockLens {
    pub shortest: usize,
    pub longest_in_one_pass: usize,
    /// A convolution that needs longer segments takes one transform for everything.
    pub longest: usize,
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

impl Lens {
    /// The same convolution with all three operands taken backwards.
    pub fn reversed(self) -> Self {
        let full = (self.signal + self.kernel - 1) as isize;
        Self {
            offset: full - self.output as isize - self.offset,
            ..self
        }
    }

    /// Segments that each give `hop` outputs, from a signal that moves on by as much: overlap-save.
    pub fn by_output(self, lens: BlockLens) -> Segments {
        let skip = (self.kernel - 1).next_multiple_of(ALIGNMENT);
        self.cheapest(lens, skip, |len| Segments {
            len,
            start: self.offset - skip as isize,
            skip,
            count: self.output.div_ceil(len - skip),
            hop: len - skip,
        })
    }

    /// Segments that each take `hop` samples of the kernel, with a signal that moves back by as
    /// much. Their results add up to the output.
    pub fn by_kernel(self, lens: BlockLens) -> Segments {
        let overlap = self.output.next_multiple_of(ALIGNMENT);
        self.cheapest(lens, overlap, |len| Segments {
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

    fn cheapest(
        self,
        lens: BlockLens,
        overlap: usize,
        blocks: impl Fn(usize) -> Segments,
    ) -> Segments {
        let whole = self.whole();
        let shortest = (2 * overlap).next_power_of_two().max(lens.shortest);
        let doubling = std::iter::successors(Some(shortest), |len| len.checked_mul(2));
        let candidates = doubling
            .take_while(|&len| len < whole.len && len <= lens.longest)
            .map(blocks);
        std::iter::once(whole)
            .chain(candidates)
            .min_by_key(|segments| segments.cost(lens))
            .unwrap_or(whole)
    }
}

impl Segments {
    /// The n·log n of all transforms, weighted by their trips to memory.
    fn cost(&self, lens: BlockLens) -> u64 {
        let trips = if self.len <= lens.longest_in_one_pass {
            2
        } else {
            5
        };
        (self.count * self.len) as u64 * u64::from(self.len.ilog2()) * trips
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    const H100: BlockLens = BlockLens {
        shortest: 1024,
        longest_in_one_pass: 16384,
        longest: usize::MAX,
    };

    /// The factor on signal\[`sample`\]·kernel\[`tap`\] in output `t`, when one transform has the signal
    /// from `start` and wraps with a change of sign.
    fn factor(segments: Segments, start: isize, [sample, tap, t]: [isize; 3]) -> isize {
        let (len, position) = (segments.len as isize, sample - start);
        let is_loaded = (0..len).contains(&position) && tap < len;
        match position + tap - segments.skip as isize - t {
            0 if is_loaded => 1,
            beyond if is_loaded && beyond == len => -1,
            _ => 0,
        }
    }

    #[test]
    fn each_output_gets_its_own_terms_and_no_others() {
        let mut random = StdRng::seed_from_u64(4);
        for _ in 0..20_000 {
            let mut len = || 1 + (random.random::<u32>() >> random.random_range(14..32)) as usize;
            let (signal, kernel, output) = (len(), len(), len());
            let offset = random.random_range(-9..(signal + kernel) as i64) as isize;
            let lens = Lens {
                signal,
                kernel,
                output,
                offset,
                periodic: false,
            };
            let mut near_an_end = |len: usize| {
                let inset =
                    (random.random::<u32>() >> random.random_range(14..32)) as usize / 2 % len;
                (if random.random() {
                    inset
                } else {
                    len - 1 - inset
                }) as isize
            };
            let (tap, t) = (near_an_end(kernel), near_an_end(output));

            for (segments, by_output) in
                [(lens.by_output(H100), true), (lens.by_kernel(H100), false)]
            {
                let hop = segments.hop as isize;
                let (segment, start, local_tap, local_t) = match (segments.count, by_output) {
                    (1, _) => (0, segments.start, tap, t),
                    (_, true) => (t / hop, segments.start + t / hop * hop, tap, t % hop),
                    (_, false) => (tap / hop, segments.start - tap / hop * hop, tap % hop, t),
                };
                assert!(segment < segments.count as isize, "{lens:?}");
                assert!(
                    segments.skip + (local_t as usize) < segments.len,
                    "{lens:?}"
                );
                let own = t + offset - tap;
                for sample in [own, own + segments.len as isize] {
                    if (0..signal as isize).contains(&sample) {
                        let found = factor(segments, start, [sample, local_tap, local_t]);
                        assert_eq!(found, isize::from(sample == own), "{lens:?} {segments:?}");
                    }
                }
            }
        }
    }

    #[test]
    fn a_short_kernel_takes_short_segments_and_a_long_one_takes_one() {
        let causal = |signal, kernel| Lens {
            signal,
            kernel,
            output: signal,
            offset: 0,
            periodic: false,
        };
        let short = causal(480_000, 129).by_output(H100);
        assert!(short.len <= 2048 && short.count * short.len < 560_000);
        let long = causal(4096, 4096).by_output(H100);
        assert_eq!((long.len, long.count, long.skip), (8192, 1, 0));
    }
}
