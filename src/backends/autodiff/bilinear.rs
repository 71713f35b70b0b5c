//! The gradient of one input of a bilinear map is one more such map, of the other input.
//!
//! So an input is saved only if the other is tracked. No spectrum is saved.

use std::iter::{repeat_n, zip};

use burn::backend::Backend;
use burn::backend::autodiff::checkpoint::{base::Checkpointer, strategy::CheckpointStrategy};
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::autodiff::{Autodiff, NodeId};
use burn::backend::tensor::{FloatTensor, IntTensor};

use super::hub::Hub;
use crate::map::{BilinearMap, Operand};
use crate::ops::{Execute, parts};

/// Applies `map`, and enters the outputs into the graph.
pub(super) fn track<B: Execute, C: CheckpointStrategy, const N: usize>(
    map: &BilinearMap,
    samples: Option<IntTensor<B>>,
    inputs: [FloatTensor<Autodiff<B, C>>; N],
) -> Vec<FloatTensor<Autodiff<B, C>>> {
    let primitives = inputs.iter().map(|part| part.primitive().clone()).collect();
    let outputs = B::bilinear(map, samples.clone(), primitives);
    let (hub, first) = (Hub::<B>::new(outputs.len()), outputs[0].clone());
    let parents = inputs.each_ref().map(|part| part.node());
    let step = Backward::<B, N>::prepare::<C>(InputGradients, parents);
    let node = match step.compute_bound().stateful() {
        OpsKind::Tracked(mut step) => {
            let owners = owners(map, samples.is_some());
            let is_needed = |operand| {
                zip(owners, &inputs).any(|(owner, part)| owner != operand && part.is_tracked())
            };
            let save = |i: usize| is_needed(owners[i]).then(|| step.checkpoint(&inputs[i]));
            let saved = Saved {
                map: map.clone(),
                hub: hub.clone(),
                samples,
                owners,
                inputs: std::array::from_fn(save),
            };
            step.finish(saved, first)
        }
        OpsKind::UnTracked(step) => step.finish(first),
    };
    hub.hang::<C>(node, outputs)
}

/// The operand that each float input is a part of.
fn owners<const N: usize>(map: &BilinearMap, has_samples: bool) -> [Operand; N] {
    let floats = map.inputs().into_iter().skip(has_samples.into());
    let owners = floats.flat_map(|operand| repeat_n(operand, map.parts(operand)));
    parts(owners.collect())
}

#[derive(Clone, Debug)]
struct Saved<B: Backend, const N: usize> {
    map: BilinearMap,
    hub: Hub<B>,
    samples: Option<IntTensor<B>>,
    owners: [Operand; N],
    /// The checkpoint of each float input that a gradient reads.
    inputs: [Option<NodeId>; N],
}

#[derive(Debug)]
struct InputGradients;

impl<B: Execute, const N: usize> Backward<B, N> for InputGradients {
    type State = Saved<B, N>;

    fn backward(
        self,
        ops: Ops<Self::State, N>,
        grads: &mut Gradients,
        checkpointer: &mut Checkpointer,
    ) {
        let saved = &ops.state;
        let output_gradient = saved.hub.gradients(&ops, grads);
        // The weights go first: that frees the saved signal before a gradient of its size is made.
        for operand in [Operand::Weights, Operand::Signal, Operand::Result] {
            let parents = zip(saved.owners, &ops.parents).filter(|&(owner, _)| owner == operand);
            if parents.clone().all(|(_, parent)| parent.is_none()) {
                continue;
            }
            let map = saved.map.gradient(operand);
            let mut inputs = Vec::new();
            for input in map.inputs() {
                if input == saved.map.output {
                    inputs.extend(output_gradient.iter().cloned());
                }
                for (_, id) in zip(saved.owners, saved.inputs).filter(|&(owner, _)| owner == input)
                {
                    let id = id.expect("an input is saved if the other is tracked");
                    inputs.push(checkpointer.retrieve_node_output(id));
                }
            }
            let gradients = B::bilinear(&map, saved.samples.clone(), inputs);
            for ((_, parent), gradient) in zip(parents, gradients) {
                if let Some(parent) = parent {
                    grads.register::<B>(parent.id, gradient);
                }
            }
        }
    }
}
