//! The two adjoints of the short-time Fourier transform.
//!
//! Frames overlap, and adding them in a fixed order takes a second launch. They wait for it a chunk
//! at a time, in a buffer of bounded size.

use std::{ops::Range, slice};

use cubecl::{prelude::*, std::tensor::TensorHandle};

use super::{Framing, Job, MAX_SAMPLES};
use crate::{
    Error,
    launch::{
        Direction, FourierKind, compute_type,
        memory::{Memory, Span, Weighted},
        overlap::{OverlapLaunch, overlap_add},
        rows::Rows,
        sum::sum_rows,
        view::View,
    },
    plan::Request,
};

/// The samples in a chunk of frames, unless a few times the frames that overlap are more.
const CHUNK_SAMPLES: usize = 1 << 24;

/// The adjoint of [`analyse`](super::analyse) in the signal: writes the windowed frames, added up, to `signal`.
pub fn synthesise(
    client: &Client,
    framing: &Framing,
    signal: &TensorHandle,
    window: &TensorHandle,
    spectrum: &[TensorHandle; 2],
) -> Result<(), Error> {
    let job = Job::new(client, framing, signal, window, spectrum)?;
    compute_type(client, signal.dtype)?;
    let (samples, window) = (signal.shape()[1], job.window_view());
    let (chunk_rows, chunk_frames) = job.chunk();
    let chunk_rows = chunk_rows.min(MAX_SAMPLES / samples);
    // The zeros after the last frame join the last chunk.
    let reached = samples.min((job.frames - 1) * framing.hop + framing.len);
    let chunk_samples = match chunk_frames == job.frames {
        true => samples,
        false => chunk_frames * framing.hop,
    };
    for rows in chunks(job.batch, chunk_rows) {
        let mut output = View::new(signal, &[Some(0)], &[1]);
        output.start = rows.start * output.row_strides[0];
        for mut part in chunks(reached, chunk_samples) {
            part.end = if part.end == reached {
                samples
            } else {
                part.end
            };
            let covering = job.frames_covering(&part);
            let frames = job.invert(&rows, &covering)?;
            let overlap = OverlapLaunch::new(
                rows.len(),
                part.start as u32,
                part.len() as u32,
                covering.start as u32,
                covering.end as u32,
                framing.len as u32,
                framing.hop as u32,
                framing.pad as u32,
                samples as u32 - 1,
                framing.reflect,
            );
            let arrays = [
                Memory::of(&frames),
                Memory::of(&window).with_span(job.window_span()),
                Memory::of(slice::from_ref(&output)),
            ];
            overlap_add(
                client,
                overlap,
                (rows.len() * part.len(), framing.len),
                arrays,
                job.compute,
            )?;
        }
    }
    Ok(())
}

/// The adjoint of [`analyse`](super::analyse) in the window: writes the sum of the frames times the signal to `window`.
pub fn window_gradient(
    client: &Client,
    framing: &Framing,
    signal: &TensorHandle,
    window: &TensorHandle,
    spectrum: &[TensorHandle; 2],
) -> Result<(), Error> {
    let job = Job::new(client, framing, signal, window, spectrum)?;
    let (taps, before) = (window.shape()[0], job.window_start());
    let (chunk_rows, chunk_frames) = job.chunk();
    let chunk_count = job.frames.div_ceil(chunk_frames);
    let partial_rows = Rows::with_extents(&[job.batch * chunk_count], [1; 2]);
    let partial = [partial_rows.scratch(client, taps, job.compute, 1)];
    for rows in chunks(job.batch, chunk_rows) {
        let mut signal = View::new(signal, &[Some(0), None], &[1]);
        signal.start = rows.start * signal.row_strides[0];
        for (index, part) in chunks(job.frames, chunk_frames).enumerate() {
            // The sum runs over the last batch axis.
            let mut frames = job.invert(&rows, &part)?;
            frames[0].row_strides.reverse();
            let mut span = job.signal_span(1, part.start);
            span.start += before as isize;
            let terms = Weighted {
                samples: Memory::of(slice::from_ref(&signal)).with_span(span),
                weights: Memory::of(&frames).with_span(Span {
                    start: before as isize,
                    ..Span::default()
                }),
            };
            let sums = [View {
                start: (index * job.batch + rows.start) * taps,
                ..partial[0].clone()
            }];
            let chunk = Rows::with_extents(&[rows.len(), part.len()], [1; 2]);
            sum_rows(client, &chunk, taps, terms, Memory::of(&sums), job.compute)?;
        }
    }
    sum_rows(
        client,
        &partial_rows,
        taps,
        Memory::of(&partial),
        Memory::of(&job.window_view()),
        job.compute,
    )
}

fn chunks(len: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..len)
        .step_by(size)
        .map(move |start| start..len.min(start + size))
}

impl Job<'_> {
    /// Some frames of some rows, from the spectrum, before the window.
    fn invert(&self, rows: &Range<usize>, frames: &Range<usize>) -> Result<[View; 1], Error> {
        let bins = self.spectrum_views(rows.start, frames.start);
        let [frame_stride, bin_stride] = [bins[0].row_strides[0], bins[0].axes[0].stride];
        let neighbours = match (1..bin_stride).contains(&frame_stride) {
            true => Request::round_neighbours(self.frames),
            false => 1,
        };
        let extents = [frames.len().max(1), rows.len()];
        let samples = [Rows::with_extents(&extents, [1; 2]).scratch(
            self.client,
            self.framing.len,
            self.compute,
            1,
        )];
        if !frames.is_empty() {
            let kind = FourierKind::ComplexToReal {
                interior_weight: self.framing.interior_weight,
            };
            let chunk = Rows::with_extents(&extents, [neighbours, 1]);
            let transform = self.transform(kind, Direction::Inverse, &chunk);
            transform.run(
                self.client,
                &chunk,
                Memory::of(&bins),
                Memory::of(&samples),
                None,
            )?;
        }
        Ok(samples)
    }

    /// The rows and the frames in a chunk: whole rows, or a part of one.
    fn chunk(&self) -> (usize, usize) {
        let Framing { len, hop, .. } = self.framing;
        let frames = (CHUNK_SAMPLES / len).max(4 * len.div_ceil(hop));
        ((frames / self.frames).max(1), frames.min(self.frames))
    }

    /// The frames that add to `samples`, or to their mirror images.
    fn frames_covering(&self, samples: &Range<usize>) -> Range<usize> {
        let Framing {
            len,
            hop,
            pad,
            reflect,
            ..
        } = self.framing;
        let first = match reflect && samples.start <= pad {
            true => 0,
            false => (samples.start + pad + 1).saturating_sub(len).div_ceil(hop),
        };
        let end = match reflect && samples.end + pad >= self.signal.shape()[1] {
            true => self.frames,
            false => self.frames.min((samples.end - 1 + pad) / hop + 1),
        };
        first.min(end)..end
    }
}
