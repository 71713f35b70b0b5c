//! The short-time Fourier transform, whose framing, padding and window are loads.

mod adjoints;

use std::{ops::Range, slice};

use cubecl::{prelude::*, std::tensor::TensorHandle};

pub use self::adjoints::{synthesise, window_gradient};
use super::{Direction, FourierAxis, FourierKind, Stage, Transform};
use crate::{
    Error,
    io::Ends,
    launch::{
        check_arrays, check_len, check_samples, compute_type,
        memory::{Memory, Span, Weighted},
        rows::{Rows, check_parts},
        view::View,
    },
};

/// From this many samples in frames on, the frames that need no padding get a launch of their own,
/// whose loads need no index arithmetic.
const SPLIT_SAMPLES: usize = 1 << 24;
/// Places in a padded signal are 32-bit numbers, and a reflection doubles them.
const MAX_SAMPLES: usize = (1 << 30) + (1 << 29);

/// spectrum\[b, f, k\] = `scale`·c·Σ w\[j\]·signal\[b, f·`hop` + j - `pad`\]·exp(-2πi·jk/`len`), where w is
/// the window, centred.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Framing {
    /// The length of a frame.
    pub len: usize,
    /// How far each frame lies after the one before.
    pub hop: usize,
    /// How far the first frame starts before the signal.
    pub pad: usize,
    /// Whether the signal is mirrored off its ends, rather than zero.
    pub reflect: bool,
    /// c for bins 0 < k < `len` / 2. It is 1 for the others.
    pub interior_weight: f64,
    /// The factor on every bin.
    pub scale: f64,
}

/// The three arrays of a [`Framing`], checked against it.
struct Job<'a> {
    client: &'a Client,
    framing: Framing,
    compute: ElemType,
    signal: &'a TensorHandle,
    window: &'a TensorHandle,
    spectrum: &'a [TensorHandle; 2],
    batch: usize,
    frames: usize,
}

/// Writes the spectrum of `signal`, which may hold integers.
pub fn analyse(
    client: &Client,
    framing: &Framing,
    signal: &TensorHandle,
    window: &TensorHandle,
    spectrum: &[TensorHandle; 2],
) -> Result<(), Error> {
    let job = Job::new(client, framing, signal, window, spectrum)?;
    let inner = job.inner_frames();
    if (job.batch * inner.len()).saturating_mul(framing.len) < SPLIT_SAMPLES {
        return job.analyse(0..job.frames, false);
    }
    let parts = [
        (0..inner.start, false),
        (inner.end..job.frames, false),
        (inner, true),
    ];
    let mut parts = parts.into_iter().filter(|(frames, _)| !frames.is_empty());
    parts.try_for_each(|(frames, are_inner)| job.analyse(frames, are_inner))
}

impl<'a> Job<'a> {
    fn new(
        client: &'a Client,
        framing: &Framing,
        signal: &'a TensorHandle,
        window: &'a TensorHandle,
        spectrum: &'a [TensorHandle; 2],
    ) -> Result<Self, Error> {
        check_arrays(client, spectrum.iter().chain([signal, window]))?;
        check_len(framing.len)?;
        check_parts(spectrum)?;
        check_samples(client, signal.dtype)?;
        compute_type(client, window.dtype)?;
        let shapes = [signal, window, &spectrum[0]].map(|array| &array.shape()[..]);
        match shapes {
            [
                &[batch @ 1..=usize::MAX, 1..=MAX_SAMPLES],
                &[taps],
                &[rows, frames @ 1..=MAX_SAMPLES, bins],
            ] if (rows, bins) == (batch, framing.len / 2 + 1)
                && (1..=framing.len).contains(&taps)
                && framing.pad <= framing.len / 2
                && framing.hop > 0
                && (frames - 1).saturating_mul(framing.hop) <= MAX_SAMPLES =>
            {
                Ok(Self {
                    client,
                    framing: Framing {
                        hop: framing.hop.min(MAX_SAMPLES),
                        ..*framing
                    },
                    compute: compute_type(client, spectrum[0].dtype)?,
                    signal,
                    window,
                    spectrum,
                    batch,
                    frames,
                })
            }
            _ => Err(Error::Arrays(format!(
                "{framing:?} does not join shapes {shapes:?}"
            ))),
        }
    }

    fn transform(&self, kind: FourierKind, direction: Direction, rows: &Rows) -> Transform {
        let Framing { len, scale, .. } = self.framing;
        let (axes, types) = (
            [FourierAxis { dim: 2, len }],
            [self.spectrum[0].dtype, self.compute],
        );
        let stage = Stage {
            reads_frames: direction == Direction::Forward,
            ..Stage::new((kind, direction), &axes, scale, types)
        };
        Transform::new(self.client, &stage, rows)
    }

    /// From a row and a frame on, with the frame and then the row as its batch axes.
    fn spectrum_views(&self, row: usize, frame: usize) -> [View; 2] {
        self.spectrum.each_ref().map(|part| {
            let mut view = View::new(part, &[Some(1), Some(0)], &[2]);
            view.start = frame * view.row_strides[0] + row * view.row_strides[1];
            view
        })
    }

    fn window_view(&self) -> [View; 1] {
        [View::new(self.window, &[None, None], &[0])]
    }

    /// The frames that lie wholly inside the signal.
    fn inner_frames(&self) -> Range<usize> {
        let Framing { len, hop, pad, .. } = self.framing;
        let room = (self.signal.shape()[1] + pad).checked_sub(len);
        let end = room.map_or(0, |room| self.frames.min(room / hop + 1));
        pad.div_ceil(hop).min(end)..end
    }

    fn analyse(&self, frames: Range<usize>, are_inner: bool) -> Result<(), Error> {
        let Framing {
            len,
            hop,
            pad,
            interior_weight,
            ..
        } = self.framing;
        let rows = Rows::with_extents(&[frames.len(), self.batch], [1; 2]);
        let kind = FourierKind::RealToComplex { interior_weight };
        let transform = self.transform(kind, Direction::Forward, &rows);

        let mut signal = View::new(self.signal, &[None, Some(0)], &[1]);
        let span = if are_inner {
            let stride = signal.axes[0].stride;
            signal.start = (frames.start * hop - pad) * stride;
            // Only a lone frame can overflow here, and it never takes the step.
            signal.row_strides[0] = hop.saturating_mul(stride);
            signal.axes[0].len = len;
            Span::default()
        } else {
            Span {
                // Bluestein's convolution reads past a frame, where a NaN would survive the window.
                bounds: transform.is_padded().then_some((0, len)),
                ..self.signal_span(0, frames.start)
            }
        };
        let window = self.window_view();
        let windowed = Weighted {
            samples: Memory::of(slice::from_ref(&signal)).with_span(span),
            weights: Memory::of(&window).with_span(self.window_span()),
        };
        let bins = self.spectrum_views(0, frames.start);
        transform.run(self.client, &rows, windowed, Memory::of(&bins), None)
    }

    /// The position in a frame of the window's first tap.
    fn window_start(&self) -> usize {
        (self.framing.len - self.window.shape()[0]) / 2
    }

    fn window_span(&self) -> Span {
        Span {
            start: -(self.window_start() as isize),
            ..Span::default()
        }
    }

    /// For frames from `first` on, which batch axis `axis` counts.
    fn signal_span(&self, axis: usize, first: usize) -> Span {
        let Framing {
            hop, pad, reflect, ..
        } = self.framing;
        Span {
            start: (first * hop) as isize - pad as isize,
            hops: Some((axis, hop as isize)),
            ends: if reflect {
                Ends::Reflected
            } else {
                Ends::Zeros
            },
            ..Span::default()
        }
    }
}
