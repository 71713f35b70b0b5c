//! A convolution as a direct sum, for a short kernel or a short output.
//!
//! A short kernel slides along the signal. A short output, such as that kernel's gradient, is a few
//! long sums. Both add only the terms that exist, so a NaN reaches no other value.

use super::{Convolving, Gated};
use crate::Element;
use crate::lower::{Builder, rows::Rows, sum::sum_rows};
use crate::recipe::{Beyond, DirectSum, DirectTile, Grid, Memory, Span};

/// The longest that the short operand may be. Registers and shared memory hold it for each row.
const MAX_SHORT_LEN: usize = 32;
/// With fewer units along a row, the samples that two stretches share would outweigh their own.
const MIN_LANES: usize = 8;
/// The fewest terms that repay a partial sum of their own.
const MIN_TERMS: usize = 4;
/// The most terms that one unit adds in turn, while memory allows. More would lose accuracy.
const MAX_TERMS: usize = 64;

pub fn lower(builder: &mut Builder, operands: &Convolving) {
    let &Convolving {
        lens,
        period,
        compute,
        ..
    } = operands;
    let ([signal, kernel, output], dims) = (operands.parts(), [operands.dim]);
    let mut rows = Rows::with_others(signal, output, kernel, &dims);
    let is_shared = rows.repeat_in(&output[0]);
    let slides = lens.kernel <= lens.output && !(is_shared && lens.output <= MAX_SHORT_LEN);
    if !slides {
        rows = Rows::with_others(signal, kernel, output, &dims);
    }
    let kept = rows.sort_repeats_last(&output[0]);
    let output_rows = rows.truncated(kept, 1);

    let interleaving = match slides && output_rows.count() == 1 {
        true => 1,
        false => rows.interleaving(),
    };
    let (long, short) = match slides {
        true => (lens.output, lens.kernel.max(16)),
        false => (lens.kernel, lens.output.max(4)),
    };
    let tile = tile(long, short, interleaving, compute);
    let stretches = long.div_ceil(tile.stretch());
    let [output_stretches, kernel_stretches] = if slides {
        [stretches, 1]
    } else {
        [1, stretches]
    };

    let rules = builder.profile.sums;
    let term_extents = [&rows.extents()[kept..], &[kernel_stretches]].concat();
    let busy_share = rows.count() * stretches / (rules.direct_cubes * tile.columns);
    let wanted = term_extents
        .iter()
        .product::<usize>()
        .div_ceil(busy_share.clamp(MIN_TERMS, MAX_TERMS));
    let room = rules.direct_values / (output_rows.count() * lens.output);
    let groups = wanted.min(room.max(1));
    let job_rows = rows.truncated(kept, groups);

    let signal_span = Span {
        ends: period.map_or(Beyond::Zeros, |_| Beyond::Periodic),
        period: period.unwrap_or(0),
        ..span(&operands.signal)
    };
    let sum = |output| DirectSum {
        slides,
        tile,
        signal: Memory::gated(&rows.views(signal), signal_span),
        kernel: Memory::gated(&rows.views(kernel), span(&operands.kernel)),
        output,
        job_extents: job_rows.extents(),
        term_extents,
        output_stretches,
        offset: lens.offset,
        period,
        compute,
    };
    let output = Memory::gated(&output_rows.views(output), span(&operands.output));
    if groups == 1 {
        return builder.push(Box::new(sum(output)));
    }
    let partial = Memory::from(&job_rows.scratch(builder, lens.output, compute, 1));
    builder.push(Box::new(sum(partial.clone())));
    sum_rows(builder, &job_rows, lens.output, [partial, output], compute);
}

/// For rows of `long` values, of which so many interleave.
fn tile(long: usize, short: usize, interleaving: usize, compute: Element) -> DirectTile {
    let lanes = long.div_ceil(4).next_power_of_two();
    let lanes = lanes.min(Grid::UNITS / interleaving).max(MIN_LANES);
    let is_roomy = compute.size() <= 4 && long >= 32 * lanes;
    DirectTile {
        lanes,
        columns: Grid::UNITS / lanes,
        turns: if is_roomy { 8 } else { 4 },
        short: short.next_power_of_two(),
        interleaved: interleaving > 1,
    }
}

fn span(gated: &Gated) -> Span {
    Span {
        reversed: gated.reversed,
        ..Span::default()
    }
}
