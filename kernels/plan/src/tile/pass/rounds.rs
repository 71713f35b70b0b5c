//! The rounds of a pass, and where their factors lie in its table.

use super::{Context, Outer, Side};
use crate::tile::{Algebra, Factor, FactorIndex, Round};

impl Context<'_> {
    /// The rounds, and the length of the table that their factors share.
    pub(super) fn rounds(&self, outer: &[Outer], signal: &Side) -> (Vec<Round>, usize) {
        let digits = &self.shape().digits;
        let mut table_len = 0;
        let mut rounds = Vec::new();
        for (index, digit) in digits.iter().enumerate() {
            let mut factors = Vec::new();
            for (place, outer) in outer.iter().enumerate() {
                if let Some(frequency) = outer.frequency {
                    factors.push(Factor::new(
                        FactorIndex::Outer(place),
                        outer.extent,
                        frequency,
                    ));
                }
            }

            // Counted as the spectrum is laid out, so neighbouring units read neighbouring entries.
            let mut earlier: Vec<_> = (0..index)
                .filter(|&i| digits[i].axis == digit.axis)
                .collect();
            if self.request.order().is_in_place() {
                earlier.reverse();
            }
            let (mut form, mut extent) = (vec![0; digits.len() + 1], 1);
            for other in earlier {
                form[other + 1] = extent;
                extent *= digits[other].radix;
            }
            factors.push(Factor::new(
                FactorIndex::Tile(form),
                extent,
                self.above(self.index),
            ));

            let merged =
                factors.len() > 1 && Factor::row_len(&factors) <= self.request.merged_twiddles();
            for term in factors.chunks_mut(if merged { usize::MAX } else { 1 }) {
                table_len += self.lay_out(term, table_len) * (digit.radix - 1);
            }
            if self.request.gives_positions() {
                factors = positions(outer, signal);
                let stack = |axis| Factor::new(FactorIndex::Row(axis), 1, 0);
                factors.extend(self.request.stack_axis().map(stack));
            }

            let pairs = 1 + usize::from(self.is_packed() && digit.axis == 0);
            rounds.push(Round {
                radix: digit.radix,
                kept: digit.kept,
                axis: digit.axis,
                len: self.request.lens[digit.axis],
                stride: signal.local[digit.axis][index + 1] * signal.spacing * pairs,
                factors,
                merged,
                twisted: self.request.algebra == Algebra::TwistedFourier,
                joins_turns: self.request.gives_positions(),
            });
        }
        (rounds, table_len)
    }

    /// Places the rows of `term` at `offset`, and returns their length. The factor that changes from
    /// one unit to the next comes first: an outer one, where a tile's columns run through it.
    fn lay_out(&self, term: &mut [Factor], offset: usize) -> usize {
        let place = |weight, factor: &mut Factor| {
            (factor.offset, factor.weight) = (offset, weight);
            weight * factor.extent
        };
        match self.reorders() {
            true => term.iter_mut().fold(1, place),
            false => term.iter_mut().rev().fold(1, place),
        }
    }
}

/// Factors whose terms add up to a block's position along the main axis.
fn positions(outer: &[Outer], signal: &Side) -> Vec<Factor> {
    let of_line = |(place, digit): (usize, &Outer)| {
        Factor::new(FactorIndex::Outer(place), digit.extent, digit.position)
    };
    let own = Factor::new(
        FactorIndex::Tile(signal.local[0].clone()),
        signal.extent,
        signal.spacing,
    );
    outer.iter().enumerate().map(of_line).chain([own]).collect()
}
