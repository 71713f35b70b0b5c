//! The short-time transform and its two gradients, one frame at a time.
//!
//! The work is divided by the shapes alone, and sums are in f64 and in the order of the frames.

use std::iter::zip;
use std::ops::Range;

use butterfly_plan::op::{BilinearMap, Direction, Frames, Operand, Transform};
use ndarray::{Array2, Array3, ArrayD, ArrayView, ArrayView1, ArrayView2, ArrayView3, ArrayViewD};
use ndarray::{Dimension, s};
use rayon::prelude::*;

use crate::cpu::rows::Kernel;
use crate::cpu::threads::MIN_VALUES_PER_WORKER;
use crate::cpu::{Float, fourier};

/// The frames across the border of two segments of a signal are inverted for both. Segments of this
/// many frame lengths keep that to an eighth of the work.
const FRAMES_PER_SEGMENT: usize = 8;
/// The most partial sums of a window's gradient.
const MAX_PARTIAL_SUMS: usize = 64;

pub(super) fn frames<F: Float>(
    map: &BilinearMap,
    form: Frames,
    inputs: &[ArrayViewD<F>],
) -> Vec<ArrayD<F>> {
    if fourier::needs_f64::<F>(form.len) {
        return fourier::in_f64::<F, F, F>(inputs, |inputs| frames(map, form, inputs));
    }
    let (signal, result) = (map.shape(Operand::Signal), map.shape(Operand::Result));
    let framing = Framing {
        form,
        batch: signal[0],
        samples: signal[1],
        count: result[1],
        taps: map.shape(Operand::Weights)[0],
    };
    let window = |index: usize| Vec::from_iter(inputs[index].iter().copied());
    let spectra = || [ranked(&inputs[1]), ranked(&inputs[2])];
    match map.output {
        Operand::Result => framing.spectra(ranked(&inputs[0]), &window(1)),
        Operand::Signal => vec![framing.signal(&window(0), spectra())],
        Operand::Weights => vec![framing.window(ranked(&inputs[0]), spectra())],
    }
}

fn ranked<'a, F, D: Dimension>(view: &'a ArrayViewD<F>) -> ArrayView<'a, F, D> {
    let view = view.view().into_dimensionality();
    view.expect("the form fixes the rank")
}

struct Framing {
    form: Frames,
    batch: usize,
    samples: usize,
    /// The frames of each row.
    count: usize,
    taps: usize,
}

impl Framing {
    /// The part of a frame that lies under the window.
    fn windowed(&self) -> Range<usize> {
        let start = (self.form.len - self.taps) / 2;
        start..start + self.taps
    }

    /// The sample at `position` in the padded signal, unless a zero is there.
    fn source(&self, position: usize) -> Option<usize> {
        let last = self.samples - 1;
        match position.checked_sub(self.form.pad) {
            Some(index) if index <= last => Some(index),
            _ if !self.form.reflect => None,
            Some(index) => Some(2 * last - index),
            None => Some(self.form.pad - position),
        }
    }

    /// Reads the samples under the window of frame `index`, counting through all the rows.
    fn read<F: Float>(&self, signal: ArrayView2<F>, index: usize, values: &mut [F]) {
        let row = signal.row(index / self.count);
        let start = index % self.count * self.form.hop + self.windowed().start;
        let inside = start.checked_sub(self.form.pad).zip(row.as_slice());
        match inside.and_then(|(start, row)| row.get(start..start + self.taps)) {
            Some(samples) => values.copy_from_slice(samples),
            None => {
                for (value, position) in zip(values, start..) {
                    *value = self.source(position).map_or(F::zero(), |index| row[index]);
                }
            }
        }
    }

    fn spectra<F: Float>(&self, signal: ArrayView2<F>, window: &[F]) -> Vec<ArrayD<F>> {
        let Frames { len, scale, .. } = self.form;
        let transform = Transform::RealToComplex {
            direction: Direction::Forward,
            interior_weight: self.form.interior_weight,
        };
        let (bins, group) = (len / 2 + 1, MIN_VALUES_PER_WORKER.div_ceil(len));
        let mut parts = [(); 2].map(|_| Array3::zeros([self.batch, self.count, bins]));
        let [re, im] = parts.each_mut().map(|part| {
            let values = part.as_slice_mut().expect("a new array is contiguous");
            values.par_chunks_mut(group * bins)
        });
        re.zip(im).enumerate().for_each(|(task, (re, im))| {
            let mut kernel = fourier::from_real_kernel::<F, F>(len, &transform, scale);
            let mut frame = vec![F::zero(); len];
            let outputs = zip(re.chunks_mut(bins), im.chunks_mut(bins));
            for (index, (re, im)) in zip(task * group.., outputs) {
                let values = &mut frame[self.windowed()];
                self.read(signal, index, values);
                zip(values, window).for_each(|(value, &weight)| *value = *value * weight);
                kernel([&frame, &[]], [re, im]);
            }
        });
        parts.map(Array3::into_dyn).into()
    }

    fn signal<F: Float>(&self, window: &[F], spectra: [ArrayView3<F>; 2]) -> ArrayD<F> {
        let (pad, samples) = (self.form.pad, self.samples);
        if !self.form.reflect {
            return self
                .overlap_add(window, spectra, pad..pad + samples)
                .into_dyn();
        }
        let padded = self.overlap_add(window, spectra, 0..samples + 2 * pad);
        let mut signal = Array2::zeros([self.batch, samples]);
        for (mut row, padded) in zip(signal.rows_mut(), padded.rows()) {
            row.assign(&padded.slice(s![pad..pad + samples]));
            for position in (0..pad).chain(pad + samples..padded.len()) {
                let index = self.source(position).expect("the padding is mirrored");
                row[index] = row[index] + padded[position];
            }
        }
        signal.into_dyn()
    }

    /// The sum of the windowed frames, at these positions of the padded signal.
    fn overlap_add<F: Float>(
        &self,
        window: &[F],
        spectra: [ArrayView3<F>; 2],
        positions: Range<usize>,
    ) -> Array2<F> {
        let (hop, windowed) = (self.form.hop, self.windowed());
        let segment_len = MIN_VALUES_PER_WORKER.max(FRAMES_PER_SEGMENT * self.form.len);
        let fill = |row: usize, start: usize, segment: &mut [F]| {
            let end = start + segment.len();
            let first = (start + 1).saturating_sub(windowed.end).div_ceil(hop);
            let last = end.saturating_sub(windowed.start).div_ceil(hop);
            let mut inverse = Inverse::new(self, spectra);
            let mut sums = vec![0.0; segment.len()];
            for frame in first..last.min(self.count) {
                let at = frame * hop + windowed.start;
                let terms = zip(inverse.frame(row * self.count + frame), window);
                let terms = terms.skip(start.saturating_sub(at));
                for (sum, (&value, &weight)) in zip(&mut sums[at.saturating_sub(start)..], terms) {
                    *sum += (value * weight).widened();
                }
            }
            zip(segment, sums).for_each(|(value, sum)| *value = F::rounded(sum));
        };
        let mut output = Array2::zeros([self.batch, positions.len()]);
        let values = output.as_slice_mut().expect("a new array is contiguous");
        let rows = values.par_chunks_mut(positions.len()).enumerate();
        rows.for_each(|(row, values)| {
            let segments = values.par_chunks_mut(segment_len).enumerate();
            segments.for_each(|(i, segment)| fill(row, positions.start + i * segment_len, segment));
        });
        output
    }

    fn window<F: Float>(&self, signal: ArrayView2<F>, spectra: [ArrayView3<F>; 2]) -> ArrayD<F> {
        let total = self.batch * self.count;
        let least = MIN_VALUES_PER_WORKER.div_ceil(self.form.len);
        let group = total.div_ceil(MAX_PARTIAL_SUMS).max(least);
        let partial_sum = |start: usize| {
            let mut inverse = Inverse::new(self, spectra);
            let (mut samples, mut sums) = (vec![F::zero(); self.taps], vec![0.0; self.taps]);
            for index in start..total.min(start + group) {
                self.read(signal, index, &mut samples);
                for (sum, (&a, &b)) in zip(&mut sums, zip(&samples, inverse.frame(index))) {
                    *sum += (a * b).widened();
                }
            }
            sums
        };
        let starts = (0..total).into_par_iter().step_by(group);
        let partial_sums: Vec<Vec<f64>> = starts.map(partial_sum).collect();
        ArrayD::from_shape_fn(vec![self.taps], |tap| {
            F::rounded(partial_sums.iter().map(|sums| sums[tap[0]]).sum())
        })
    }
}

/// One thread's way from spectra back to frames: the adjoint of the form's transform.
struct Inverse<'a, F> {
    framing: &'a Framing,
    spectra: [ArrayView3<'a, F>; 2],
    kernel: Kernel<'a, F, F>,
    bins: [Vec<F>; 2],
    frame: Vec<F>,
}

impl<'a, F: Float> Inverse<'a, F> {
    fn new<'b: 'a>(framing: &'a Framing, spectra: [ArrayView3<'b, F>; 2]) -> Self {
        let Frames { len, scale, .. } = framing.form;
        let transform = Transform::ComplexToReal {
            direction: Direction::Inverse,
            interior_weight: framing.form.interior_weight,
        };
        Self {
            framing,
            spectra: spectra.map(ArrayView::reborrow),
            kernel: fourier::to_real_kernel::<F, F>(len, len, &transform, scale),
            bins: [(); 2].map(|_| vec![F::zero(); len / 2 + 1]),
            frame: vec![F::zero(); len],
        }
    }

    /// The values under the window of frame `index`, counting through all the rows.
    fn frame(&mut self, index: usize) -> &[F] {
        let (row, frame) = (index / self.framing.count, index % self.framing.count);
        for (bins, part) in zip(&mut self.bins, &self.spectra) {
            let spectrum: ArrayView1<F> = part.slice(s![row, frame, ..]);
            spectrum.assign_to(&mut bins[..]);
        }
        (self.kernel)([&self.bins[0], &self.bins[1]], [&mut self.frame, &mut []]);
        &self.frame[self.framing.windowed()]
    }
}
