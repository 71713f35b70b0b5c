//! Evaluating a layout's forms in a unit.

use cubecl::prelude::*;

use crate::plan::{Form, Layout};

/// `form` at the first value of this unit's block. A unit with no block at this turn repeats
/// another, so that its reads stay in bounds.
#[cube]
pub fn evaluate(
    #[comptime] layout: &Layout,
    #[comptime] form: &Form,
    #[comptime] turn: usize,
) -> u32 {
    let first = comptime![turn * layout.units];
    let unit = if comptime![layout.has_idle_units] {
        min(UNIT_POS_X, comptime![layout.units as u32 - 1])
    } else {
        UNIT_POS_X
    };
    if comptime![layout.is_separable(form, turn)] {
        sum_terms(unit, layout, form) + comptime![layout.evaluate(form, first) as u32]
    } else {
        let block = min(unit + first as u32, comptime![layout.blocks() as u32 - 1]);
        sum_terms(block, layout, form)
    }
}

/// Whether this unit has a block at this turn.
#[cube]
pub fn has_block(#[comptime] layout: &Layout, #[comptime] turn: usize) -> bool {
    if comptime![layout.has_idle_units || layout.is_ragged(turn)] {
        UNIT_POS_X < comptime![layout.units.min(layout.blocks() - turn * layout.units) as u32]
    } else {
        true.runtime()
    }
}

#[cube]
#[allow(clippy::needless_range_loop, reason = "only ranges unroll")]
fn sum_terms(block: u32, #[comptime] layout: &Layout, #[comptime] form: &Form) -> u32 {
    let terms = comptime![layout.terms(form)];
    let mut sum = ComptimeCell::<u32>::new(0u32);
    #[unroll]
    for index in 0..terms.len() {
        let term = comptime![terms[index]];
        let digits = block / term.divisor as u32 % term.extent as u32;
        sum.store(sum.read() + digits * term.weight as u32);
    }
    sum.read()
}
