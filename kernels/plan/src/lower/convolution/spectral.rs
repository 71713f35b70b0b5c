//! A convolution as a product of spectra, in the [`Segments`] that cost the least.

use super::Convolving;
use super::segments::{BlockLens, Lens, Segments};
use crate::lower::fourier::{FourierPasses, RoundTrip, round_trip, sizes};
use crate::lower::{Builder, general::General, rows::Rows, sum::sum_rows};
use crate::recipe::{Beyond, Flow, Gain, Memory, Samples, Signal, Span, Spectrum, View};
use crate::tile::{Algebra, Request, Trip};

pub fn lower(builder: &mut Builder, mut operands: Convolving) {
    // An output at the start of the full convolution more often leaves a transform's upper half
    // empty, which then needs no loads.
    let lens = operands.lens;
    if !lens.periodic && lens.offset > 0 && lens.reversed().offset == 0 {
        operands.lens = lens.reversed();
        for factor in [
            &mut operands.signal,
            &mut operands.kernel,
            &mut operands.output,
        ] {
            factor.reversed ^= true;
        }
    }
    let ([signal, kernel, output], dims) = (operands.parts(), [operands.dim]);
    let rows = Rows::with_others(signal, output, kernel, &dims);
    let has_short_output = 4 * lens.output <= lens.kernel;
    match rows.repeat_in(&output[0]) || has_short_output {
        true => operands.sum_spectra(builder, Rows::with_others(signal, kernel, output, &dims)),
        false => operands.overlap_save(builder, rows),
    }
}

impl Convolving {
    /// Stores the kernel's spectrum, and takes each segment of the signal there and back.
    fn overlap_save(&self, builder: &mut Builder, mut rows: Rows) {
        let (segments, passes) = self.plan(builder, Trip::Round, &rows, Lens::by_output);
        let axis = (segments.count > 1).then(|| rows.insert_axis(0, segments.count));
        let [signal, kernel, output] = self.parts().map(|parts| rows.views(parts));

        let kernel_rows = rows.distinct_in(&kernel);
        let response = passes.scratch(builder, &kernel_rows, segments.len / 2);
        let flow = Flow::Forward(
            self.kernel_end(&kernel, segments, None),
            normalised(&response, segments),
        );
        passes.launch(builder, &kernel_rows, flow, Some(&response));
        let flow = Flow::Filter(
            self.signal_end(
                &signal,
                segments,
                axis.map(|axis| (axis, segments.hop as isize)),
            ),
            Spectrum::plain(response),
            self.output_end(&output, segments, axis),
        );
        passes.launch(builder, &rows, flow, None);
    }

    /// Adds up the products of both operands' spectra, and takes the sums back.
    fn sum_spectra(&self, builder: &mut Builder, mut rows: Rows) {
        let kept = rows.sort_repeats_last(&self.output.parts[0]);
        let (segments, passes) = self.plan(builder, Trip::Product, &rows, Lens::by_kernel);
        let (hop, half) = (segments.hop as isize, segments.len / 2);
        let axis = (segments.count > 1).then(|| rows.insert_axis(kept, segments.count));
        let [signal, kernel, _] = self.parts().map(|parts| rows.views(parts));

        let signals = [
            self.signal_end(&signal, segments, axis.map(|axis| (axis, -hop))),
            self.kernel_end(&kernel, segments, axis),
        ];
        let (terms, products) = passes.products(builder, (&rows, kept), signals, (half, None));
        let (output_rows, mut sums) = (rows.truncated(kept, 1), products.clone());
        if terms.count() > output_rows.count() || products.weights.is_some() {
            sums = passes.scratch(builder, &output_rows, half);
            sum_rows(
                builder,
                &terms,
                half,
                [products, sums.clone()],
                self.compute,
            );
        }
        let output = self.output_end(&output_rows.views(&self.output.parts), segments, None);
        let flow = Flow::Backward(normalised(&sums, segments), output);
        passes.launch(builder, &output_rows, flow, Some(&sums));
    }

    /// For segments of `len` real samples.
    fn request(&self, trip: Trip, len: usize, rows: &Rows) -> Request {
        let sizes = sizes(self.signal.parts[0].element, self.compute);
        round_trip(Algebra::TwistedFourier, trip, len / 2, sizes, rows)
    }

    /// The segments that `cut` gives, and their passes.
    fn plan(
        &self,
        builder: &Builder,
        trip: Trip,
        rows: &Rows,
        cut: fn(Lens, BlockLens) -> Segments,
    ) -> (Segments, RoundTrip) {
        let (profile, compute) = (builder.profile, self.compute);
        let lens = |longest_in_one_pass, longest| BlockLens {
            shortest: profile.signals.min_segment,
            longest_in_one_pass,
            longest,
        };
        // Segments of several passes would save a small call nothing, and need further kernels.
        let one_pass = 2 * General::tile(profile, compute).capacity;
        let segments = cut(self.lens, lens(one_pass, one_pass));
        let request = self.request(trip, segments.len, rows);
        if let Some(general) =
            RoundTrip::general(builder, &request, compute, rows.count() * segments.count)
        {
            return (segments, general);
        }
        let one_pass = (2 * request.capacity(profile)).min(profile.signals.max_segment);
        let segments = cut(self.lens, lens(one_pass, usize::MAX));
        let request = self.request(trip, segments.len, rows);
        (
            segments,
            RoundTrip::Own(FourierPasses::smooth(builder, request, compute)),
        )
    }

    fn signal_end(
        &self,
        views: &[View],
        segments: Segments,
        hops: Option<(usize, isize)>,
    ) -> Signal {
        let span = Span {
            start: segments.start,
            hops,
            ends: self.period.map_or(Beyond::Zeros, |_| Beyond::Periodic),
            period: self.period.unwrap_or(0),
            reversed: self.signal.reversed,
            bounds: None,
        };
        let end = match hops.is_some() || self.lens.periodic {
            true => segments.len,
            false => self.lens.signal.saturating_add_signed(-segments.start),
        };
        halves(views, span, end, segments)
    }

    /// `axis` counts the segments that the kernel is cut into, if it is.
    fn kernel_end(&self, views: &[View], segments: Segments, axis: Option<usize>) -> Signal {
        let span = Span {
            reversed: self.kernel.reversed,
            ..cut_up(0, segments, axis)
        };
        halves(
            views,
            span,
            axis.map_or(self.lens.kernel, |_| segments.hop),
            segments,
        )
    }

    /// `axis` counts the segments that the output is cut into, if it is.
    fn output_end(&self, views: &[View], segments: Segments, axis: Option<usize>) -> Signal {
        let span = Span {
            reversed: self.output.reversed,
            ..cut_up(segments.skip, segments, axis)
        };
        halves(views, span, segments.skip + self.lens.output, segments)
    }
}

/// The span of a row that lies at position `first`, a hop at a time if `axis` counts segments.
fn cut_up(first: usize, segments: Segments, axis: Option<usize>) -> Span {
    Span {
        start: -(first as isize),
        hops: axis.map(|axis| (axis, segments.hop as isize)),
        bounds: axis.map(|_| (first, segments.hop)),
        ..Span::default()
    }
}

/// Real samples at positions below `end`, as the two parts of half as many values.
fn halves(views: &[View], span: Span, end: usize, segments: Segments) -> Signal {
    let half = segments.len / 2;
    Signal {
        samples: if end <= half {
            Samples::Single
        } else {
            Samples::Halves(half)
        },
        ..Signal::plain(Memory::gated(views, span))
    }
}

/// A spectrum in scratch memory that carries the scale of the way back.
fn normalised(memory: &Memory, segments: Segments) -> Spectrum {
    Spectrum {
        gain: Some(Gain::uniform(2.0 / segments.len as f64)),
        ..Spectrum::plain(memory.clone())
    }
}
