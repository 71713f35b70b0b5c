//! A real signal's spectrum times a response, and the gradients of that.

use super::fourier::{FourierPasses, round_trip, sizes};
use super::sum::{PartialSums, sum_rows};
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
    let output_len = output[0].shape[dim];
    let mut sink = match kept {
        None => rows.view(&output[0]),
        Some(_) => rows.scratch(builder, output_len, passes.compute, 1),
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
    sum_rows(builder, &terms, output_len, ends, passes.compute);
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
    let partial = PartialSums::new(builder, &rows, kept, bins, passes.compute);
    // An interior bin also stands for its conjugate.
    let gain = Gain {
        interior: 2.0 / len as f64,
        ..Gain::uniform(1.0 / len as f64)
    };
    let signals = [signal, gradient].map(|parts| passes.signal(&rows.view(&parts[0])));
    let sums = passes.spectrum(partial.accumulator(), gain);
    passes.add_products(builder, &rows, (signals, true), (&partial, sums));
    let ends = [
        Memory::from(&partial.view),
        Memory::of(&partial.rows.views(response)),
    ];
    sum_rows(builder, &partial.rows, bins, ends, passes.compute);
}

fn passes(builder: &Builder, trip: Trip, len: usize, signal: &Array, rows: &Rows) -> FourierPasses {
    let compute = signal.element.compute();
    let sizes = sizes(signal.element, compute);
    FourierPasses::smooth(
        builder,
        round_trip(Algebra::RealFourier, trip, len, sizes, rows),
        compute,
    )
}
