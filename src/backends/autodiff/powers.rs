//! The backward pass of a power map computes the spectra again, so only its inputs are saved.

use burn::backend::autodiff::checkpoint::{base::Checkpointer, strategy::CheckpointStrategy};
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::autodiff::{Autodiff, NodeId};
use burn::backend::tensor::FloatTensor;
use butterfly_plan::op::{Op, PowerMap, parts};

use super::run;
use crate::ops::Execute;

/// Applies `map`, and enters the output into the graph. The window is a layer's constant.
pub(super) fn track<B: Execute, C: CheckpointStrategy>(
    map: &PowerMap,
    [x, window]: [FloatTensor<Autodiff<B, C>>; 2],
) -> FloatTensor<Autodiff<B, C>> {
    assert!(
        !window.is_tracked(),
        "a power map has no gradient in its window"
    );
    let window = window.primitive().clone();
    let [output] = parts(run::<B>(map, vec![x.primitive().clone(), window.clone()]));
    let step = Backward::<B, 1>::prepare::<C>(PowerGradient, [x.node()]);
    match step.compute_bound().stateful() {
        OpsKind::Tracked(mut step) => {
            let x = step.checkpoint(&x);
            step.finish((map.clone(), x, window), output)
        }
        OpsKind::UnTracked(step) => step.finish(output),
    }
}

#[derive(Debug)]
struct PowerGradient;

impl<B: Execute> Backward<B, 1> for PowerGradient {
    type State = (PowerMap, NodeId, FloatTensor<B>);

    fn backward(
        self,
        ops: Ops<Self::State, 1>,
        grads: &mut Gradients,
        checkpointer: &mut Checkpointer,
    ) {
        let (map, x, window) = ops.state;
        let inputs = vec![
            checkpointer.retrieve_node_output(x),
            window,
            grads.consume::<B>(&ops.node),
        ];
        let [gradient] = parts(run::<B>(Op::PowerGradient(map), inputs));
        if let [Some(parent)] = ops.parents {
            grads.register::<B>(parent.id, gradient);
        }
    }
}
