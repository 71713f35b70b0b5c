//! Stages of learned 2×2 matrices.

use std::{slice, sync::Arc};

use super::{StagePasses, request};
use crate::lower::{Array, Builder, rows::Rows};
use crate::op::StageMap;
use crate::recipe::{Binding, Buffer, Matrices, MatrixTable, Reals, View};
use crate::tile::{Algebra, Launches, Plan, Request};

/// The inputs are the signal and the weights.
pub fn learned(builder: &mut Builder, map: &StageMap, inputs: &[Array], output: &Array) {
    // With the stack as the slower axis, the rows of a cube read the same matrices.
    let butterfly = Butterfly::new(map, &inputs[1], 1);
    let (rows, [input, output]) = butterfly.arrange([&inputs[0], output]);
    let plan = builder.smooth_plan(&butterfly.request(&rows, &input));
    let passes = butterfly.passes(builder, plan, &rows);
    passes.launch(builder, Reals::plain(&input), Reals::plain(&output));
}

/// A map with its weights.
pub struct Butterfly<'a> {
    pub map: StageMap,
    weights: &'a Array,
    /// If the rows are divided into stacks with weights of their own: the batch axis that counts
    /// those, of two.
    pub stack_axis: Option<usize>,
}

impl<'a> Butterfly<'a> {
    /// Weights of five axes have the stack as their first.
    pub fn new(map: &StageMap, weights: &'a Array, stack_axis: usize) -> Self {
        Self {
            map: *map,
            weights,
            stack_axis: (weights.shape.len() == 5).then_some(stack_axis),
        }
    }

    /// The batch and the views of an input, an output and any further array.
    pub fn arrange<const N: usize>(&self, arrays: [&Array; N]) -> (Rows, [View; N]) {
        let Some(axis) = self.stack_axis else {
            let others = Vec::from_iter(arrays[2..].iter().copied().cloned());
            let [input, output] = [arrays[0], arrays[1]].map(slice::from_ref);
            let rows = Rows::with_others(input, output, &others, &[self.map.dim]);
            let views = arrays.map(|array| rows.view(array));
            return (rows, views);
        };
        let mut dims = [1, 0];
        dims.swap(0, axis);
        let rows = Rows::with_extents(&dims.map(|dim| arrays[0].shape[dim]));
        (rows, arrays.map(|array| array.view(&dims.map(Some), &[2])))
    }

    pub fn request(&self, rows: &Rows, input: &View) -> Request {
        let stack_axis = self.stack_axis;
        let algebra = match self.map.per_pair {
            true => Algebra::PairMatrices { stack_axis },
            false => Algebra::StageMatrices,
        };
        let mut request = request(algebra, rows, input, self.weights.element.compute());
        if self.is_ascending() {
            request.neighbours.reverse();
        }
        if stack_axis.is_some() {
            request.launches = Launches::Separate;
        }
        request
    }

    /// The passes of `plan`, after a launch that copies the weights into the order of its rounds.
    pub fn passes<'r>(
        &self,
        builder: &mut Builder,
        plan: Arc<Plan>,
        rows: &'r Rows,
    ) -> StagePasses<'r, Matrices> {
        let (weights, per_pair) = (self.weights, self.map.per_pair);
        // The pair, the stage, a matrix's row and the stack.
        let batch = match (self.stack_axis, per_pair) {
            (Some(_), _) => [Some(2), Some(1), Some(3), Some(0)],
            (None, true) => [Some(1), Some(0), Some(2), None],
            (None, false) => [None, Some(0), Some(1), None],
        };
        let compute = weights.element.compute();
        let bytes = weights.shape.iter().product::<usize>() * compute.size();
        let table = Binding::new(builder.buffer(Buffer::Scratch(bytes)), compute, 4);
        let rounds = plan.passes.iter().flat_map(|pass| pass.tile.rounds());
        let starts = rounds.map(|round| round.stride).sum::<usize>() + plan.passes[0].signal.extent;
        builder.push(MatrixTable {
            weights: weights.view(&batch, &[weights.shape.len() - 1]),
            rows: batch.map(|dim| dim.map_or(1, |dim| weights.shape[dim])),
            table,
            digit_starts: starts as u32,
            map: self.map,
        });
        StagePasses {
            plan,
            rows,
            algebra: Matrices { table, per_pair },
            compute,
            ascending: self.is_ascending(),
        }
    }

    /// Stages that share their matrices commute, and take the usual direction.
    fn is_ascending(&self) -> bool {
        self.map.per_pair && self.map.decreasing == self.map.transposed
    }
}
