//! The `unfold`s and `reshape`s that follow a block, which must not run unchecked.
//!
//! Burn runs what no fuser takes without calling any of them. So a guarded block also takes the
//! operations up to such a view, fuses only the element-wise ones, and checks the view's strides.

use std::ops::Range;

use burn_cubecl::CubeDevice;
use burn_cubecl_fusion::CubeFusionHandle;
use burn_fusion::stream::Context;
use burn_ir::{BaseOperationIr, OperationIr, TensorId};
use serde::{Deserialize, Serialize};

use super::stretches::{Stretch, Unfused};
use super::{fuser::base, handles::prepare_view};

/// The views among the operations that a fuser was shown.
#[derive(Clone, Default)]
pub struct Views {
    found: Vec<View>,
    operations: Vec<OperationIr>,
    /// The results of `slice` and `unfold`, and views of those. Their rows may start anywhere.
    uneven: Vec<TensorId>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct View {
    position: usize,
    result: TensorId,
    is_uneven: bool,
}

/// The operations that follow what a block has fused. The last is a view.
#[derive(Clone, Serialize, Deserialize)]
pub struct Tail {
    pub positions: Range<usize>,
    /// Those of the whole block, unless the tail is empty.
    operations: Vec<OperationIr>,
    views: Vec<View>,
}

/// A [`Tail`] that can run.
pub struct ReadyTail {
    pub tail: Tail,
    /// Each with the view that it makes, if any.
    stretches: Vec<(Stretch, Option<TensorId>)>,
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
            position: self.operations.len(),
            result,
            is_uneven,
        }));
        self.operations.push(operation.clone());
    }

    pub fn operations(&self) -> &[OperationIr] {
        &self.operations
    }

    pub fn has_seen_nothing(&self) -> bool {
        self.operations.is_empty()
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
            operations: self.operations[..if positions.is_empty() {
                0
            } else {
                positions.end
            }]
                .to_vec(),
            positions,
        }
    }
}

impl Tail {
    pub fn on(self, device: &CubeDevice) -> ReadyTail {
        let (mut stretches, mut start) = (Vec::new(), self.positions.start);
        let before = |positions: Range<usize>| {
            let all = Stretch::all(device, &self.operations, &Vec::from_iter(positions));
            all.into_iter().map(|stretch| (stretch, None))
        };
        for view in &self.views {
            stretches.extend(before(start..view.position));
            stretches.push((Stretch::alone(view.position), Some(view.result)));
            start = view.position + 1;
        }
        stretches.extend(before(start..self.positions.end));
        ReadyTail {
            tail: self,
            stretches,
        }
    }
}

impl ReadyTail {
    pub fn run(&mut self, context: &mut Context<CubeFusionHandle>, unfused: Unfused) {
        for (stretch, view) in &mut self.stretches {
            stretch.run(context, unfused);
            if let Some(view) = view {
                prepare_view(context, view);
            }
        }
    }
}
