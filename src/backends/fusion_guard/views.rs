//! A fuser that takes one `unfold` or `reshape`, so that its result can be checked.

use burn_cubecl::CubeDevice;
use burn_cubecl_fusion::optim::{CubeOptimization, FusedOperation};
use burn_cubecl_fusion::{CubeFusionHandle, FallbackOperation};
use burn_fusion::{FuserProperties, FuserStatus, OperationFuser, stream::Context};
use burn_ir::{BaseOperationIr, OperationIr, TensorId};

use super::{fuser::base, handles::prepare_view};

#[derive(Clone, Default)]
pub struct ViewFuser {
    has_seen_one: bool,
    /// The result of the first operation, if that is a view.
    view: Option<TensorId>,
}

/// One view, with the id of its result.
pub struct CheckedView(TensorId);

impl OperationFuser<CubeOptimization> for ViewFuser {
    fn fuse(&mut self, operation: &OperationIr) {
        if !std::mem::replace(&mut self.has_seen_one, true) {
            self.view = match base(operation) {
                Some(BaseOperationIr::Unfold(unfold)) => Some(unfold.out.id),
                Some(BaseOperationIr::Reshape(reshape))
                    if reshape.input.shape != reshape.out.shape =>
                {
                    Some(reshape.out.id)
                }
                _ => None,
            };
        }
    }

    fn finish(&mut self) -> CubeOptimization {
        CubeOptimization::new(CheckedView(self.view.expect("only a ready fuser finishes")))
    }

    fn reset(&mut self) {
        *self = Self::default();
    }

    fn status(&self) -> FuserStatus {
        match self.has_seen_one {
            true => FuserStatus::Closed,
            false => FuserStatus::Open,
        }
    }

    fn properties(&self) -> FuserProperties {
        FuserProperties {
            score: self.len() as u64,
            ready: self.view.is_some(),
        }
    }

    fn len(&self) -> usize {
        self.view.is_some().into()
    }

    fn clone_dyn(&self) -> Box<dyn OperationFuser<CubeOptimization>> {
        Box::new(self.clone())
    }
}

impl FusedOperation for CheckedView {
    const NAME: &'static str = "burn_butterfly::checked_view";
    type State = TensorId;

    fn num_ops_fused(&self) -> usize {
        1
    }

    fn run(
        &mut self,
        context: &mut Context<CubeFusionHandle>,
        unfused: &dyn Fn(usize) -> Box<dyn FallbackOperation>,
    ) {
        unfused(0).run(context);
        prepare_view(context, &self.0);
    }

    fn to_state(&self) -> TensorId {
        self.0
    }

    fn from_state(_: &CubeDevice, id: TensorId) -> Self {
        Self(id)
    }
}
