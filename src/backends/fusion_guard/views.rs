//! The `unfold`s and `reshape`s that follow a block, which must not run unchecked.
//!
//! Burn runs what no fuser takes without calling any of them. So a guarded block also takes the
//! operations up to such a view, runs them unfused, and checks the view's strides.

use std::ops::Range;

use burn_cubecl_fusion::{CubeFusionHandle, FallbackOperation};
use burn_fusion::stream::Context;
use burn_ir::{BaseOperationIr, OperationIr, TensorId};
use serde::{Deserialize, Serialize};

use super::{fuser::base, handles::prepare_view};

/// The views among the operations that a fuser was shown.
#[derive(Clone, Default)]
pub struct Views {
    found: Vec<View>,
    operations: usize,
    /// The results of `slice` and `unfold`, and views of those. Their rows may start anywhere.
    uneven: Vec<TensorId>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct View {
    position: usize,
    result: TensorId,
    is_uneven: bool,
}

/// Operations that run unfused. The last is a view.
#[derive(Clone, Serialize, Deserialize)]
pub struct Tail {
    pub positions: Range<usize>,
    views: Vec<View>,
}

impl Views {
    pub fn push(&mut self, operation: &OperationIr) {
        let base = base(operation);
        let is_uneven = match base {
            Some(BaseOperationIr::Unfold(_) | BaseOperationIr::Slice(_)) => true,
            Some(
                BaseOperationIr::Reshape(_)
                | BaseOperationIr::SwapDims(_)
                | BaseOperationIr::Permute(_)
                | BaseOperationIr::Expand(_),
            ) => operation
                .inputs()
                .any(|input| self.uneven.contains(&input.id)),
            _ => false,
        };
        if is_uneven {
            self.uneven
                .extend(operation.outputs().map(|output| output.id));
        }
        let result = match base {
            Some(BaseOperationIr::Unfold(unfold)) => Some(unfold.out.id),
            Some(BaseOperationIr::Reshape(reshape)) if reshape.input.shape != reshape.out.shape => {
                Some(reshape.out.id)
            }
            _ => None,
        };
        self.found.extend(result.map(|result| View {
            position: self.operations,
            result,
            is_uneven,
        }));
        self.operations += 1;
    }

    pub fn has_seen_nothing(&self) -> bool {
        self.operations == 0
    }

    /// How many operations a block takes, whose fuser takes the first `fused`.
    ///
    /// A further `reshape` of even rows is left to a later block, so that what lies before it can
    /// still be fused. One operation alone gains nothing from that.
    pub fn end(&self, fused: usize) -> usize {
        self.found.iter().fold(fused, |end, view| {
            match view.is_uneven || view.position <= end + 1 {
                true => end.max(view.position + 1),
                false => end,
            }
        })
    }

    pub fn tail(&self, positions: Range<usize>) -> Tail {
        let views = self.found.iter().copied();
        Tail {
            views: views
                .filter(|view| positions.contains(&view.position))
                .collect(),
            positions,
        }
    }
}

impl Tail {
    pub fn run(
        &self,
        context: &mut Context<CubeFusionHandle>,
        unfused: &dyn Fn(usize) -> Box<dyn FallbackOperation>,
    ) {
        let mut views = self.views.iter().peekable();
        for position in self.positions.clone() {
            unfused(position).run(context);
            if let Some(view) = views.next_if(|view| view.position == position) {
                prepare_view(context, &view.result);
            }
        }
    }
}
