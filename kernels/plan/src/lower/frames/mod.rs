//! The short-time Fourier transform, whose framing, padding and window are loads.

mod adjoints;
mod inverse;
mod powers;
mod synthesis;

use std::ops::Range;

pub use inverse::{envelope, istft};
pub use powers::{power_gradient, powers};

use self::inverse::Division;
use super::{Array, Builder, fourier::Fft, rows::Rows};
use crate::Element;
use crate::op::{Direction, Frames, Operand, Transform};
use crate::recipe::{Beyond, Memory, Span, Stored, View};
use crate::tile::SignalMemory;

/// The three arrays of [`Frames`].
struct Stft<'a> {
    form: Frames,
    /// The type of the spectrum.
    element: Element,
    compute: Element,
    signal: &'a Array,
    window: &'a Array,
    spectrum: &'a [Array],
    batch: usize,
    frames: usize,
}

pub fn lower(builder: &mut Builder, form: Frames, output: Operand, operands: [&[Array]; 3]) {
    let stft = Stft::new(form, operands);
    match output {
        Operand::Result => stft.analyse(builder),
        Operand::Signal => stft.synthesise(builder, Division::None),
        Operand::Weights => stft.window_gradient(builder),
    }
}

impl<'a> Stft<'a> {
    fn new(form: Frames, [signal, window, spectrum]: [&'a [Array]; 3]) -> Self {
        Self {
            form,
            element: spectrum[0].element,
            compute: spectrum[0].element.compute(),
            signal: &signal[0],
            window: &window[0],
            spectrum,
            batch: spectrum[0].shape[0],
            frames: spectrum[0].shape[1],
        }
    }

    /// Every frame of every row.
    fn rows(&self) -> Rows {
        Rows::with_extents(&[self.frames, self.batch])
    }

    /// Whether the frames are few enough for the general kernel, which adds up none of them.
    fn is_small(&self, builder: &Builder) -> bool {
        self.forward().is_general(builder, &self.rows())
    }

    fn analyse(&self, builder: &mut Builder) {
        let Some(inner) = self.many_inner_frames(builder) else {
            return self.forward().launch(builder, &self.rows(), |bounds| {
                [
                    self.windowed_frames(0, bounds),
                    Memory::of(&self.spectrum_views(0, 0)),
                ]
                .map(Into::into)
            });
        };
        let parts = [
            (0..inner.start, false),
            (inner.end..self.frames, false),
            (inner, true),
        ];
        for (frames, are_inner) in parts {
            if !frames.is_empty() {
                self.analyse_frames(builder, frames, are_inner);
            }
        }
    }

    /// The frames that lie wholly inside the signal, if they are enough to be worth loads of their own.
    fn many_inner_frames(&self, builder: &Builder) -> Option<Range<usize>> {
        let Frames { len, hop, pad, .. } = self.form;
        let room = (self.signal.shape[1] + pad).checked_sub(len);
        let end = room.map_or(0, |room| self.frames.min(room / hop + 1));
        let inner = pad.div_ceil(hop).min(end)..end;
        (self.batch * inner.len() * len >= builder.profile.signals.split_samples).then_some(inner)
    }

    fn analyse_frames(&self, builder: &mut Builder, frames: Range<usize>, are_inner: bool) {
        let rows = Rows::with_extents(&[frames.len(), self.batch]);
        let fft = self.forward().plan(builder, &rows);
        let windowed = match are_inner {
            true => self.windowed_inner_frames(frames.start),
            false => self.windowed_frames(frames.start, fft.bounds()),
        };
        let bins = Memory::of(&self.spectrum_views(0, frames.start));
        fft.launch(builder, &rows, [windowed.into(), bins.into()]);
    }

    /// The frames from `first` on. Without `bounds`, a NaN past a frame's end would survive the zeros
    /// of the window in a transform that reads further.
    fn windowed_frames(&self, first: usize, bounds: Option<(usize, usize)>) -> Memory {
        let span = Span {
            bounds,
            ..self.signal_span(0, first)
        };
        let signal = self.signal.view(&[None, Some(0)], &[1]);
        Memory::weighted(Stored::spanning(&signal, span), self.centred_window())
    }

    /// The same for frames that need no padding, as a plain view.
    fn windowed_inner_frames(&self, first: usize) -> Memory {
        let Frames { len, hop, pad, .. } = self.form;
        let mut signal = self.signal.view(&[None, Some(0)], &[1]);
        let stride = signal.axes[0].stride;
        signal.start = (first * hop - pad) * stride;
        // Only a lone frame can overflow here, and it never takes the step.
        signal.row_strides[0] = hop.saturating_mul(stride);
        signal.axes[0].len = len;
        Memory::weighted(Stored::new(&[signal]), self.centred_window())
    }

    fn forward(&self) -> Fft {
        Fft {
            signal_memory: SignalMemory::Frames,
            ..self.fft(Transform::RealToComplex {
                direction: Direction::Forward,
                interior_weight: self.form.interior_weight,
            })
        }
    }

    fn fft(&self, transform: Transform) -> Fft {
        let types = [self.element, self.compute];
        Fft::new(transform, self.form.len, self.form.scale, types)
    }

    /// From a row and a frame on, with the frame and then the row as the batch axes.
    fn spectrum_views(&self, row: usize, frame: usize) -> Vec<View> {
        let view = |part: &Array| {
            let mut view = part.view(&[Some(1), Some(0)], &[2]);
            view.start = frame * view.row_strides[0] + row * view.row_strides[1];
            view
        };
        self.spectrum.iter().map(view).collect()
    }

    fn window_view(&self) -> View {
        self.window.view(&[None, None], &[0])
    }

    /// The position in a frame of the window's first tap.
    fn window_start(&self) -> isize {
        (self.form.len - self.window.shape[0]) as isize / 2
    }

    /// The window, padded to a frame's length.
    fn centred_window(&self) -> Stored {
        let span = Span {
            start: -self.window_start(),
            ..Span::default()
        };
        Stored::spanning(&self.window_view(), span)
    }

    /// For frames from `first` on, which batch axis `axis` counts.
    fn signal_span(&self, axis: usize, first: usize) -> Span {
        let Frames {
            hop, pad, reflect, ..
        } = self.form;
        Span {
            start: (first * hop) as isize - pad as isize,
            hops: Some((axis, hop as isize)),
            ends: if reflect {
                Beyond::Reflected
            } else {
                Beyond::Zeros
            },
            ..Span::default()
        }
    }
}
