//! Stages and products on integers that wrap, or modulo an odd number.

use std::slice;

use super::{StagePasses, request};
use crate::field;
use crate::lower::{Array, Builder, rows::Rows};
use crate::op::Rule;
use crate::recipe::{FixedRule, RankedProduct, Reals, Residues};
use crate::tile::Algebra;

/// The stages of `rule` along `dim`.
pub fn exact(
    builder: &mut Builder,
    (dim, rule): (usize, Rule),
    modulus: Option<u64>,
    input: &Array,
    output: &Array,
) {
    let rows = Rows::new(slice::from_ref(input), slice::from_ref(output), &[dim]);
    let [source, sink] = [input, output].map(|array| Reals::plain(&rows.view(&array.words())));
    let compute = output.element.word();
    let passes = StagePasses {
        plan: builder.smooth_plan(&request(Algebra::Sums, &rows, &source.view, compute)),
        rows: &rows,
        algebra: FixedRule {
            rule,
            residues: residues(modulus, output),
            base: None,
        },
        compute,
        ascending: false,
    };
    passes.launch(builder, source, sink);
}

/// `scale`·a·b, or along `ranks` the truncated product `scale`·Σ a\[i\]·b\[r - i\].
pub fn ranked_product(
    builder: &mut Builder,
    (scale, ranks): (u64, Option<usize>),
    modulus: Option<u64>,
    inputs: &[Array],
    output: &Array,
) {
    let rows = Rows::new(inputs, slice::from_ref(output), ranks.as_slice());
    let view = |array: &Array| rows.view(&array.words());
    let bits = 8 * output.element.size() as u32;
    // Each of the two Montgomery products divides by 2^bits.
    let lifted = |modulus| field::shifted(field::shifted(scale, bits, modulus), bits, modulus);
    builder.push(Box::new(RankedProduct {
        inputs: [view(&inputs[0]), view(&inputs[1])],
        residues: residues(modulus, output),
        inverse: modulus.map_or(0, field::word_inverse),
        scale: modulus.map_or(scale, lifted),
        output: view(output),
        rows: rows.extents(),
    }));
}

fn residues(modulus: Option<u64>, array: &Array) -> Option<Residues> {
    let integers = array.element;
    modulus.map(|modulus| Residues { modulus, integers })
}
