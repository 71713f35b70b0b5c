//! A block, as Burn caches and runs it.

use burn_cubecl::CubeDevice;
use burn_cubecl_fusion::{CubeFusionHandle, FallbackOperation, optim::FusedOperation};
use burn_fusion::stream::Context;
use burn_ir::OperationIr;

use super::{by_burn::ByBurn, graph::Graph, run::Run};
use crate::backends::fusion_guard::{ReadyTail, Tail};

pub struct Block {
    graph: Graph,
    by_burn: ByBurn,
    tail: ReadyTail,
}

impl Block {
    pub(super) fn new(device: CubeDevice, operations: Vec<OperationIr>, tail: Tail) -> Self {
        Self {
            graph: Graph::new(operations),
            tail: tail.on(&device),
            by_burn: ByBurn::new(device),
        }
    }
}

impl FusedOperation for Block {
    const NAME: &'static str = "Butterfly";
    type State = (Vec<OperationIr>, Tail);

    fn num_ops_fused(&self) -> usize {
        self.tail.tail.positions.end
    }

    fn run(
        &mut self,
        context: &mut Context<CubeFusionHandle>,
        unfused: &dyn Fn(usize) -> Box<dyn FallbackOperation>,
    ) {
        match self.graph.fusing.first() {
            Some(_) => Run::new(&self.graph, &mut self.by_burn, context, unfused).finish(),
            None => self.by_burn.run_all(&self.graph, context, unfused),
        }
        self.tail.run(context, unfused);
    }

    fn to_state(&self) -> Self::State {
        (self.graph.operations.clone(), self.tail.tail.clone())
    }

    fn from_state(device: &CubeDevice, (operations, tail): Self::State) -> Self {
        Self::new(device.clone(), operations, tail)
    }
}
