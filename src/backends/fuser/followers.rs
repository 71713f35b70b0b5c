//! The tensors that a kernel can compute from a call's result as it stores it.

use std::collections::BTreeMap;

use burn_ir::TensorId;

use super::graph::{Position, Tensors};
use super::{place::Place, run::Run, step::Step};

/// Each has one element for each of the result's, at the place given, or else a pair of them.
pub struct Followers {
    pub places: BTreeMap<TensorId, Place>,
    /// The axis that counts a pair's two elements. It comes after those of the result.
    pair_axis: usize,
}

impl Followers {
    /// Only the call's own outputs.
    pub fn none(run: &Run, call: Position) -> Self {
        let own = |part: &TensorId| (*part, Place::own(&run.context.tensors[part].shape));
        Self {
            places: run.graph.outputs[call].iter().map(own).collect(),
            pair_axis: run.context.tensors[&run.graph.outputs[call][0]]
                .shape
                .rank(),
        }
    }

    /// `unmade` are the tensors that wait for a call.
    pub fn of(run: &Run, call: Position, unmade: &Tensors) -> Self {
        let (graph, mut followers) = (run.graph, Self::none(run, call));
        let shape = |tensor: &TensorId| &run.context.tensors[tensor].shape;
        for position in call + 1..graph.steps.len() {
            let (inputs, places) = (&graph.inputs[position], &followers.places);
            let (Some((input, place)), &[output]) = (
                inputs.iter().find_map(|input| places.get_key_value(input)),
                &graph.outputs[position][..],
            ) else {
                continue;
            };
            let is_beside = |input: &TensorId| places.get(input) == Some(place);
            let [before, after] = [input, &output].map(|tensor| shape(tensor).num_elements());
            let place = match graph.steps[position] {
                Step::Interleave if inputs.iter().all(is_beside) && !followers.is_pairs(input) => {
                    place.with_last_following(followers.pair_axis)
                }
                Step::Compute(..)
                    if after == before
                        && inputs
                            .iter()
                            .all(|input| is_beside(input) || !unmade.contains(input)) =>
                {
                    place.clone()
                }
                Step::View if after == before => {
                    match Place::in_view(&graph.operations[position], run.context) {
                        Some(inner) => inner.around(place, shape(&output).rank()),
                        _ => continue,
                    }
                }
                _ => continue,
            };
            followers.places.insert(output, place);
        }
        followers
    }

    pub fn contains(&self, tensor: &TensorId) -> bool {
        self.places.contains_key(tensor)
    }

    pub fn is_pairs(&self, follower: &TensorId) -> bool {
        self.places[follower].follows(self.pair_axis)
    }

    /// What a store computes for `follower`: its element, or both of its pair.
    pub fn results(&self, follower: TensorId) -> impl Iterator<Item = (TensorId, Place)> {
        let (place, count) = (
            &self.places[&follower],
            1 + usize::from(self.is_pairs(&follower)),
        );
        (0..count).map(move |index| (follower, place.at(self.pair_axis, index)))
    }

    /// Those that must reach memory: they are kept, or something else needs them. The results of
    /// `consumer` are taken as given.
    pub fn stored(&self, run: &Run, consumer: Option<Position>) -> Tensors {
        let is_consumers = |tensor: &TensorId| {
            consumer.is_some_and(|call| run.graph.outputs[call].contains(tensor))
        };
        let is_given = |tensor: &TensorId| {
            run.held.contains_key(tensor) || self.contains(tensor) || is_consumers(tensor)
        };
        let (_, mut given) = run.graph.sources(run.graph.kept.iter().copied(), is_given);
        given.retain(|tensor| self.contains(tensor) && !run.held.contains_key(tensor));
        given
    }
}
