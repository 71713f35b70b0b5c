//! The backward pass of a stage map computes the activations again, so only its inputs are saved.

use burn::backend::autodiff::checkpoint::{base::Checkpointer, strategy::CheckpointStrategy};
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::autodiff::{Autodiff, NodeId};
use burn::backend::tensor::FloatTensor;
use butterfly_plan::op::{Op, StageMap, parts};

use super::run;
use crate::ops::Execute;

/// Applies `map`, and enters the output into the graph.
pub(super) fn track<B: Execute, C: CheckpointStrategy>(
    map: &StageMap,
    [x, weights]: [FloatTensor<Autodiff<B, C>>; 2],
) -> FloatTensor<Autodiff<B, C>> {
    let [output] = parts(run::<B>(
        map,
        vec![x.primitive().clone(), weights.primitive().clone()],
    ));
    let step = Backward::<B, 2>::prepare::<C>(StageGradients, [x.node(), weights.node()]);
    match step.compute_bound().stateful() {
        OpsKind::Tracked(mut step) => {
            let saved = Saved {
                map: *map,
                x: weights.is_tracked().then(|| step.checkpoint(&x)),
                weights: step.checkpoint(&weights),
            };
            step.finish(saved, output)
        }
        OpsKind::UnTracked(step) => step.finish(output),
    }
}

#[derive(Clone, Debug)]
struct Saved {
    map: StageMap,
    /// Only the weights' gradient reads it.
    x: Option<NodeId>,
    weights: NodeId,
}

#[derive(Debug)]
struct StageGradients;

impl<B: Execute> Backward<B, 2> for StageGradients {
    type State = Saved;

    fn backward(self, ops: Ops<Saved, 2>, grads: &mut Gradients, checkpointer: &mut Checkpointer) {
        let Saved { map, x, weights } = ops.state;
        let gradient = grads.consume::<B>(&ops.node);
        let weights = checkpointer.retrieve_node_output(weights);
        let gradients = match x.map(|x| checkpointer.retrieve_node_output(x)) {
            Some(x) => run::<B>(Op::StageGradients(map), vec![x, weights, gradient]),
            None => run::<B>(&map.adjoint(), vec![gradient, weights]),
        };
        for (parent, gradient) in ops.parents.into_iter().zip(gradients) {
            if let Some(parent) = parent {
                grads.register::<B>(parent.id, gradient);
            }
        }
    }
}
