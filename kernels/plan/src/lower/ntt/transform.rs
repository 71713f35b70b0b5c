//! The passes of a number-theoretic transform or product.

use std::sync::Arc;

use super::Words;
use crate::field::{self, reverse_bits};
use crate::lower::chains::{self, Between};
use crate::lower::{Array, Builder};
use crate::op::{ExactOp, Limb, NttMap};
use crate::recipe::{
    Addend, Buffer, Constant, ElementWork, Finish, LimbTable, Limbs, NttFlow, NttWork, Step, Table,
    View, ViewAxis,
};
use crate::tile::{Algebra, Launches, Plan, Request, TileLimit, Trip};

pub fn transform(builder: &mut Builder, map: &NttMap, inputs: &[Array], output: &Array) {
    let operands = Words::new(inputs, output, Some(map.dim), map.limb_dim);
    launch(builder, map, operands, Ending::Plain);
}

/// How a transform meets its output.
pub(super) enum Ending {
    Plain,
    /// A forward transform of residues that lie in the output, whose last pass adds to them.
    InPlaceWith(Addend),
}

pub(super) fn launch(builder: &mut Builder, map: &NttMap, mut operands: Words, ending: Ending) {
    let limbs = Limbs {
        each: match map.op {
            ExactOp::Forward => split_into_cosets(builder, map, &mut operands),
            _ => map.ntt.limbs.clone(),
        },
        in_pairs: map.ntt.in_pairs,
    };
    // A product's spectra never reach memory, so their order is free.
    let bit_reversed = map.ntt.bit_reversed && map.op != ExactOp::Multiply;
    let mut passes = NttPasses {
        plan: builder.smooth_plan(&request(builder, (map, bit_reversed), &operands, &limbs)),
        operands: &operands,
        limbs,
        bit_reversed,
        ending,
        steps: Vec::new(),
    };
    if map.op == ExactOp::Pointwise {
        let (points, table) = (
            passes.plan.passes[0].table_len,
            passes.table(builder, 0, false),
        );
        return builder.push(operands.elementwise(ElementWork::Pairs { points }, table));
    }

    let (Words { inputs, output, .. }, last) = (&operands, passes.plan.passes.len() - 1);
    let scratch = (last > 0 && !bit_reversed).then(|| scratch(builder, &operands));
    let between = scratch.as_ref().unwrap_or(output);
    match map.op {
        ExactOp::Forward => {
            let partial = passes.lazily(builder, 0..last, NttFlow::Forward, [&inputs[0], between]);
            passes.push(
                builder,
                last,
                (NttFlow::Forward, Finish::Reduced),
                &[partial],
                output,
            );
        }
        ExactOp::Inverse => {
            let indices = (1..=last).rev();
            let partial = passes.lazily(builder, indices, NttFlow::Backward, [&inputs[0], between]);
            let finish = Finish::Scaled(Constant::Scale);
            passes.push(builder, 0, (NttFlow::Backward, finish), &[partial], output);
        }
        _ => {
            let a = passes.lazily(builder, 0..last, NttFlow::Forward, [&inputs[0], output]);
            let b = passes.lazily(builder, 0..last, NttFlow::Forward, [&inputs[1], between]);
            let finish = Finish::Scaled(Constant::ProductScale);
            if last == 0 {
                passes.push(builder, 0, (NttFlow::Product, finish), &[a, b], output);
            } else {
                passes.push(
                    builder,
                    last,
                    (NttFlow::Product, Finish::Lazy),
                    &[a, b],
                    output,
                );
                passes.lazily(builder, (1..last).rev(), NttFlow::Backward, [output; 2]);
                passes.push(builder, 0, (NttFlow::Backward, finish), &[output], output);
            }
        }
    }
    let Between { chain, .. } =
        Between::array(builder, (&passes.plan, last + 1), &operands.rows, output);
    chains::launch(builder, passes.steps, chain);
}

/// The first stages of a padded input only copy it. Without them the transform is several shorter
/// ones, each on a coset of the points, which run as limbs. Returns those limbs.
fn split_into_cosets(builder: &Builder, map: &NttMap, operands: &mut Words) -> Arc<[Limb]> {
    let (ntt, ViewAxis { stride, len }) = (&map.ntt, operands.output.axes[0]);
    let padding = len / operands.inputs[0].axes[0].len.next_power_of_two();
    let cosets = padding.min(builder.profile.ntt.max_cosets);
    let writes_runs =
        ntt.bit_reversed || operands.rows.neighbours[1] >= builder.profile.ntt.coset_neighbours;
    if cosets < 2 || !writes_runs || map.limb_dim.is_some() || ntt.in_pairs {
        return ntt.limbs.clone();
    }
    let (whole, part) = (ntt.limbs[0], len / cosets);
    let steps = if ntt.bit_reversed {
        [1, part]
    } else {
        [cosets, 1]
    };
    let axis = |(step, len)| ViewAxis {
        stride: stride * step,
        len,
    };
    operands.output.axes = steps.into_iter().zip([part, cosets]).map(axis).collect();
    operands.inputs[0].axes[1].len = cosets;
    let coset = |index| Limb {
        root: field::pow(whole.root, cosets as u64, whole.modulus),
        shift: whole.point(match ntt.bit_reversed {
            true => reverse_bits(index, cosets),
            false => index,
        }),
        ..whole
    };
    (0..cosets).map(coset).collect()
}

fn request(
    builder: &Builder,
    (map, bit_reversed): (&NttMap, bool),
    Words { rows, output, .. }: &Words,
    limbs: &Limbs,
) -> Request {
    let (rules, [input, results]) = (builder.profile.ntt, rows.neighbours);
    let (trip, neighbours) = match map.op {
        ExactOp::Forward | ExactOp::Pointwise => (Trip::OneWay, [input, results]),
        ExactOp::Inverse => (Trip::OneWay, [results, input]),
        ExactOp::Multiply => (Trip::Product, [rows.interleaving(); 2]),
    };
    let len = output.axes[0].len;
    let (bytes, element_bytes) = (
        limbs.arithmetic().word().size(),
        output.binding.element.size(),
    );
    let columns = rows
        .interleaving()
        .min(builder.profile.geometry.sector_bytes / element_bytes);
    let whole_bytes = (len * columns * bytes) << u32::from(trip == Trip::Product);
    let (radix, tile_bytes) = match whole_bytes <= rules.whole_tile_bytes {
        true => (rules.whole_block_bytes / bytes, rules.whole_tile_bytes),
        false => (rules.part_radix, rules.part_tile_bytes),
    };
    // Few rows do not repay long tables. Every level of an RNS then has one plan, and shares its roots.
    let sharing = match map.limb_dim.is_some() && rows.count() < rules.merging_rows {
        true => rules.typical_limbs,
        false => limbs.each.len(),
    };
    let algebra = Algebra::Ntt {
        bit_reversed,
        merged_twiddles: (rules.merged_twiddles / sharing).max(rules.part_radix.pow(2)),
    };
    Request {
        trip,
        neighbours,
        is_backward: map.op == ExactOp::Inverse,
        launches: match () {
            _ if limbs.in_pairs => Launches::Single(None),
            // A chain's grid has one layer, and here its passes meet in the output.
            _ if bit_reversed && limbs.each.len() == 1 => Launches::MayChain,
            _ => Launches::Separate,
        },
        limit: Some(TileLimit {
            radix,
            values: tile_bytes / bytes,
        }),
        ..Request::new(algebra, &[len], [bytes, element_bytes])
    }
}

/// Scratch memory for what the output's view holds.
fn scratch(builder: &mut Builder, Words { rows, output, .. }: &Words) -> View {
    let (len, limbs, word) = (
        output.axes[0].len,
        output.axes[1].len,
        output.binding.element,
    );
    let stride = rows.count() * len;
    let buffer = builder.buffer(Buffer::Scratch(limbs * stride * word.size()));
    let mut view = rows.dense_view(buffer, len, word, 1);
    view.axes.push(ViewAxis { stride, len: limbs });
    view
}

/// What the passes of one operation share.
struct NttPasses<'a> {
    plan: Arc<Plan>,
    operands: &'a Words,
    limbs: Limbs,
    bit_reversed: bool,
    ending: Ending,
    /// The passes so far, in running order.
    steps: Vec<Step<NttWork>>,
}

impl NttPasses<'_> {
    /// Runs each pass into `sink`, the first from `source`, and returns where the data then is.
    fn lazily<'v>(
        &mut self,
        builder: &mut Builder,
        indices: impl Iterator<Item = usize>,
        flow: NttFlow,
        [source, sink]: [&'v View; 2],
    ) -> &'v View {
        indices.fold(source, |source, index| {
            self.push(builder, index, (flow, Finish::Lazy), &[source], sink);
            sink
        })
    }

    fn push(
        &mut self,
        builder: &mut Builder,
        index: usize,
        (flow, finish): (NttFlow, Finish),
        sources: &[&View],
        sink: &View,
    ) {
        let are_inverse: &[bool] = match flow {
            NttFlow::Forward => &[false],
            NttFlow::Backward => &[true],
            NttFlow::Product => &[false, false, true],
        };
        let table = |&is_inverse: &bool| self.table(builder, index, is_inverse);
        let (reads_integers, addend) = match &self.ending {
            Ending::Plain => (self.operands.inputs.contains(sources[0]), None),
            Ending::InPlaceWith(addend) => {
                (false, (finish != Finish::Lazy).then(|| addend.clone()))
            }
        };
        let work = NttWork {
            flow,
            inputs: sources.iter().copied().cloned().collect(),
            integers: reads_integers.then_some(self.operands.integers),
            addend,
            tables: are_inverse.iter().map(table).collect(),
            bit_reversed: self.bit_reversed,
            in_pairs: self.limbs.in_pairs,
            finish,
            output: sink.clone(),
        };
        let (pass, rows) = (
            self.plan.passes[index].clone(),
            self.operands.rows.extents(),
        );
        self.steps.push(Step { pass, rows, work });
    }

    fn table(&self, builder: &mut Builder, index: usize, is_inverse: bool) -> LimbTable {
        let pass = &self.plan.passes[index];
        LimbTable {
            buffer: builder.table(Table::Roots {
                pass: pass.clone(),
                limbs: self.limbs.clone(),
                bit_reversed: self.bit_reversed,
                is_inverse,
            }),
            arithmetic: self.limbs.arithmetic(),
            limbs: self.limbs.each.len(),
            entries: self.limbs.entries(pass),
            slots: Default::default(),
        }
    }
}
