//! The entries of a profile: each gives the passes of one transform.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Profile, write_inline};
use crate::Error;
use crate::lower::check_len;
use crate::tile::{Algebra, Choice, Launches, Request, SignalMemory, Trip};

/// An FFT of more values than this fills any GPU, so its rows no longer matter.
const FEW_VALUES: usize = 1 << 24;

/// The transforms that an entry may be for. Files hold these names, so they never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// A complex FFT. On tensors it serves the inverse too.
    Fft,
    /// The inverse of a complex `FftPlan`.
    Ifft,
    /// From a real signal to its half spectrum.
    Rfft,
    /// From a half spectrum to its real signal.
    Irfft,
    /// The convolution of Bluestein's algorithm, by its padded length.
    Bluestein,
    /// A real signal's round trip through a response.
    Filter,
    /// The gradient of that response.
    FilterGradient,
    /// A segment of a convolution, by half of its length.
    Convolution,
    /// The gradient of its kernel.
    ConvolutionGradient,
    /// An NTT into natural order.
    Ntt,
    /// Its inverse.
    Intt,
    /// An NTT into bit-reversed order.
    NttReversed,
    /// Its inverse.
    InttReversed,
    /// A product of polynomials.
    NttProduct,
    /// A Hadamard or a zeta transform.
    Sums,
}

const fn ntt(bit_reversed: bool) -> Algebra {
    Algebra::Ntt {
        bit_reversed,
        merged_twiddles: 0,
    }
}

/// Each kind's algebra and trip, and whether it runs backwards.
const KINDS: [(Kind, Algebra, Trip, bool); 15] = [
    (Kind::Fft, Algebra::ComplexFourier, Trip::OneWay, false),
    (Kind::Ifft, Algebra::ComplexFourier, Trip::OneWay, true),
    (Kind::Rfft, Algebra::RealFourier, Trip::OneWay, false),
    (Kind::Irfft, Algebra::RealFourier, Trip::OneWay, true),
    (Kind::Bluestein, Algebra::ComplexFourier, Trip::Round, false),
    (Kind::Filter, Algebra::RealFourier, Trip::Round, false),
    (
        Kind::FilterGradient,
        Algebra::RealFourier,
        Trip::Product,
        false,
    ),
    (
        Kind::Convolution,
        Algebra::TwistedFourier,
        Trip::Round,
        false,
    ),
    (
        Kind::ConvolutionGradient,
        Algebra::TwistedFourier,
        Trip::Product,
        false,
    ),
    (Kind::Ntt, ntt(false), Trip::OneWay, false),
    (Kind::Intt, ntt(false), Trip::OneWay, true),
    (Kind::NttReversed, ntt(true), Trip::OneWay, false),
    (Kind::InttReversed, ntt(true), Trip::OneWay, true),
    (Kind::NttProduct, ntt(false), Trip::Product, false),
    (Kind::Sums, Algebra::Sums, Trip::OneWay, false),
];

/// What an entry is for. Unlike a [`Request`], it holds nothing that the rules chose.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Subject {
    /// The transform.
    pub transform: Kind,
    /// The length along each axis that shares a tile.
    pub lens: Vec<usize>,
    /// The size of a value in registers, and that of a number in memory.
    pub bytes: [usize; 2],
    /// How many rows interleave in the signal and in the spectrum.
    #[serde(default = "apart", skip_serializing_if = "is_apart")]
    pub neighbours: [usize; 2],
    /// For an FFT of few rows: the most rows that the entry serves.
    pub max_rows: Option<usize>,
}

fn apart() -> [usize; 2] {
    [1; 2]
}

fn is_apart(neighbours: &[usize; 2]) -> bool {
    *neighbours == apart()
}

impl Subject {
    /// `None` if no entry may serve `request`, because its kernel relies on the tile that the rules give.
    pub(crate) fn of(request: &Request) -> Option<Self> {
        let algebra = match request.algebra {
            Algebra::Ntt { bit_reversed, .. } => ntt(bit_reversed),
            algebra => algebra,
        };
        let key = (algebra, request.trip, request.is_backward);
        let &(transform, ..) = KINDS.iter().find(|kind| (kind.1, kind.2, kind.3) == key)?;
        let is_free = matches!(request.launches, Launches::Separate | Launches::MayChain)
            && request.signal_memory != SignalMemory::Frames;
        is_free.then(|| Self {
            transform,
            lens: request.lens.clone(),
            bytes: [request.value_bytes, request.element_bytes],
            neighbours: request.neighbours,
            max_rows: request.max_rows,
        })
    }

    /// The request of this subject that leaves its plan the most freedom.
    pub(crate) fn request(&self) -> Request {
        let found = KINDS.iter().find(|kind| kind.0 == self.transform);
        let &(_, algebra, trip, is_backward) = found.expect("every kind is listed");
        Request {
            trip,
            is_backward,
            neighbours: self.neighbours,
            max_rows: self.max_rows,
            signal_memory: SignalMemory::Preserved,
            ..Request::new(algebra, &self.lens, self.bytes)
        }
    }

    /// Whether it is an FFT of one axis, whose `max_rows` leave a part of a GPU idle.
    pub(crate) fn has_few_rows(&self) -> bool {
        let (Some(rows), &[len]) = (self.max_rows, &self.lens[..]) else {
            return false;
        };
        self.transform <= Kind::Irfft && (1..=FEW_VALUES).contains(&rows.saturating_mul(len))
    }
}

/// The passes that one transform takes in place of the rules' own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    /// The transform.
    #[serde(rename = "for")]
    pub subject: Subject,
    /// Its passes.
    #[serde(rename = "use")]
    pub choice: Choice,
}

impl Entry {
    /// Checks that it describes a transform, and that its passes compute it within the limits.
    pub(crate) fn check(&self, profile: &Profile) -> Result<(), Error> {
        let Self { subject, choice } = self;
        let Subject {
            lens,
            bytes,
            neighbours,
            ..
        } = subject;
        ensure!(
            (1..=8).contains(&lens.len()) && lens.iter().all(|&len| check_len(len).is_ok()),
            "`lens` must hold 1 to 8 lengths, each from 1 to 2^28"
        );
        ensure!(
            [4, 8, 16].contains(&bytes[0]) && [1, 2, 4, 8, 16].contains(&bytes[1]),
            "`bytes` must hold a value's 4, 8 or 16, and a number's 1, 2, 4, 8 or 16"
        );
        ensure!(
            neighbours
                .iter()
                .all(|&rows| rows == Request::round_neighbours(rows)),
            "`neighbours` must be powers of two, up to 64"
        );
        if subject.max_rows.is_some() || choice.is_general() {
            ensure!(
                subject.has_few_rows(),
                "`max_rows` and the general kernel serve only an FFT of one axis, with 1 to 2^24 values in all"
            );
        }
        match choice.is_general() {
            true => Ok(()),
            false => choice.shapes(&subject.request(), profile).map(drop),
        }
    }
}

impl Profile {
    /// The entry with exactly this subject.
    pub(crate) fn entry(&self, request: &Request) -> Option<&Entry> {
        let subject = Subject::of(request)?;
        self.entries.iter().find(|entry| entry.subject == subject)
    }

    /// The entry with the least `max_rows` that serves so many `rows`.
    pub(crate) fn entry_for_few(&self, request: &Request, rows: usize) -> Option<&Entry> {
        let serving = self.entries.iter().filter(|entry| {
            let max_rows = entry.subject.max_rows;
            entry.subject.lens == request.lens
                && max_rows >= Some(rows)
                && Subject::of(request)
                    .is_some_and(|own| Subject { max_rows, ..own } == entry.subject)
        });
        serving.min_by_key(|entry| entry.subject.max_rows)
    }
}

impl fmt::Display for Subject {
    /// As in a profile's file.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_inline(self, f)
    }
}

impl fmt::Display for Entry {
    /// As in a profile's file.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_inline(self, f)
    }
}
