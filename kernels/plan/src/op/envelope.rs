//! What an inverse STFT needs of its window.

use super::{BilinearMap, Form, Frames, Operand};
use crate::Element;

/// From a window w, of mean magnitude s, to the weights w/s² and to a row of one factor for each
/// sample. Frames that are added up under those weights, times the factors, give the signal.
///
/// A factor is `1/Σ (w/s)²` over the frames that cover its sample, or 0 where that sum is below
/// [`least`](Self::least). The squares of w itself could leave the range of the type. It has no gradient.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Envelope {
    /// As in [`Frames`].
    pub len: usize,
    /// As in [`Frames`].
    pub hop: usize,
    /// As in [`Frames`].
    pub pad: usize,
    /// The frames.
    pub count: usize,
    /// The samples of the signal.
    pub samples: usize,
}

impl Envelope {
    /// The longest window. Every cube of the kernel sums all of it.
    pub const MAX_TAPS: usize = 4096;

    /// That of the map that adds up an inverse STFT's frames.
    pub fn of(istft: &BilinearMap) -> Self {
        let Form::Frames(Frames { len, hop, pad, .. }) = istft.form else {
            unreachable!("only frames have an envelope");
        };
        let (count, samples) = (
            istft.shape(Operand::Result)[1],
            istft.shape(Operand::Signal)[1],
        );
        Self {
            len,
            hop,
            pad,
            count,
            samples,
        }
    }

    /// The map that gives the envelope from a squared window, and spectra that are 1 in bin 0 and
    /// otherwise 0, whose frames are all ones.
    pub fn sum(self, taps: usize) -> BilinearMap {
        let Self {
            len,
            hop,
            pad,
            count,
            samples,
        } = self;
        BilinearMap {
            form: Form::Frames(Frames {
                len,
                hop,
                pad,
                reflect: false,
                interior_weight: 2.0,
                scale: 1.0,
            }),
            shapes: [vec![1, samples], vec![taps], vec![1, count, len / 2 + 1]],
            output: Operand::Signal,
        }
    }

    /// The least envelope at which a sample counts as seen, if the sums are made in `compute`.
    ///
    /// A smaller weight is lost in the rounding of its frame, or is itself the rounding error of a zero,
    /// as at the start of a Blackman window.
    pub fn least(compute: Element) -> f64 {
        let epsilon = if compute == Element::F64 {
            f64::EPSILON
        } else {
            f32::EPSILON.into()
        };
        (2.0 * epsilon).powi(2)
    }
}
