//! The backward pass of an STFT loss's terms, which saves only the two spectrograms and the terms.

use std::iter::zip;

use burn::backend::autodiff::Autodiff;
use burn::backend::autodiff::checkpoint::{base::Checkpointer, strategy::CheckpointStrategy};
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::tensor::FloatTensor;
use butterfly_plan::op::{Distances, Op, Side, parts};

use super::run;
use crate::ops::Execute;

/// Applies `map`, and enters the output into the graph.
pub(super) fn track<B: Execute, C: CheckpointStrategy>(
    map: Distances,
    powers: [FloatTensor<Autodiff<B, C>>; 2],
) -> FloatTensor<Autodiff<B, C>> {
    let mut saved = Vec::from_iter(powers.iter().map(|powers| powers.primitive().clone()));
    let [terms] = parts(run::<B>(Op::Distances(map), saved.clone()));
    let step = Backward::<B, 2>::prepare::<C>(DistanceGradient, powers.map(|powers| powers.node()));
    match step.compute_bound().stateful() {
        OpsKind::Tracked(step) => {
            saved.push(terms.clone());
            step.finish((map, saved), terms)
        }
        OpsKind::UnTracked(step) => step.finish(terms),
    }
}

#[derive(Debug)]
struct DistanceGradient;

impl<B: Execute> Backward<B, 2> for DistanceGradient {
    type State = (Distances, Vec<FloatTensor<B>>);

    fn backward(self, ops: Ops<Self::State, 2>, grads: &mut Gradients, _: &mut Checkpointer) {
        let (map, mut inputs) = ops.state;
        inputs.push(grads.consume::<B>(&ops.node));
        for (parent, side) in zip(ops.parents, [Side::Prediction, Side::Target]) {
            if let Some(parent) = parent {
                let [gradient] = parts(run::<B>(Op::DistanceGradient(map, side), inputs.clone()));
                grads.register::<B>(parent.id, gradient);
            }
        }
    }
}
