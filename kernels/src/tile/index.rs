//! Evaluating a distribution's forms in a unit.

use butterfly_plan::tile::{Distribution, LinearForm};
use cubecl::prelude::*;

/// `form` at the first value of this unit's block. A unit with no block at this turn repeats
/// another, so that its reads stay in bounds.
#[cube]
pub fn evaluate(
    #[comptime] distribution: &Distribution,
    #[comptime] form: &LinearForm,
    #[comptime] turn: usize,
) -> u32 {
    let first = comptime![turn * distribution.units];
    let unit = if comptime![distribution.has_idle_units] {
        min(UNIT_POS_X, comptime![distribution.units as u32 - 1])
    } else {
        UNIT_POS_X
    };
    if comptime![distribution.is_separable(form, turn)] {
        sum_terms(unit, distribution, form) + comptime![distribution.evaluate(form, first) as u32]
    } else {
        let block = min(
            unit + first as u32,
            comptime![distribution.blocks() as u32 - 1],
        );
        sum_terms(block, distribution, form)
    }
}

/// Whether this unit has a block at this turn.
#[cube]
pub fn has_block(#[comptime] distribution: &Distribution, #[comptime] turn: usize) -> bool {
    if comptime![distribution.has_idle_units || distribution.is_ragged(turn)] {
        UNIT_POS_X
            < comptime![
                distribution
                    .units
                    .min(distribution.blocks() - turn * distribution.units) as u32
            ]
    } else {
        true.runtime()
    }
}

#[cube]
#[allow(clippy::needless_range_loop, reason = "only ranges unroll")]
fn sum_terms(
    block: u32,
    #[comptime] distribution: &Distribution,
    #[comptime] form: &LinearForm,
) -> u32 {
    let terms = comptime![distribution.terms(form)];
    let mut sum = ComptimeCell::<u32>::new(0u32);
    #[unroll]
    for index in 0..terms.len() {
        let term = comptime![terms[index]];
        let digits = block / term.divisor as u32 % term.extent as u32;
        sum.store(sum.read() + digits * term.weight as u32);
    }
    sum.read()
}
