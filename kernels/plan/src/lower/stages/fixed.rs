//! Hadamard and zeta transforms of floats.

use std::{slice, sync::Arc};

use super::{StagePasses, request};
use crate::lower::{Array, Builder, array::broadcast, rows::Rows};
use crate::op::{Base, HadamardShape, Rule};
use crate::recipe::{Binding, DenseProduct, FixedRule, Reals, Table};
use crate::tile::Algebra;

/// The largest order of a base whose rows fit the masks that a tile's round takes.
const MAX_TILE_ORDER: usize = u32::BITS as usize;

/// `scale` times the same map of each block along `dim`: `base` ⊗ the stages of `rule`.
pub struct Blocks {
    pub dim: usize,
    /// The length of a block: a power of two times the base's order.
    pub len: usize,
    pub rule: Rule,
    pub base: Option<Base>,
    pub scale: f64,
}

/// Factors along the transformed axis, in an array whose other axes have length 1.
#[derive(Clone, Copy)]
pub struct Diagonal<'a> {
    pub factors: &'a Array,
    /// Whether they multiply the output, rather than the input.
    pub is_last: bool,
}

impl Blocks {
    pub fn hadamard(dim: usize, shape: &HadamardShape, scale: f64) -> Self {
        Self {
            dim,
            len: shape.block,
            rule: Rule::Hadamard,
            base: shape.base.clone(),
            scale,
        }
    }

    pub fn lower(
        &self,
        builder: &mut Builder,
        input: &Array,
        diagonal: Option<Diagonal>,
        output: &Array,
    ) {
        let (dim, order) = (self.dim, self.base.as_ref().map_or(1, |base| base.order));
        // The axis becomes three: the block, the base's index, and the index of the stages.
        let extents = [output.shape[dim] / self.len, order, self.len / order];
        let factors = diagonal.map_or(&[][..], |diagonal| slice::from_ref(diagonal.factors));
        let arrays = broadcast(
            [slice::from_ref(input), factors, slice::from_ref(output)],
            dim,
        );
        let [input, factors, output] =
            arrays.map(|parts| Vec::from_iter(parts.iter().map(|part| part.split(dim, extents))));
        let is_last = diagonal.is_some_and(|diagonal| diagonal.is_last);
        let stages = |builder: &mut Builder, input: &[Array], output: &[Array], base| {
            self.try_stages(builder, [input, output, &factors], is_last, base)
        };

        let suits_a_tile = order <= MAX_TILE_ORDER && (order.is_multiple_of(4) || order <= 2);
        if suits_a_tile && stages(builder, &input, &output, self.base.as_ref()) {
            return;
        }
        let base = self.base.as_ref().expect("a power of two has a plan");
        // The diagonal belongs to the stages' load or store, so they take the end that has it.
        let between = [builder.scratch(output[0].element.compute(), &output[0].shape)];
        if is_last {
            dense_product(builder, base, dim + 1, &input, &between);
            stages(builder, &between, &output, None);
        } else {
            stages(builder, &input, &between, None);
            dense_product(builder, base, dim + 1, &between, &output);
        }
    }

    /// Launches the stages, with `base` in the same tile if there is one. False if no tile holds both.
    fn try_stages(
        &self,
        builder: &mut Builder,
        [input, output, factors]: [&[Array]; 3],
        is_last: bool,
        base: Option<&Base>,
    ) -> bool {
        let dims = &[self.dim + 2, self.dim + 1][..1 + usize::from(base.is_some())];
        let rows = Rows::with_others(input, output, factors, dims);
        let mut views = rows.views(&[input, output, factors].concat());
        // One half-precision number in each access would leave the memory bus half idle.
        if input[0].element.size() == 2 {
            let pairs = views.iter().map(|view| view.in_pairs(view.axes[0].len));
            views = pairs.collect::<Option<_>>().unwrap_or(views);
        }
        let compute = output[0].element.compute();
        let request = request(Algebra::Sums, &rows, &views[0], compute);
        let plan = match base {
            Some(_) => builder.plan(&request),
            None => Some(builder.smooth_plan(&request)),
        };
        let Some(plan) = plan else { return false };

        let [mut source, mut sink] = [&views[0], &views[1]].map(Reals::plain);
        sink.scale = Some(self.scale);
        if is_last { &mut sink } else { &mut source }.diagonal = views.get(2).cloned();
        let passes = StagePasses {
            plan,
            rows: &rows,
            algebra: FixedRule {
                rule: self.rule,
                residues: None,
                base: base.map(masks),
            },
            compute,
            ascending: false,
        };
        passes.launch(builder, source, sink);
        true
    }
}

/// The rows of `base`, as [`FixedRule::base`] holds them.
fn masks(base: &Base) -> Arc<[u32]> {
    let bit = |row, column| u32::from(base.is_negative(row, column)) << column;
    let mask = |row| (0..base.order).map(|column| bit(row, column)).sum();
    (0..base.order).map(mask).collect()
}

/// `base` times `input` along `dim`.
fn dense_product(
    builder: &mut Builder,
    base: &Base,
    dim: usize,
    input: &[Array],
    output: &[Array],
) {
    let (rows, element) = (
        Rows::new(input, output, &[dim]),
        output[0].element.compute(),
    );
    let signs = builder.table(Table::Signs {
        base: base.clone(),
        pitch: DenseProduct::pitch(base.order),
        element,
    });
    builder.push(DenseProduct {
        input: rows.view(&input[0]),
        signs: Binding::new(signs, element, 4),
        order: base.order,
        output: rows.view(&output[0]),
        rows: rows.extents(),
    });
}
