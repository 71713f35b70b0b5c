//! Bluestein's algorithm, for lengths with a large prime factor.
//!
//! Since 2jk = j² + k² - (k - j)², a transform is X\[k\] = c\[k\]·Σ x\[j\]·c\[j\]·c̄\[k - j\] with the
//! **chirp** c\[j\] = exp(-πi·j²/n): a convolution, which may be padded to any length that is fast.

use super::{Request, Spectrum, radices::fast_len};

/// A transform of length `len` that reads the first `inputs` values and writes the first `outputs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bluestein {
    pub len: usize,
    pub inputs: usize,
    pub outputs: usize,
}

impl Bluestein {
    /// The length of the convolution.
    pub fn padded_len(self) -> usize {
        // With as many inputs as outputs, the chirp's two ends are equal and may coincide.
        let needed = self.inputs + self.outputs - 1 - usize::from(self.inputs == self.outputs);
        fast_len(needed)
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
