//! Maps of one array of residues, and sums along an axis.

use std::{slice, sync::Arc};

use super::{Words, factors_table, moduli_table};
use crate::lower::{Array, Builder};
use crate::op::UnaryOp;
use crate::recipe::{ResidueSum, Unary, UnaryWork};

/// One unit adds up to this many terms, rather than leave them to a second launch.
const MAX_UNSPLIT_TERMS: usize = 64;
/// The fewest terms that repay a partial sum of their own.
const MIN_TERMS: usize = 16;
/// Where terms are neighbours in memory, this many units read them side by side.
const ADJACENT_UNITS: usize = 32;

/// The primes, and the axis whose index picks one.
type Moduli<'a> = (&'a Arc<[u64]>, Option<usize>);

pub fn unary(
    builder: &mut Builder,
    op: &UnaryOp,
    (moduli, limb_dim): Moduli,
    input: &[Array],
    output: &Array,
) {
    let (moduli, mut affine, mut dim) = (moduli.clone(), [0; 2], None);
    let (work, table) = match op {
        UnaryOp::Scale(factors) => (UnaryWork::Scale, factors_table(builder, moduli, factors)),
        UnaryOp::Power(exponents) => {
            let entries = exponents.iter().map(|&exponent| [exponent, 0]).collect();
            (UnaryWork::Power, moduli_table(builder, moduli, entries))
        }
        UnaryOp::Permute(map) => {
            (affine, dim) = ([map.step, map.offset], Some(map.dim));
            let work = UnaryWork::Permute {
                has_signs: map.has_signs,
                bit_reversed: map.bit_reversed,
            };
            (work, moduli_table(builder, moduli, Vec::new()))
        }
    };
    let operands = Words::new(input, output, dim, limb_dim).with_table(table);
    builder.push(Box::new(Unary {
        work,
        affine,
        operands,
    }));
}

/// The sum of one input along `dim`, or of the products of two.
pub fn sum(builder: &mut Builder, dim: usize, limbs: Moduli, inputs: &[Array], output: &Array) {
    let (moduli, limb_dim) = limbs;
    let mut words = Words::new(inputs, output, Some(dim), limb_dim);
    let (terms, sums) = (inputs[0].shape[dim], words.rows.count() * moduli.len());
    let least = if words.rows.neighbours[0] > 1 {
        1
    } else {
        ADJACENT_UNITS
    };
    let groups = (builder.profile.ntt.summing_units / sums)
        .max(least)
        .min(terms / MIN_TERMS);
    let partial = (terms > MAX_UNSPLIT_TERMS && groups > 1).then(|| {
        let mut shape = output.shape.clone();
        shape[dim] = groups;
        builder.scratch(output.element, &shape)
    });
    if let Some(partial) = &partial {
        words = Words::new(inputs, partial, Some(dim), limb_dim);
    }
    let table = moduli_table(builder, moduli.clone(), Vec::new());
    builder.push(Box::new(ResidueSum(words.with_table(table))));
    if let Some(partial) = &partial {
        sum(builder, dim, limbs, slice::from_ref(partial), output);
    }
}
