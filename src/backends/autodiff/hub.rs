//! Gives an output of several parts one backward step.
//!
//! A node of Burn's graph has one output. So several, such as the parts of a complex one, hang on a hub
//! node: the backward step of each part leaves its gradient in a shared slot, and the hub's step,
//! which runs after all of them, takes them together. A single output is its own hub.

use std::sync::{Arc, Mutex};

use burn::backend::autodiff::Autodiff;
use burn::backend::autodiff::checkpoint::{base::Checkpointer, strategy::CheckpointStrategy};
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::tensor::FloatTensor;
use burn::backend::{Backend, TensorMetadata};
use burn::tensor::Shape;

/// The gradient of each part. One that the loss ignores leaves none.
type Slots<B> = Arc<Mutex<Vec<Option<FloatTensor<B>>>>>;

/// Where a backward step finds the gradient of its output.
#[derive(Clone, Debug)]
pub(super) struct Hub<B: Backend>(Option<Slots<B>>);

impl<B: Backend> Hub<B> {
    pub fn new(parts: usize) -> Self {
        Self((parts > 1).then(|| Arc::new(Mutex::new(vec![None; parts]))))
    }

    /// The output's parts in the graph. `node` is the first of them, with the hub's backward step.
    pub fn hang<C: CheckpointStrategy>(
        &self,
        node: FloatTensor<Autodiff<B, C>>,
        outputs: Vec<FloatTensor<B>>,
    ) -> Vec<FloatTensor<Autodiff<B, C>>> {
        let Some(slots) = &self.0 else {
            return vec![node];
        };
        let hang_part = |(index, part)| {
            let step = Backward::<B, 1>::prepare::<C>(FillSlot(index), [node.node()]);
            match step.compute_bound().stateful() {
                OpsKind::Tracked(step) => step.finish(slots.clone(), part),
                OpsKind::UnTracked(step) => step.finish(part),
            }
        };
        outputs.into_iter().enumerate().map(hang_part).collect()
    }

    /// The gradient of each part that has one, for the hub's step `ops`. At least one does.
    pub fn given<S, const N: usize>(
        &self,
        ops: &Ops<S, N>,
        grads: &mut Gradients,
    ) -> Vec<Option<FloatTensor<B>>> {
        let Some(slots) = &self.0 else {
            return vec![Some(grads.consume::<B>(&ops.node))];
        };
        let mut slots = slots.lock().expect("no holder of the slots panics");
        slots.iter_mut().map(Option::take).collect()
    }

    /// The same of a real or a complex output, with zeros for a part that has none.
    pub fn gradients<S, const N: usize>(
        &self,
        ops: &Ops<S, N>,
        grads: &mut Gradients,
    ) -> Vec<FloatTensor<B>> {
        let mut given = self.given(ops, grads);
        if given.iter().any(Option::is_none) {
            let like = given.iter().flatten().next();
            let zero = broadcast_zero::<B>(like.expect("the hub is reached through a part"));
            given
                .iter_mut()
                .for_each(|part| _ = part.get_or_insert(zero.clone()));
        }
        given.into_iter().flatten().collect()
    }
}

/// The backward step of one part.
#[derive(Debug)]
struct FillSlot(usize);

impl<B: Backend> Backward<B, 1> for FillSlot {
    type State = Slots<B>;

    fn backward(self, ops: Ops<Self::State, 1>, grads: &mut Gradients, _: &mut Checkpointer) {
        let gradient = grads.consume::<B>(&ops.node);
        ops.state.lock().expect("no holder of the slots panics")[self.0] = Some(gradient);
    }
}

/// Zeros in the shape of `like` that take up one element of memory.
fn broadcast_zero<B: Backend>(like: &FloatTensor<B>) -> FloatTensor<B> {
    let single = Shape::from(vec![1; like.rank()]);
    let zero = B::float_zeros(single, &like.device(), like.dtype().into());
    B::float_expand(zero, like.shape())
}
