//! The gradient of a splice is the splice from its outputs to its inputs.

use std::iter::zip;

use burn::backend::autodiff::Autodiff;
use burn::backend::autodiff::checkpoint::{base::Checkpointer, strategy::CheckpointStrategy};
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::tensor::FloatTensor;
use butterfly_plan::op::{Op, Splice, parts};

use super::{hub::Hub, run};
use crate::ops::Execute;

pub(super) fn track<B: Execute, C: CheckpointStrategy, const N: usize>(
    map: &Splice,
    inputs: Vec<FloatTensor<Autodiff<B, C>>>,
) -> Vec<FloatTensor<Autodiff<B, C>>> {
    let (inputs, parents): (Vec<_>, Vec<_>) =
        inputs.into_iter().map(|input| input.into_parts()).unzip();
    let outputs = run::<B>(Op::Splice(map.clone()), inputs);
    let (hub, first) = (Hub::<B>::new(outputs.len()), outputs[0].clone());
    let step = Backward::<B, N>::prepare::<C>(Swapped, parts(parents));
    let node = match step.compute_bound().stateful() {
        OpsKind::Tracked(step) => step.finish((map.clone(), hub.clone()), first),
        OpsKind::UnTracked(step) => step.finish(first),
    };
    hub.hang::<C>(node, outputs)
}

#[derive(Debug)]
struct Swapped;

impl<B: Execute, const N: usize> Backward<B, N> for Swapped {
    type State = (Splice, Hub<B>);

    fn backward(self, ops: Ops<Self::State, N>, grads: &mut Gradients, _: &mut Checkpointer) {
        let given = ops.state.1.given(&ops, grads);
        let Splice {
            dim,
            inputs,
            outputs,
        } = ops.state.0;
        let (sources, gradients) = present(outputs, given);
        let (targets, parents) = present(inputs, ops.parents);
        let swapped = Splice {
            dim,
            inputs: sources,
            outputs: targets,
        };
        for (parent, gradient) in zip(parents, run::<B>(Op::Splice(swapped), gradients)) {
            grads.register::<B>(parent.id, gradient);
        }
    }
}

/// The values that exist, and their ranges.
fn present<R, T>(ranges: Vec<R>, values: impl IntoIterator<Item = Option<T>>) -> (Vec<R>, Vec<T>) {
    let pairs = zip(ranges, values).filter_map(|(range, value)| Some((range, value?)));
    pairs.unzip()
}
