//! Convolutions of real signals; see [`plan::Convolution`] for the method.

use std::sync::Arc;

use cubecl::{prelude::*, std::tensor::TensorHandle};

use super::{
    ends::{Gain, Signal, Spectrum},
    pass::{Between, Passes},
};
use crate::{
    Error,
    io::{Ends, Samples},
    launch::{
        cache::prepare,
        check_len,
        convolution::{Factor, Operands},
        element_bytes,
        memory::{Gated, Memory, Span, Sums},
        prepared::{Prepared, Tables},
        rows::Rows,
        sum::{PartialSums, sum_rows},
        view::View,
    },
    plan::{self, Request, Segments},
};

/// output\[t\] = Σ kernel\[j\]·signal\[t + `offset` - j\] along `dim`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConvolutionSpec {
    /// The other axes broadcast, and are summed over where only the output has length 1.
    pub dim: usize,
    /// Where the output starts in the full convolution.
    pub offset: isize,
    /// The signal's index is taken modulo this, and must stay within one period of its ends.
    pub period: Option<usize>,
    /// Whether the kernel is taken backwards.
    pub reversed_kernel: bool,
    /// Whether the output is written backwards.
    pub reversed_output: bool,
}

struct Job<'a> {
    client: &'a Client,
    lens: plan::Convolution,
    period: usize,
    compute: ElemType,
    signal: &'a Factor,
    kernel: &'a Factor,
    output: &'a Factor,
}

/// Writes the convolution of `signal` and `kernel` to `output`. Each is an array, which a gate of its
/// shape may follow. That multiplies the array as it is read or written.
pub fn convolve(
    client: &Client,
    spec: &ConvolutionSpec,
    signal: &[TensorHandle],
    kernel: &[TensorHandle],
    output: &[TensorHandle],
) -> Result<(), Error> {
    let Operands {
        mut signal,
        mut kernel,
        mut output,
        mut lens,
        compute,
    } = Operands::new(client, spec, [signal, kernel, output])?;
    // An output at the start of the full convolution leaves the upper halves idle more often.
    if !lens.periodic && lens.offset > 0 && lens.reversed().offset == 0 {
        lens = lens.reversed();
        for operand in [&mut signal, &mut kernel, &mut output] {
            operand.reversed ^= true;
        }
    }
    let job = Job {
        client,
        lens,
        period: spec.period.unwrap_or(0),
        compute,
        signal: &signal,
        kernel: &kernel,
        output: &output,
    };

    let (signal, kernel, output) = (&signal.parts, &kernel.parts, &output.parts);
    let rows = Rows::with_others(signal, output, kernel, &[spec.dim])?;
    if rows.count() == 0 {
        return Ok(());
    }
    let has_short_output = 4 * lens.output <= lens.kernel;
    match rows.repeat_in(&output[0]) || has_short_output {
        true => job.sum_spectra(Rows::with_others(signal, kernel, output, &[spec.dim])?),
        false => job.filter_signal(rows),
    }
}

impl Job<'_> {
    /// Stores the kernel's spectrum, and takes each segment of the signal there and back.
    fn filter_signal(&self, mut rows: Rows) -> Result<(), Error> {
        let segments = self.lens.by_output();
        let hop = segments.hop as isize;
        let axis = (segments.count > 1).then(|| rows.insert_axis(0, segments.count));
        let [signal, kernel, output] = self.views(&rows);
        let prepared = self.prepare(&rows, segments, false)?;
        let passes = Passes::new(
            self.client,
            &rows,
            &prepared,
            self.compute,
            [&signal, &kernel, &output].into_iter().flatten(),
        )?;

        let kernel_rows = rows.distinct_in(&kernel);
        let response = [kernel_rows.scratch(self.client, segments.len / 2, self.compute, 2)];
        passes.for_fewer(&kernel_rows).forward(
            self.kernel_end(&kernel, segments, None),
            Between::Array(&response),
            normalised(&response, segments),
        );
        passes.filter(
            self.signal_end(&signal, segments, axis.map(|axis| (axis, hop))),
            Spectrum::scratch(&response),
            Between::NewMemory,
            self.output_end(&output, segments, axis),
        );
        Ok(())
    }

    /// Adds up the products of both operands' spectra, and takes the sums back.
    fn sum_spectra(&self, mut rows: Rows) -> Result<(), Error> {
        let segments = self.lens.by_kernel();
        let (hop, half) = (segments.hop as isize, segments.len / 2);
        let kept = rows.sort_repeats_last(&self.output.parts[0]);
        let axis = (segments.count > 1).then(|| rows.insert_axis(kept, segments.count));
        let [signal, kernel, _] = self.views(&rows);
        let output_rows = rows.truncated(kept, 1);
        let output = output_rows.views(&self.output.parts);
        let prepared = self.prepare(&rows, segments, true)?;
        let passes = Passes::new(
            self.client,
            &rows,
            &prepared,
            self.compute,
            [&signal, &kernel, &output].into_iter().flatten(),
        )?;

        let partial = PartialSums::new(self.client, &rows, kept, half, self.compute)?;
        passes.add_products(
            [
                self.signal_end(&signal, segments, axis.map(|axis| (axis, -hop))),
                self.kernel_end(&kernel, segments, axis),
            ],
            false,
            [&rows, &partial.rows],
            Spectrum::plain(Sums(partial.memory())),
        );
        let sums = if partial.rows.count() == output_rows.count() {
            [partial.view]
        } else {
            let sums = [output_rows.scratch(self.client, half, self.compute, 2)];
            sum_rows(
                self.client,
                &partial.rows,
                half,
                partial.memory(),
                Memory::of(&sums),
                self.compute,
            )?;
            sums
        };
        passes.for_fewer(&output_rows).backward(
            normalised(&sums, segments),
            Between::Array(&sums),
            self.output_end(&output, segments, None),
        );
        Ok(())
    }

    fn views(&self, rows: &Rows) -> [Vec<View>; 3] {
        [self.signal, self.kernel, self.output].map(|operand| rows.views(&operand.parts))
    }

    fn prepare(
        &self,
        rows: &Rows,
        segments: Segments,
        holds_two: bool,
    ) -> Result<Arc<Prepared>, Error> {
        check_len(segments.len / 2)?;
        let neighbours = rows.input_neighbours.max(rows.output_neighbours);
        let request = Request {
            lens: vec![segments.len / 2],
            spectrum: plan::Spectrum::Unstored,
            value_bytes: 2 * self.compute.size(),
            element_bytes: element_bytes(self.signal.parts[0].dtype, self.compute),
            signal_neighbours: neighbours,
            spectrum_neighbours: neighbours,
            twisted: true,
            may_chain: !holds_two,
            holds_two,
            ..Request::default()
        };
        Ok(prepare(self.client, request, Tables::Fourier(self.compute))
            .expect("fast lengths have plans"))
    }

    fn signal_end<'v>(
        &self,
        views: &'v [View],
        segments: Segments,
        hops: Option<(usize, isize)>,
    ) -> Signal<'v, Gated<'v>> {
        let span = Span {
            start: segments.start,
            hops,
            ends: if self.lens.periodic {
                Ends::Periodic
            } else {
                Ends::Zeros
            },
            period: self.period,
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
    fn kernel_end<'v>(
        &self,
        views: &'v [View],
        segments: Segments,
        axis: Option<usize>,
    ) -> Signal<'v, Gated<'v>> {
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
    fn output_end<'v>(
        &self,
        views: &'v [View],
        segments: Segments,
        axis: Option<usize>,
    ) -> Signal<'v, Gated<'v>> {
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
fn halves(views: &[View], span: Span, end: usize, segments: Segments) -> Signal<'_, Gated<'_>> {
    let (half, lower) = (segments.len / 2, Signal::plain(Gated::of(views, span)));
    match end <= half {
        true => lower,
        false => Signal {
            samples: Samples::Halves(half),
            reach: Some(segments.len),
            ..lower
        },
    }
}

/// A spectrum in scratch memory that carries the scale of the way back.
fn normalised(views: &[View], segments: Segments) -> Spectrum<Memory<'_>> {
    Spectrum {
        gain: Some(Gain::uniform(2.0 / segments.len as f64)),
        ..Spectrum::scratch(views)
    }
}
