//! Stages of learned 2×2 matrices, and their gradients.

use std::{marker::PhantomData, slice, sync::Arc};

use cubecl::{prelude::*, server::Handle, std::tensor::TensorHandle};

use super::{
    gradient::{self, GradientPass},
    pass::{Endpoint, Lanes, Number, Passes, request},
    stacks::Stacks,
    table::matrix_table,
};
use crate::{
    Error,
    algebra::{Matrices, MatricesLaunch},
    launch::{
        cache::prepare,
        check_arrays, check_power_of_two, compute_type,
        grid::Grid,
        prepared::{Prepared, Tables},
        rows::Rows,
        step::Queue,
        view::{View, table_arg},
    },
    plan::{Request, Spectrum},
};

/// One matrix for each of the m steps along an axis of n = 2^m, or one for each pair of each.
///
/// The weights are `[m, 2, 2]` or `[m, n/2, 2, 2]`. They may also be `[stacks, m, n/2, 2, 2]`, for
/// rows of shape `[batch, stacks, n]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LearnedStages {
    /// The transformed axis.
    pub dim: usize,
    /// Whether each pair has a matrix of its own.
    pub per_pair: bool,
    /// Whether step t is stage m - 1 - t, rather than stage t.
    pub decreasing: bool,
    /// Whether the transpose of the whole map is meant.
    pub transposed: bool,
}

/// Writes the transform of `input` to `output`.
pub fn learned_stages(
    client: &Client,
    stages: &LearnedStages,
    input: &TensorHandle,
    weights: &TensorHandle,
    output: &TensorHandle,
) -> Result<(), Error> {
    check_arrays(client, [input, weights, output])?;
    let stacks = Stacks::of(stages, weights, input)?;
    let arrays = [input, output].map(slice::from_ref);
    let rows = Rows::new(arrays[0], arrays[1], &[stages.dim])?;
    // With the stack as the slower axis, the rows of a cube read the same matrices.
    let (rows, [input, output]) = &stacks.arrange(rows, [input, output], 1);
    let compute = compute_type(client, output.element)?;
    let weights = stages.check(client, (weights, stacks), [input, output])?;
    if rows.count() == 0 {
        return Ok(());
    }
    let request = request(vec![input.axes[0].len], rows, input, compute);
    let prepared = stages.prepare(client, stacks.request(request, 1));
    let weights = (&weights, stacks.count());
    let table = matrix_table(client, stages, weights, &prepared.plan, compute)?;
    let passes = stages.passes(client, rows, &prepared, compute);
    let algebra = || stages.algebra(&table, compute);
    passes.run::<Matrices<Number, Lanes>>(Endpoint::plain(input), Endpoint::plain(output), algebra)
}

/// Writes the gradients of `input` and of `weights`, given that of the output. The batch is not
/// empty, and the second gradient is contiguous.
pub fn learned_gradients(
    client: &Client,
    stages: &LearnedStages,
    [input, weights, gradient]: [&TensorHandle; 3],
    [input_gradient, weights_gradient]: [&TensorHandle; 2],
) -> Result<(), Error> {
    check_arrays(
        client,
        [input, weights, gradient, input_gradient, weights_gradient],
    )?;
    compute_type(client, weights_gradient.dtype)?;
    let arrays = [input, input_gradient, gradient].map(slice::from_ref);
    let rows = Rows::with_others(arrays[0], arrays[1], arrays[2], &[stages.dim])?;
    let stacks = Stacks::of(stages, weights, input)?;
    // With the stack as the faster axis, a cube can keep to its stacks from row to row.
    let (mut rows, [input, output, gradient]) =
        stacks.arrange(rows, [input, input_gradient, gradient], 0);
    let compute = compute_type(client, output.element)?;
    let sums = flat_view(weights_gradient, weights, &rows)?;
    let weights = stages.check(client, (weights, stacks), [&input, &gradient, &output])?;

    let len = input.axes[0].len;
    let plan_for = |rows: &Rows| {
        let request = gradient::request(request(vec![len], rows, &input, compute));
        stages.prepare(client, stacks.request(request, 0))
    };
    let mut prepared = plan_for(&rows);
    if prepared.plan.passes.len() > 1 {
        // A cube keeps its place along the axis from row to row, so lines must count along it first.
        (rows.input_neighbours, rows.output_neighbours) = (1, 1);
        prepared = plan_for(&rows);
    }
    let weights = (&weights, stacks.count());
    let table = matrix_table(client, stages, weights, &prepared.plan, compute)?;
    let passes = stages.passes(client, &rows, &prepared, compute);
    let grid = Grid::new(
        client,
        &rows,
        &prepared.plan,
        [&input, &output, &gradient, &sums],
    )?;
    let order = passes.in_order();

    // The input of each later pass is made again, and then gives its place to its own gradient.
    let mut inputs = vec![input];
    for pass in &order[..order.len() - 1] {
        let next = rows.scratch(client, len, compute, 1);
        let ends = [&inputs[inputs.len() - 1], &next].map(Endpoint::plain);
        passes.push::<Matrices<Number, Lanes>>(
            Queue::Direct,
            grid,
            (pass, false),
            ends,
            stages.algebra(&table, compute),
        );
        inputs.push(next);
    }
    for (index, pass) in order.iter().enumerate().rev() {
        let job = GradientPass {
            passes: &passes,
            grid,
            pass,
            stages,
            stacks,
        };
        let result = if index == 0 { &output } else { &inputs[index] };
        let arrays = [
            &inputs[index],
            inputs.get(index + 1).unwrap_or(&gradient),
            result,
        ];
        job.run(arrays, stages.algebra(&table, compute), &sums)?;
    }
    Ok(())
}

/// `gradient`, which must be contiguous in the shape of `weights`, as one row.
fn flat_view(gradient: &TensorHandle, weights: &TensorHandle, rows: &Rows) -> Result<View, Error> {
    let shape = weights.shape().clone();
    let dense =
        TensorHandle::new_contiguous(shape.clone(), gradient.handle.clone(), gradient.dtype);
    if gradient.shape() != dense.shape()
        || gradient.strides() != dense.strides()
        || rows.count() == 0
    {
        return Err(Error::Arrays(
            "the weights' gradient needs rows, and contiguous memory".into(),
        ));
    }
    let flat = TensorHandle::new_contiguous(
        vec![shape.iter().product::<usize>()],
        dense.handle,
        dense.dtype,
    );
    Ok(View::new(&flat, &[], &[0]))
}

impl LearnedStages {
    /// Returns the view of `weights` that [`matrix_table`] takes.
    fn check<const N: usize>(
        &self,
        client: &Client,
        (weights, stacks): (&TensorHandle, Stacks),
        arrays: [&View; N],
    ) -> Result<View, Error> {
        let len = arrays[0].axes[0].len;
        check_power_of_two(len)?;
        for element in arrays
            .iter()
            .map(|view| view.element)
            .chain([weights.dtype])
        {
            compute_type(client, element)?;
        }
        let steps = len.ilog2() as usize;
        let (shape, batch) = match (stacks, self.per_pair) {
            (Stacks::Several { count, .. }, _) => (
                vec![count, steps, len / 2, 2, 2],
                [Some(2), Some(1), Some(3), Some(0)],
            ),
            (Stacks::None, true) => (
                vec![steps, len / 2, 2, 2],
                [Some(1), Some(0), Some(2), None],
            ),
            (Stacks::None, false) => (vec![steps, 2, 2], [None, Some(0), Some(1), None]),
        };
        if steps == 0
            || weights.shape()[..] != shape
            || arrays.iter().any(|view| view.axes[0].len != len)
        {
            return Err(Error::Arrays(format!(
                "{self:?} needs rows of 2 or more, and weights of shape {shape:?}"
            )));
        }
        Ok(View::new(weights, &batch, &[shape.len() - 1]))
    }

    fn prepare(&self, client: &Client, mut request: Request) -> Arc<Prepared> {
        request.has_matrices = !self.per_pair;
        if self.per_pair {
            (request.spectrum, request.gives_positions) = (Spectrum::InPlace, true);
            if self.is_ascending() {
                std::mem::swap(
                    &mut request.signal_neighbours,
                    &mut request.spectrum_neighbours,
                );
            }
        }
        prepare(client, request, Tables::None).expect("powers of two have plans")
    }

    /// Stages that share their matrices commute, and take the usual direction.
    fn is_ascending(&self) -> bool {
        self.per_pair && self.decreasing == self.transposed
    }

    fn passes<'a>(
        &self,
        client: &'a Client,
        rows: &'a Rows,
        prepared: &'a Prepared,
        number: ElemType,
    ) -> Passes<'a> {
        Passes {
            client,
            rows,
            plan: &prepared.plan,
            number,
            ascending: self.is_ascending(),
        }
    }

    fn algebra(&self, table: &Handle, compute: ElemType) -> MatricesLaunch<Number, Lanes> {
        MatricesLaunch::new(table_arg(table, compute, 4), self.per_pair, PhantomData)
    }
}
