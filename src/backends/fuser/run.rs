//! One run of a block: each call with as much as its kernels can take, and the rest by Burn.

use std::collections::BTreeMap;

use burn_cubecl_fusion::CubeFusionHandle;
use burn_fusion::stream::Context;
use burn_ir::TensorId;

use super::by_burn::ByBurn;
use super::call::{Call, Ends};
use super::graph::{Graph, Position, Tensors};
use crate::backends::fusion_guard::Unfused;

pub struct Run<'a> {
    pub graph: &'a Graph,
    by_burn: &'a mut ByBurn,
    pub context: &'a mut Context<CubeFusionHandle>,
    unfused: Unfused<'a>,
    /// The tensors in memory that are still needed. Operations run out of their order here, so Burn
    /// may free one too early, or would overwrite it if nothing else held it.
    pub held: BTreeMap<TensorId, CubeFusionHandle>,
}

impl<'a> Run<'a> {
    pub fn new(
        graph: &'a Graph,
        by_burn: &'a mut ByBurn,
        context: &'a mut Context<CubeFusionHandle>,
        unfused: Unfused<'a>,
    ) -> Self {
        let mut run = Self {
            graph,
            by_burn,
            context,
            unfused,
            held: BTreeMap::new(),
        };
        for &input in graph
            .inputs
            .iter()
            .flatten()
            .filter(|input| !graph.makers.contains_key(input))
        {
            hold(&mut run.held, run.context, input);
        }
        run
    }

    pub fn finish(mut self) {
        for position in self.graph.calls() {
            if self.release().contains(&position) {
                self.call(position);
            }
        }
        self.release();
        self.compute(self.graph.kept.iter().copied());
    }

    /// Lets go of what no kept tensor still needs, and returns the operations that are yet to run.
    fn release(&mut self) -> Vec<Position> {
        let kept = self.graph.kept.iter().copied();
        let (pending, needed) = self
            .graph
            .sources(kept, |tensor| self.held.contains_key(tensor));
        for (tensor, _) in self
            .held
            .extract_if(.., |tensor, _| !needed.contains(tensor))
        {
            if self.graph.spent.contains(&tensor) {
                self.context
                    .handles
                    .remove_handle(self.context.tensors[&tensor].id);
            }
        }
        pending
    }

    fn call(&mut self, position: Position) {
        let fuses = self.graph.fusing.contains(&position);
        for ends in Ends::BY_GAIN.into_iter().filter(|_| fuses) {
            let Some(call) = Call::new(self, position, ends) else {
                continue;
            };
            self.compute(call.arrays());
            if let Some(outputs) = call.launch(self) {
                for (tensor, memory) in outputs {
                    self.context
                        .handles
                        .register_handle(self.context.tensors[&tensor].id, memory.clone());
                    self.held.insert(tensor, memory);
                }
                return;
            }
        }
        self.compute(self.graph.outputs[position].iter().copied());
    }

    /// Has Burn make those of `wanted` that are not in memory.
    fn compute(&mut self, wanted: impl Iterator<Item = TensorId>) {
        let wanted = Tensors::from_iter(wanted.filter(|tensor| !self.held.contains_key(tensor)));
        if wanted.is_empty() {
            return;
        }
        let (graph, context) = (self.graph, &mut *self.context);
        let (positions, given) = graph.sources(wanted.iter().copied(), |tensor| {
            self.held.contains_key(tensor)
        });
        for tensor in given {
            context
                .handles
                .register_handle(context.tensors[&tensor].id, self.held[&tensor].clone());
        }
        for stretch in self.by_burn.stretches(graph, positions, wanted.clone()) {
            stretch.run(context, self.unfused);
            let made = stretch
                .positions
                .iter()
                .flat_map(|&position| &graph.outputs[position]);
            for &tensor in
                made.filter(|tensor| wanted.contains(tensor) || graph.kept.contains(tensor))
            {
                hold(&mut self.held, context, tensor);
            }
        }
    }
}

/// A tensor has no memory if its operation failed. Burn then reports that for the whole block.
fn hold(
    held: &mut BTreeMap<TensorId, CubeFusionHandle>,
    context: &Context<CubeFusionHandle>,
    tensor: TensorId,
) {
    let memory = context.handles.get_handle_ref(&context.tensors[&tensor].id);
    held.extend(memory.map(|memory| (tensor, memory.clone())));
}
