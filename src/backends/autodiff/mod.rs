//! The adapter for autodiff: it runs a map on the inner backend, and enters it into the graph.

mod bilinear;
mod hub;
mod linear;
mod stages;

use burn::backend::autodiff::Autodiff;
use burn::backend::autodiff::checkpoint::strategy::CheckpointStrategy;
use burn::backend::tensor::{FloatTensor, IntTensor};

use crate::map::{BilinearMap, ExactMap, LinearMap, StageMap, parts};
use crate::ops::Execute;

impl<B: Execute, C: CheckpointStrategy> Execute for Autodiff<B, C> {
    fn linear(map: &LinearMap, inputs: Vec<FloatTensor<Self>>) -> Vec<FloatTensor<Self>> {
        match inputs.len() {
            1 => linear::track::<B, C, 1>(map, inputs),
            _ => linear::track::<B, C, 2>(map, inputs),
        }
    }

    fn linear_int(map: &LinearMap, samples: IntTensor<Self>) -> Vec<FloatTensor<Self>> {
        let outputs = B::linear_int(map, samples).into_iter();
        outputs.map(FloatTensor::<Self>::new).collect()
    }

    fn bilinear(
        map: &BilinearMap,
        samples: Option<IntTensor<Self>>,
        inputs: Vec<FloatTensor<Self>>,
    ) -> Vec<FloatTensor<Self>> {
        match inputs.len() {
            1 => bilinear::track::<B, C, 1>(map, samples, parts(inputs)),
            2 => bilinear::track::<B, C, 2>(map, samples, parts(inputs)),
            3 => bilinear::track::<B, C, 3>(map, samples, parts(inputs)),
            _ => bilinear::track::<B, C, 4>(map, samples, parts(inputs)),
        }
    }

    fn exact(map: &ExactMap, inputs: Vec<IntTensor<Self>>) -> IntTensor<Self> {
        B::exact(map, inputs)
    }

    fn stages(
        map: &StageMap,
        x: FloatTensor<Self>,
        weights: FloatTensor<Self>,
    ) -> FloatTensor<Self> {
        stages::track::<B, C>(map, x, weights)
    }

    fn stage_gradients(
        _: &StageMap,
        _: FloatTensor<Self>,
        _: FloatTensor<Self>,
        _: FloatTensor<Self>,
    ) -> [FloatTensor<Self>; 2] {
        unreachable!("a backward pass runs on the inner backend, and Burn does not nest autodiff")
    }
}
