//! A real signal's spectrum times a response, and the gradients of that.

use super::fourier::{RoundTrip, round_trip, sizes};
use super::sum::sum_rows;
use super::{Array, Builder, array::broadcast, rows::Rows};
use crate::op::{Filter, Operand};
use crate::recipe::{Flow, Gain, Memory};
use crate::tile::{Algebra, Trip};

pub fn lower(builder: &mut Builder, form: Filter, output: Operand, operands: [&[Array]; 3]) {
    let [signal, response, result] = broadcast(operands, form.dim);
    match output {
        Operand::Result => filter(builder, form, [&signal, &response, &result], false),
        Operand::Signal => filter(builder, form, [&result, &response, &signal], true),
        Operand::Weights => response_gradient(builder, form, [&signal, &result, &response]),
    }
}

/// Takes `input` there and back, with the response or its conjugate. Rows that fall on one row of
/// the output are summed.
fn filter(
    builder: &mut Builder,
    Filter { dim, len }: Filter,
    [input, response, output]: [&[Array]; 3],
    conjugate: bool,
) {
    let mut rows = Rows::with_others(input, output, response, &[dim]);
    let kept = rows
        .repeat_in(&output[0])
        .then(|| rows.sort_repeats_last(&output[0]));
    let passes = passes(builder, Trip::Round, len, &input[0], &rows);
    let (output_len, compute) = (output[0].shape[dim], input[0].element.compute());
    let mut sink = match kept {
        None => rows.view(&output[0]),
        Some(_) => rows.scratch(builder, output_len, compute, 1),
    };
    let gain = Gain {
        conjugate,
        ..Gain::uniform(1.0 / len as f64)
    };
    let flow = Flow::Filter(
        passes.signal(&rows.view(&input[0])),
        passes.spectrum(Memory::of(&rows.views(response)), gain),
        passes.signal(&sink),
    );
    passes.launch(builder, &rows, flow, None);

    let Some(kept) = kept else { return };
    // In scratch memory the summed axes count on from the first of them.
    let terms = rows.truncated(kept, rows.extents()[kept..].iter().product());
    sink.row_strides.truncate(kept + 1);
    let ends = [&sink, &terms.view(&output[0])].map(Memory::from);
    sum_rows(builder, &terms, output_len, ends, compute);
}

/// The gradient's spectrum times the conjugate of the signal's, summed over the rows that share a
/// response.
fn response_gradient(
    builder: &mut Builder,
    Filter { dim, len }: Filter,
    [signal, gradient, response]: [&[Array]; 3],
) {
    let mut rows = Rows::with_others(signal, gradient, response, &[dim]);
    let kept = rows.sort_repeats_last(&response[0]);
    let passes = passes(builder, Trip::Product, len, &signal[0], &rows);
    let bins = len / 2 + 1;
    // An interior bin also stands for its conjugate.
    let gain = Gain {
        edge: 1.0 / len as f64,
        interior: 2.0 / len as f64,
        conjugate: true,
    };
    let signals = [signal, gradient].map(|parts| passes.signal(&rows.view(&parts[0])));
    let (rows, products) = passes.products(builder, (&rows, kept), signals, (bins, Some(gain)));
    let ends = [products, Memory::of(&rows.views(response))];
    sum_rows(builder, &rows, bins, ends, signal[0].element.compute());
}

fn passes(builder: &Builder, trip: Trip, len: usize, signal: &Array, rows: &Rows) -> RoundTrip {
    let compute = signal.element.compute();
    let request = round_trip(
        Algebra::RealFourier,
        trip,
        len,
        sizes(signal.element, compute),
        rows,
    );
    RoundTrip::new(builder, request, compute, rows.count())
}
