//! The gradients of learned stages.

use std::sync::Arc;

use super::{StagePasses, learned::Butterfly};
use crate::lower::{Array, Builder, chains, rows::Rows, sum::sum_rows};
use crate::op::StageMap;
use crate::recipe::{Binding, LearnedGradient, Matrices, Memory, Reals, View};
use crate::tile::{Launches, Pass, Plan, Request, TileLimit};

/// From the signal, the weights and the output's gradient, to the gradients of the first two.
pub fn gradients(builder: &mut Builder, map: &StageMap, inputs: &[Array], outputs: &[Array]) {
    // With the stack as the faster axis, a cube can keep to its stacks from row to row.
    let butterfly = Butterfly::new(map, &inputs[1], 0);
    let (mut rows, [input, output, gradient]) =
        butterfly.arrange([&inputs[0], &outputs[0], &inputs[2]]);
    let mut plan = plan(builder, butterfly.request(&rows, &input));
    if plan.passes.len() > 1 {
        // A cube keeps its place along the axis from row to row, so lines must count along it first.
        rows.neighbours = [1; 2];
        plan = self::plan(builder, butterfly.request(&rows, &input));
    }
    let passes = butterfly.passes(builder, plan, &rows);
    let (order, len) = (passes.in_order(), input.axes[0].len);

    // The input of each later pass is made again, and then gives its place to its own gradient.
    let mut sources = vec![input];
    for (index, pass) in order[..order.len() - 1].iter().enumerate() {
        sources.push(rows.scratch(builder, len, passes.compute, 1));
        let ends = [&sources[index], &sources[index + 1]].map(Reals::plain);
        chains::launch(builder, vec![passes.step(pass.clone(), ends, false)], None);
    }
    for (index, pass) in order.into_iter().enumerate().rev() {
        let result = if index == 0 { &output } else { &sources[index] };
        let views = [
            &sources[index],
            sources.get(index + 1).unwrap_or(&gradient),
            result,
        ];
        backward_pass(builder, &butterfly, (&passes, pass), views, &outputs[1]);
    }
}

/// A plan whose tiles leave registers for the gradients.
fn plan(builder: &Builder, request: Request) -> Arc<Plan> {
    let limit = TileLimit {
        radix: LearnedGradient::RADIX,
        values: builder.profile.tiles.gradient_tile_bytes / request.value_bytes,
    };
    builder.smooth_plan(&Request {
        limit: Some(limit),
        launches: Launches::Separate,
        ..request
    })
}

/// From the pass's input and its output's gradient, to its input's gradient and its stages' part
/// of `weights_gradient`, which is dense.
fn backward_pass(
    builder: &mut Builder,
    butterfly: &Butterfly,
    (passes, pass): (&StagePasses<Matrices>, Arc<Pass>),
    [input, gradient, result]: [&View; 3],
    weights_gradient: &Array,
) {
    let (map, extents, compute) = (butterfly.map, passes.rows.extents(), passes.compute);
    let (per_row, columns) = (pass.lines_per_row(), pass.tile.columns);
    let wanted = builder.profile.sums.gradient_values / pass.lens[0];
    let wanted = wanted.min(pass.lines(&extents).next_power_of_two());
    let stacks = butterfly.stack_axis.map(|axis| extents[axis]);
    // The batch of the partial sums, whose last axis is then summed.
    let (resident_lines, parts) = match stacks {
        Some(count) => {
            let parts = (wanted / (count * per_row)).clamp(1, extents[1]);
            (parts * count * per_row, vec![count, parts])
        }
        None if map.per_pair => {
            let lines = wanted.max(per_row).max(columns);
            (lines, vec![lines / per_row])
        }
        None => (
            wanted.max(columns),
            vec![wanted.div_ceil(columns) * pass.tile.units],
        ),
    };
    let (stages, all_stages) = (
        LearnedGradient::stages(&pass),
        pass.signal.extent.ilog2() as usize,
    );
    let stage_numbers = 4 * passes.algebra.pairs(&pass);
    let (part_rows, numbers) = (Rows::with_extents(&parts), stage_numbers * stages.len());
    let partial = part_rows.scratch(builder, numbers, compute, 1);
    builder.push(Box::new(LearnedGradient {
        pass,
        rows: extents,
        input: input.clone(),
        gradient: gradient.clone(),
        result: result.clone(),
        partial: Binding {
            width: 4,
            ..partial.binding
        },
        matrices: passes.algebra,
        resident_lines,
        stacks,
        map,
        ascending: passes.ascending,
    }));

    let first_step = if map.decreasing {
        all_stages - stages.end
    } else {
        stages.start
    };
    let binding = Binding::new(weights_gradient.buffer, weights_gradient.element, 1);
    let stack_strides = vec![stage_numbers * all_stages; parts.len() - 1];
    let sums = View {
        start: stage_numbers * first_step,
        ..View::dense(binding, stack_strides, numbers)
    };
    sum_rows(
        builder,
        &part_rows,
        numbers,
        [&partial, &sums].map(Memory::from),
        compute,
    );
}
