//! A transform of several axes, as a chain of stages. No stage transposes: each reads its axes
//! where they lie.

use cubecl::{prelude::*, std::tensor::TensorHandle};

use super::{FourierKind, hop::Hop, stage::Stage};
use crate::{Error, launch::new_array, plan::Request};

/// Runs `whole`, whose arrays are already cut to what it reads and writes.
pub fn run<'a>(
    client: &Client,
    whole: Stage<'a>,
    input: Vec<TensorHandle>,
    output: &[TensorHandle],
) -> Result<(), Error> {
    let stages = stages(client, whole, &output[0]);
    let (last, earlier) = stages.split_last().expect("a transform has an axis");
    let output_holds_partial_results = output.len() == 2 && output[0].dtype == whole.compute;

    // Until the first stage has run, `current` is the caller's input and must stay as it is.
    let mut current = input;
    let mut is_output = false;
    // A stage waits here until the next one says whether they share a launch.
    let mut waiting: Option<Hop> = None;
    let mut run = |stage: &Stage<'a>, input: &[TensorHandle], output: &[TensorHandle]| {
        let hop = Hop::new(*stage, input, output)?;
        match waiting.take() {
            Some(earlier) if earlier.try_run_with(client, &hop)? => return Ok(()),
            Some(earlier) => earlier.run(client)?,
            None => {}
        }
        waiting = Some(hop);
        Ok::<_, Error>(())
    };
    for (index, stage) in earlier.iter().enumerate() {
        let mut shape = current[0].shape().clone();
        for axis in stage.axes {
            shape[axis.dim] = output[0].shape()[axis.dim];
        }
        if index > 0 && shape == *current[0].shape() {
            run(stage, &current, &current)?;
            continue;
        }
        is_output = output_holds_partial_results && shape == *output[0].shape();
        let next = if is_output {
            output.to_vec()
        } else {
            let new_part = || new_array(client, &shape, whole.compute);
            vec![new_part()?, new_part()?]
        };
        run(stage, &current, &next)?;
        current = next;
    }
    run(last, if is_output { output } else { &current }, output)?;
    waiting.map_or(Ok(()), |last| last.run(client))
}

/// Deals the axes of `whole` to as few stages as the device's tiles allow, in running order.
fn stages<'a>(client: &Client, whole: Stage<'a>, output: &TensorHandle) -> Vec<Stage<'a>> {
    let mut stages = Vec::new();
    let mut rest = whole;
    while let Some(main) = rest.axes.first() {
        let nearer = |dim: usize| output.strides()[dim] < output.strides()[main.dim];
        let interleaved = (0..output.shape().len()).filter(|&dim| nearer(dim));
        let neighbours: usize = interleaved.map(|dim| output.shape()[dim]).product();
        let first = |count: usize| Stage {
            axes: &rest.axes[..count],
            neighbours: (count > 1).then(|| Request::round_neighbours(neighbours)),
            ..rest
        };
        let joins =
            |&count: &usize| !nearer(rest.axes[count - 1].dim) && first(count).fits_a_tile(client);
        let count = (2..=rest.axes.len()).take_while(joins).last().unwrap_or(1);
        stages.push(first(count));
        rest = Stage {
            kind: FourierKind::Complex,
            axes: &rest.axes[count..],
            scale: 1.0,
            ..rest
        };
    }
    if matches!(whole.kind, FourierKind::ComplexToReal { .. }) {
        stages.reverse();
    }
    stages
}
