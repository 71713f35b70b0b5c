//! One of Burn's fusers, and the blocks that it makes, with a check before each launch.

use std::marker::PhantomData;

use burn_cubecl::CubeDevice;
use burn_cubecl_fusion::{
    CubeFusionHandle, FallbackOperation,
    optim::{CubeOptimization, CubeOptimizationState, FusedOperation},
};
use burn_fusion::{FuserProperties, FuserStatus, NumOperations, OperationFuser, stream::Context};
use burn_ir::{BaseOperationIr, CustomOpIr, FloatOperationIr, OperationIr, TensorId};
use serde::{Deserialize, Serialize};

use super::handles::prepare_input;
use super::views::{ReadyTail, Tail, Views};

/// Wraps the fuser whose blocks are an `O`.
pub struct GuardedFuser<O> {
    device: CubeDevice,
    fuser: Box<dyn OperationFuser<CubeOptimization>>,
    /// What each operation so far reads. The block holds the first `len()` of them.
    operations: Vec<Reads>,
    views: Views,
    /// For a fuser of reductions: the results of its first one, and of all that follows.
    reduced: Option<Vec<TensorId>>,
    block: PhantomData<fn() -> O>,
}

/// A block of fused operations, and the views that follow it.
pub struct Guarded<O> {
    /// `None` if fusing gains nothing.
    block: Option<CubeOptimization>,
    reads: Reads,
    tail: ReadyTail,
    kind: PhantomData<fn() -> O>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Reads {
    /// The tensors that a kernel may read as vectors, by their ids within the block.
    tensors: Vec<TensorId>,
    /// The size of the smallest element, which sets the widest vector.
    smallest_element: usize,
    /// The tensors that the operations make.
    results: Vec<TensorId>,
}

impl<O> GuardedFuser<O> {
    pub fn new<F: OperationFuser<CubeOptimization> + 'static>(
        device: CubeDevice,
        new_fuser: impl FnOnce(CubeDevice) -> F,
    ) -> Self {
        Self {
            fuser: Box::new(new_fuser(device.clone())),
            device,
            operations: Vec::new(),
            views: Views::default(),
            reduced: None,
            block: PhantomData,
        }
    }

    /// Marks a fuser whose blocks hold a reduction.
    pub fn reducing(self) -> Self {
        Self {
            reduced: Some(Vec::new()),
            ..self
        }
    }

    /// Burn takes a fuser only if it is ready and has a score.
    fn gain(&self) -> Option<u64> {
        let FuserProperties { score, ready } = self.fuser.properties();
        (ready && score > 0).then_some(score)
    }

    fn drops_reduced(&self, operation: &OperationIr) -> bool {
        let is_reduced = |id| self.reduced.iter().flatten().any(|&reduced| reduced == id);
        matches!(operation, OperationIr::Drop(tensor) if is_reduced(tensor.id))
    }

    fn has_tail(&self) -> bool {
        self.views.end(self.fuser.len()) > self.fuser.len()
    }
}

impl<O: FusedOperation> OperationFuser<CubeOptimization> for GuardedFuser<O> {
    fn fuse(&mut self, operation: &OperationIr) {
        if matches!(self.status(), FuserStatus::Open) {
            self.operations.push(Reads::of(operation));
        }
        self.views.push(operation);
        match is_view(operation) || self.drops_reduced(operation) {
            // No fuser takes a custom operation. A view then runs alone and only changes strides.
            true => self
                .fuser
                .fuse(&OperationIr::Custom(CustomOpIr::new("view", &[], &[]))),
            false => self.fuser.fuse(operation),
        }
        // Such a fuser is ready once it holds a reduction.
        if let Some(reduced) = &mut self.reduced
            && matches!(self.fuser.status(), FuserStatus::Open)
            && (!reduced.is_empty() || self.fuser.properties().ready)
        {
            reduced.extend(operation.outputs().map(|tensor| tensor.id));
        }
    }

    fn finish(&mut self) -> CubeOptimization {
        let block = self.gain().map(|_| self.fuser.finish());
        let fused = block.as_ref().map_or(0, |block| block.num_ops_fused());
        let end = match self.has_tail() {
            true => self.views.end(self.fuser.len()).max(fused),
            false => fused,
        };
        CubeOptimization::new(Guarded::<O> {
            reads: Reads::merge(self.operations.iter().take(fused)),
            tail: self.views.tail(fused..end).on(&self.device),
            block,
            kind: PhantomData,
        })
    }

    fn reset(&mut self) {
        // After every block Burn resets its templates, which see nothing. That is a quarter of the
        // time that its thread spends on a small operation.
        if self.views.has_seen_nothing() {
            return;
        }
        self.fuser.reset();
        self.operations.clear();
        self.reduced.iter_mut().for_each(Vec::clear);
        self.views = Views::default();
    }

    fn status(&self) -> FuserStatus {
        self.fuser.status()
    }

    fn properties(&self) -> FuserProperties {
        FuserProperties {
            // A tail alone scores less than any fusion.
            score: match self.gain() {
                Some(score) => score.saturating_add(1),
                None => self.has_tail().into(),
            },
            ready: self.fuser.properties().ready || self.has_tail(),
        }
    }

    fn len(&self) -> usize {
        self.views.end(self.fuser.len())
    }

    fn clone_dyn(&self) -> Box<dyn OperationFuser<CubeOptimization>> {
        Box::new(Self {
            device: self.device.clone(),
            fuser: self.fuser.clone_dyn(),
            operations: self.operations.clone(),
            views: self.views.clone(),
            reduced: self.reduced.clone(),
            block: PhantomData,
        })
    }
}

impl<O: FusedOperation> FusedOperation for Guarded<O> {
    const NAME: &'static str = O::NAME;
    type State = (Option<CubeOptimizationState>, Reads, Tail);

    fn num_ops_fused(&self) -> usize {
        self.tail.tail.positions.end
    }

    fn max_relative_shape_id(&self) -> Option<usize> {
        self.block.as_ref()?.max_relative_shape_id()
    }

    fn run(
        &mut self,
        context: &mut Context<CubeFusionHandle>,
        unfused: &dyn Fn(usize) -> Box<dyn FallbackOperation>,
    ) {
        for id in &self.reads.tensors {
            prepare_input(context, id, self.reads.smallest_element);
        }
        if let Some(block) = &mut self.block {
            match self.reads.are_partly_empty(context) {
                true => (0..block.num_ops_fused()).for_each(|at| unfused(at).run(context)),
                false => block.run(context, unfused),
            }
        }
        self.tail.run(context, unfused);
    }

    fn to_state(&self) -> Self::State {
        let block = self.block.as_ref().map(|block| block.to_state());
        (block, self.reads.clone(), self.tail.tail.clone())
    }

    fn from_state(device: &CubeDevice, (block, reads, tail): Self::State) -> Self {
        Self {
            block: block.map(|block| CubeOptimization::new(O::from_state(device, block.decode()))),
            reads,
            tail: tail.on(device),
            kind: PhantomData,
        }
    }
}

impl Reads {
    fn of(operation: &OperationIr) -> Self {
        // A product picks one vector size for each operand, and `cat` reads single elements.
        let reads_vectors = !matches!(
            operation,
            OperationIr::Drop(_) | OperationIr::Float(_, FloatOperationIr::Matmul(_))
        ) && !matches!(base(operation), Some(BaseOperationIr::Cat(_)));
        let inputs = operation.inputs().filter(|_| reads_vectors);
        let sizes = operation.nodes().into_iter().map(|node| node.dtype.size());
        Self {
            tensors: inputs.map(|tensor| tensor.id).collect(),
            smallest_element: sizes.min().unwrap_or(1).max(1),
            results: operation.outputs().map(|tensor| tensor.id).collect(),
        }
    }

    fn merge<'a>(all: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let mut tensors = Vec::from_iter(all.clone().flat_map(|reads| reads.tensors.clone()));
        tensors.sort_unstable();
        tensors.dedup();
        Self {
            tensors,
            results: all
                .clone()
                .flat_map(|reads| reads.results.clone())
                .collect(),
            smallest_element: all.map(|reads| reads.smallest_element).min().unwrap_or(1),
        }
    }

    /// Whether some results are empty and some are not. A block is planned with no sizes, so only a
    /// run can tell.
    fn are_partly_empty(&self, context: &Context<CubeFusionHandle>) -> bool {
        let is_empty = |id: &TensorId| {
            context
                .tensors
                .get(id)
                .is_some_and(|tensor| tensor.shape.contains(&0))
        };
        self.results.iter().any(is_empty) && !self.results.iter().all(is_empty)
    }
}

fn is_view(operation: &OperationIr) -> bool {
    match base(operation) {
        Some(BaseOperationIr::SwapDims(_)) => true,
        Some(BaseOperationIr::Reshape(reshape)) => reshape.input.shape != reshape.out.shape,
        _ => false,
    }
}

pub fn base(operation: &OperationIr) -> Option<&BaseOperationIr> {
    match operation {
        OperationIr::BaseFloat(base) | OperationIr::BaseInt(base) | OperationIr::BaseBool(base) => {
            Some(base)
        }
        _ => None,
    }
}
