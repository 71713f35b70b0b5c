//! The adapter for autodiff: it runs a map on the inner backend, and enters it into the graph.

mod bilinear;
mod distances;
mod hub;
mod linear;
mod powers;
mod splice;
mod stages;

use burn::backend::autodiff::Autodiff;
use burn::backend::autodiff::checkpoint::strategy::CheckpointStrategy;
use burn::backend::{
    TensorMetadata,
    tensor::{FloatTensor, QuantizedTensor},
};
use butterfly_plan::op::{Op, QuantizedMap, parts};

use crate::ops::{Execute, Operands};

impl<B: Execute, C: CheckpointStrategy> Execute for Autodiff<B, C> {
    fn run(op: &Op, Operands { ints, floats }: Operands<Self>) -> Operands<Self> {
        Operands::floats(match (op, floats.len()) {
            (_, 0) => {
                let Operands { ints, floats } = B::run(op, Operands::ints(ints));
                let floats = floats.into_iter().map(FloatTensor::<Self>::new).collect();
                return Operands { ints, floats };
            }
            (Op::Linear(map), 1) => linear::track::<B, C, 1>(op, map, floats),
            (Op::Linear(map), _) => linear::track::<B, C, 2>(op, map, floats),
            (Op::Bilinear(map), 1) => bilinear::track::<B, C, 1>(op, map, ints, parts(floats)),
            (Op::Bilinear(map), 2) => bilinear::track::<B, C, 2>(op, map, ints, parts(floats)),
            (Op::Bilinear(map), 3) => bilinear::track::<B, C, 3>(op, map, ints, parts(floats)),
            (Op::Bilinear(map), _) => bilinear::track::<B, C, 4>(op, map, ints, parts(floats)),
            // The gradient passes straight through the rounding.
            (Op::Quantized(map), 1) => {
                linear::track::<B, C, 1>(op, &map.linear(&floats[0].shape()), floats)
            }
            (Op::Quantized(map), _) => {
                let rotation = map.bilinear([&floats[0].shape(), &floats[1].shape()]);
                bilinear::track::<B, C, 2>(op, &rotation, ints, parts(floats))
            }
            (Op::Splice(map), 1) => splice::track::<B, C, 1>(map, floats),
            (Op::Splice(map), 2) => splice::track::<B, C, 2>(map, floats),
            (Op::Splice(map), 3) => splice::track::<B, C, 3>(map, floats),
            (Op::Splice(map), _) => splice::track::<B, C, 4>(map, floats),
            (Op::Stages(map), _) => vec![stages::track::<B, C>(map, parts(floats))],
            (Op::Powers(map), _) => vec![powers::track::<B, C>(map, parts(floats))],
            (Op::Envelope(_) | Op::Istft(_) | Op::Largest(_), _) => {
                let is_tracked = floats.iter().any(|input| input.is_tracked());
                assert!(!is_tracked, "the operation has no gradient");
                let inputs = floats.iter().map(|input| input.primitive().clone());
                let outputs = run::<B>(op.clone(), inputs.collect());
                outputs.into_iter().map(FloatTensor::<Self>::new).collect()
            }
            (Op::Distances(map), _) => vec![distances::track::<B, C>(*map, parts(floats))],
            (
                Op::StageGradients(_)
                | Op::PowerGradient(_)
                | Op::DistanceGradient(..)
                | Op::Exact(_),
                _,
            ) => {
                unreachable!("a backward pass runs on the inner backend, and integers have none")
            }
        })
    }

    fn quantized(map: &QuantizedMap, inputs: Operands<Self>) -> QuantizedTensor<Self> {
        let floats = inputs.floats.iter().map(|input| input.primitive().clone());
        B::quantized(map, Operands::floats(floats.collect()))
    }
}

/// Runs an operation from floats to floats on the inner backend.
fn run<B: Execute>(op: impl Into<Op>, inputs: Vec<FloatTensor<B>>) -> Vec<FloatTensor<B>> {
    B::run(&op.into(), Operands::floats(inputs)).floats
}
