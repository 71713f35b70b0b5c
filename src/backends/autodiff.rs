//! The gradient of a linear map is its adjoint: one more map, and no saved tensor.
//!
//! A node of Burn's graph has one output. So the two parts of a complex output hang on a hub
//! node: the backward step of each part leaves its gradient in a shared slot, and the hub's step,
//! which runs after both, applies the adjoint once.

use std::sync::{Arc, Mutex};

use burn::backend::autodiff::Autodiff;
use burn::backend::autodiff::checkpoint::{base::Checkpointer, strategy::CheckpointStrategy};
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, NodeGuard, Ops, OpsKind};
use burn::backend::tensor::{FloatTensor, IntTensor};
use burn::backend::{Backend, TensorMetadata};
use burn::tensor::Shape;

use crate::map::{ExactMap, LinearMap};
use crate::ops::{Execute, parts};

impl<B: Execute, C: CheckpointStrategy> Execute for Autodiff<B, C> {
    fn linear(map: &LinearMap, inputs: Vec<FloatTensor<Self>>) -> Vec<FloatTensor<Self>> {
        let (inputs, parents): (Vec<_>, Vec<_>) =
            inputs.into_iter().map(|input| input.into_parts()).unzip();
        let outputs = <B as Execute>::linear(map, inputs);
        match parents.len() {
            1 => track::<B, C, 1>(map, parts(parents), outputs),
            _ => track::<B, C, 2>(map, parts(parents), outputs),
        }
    }

    fn exact(map: &ExactMap, inputs: Vec<IntTensor<Self>>) -> IntTensor<Self> {
        B::exact(map, inputs)
    }
}

/// Enters the outputs of `map` into the graph.
fn track<B: Execute, C: CheckpointStrategy, const N: usize>(
    map: &LinearMap,
    parents: [NodeGuard; N],
    outputs: Vec<FloatTensor<B>>,
) -> Vec<FloatTensor<Autodiff<B, C>>> {
    let slots = (map.output_parts() == 2).then(Slots::<B>::default);
    let state = || (map.adjoint(), slots.clone());
    let node = add_node::<B, C, _, N>(Adjoint, parents, state, outputs[0].clone());
    let Some(slots) = slots else {
        return vec![node];
    };
    let hang_on_hub = |(index, part)| {
        add_node::<B, C, _, 1>(FillSlot(index), [node.node()], || slots.clone(), part)
    };
    outputs.into_iter().enumerate().map(hang_on_hub).collect()
}

fn add_node<B: Backend, C: CheckpointStrategy, Step: Backward<B, N>, const N: usize>(
    step: Step,
    parents: [NodeGuard; N],
    state: impl FnOnce() -> Step::State,
    output: FloatTensor<B>,
) -> FloatTensor<Autodiff<B, C>> {
    match step.prepare::<C>(parents).compute_bound().stateful() {
        OpsKind::Tracked(node) => node.finish(state(), output),
        OpsKind::UnTracked(node) => node.finish(output),
    }
}

/// The gradients of the real and the imaginary output. A part that the loss ignores leaves none.
type Slots<B> = Arc<Mutex<[Option<FloatTensor<B>>; 2]>>;

/// The backward step of one part of a complex output.
#[derive(Debug)]
struct FillSlot(usize);

impl<B: Backend> Backward<B, 1> for FillSlot {
    type State = Slots<B>;

    fn backward(self, ops: Ops<Self::State, 1>, grads: &mut Gradients, _: &mut Checkpointer) {
        let gradient = grads.consume::<B>(&ops.node);
        ops.state.lock().expect("no holder of the slots panics")[self.0] = Some(gradient);
    }
}

/// The backward step of a real output, or of the hub of a complex one.
#[derive(Debug)]
struct Adjoint;

impl<B: Execute, const N: usize> Backward<B, N> for Adjoint {
    type State = (LinearMap, Option<Slots<B>>);

    fn backward(self, ops: Ops<Self::State, N>, grads: &mut Gradients, _: &mut Checkpointer) {
        let (adjoint, slots) = ops.state;
        let output_gradients = match slots {
            Some(slots) => empty_slots::<B>(&slots),
            None => vec![grads.consume::<B>(&ops.node)],
        };
        let input_gradients = <B as Execute>::linear(&adjoint, output_gradients);
        for (parent, gradient) in ops.parents.into_iter().zip(input_gradients) {
            if let Some(parent) = parent {
                grads.register::<B>(parent.id, gradient);
            }
        }
    }
}

fn empty_slots<B: Backend>(slots: &Slots<B>) -> Vec<FloatTensor<B>> {
    let gradients = std::mem::take(&mut *slots.lock().expect("no holder of the slots panics"));
    match gradients {
        [Some(re), Some(im)] => vec![re, im],
        [Some(re), None] => vec![re.clone(), broadcast_zero::<B>(&re)],
        [None, Some(im)] => vec![broadcast_zero::<B>(&im), im],
        [None, None] => unreachable!("the hub is reached only through one of its parts"),
    }
}

/// Zeros in the shape of `like` that take up one element of memory.
fn broadcast_zero<B: Backend>(like: &FloatTensor<B>) -> FloatTensor<B> {
    let single = Shape::from(vec![1; like.rank()]);
    let zero = B::float_zeros(single, &like.device(), like.dtype().into());
    B::float_expand(zero, like.shape())
}
