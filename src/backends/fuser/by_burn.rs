//! The operations of a block that no kernel of ours takes. They run as Burn would run them.

use std::collections::HashMap;

use burn_cubecl::CubeDevice;
use burn_cubecl_fusion::CubeFusionHandle;
use burn_fusion::stream::Context;
use burn_ir::{OperationIr, TensorStatus};

use super::graph::{Graph, Position, Tensors};
use crate::backends::fusion_guard::{Stretch, Unfused};

pub struct ByBurn {
    device: CubeDevice,
    whole: Option<Vec<Stretch>>,
    /// For some of the operations, and the tensors that are wanted of them.
    parts: HashMap<(Vec<Position>, Tensors), Vec<Stretch>>,
}

impl ByBurn {
    pub fn new(device: CubeDevice) -> Self {
        Self {
            device,
            whole: None,
            parts: HashMap::new(),
        }
    }

    pub fn run_all(
        &mut self,
        graph: &Graph,
        context: &mut Context<CubeFusionHandle>,
        unfused: Unfused,
    ) {
        let all = || {
            Stretch::all(
                &self.device,
                &graph.operations,
                &Vec::from_iter(0..graph.steps.len()),
            )
        };
        for stretch in self.whole.get_or_insert_with(all) {
            stretch.run(context, unfused);
        }
    }

    /// The stretches that run `positions`. Each `wanted` tensor is in memory after the one that makes it.
    pub fn stretches(
        &mut self,
        graph: &Graph,
        positions: Vec<Position>,
        wanted: Tensors,
    ) -> &mut [Stretch] {
        self.parts
            .entry((positions, wanted))
            .or_insert_with_key(|(positions, wanted)| {
                // Burn writes every tensor whose end it does not see, and no other.
                let is_spent = |position: &Position| match &graph.operations[*position] {
                    OperationIr::Drop(tensor) => {
                        let maker = graph.makers.get(&tensor.id);
                        maker.is_some_and(|maker| positions.contains(maker))
                            && !wanted.contains(&tensor.id)
                    }
                    _ => false,
                };
                let all = Vec::from_iter(
                    (0..graph.steps.len()).filter(|at| positions.contains(at) || is_spent(at)),
                );
                let spends_a_wanted = |position: &Position| {
                    let mut inputs = graph.operations[*position].inputs();
                    inputs.any(|input| {
                        input.status == TensorStatus::ReadWrite && wanted.contains(&input.id)
                    })
                };
                let parts = all.chunk_by(|_, next| !spends_a_wanted(next));
                parts
                    .flat_map(|part| Stretch::all(&self.device, &graph.operations, part))
                    .collect()
            })
    }
}
