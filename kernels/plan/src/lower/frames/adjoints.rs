//! The two adjoints of the short-time Fourier transform.
//!
//! The frames wait in a buffer of bounded size, a chunk at a time, for a second launch that adds them in
//! a fixed order. The signal takes this way if it is small, or if [one kernel](super::synthesis) cannot hold
//! them.

use std::ops::Range;

use super::{Division, Stft};
use crate::lower::{Builder, fourier::Fft, rows::Rows, sum::sum_rows};
use crate::op::limits::MAX_SAMPLES;
use crate::op::{Direction, Frames, Transform};
use crate::recipe::{Memory, OverlapAdd, Span, Stored, View};
use crate::tile::Request;

impl Stft<'_> {
    /// The adjoint in the signal: the windowed frames, added up.
    pub(super) fn synthesise(&self, builder: &mut Builder, division: Division) {
        if !self.is_small(builder)
            && builder.try_push(|builder| self.synthesis_of_spectra(builder, division))
        {
            return;
        }
        let (Frames { len, hop, .. }, samples) = (self.form, self.signal.shape[1]);
        let (chunk_rows, chunk_frames) = self.chunk(builder);
        // The kernel numbers the samples of a chunk in 32 bits.
        let chunk_rows = chunk_rows.min(MAX_SAMPLES / samples);
        let reached = samples.min((self.frames - 1) * hop + len);
        let chunk_samples = match chunk_frames == self.frames {
            true => samples,
            false => chunk_frames * hop,
        };
        for rows in chunks(self.batch, chunk_rows) {
            let mut output = self.signal.view(&[Some(0)], &[1]);
            output.start = rows.start * output.row_strides[0];
            for mut part in chunks(reached, chunk_samples) {
                // The zeros after the last frame join the last chunk.
                if part.end == reached {
                    part.end = samples;
                }
                let frame_range = self.frames_covering(&part);
                let frames = Memory::from(&self.invert(builder, &rows, &frame_range));
                builder.push(Box::new(OverlapAdd {
                    form: self.form,
                    frames,
                    frame_range,
                    window: self.centred_window().into(),
                    output: division.output(&output),
                    divides: matches!(division, Division::InKernel).then_some(self.window.shape[0]),
                    samples: part,
                    rows: rows.len(),
                    compute: self.compute,
                }));
            }
        }
    }

    /// The adjoint in the window: the sum of the frames times the signal.
    pub(super) fn window_gradient(&self, builder: &mut Builder) {
        let taps = self.window.shape[0];
        let (chunk_rows, chunk_frames) = self.chunk(builder);
        let partial_rows = Rows::with_extents(&[self.batch * self.frames.div_ceil(chunk_frames)]);
        let partial = partial_rows.scratch(builder, taps, self.compute, 1);
        let under_window = Span {
            start: self.window_start(),
            ..Span::default()
        };
        for rows in chunks(self.batch, chunk_rows) {
            let mut signal = self.signal.view(&[Some(0), None], &[1]);
            signal.start = rows.start * signal.row_strides[0];
            for (index, part) in chunks(self.frames, chunk_frames).enumerate() {
                // The sum runs over the last batch axis.
                let mut frames = self.invert(builder, &rows, &part);
                frames.row_strides.reverse();
                let mut span = self.signal_span(1, part.start);
                span.start += self.window_start();
                let samples = Stored::spanning(&signal, span);
                let terms = Memory::weighted(samples, Stored::spanning(&frames, under_window));
                let sums = View {
                    start: (index * self.batch + rows.start) * taps,
                    ..partial.clone()
                };
                let chunk = Rows::with_extents(&[rows.len(), part.len()]);
                sum_rows(
                    builder,
                    &chunk,
                    taps,
                    [terms, Memory::from(&sums)],
                    self.compute,
                );
            }
        }
        let ends = [&partial, &self.window_view()].map(Memory::from);
        sum_rows(builder, &partial_rows, taps, ends, self.compute);
    }

    /// Some frames of some rows, from the spectrum, before the window.
    fn invert(&self, builder: &mut Builder, rows: &Range<usize>, frames: &Range<usize>) -> View {
        let chunk = Rows::with_extents(&[frames.len().max(1), rows.len()]);
        let samples = chunk.scratch(builder, self.form.len, self.compute, 1);
        if frames.is_empty() {
            return samples;
        }
        let bins = self.spectrum_views(rows.start, frames.start);
        let (fft, chunk) = self.inverse(chunk, &bins);
        fft.launch(builder, &chunk, |_| {
            [Memory::of(&bins).into(), (&samples).into()]
        });
        samples
    }

    /// The way back from `bins`, and `rows` as it takes them.
    pub(super) fn inverse(&self, rows: Rows, bins: &[View]) -> (Fft, Rows) {
        let interleaving = match (1..bins[0].axes[0].stride).contains(&bins[0].row_strides[0]) {
            true => Request::round_neighbours(self.frames),
            false => 1,
        };
        let rows = rows.with_neighbours([interleaving, 1]);
        let fft = self.fft(Transform::ComplexToReal {
            direction: Direction::Inverse,
            interior_weight: self.form.interior_weight,
        });
        (fft, rows)
    }

    /// The rows and the frames in a chunk: whole rows, or a part of one. It holds a few times the
    /// frames that overlap, so that few frames are made twice.
    fn chunk(&self, builder: &Builder) -> (usize, usize) {
        let Frames { len, hop, .. } = self.form;
        let frames = (builder.profile.signals.chunk_samples / len).max(4 * len.div_ceil(hop));
        ((frames / self.frames).max(1), frames.min(self.frames))
    }

    /// The frames that add to `samples`, or to their mirror images.
    fn frames_covering(&self, samples: &Range<usize>) -> Range<usize> {
        let Frames {
            len,
            hop,
            pad,
            reflect,
            ..
        } = self.form;
        let first = match reflect && samples.start <= pad {
            true => 0,
            false => (samples.start + pad + 1).saturating_sub(len).div_ceil(hop),
        };
        let end = match reflect && samples.end + pad >= self.signal.shape[1] {
            true => self.frames,
            false => self.frames.min((samples.end - 1 + pad) / hop + 1),
        };
        first.min(end)..end
    }
}

fn chunks(len: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    let starts = (0..len).step_by(size);
    starts.map(move |start| start..len.min(start + size))
}
