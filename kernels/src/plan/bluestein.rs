//! Bluestein's algorithm, for lengths with a large prime factor.
//!
//! Since 2jk = j² + k² - (k - j)², a transform is X\[k\] = c\[k\]·Σ x\[j\]·c\[j\]·c̄\[k - j\] with the
//! **chirp** c\[j\] = exp(-πi·j²/n): a convolution, which may be padded to any length that is fast.

use super::{Request, Spectrum};

/// A transform of length `len` that reads the first `inputs` values and writes the first `outputs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bluestein {
    pub len: usize,
    pub inputs: usize,
    pub outputs: usize,
}

impl Bluestein {
    /// The length of the convolution: one of five in each octave, so that nearby lengths share
    /// their kernels and none is padded by more than a fifth.
    pub fn padded_len(self) -> usize {
        // With as many inputs as outputs, the chirp's two ends are equal and may coincide.
        let needed = self.inputs + self.outputs - 1 - usize::from(self.inputs == self.outputs);
        let unit = (needed.next_power_of_two() / 16).max(1);
        let fits = |&len: &usize| len >= needed;
        let candidates = [8, 9, 10, 12, 14].map(|multiple| multiple * unit);
        candidates.into_iter().find(fits).unwrap_or(16 * unit)
    }

    /// The convolution that does the work of `direct`.
    pub fn request(self, direct: &Request) -> Request {
        Request {
            lens: vec![self.padded_len()],
            real: false,
            spectrum: Spectrum::Unstored,
            signal_neighbours: direct.neighbours(),
            spectrum_neighbours: direct.neighbours(),
            ..*direct
        }
    }
}
