//! The operations of a block, and which of them make and need each tensor.

use std::collections::{BTreeMap, BTreeSet};

use burn_ir::{BaseOperationIr, OperationIr, TensorId, TensorStatus};

use super::step::Step;
use crate::backends::fusion_guard::base;

/// The index of an operation in its block.
pub type Position = usize;
pub type Tensors = BTreeSet<TensorId>;

pub struct Graph {
    pub operations: Vec<OperationIr>,
    pub steps: Vec<Step>,
    /// The inputs of each operation.
    pub inputs: Vec<Vec<TensorId>>,
    /// The outputs of each operation.
    pub outputs: Vec<Vec<TensorId>>,
    pub makers: BTreeMap<TensorId, Position>,
    /// The tensors that the block makes, and that outlive it.
    pub kept: Tensors,
    /// The tensors whose life ends in the block.
    pub spent: Tensors,
    /// The calls that have something to fuse with. Any other costs the host less if Burn runs it.
    pub fusing: Vec<Position>,
}

impl Graph {
    pub fn new(operations: Vec<OperationIr>) -> Self {
        let step = |operation| Step::of(operation).expect("the fuser takes only these");
        let steps = Vec::from_iter(operations.iter().map(step));
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        let (mut makers, mut spent) = (BTreeMap::new(), Tensors::new());
        for (position, (operation, step)) in operations.iter().zip(&steps).enumerate() {
            let last_uses = operation
                .inputs()
                .filter(|input| input.status == TensorStatus::ReadWrite);
            spent.extend(last_uses.map(|input| input.id));
            // An upload has its memory before it is queued.
            let computes = !matches!(step, Step::Nothing);
            inputs.push(Vec::from_iter(
                operation
                    .inputs()
                    .filter(|_| computes)
                    .map(|input| input.id),
            ));
            let made = Vec::from_iter(
                operation
                    .outputs()
                    .filter(|_| computes)
                    .map(|output| output.id),
            );
            makers.extend(made.iter().map(|&output| (output, position)));
            outputs.push(made);
        }
        let kept = makers
            .keys()
            .copied()
            .filter(|made| !spent.contains(made))
            .collect();
        let mut graph = Self {
            operations,
            steps,
            inputs,
            outputs,
            makers,
            kept,
            spent,
            fusing: Vec::new(),
        };
        let fuses = |&call: &Position| {
            graph.inputs[call]
                .iter()
                .any(|&input| graph.is_computed(input))
                || graph.outputs[call]
                    .iter()
                    .any(|&output| graph.feeds_a_step(output))
        };
        graph.fusing = graph.calls().filter(fuses).collect();
        graph
    }

    /// Whether making `tensor` may take Burn a pass, as a slice does if it is not aligned.
    fn is_computed(&self, tensor: TensorId) -> bool {
        self.makers
            .get(&tensor)
            .is_some_and(|&maker| match self.steps[maker] {
                Step::View => {
                    matches!(
                        base(&self.operations[maker]),
                        Some(BaseOperationIr::Slice(_))
                    ) || self.is_computed(self.inputs[maker][0])
                }
                Step::Compute(..) | Step::Interleave => true,
                _ => false,
            })
    }

    fn feeds_a_step(&self, tensor: TensorId) -> bool {
        let mut readers =
            (0..self.steps.len()).filter(|&reader| self.inputs[reader].contains(&tensor));
        readers.any(|reader| match self.steps[reader] {
            Step::View => self.feeds_a_step(self.outputs[reader][0]),
            Step::Compute(..) | Step::Interleave => true,
            _ => false,
        })
    }

    pub fn calls(&self) -> impl Iterator<Item = Position> {
        (0..self.steps.len()).filter(|&position| matches!(self.steps[position], Step::Call(_)))
    }

    /// What it takes to make `wanted`: the operations, in their order, and the tensors that they start
    /// from. Those are the ones that are given.
    pub fn sources(
        &self,
        wanted: impl IntoIterator<Item = TensorId>,
        is_given: impl Fn(&TensorId) -> bool,
    ) -> (Vec<Position>, Tensors) {
        let (mut is_needed, mut given) = (vec![false; self.steps.len()], Tensors::new());
        let mut waiting = Vec::from_iter(wanted);
        while let Some(tensor) = waiting.pop() {
            if is_given(&tensor) {
                given.insert(tensor);
            } else if let Some(&maker) = self.makers.get(&tensor)
                && !std::mem::replace(&mut is_needed[maker], true)
            {
                waiting.extend(&self.inputs[maker]);
            }
        }
        let positions = (0..is_needed.len()).filter(|&position| is_needed[position]);
        (positions.collect(), given)
    }
}
