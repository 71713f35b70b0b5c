//! Operations that a block holds for its own reasons, and runs as Burn's element-wise fuser would.

use burn_cubecl::CubeDevice;
use burn_cubecl_fusion::{CubeFusionHandle, FallbackOperation, optim::CubeOptimization};
use burn_fusion::{FuserStatus, OperationFuser, stream::Context};
use burn_ir::OperationIr;

use super::elementwise_fuser;

/// Gives the operation at a position of the block, to run by itself.
pub type Unfused<'a> = &'a dyn Fn(usize) -> Box<dyn FallbackOperation>;

/// One block of Burn's element-wise fuser, or else one operation.
pub struct Stretch {
    pub positions: Vec<usize>,
    block: Option<CubeOptimization>,
}

impl Stretch {
    /// Those that run the `operations` at `positions`, in that order.
    pub fn all(
        device: &CubeDevice,
        operations: &[OperationIr],
        mut positions: &[usize],
    ) -> Vec<Self> {
        let mut stretches = Vec::new();
        while !positions.is_empty() {
            let mut fuser = elementwise_fuser(device.clone());
            for &position in positions {
                fuser.fuse(&operations[position]);
                if matches!(fuser.status(), FuserStatus::Closed) {
                    break;
                }
            }
            let properties = fuser.properties();
            let block = (properties.ready && properties.score > 0).then(|| fuser.finish());
            let (own, rest) =
                positions.split_at(block.as_ref().map_or(1, CubeOptimization::num_ops_fused));
            stretches.push(Self {
                positions: own.to_vec(),
                block,
            });
            positions = rest;
        }
        stretches
    }

    pub fn alone(position: usize) -> Self {
        Self {
            positions: vec![position],
            block: None,
        }
    }

    pub fn run(&mut self, context: &mut Context<CubeFusionHandle>, unfused: Unfused) {
        match &mut self.block {
            Some(block) => block.run(context, &|index| unfused(self.positions[index])),
            None => unfused(self.positions[0]).run(context),
        }
    }
}
