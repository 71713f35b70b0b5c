//! One call of a block, with the formulas that its kernels evaluate.

use std::iter::zip;

use burn_cubecl_fusion::CubeFusionHandle;
use burn_ir::TensorId;
use butterfly_plan::expression::Binary;
use butterfly_plan::fused::{Fused, Load, Output, Trip};
use butterfly_plan::op::LinearMap;
use butterfly_plan::profile::INSTRUCTIONS_PER_PASS;
use butterfly_plan::{Element, Layout, Op};
use cubecl_butterfly::plugin;

use super::followers::Followers;
use super::formula::{Draft, Drafter, scalar};
use super::graph::{Position, Tensors};
use super::step::{self, Function, Step};
use super::{listing, place::Place, run::Run};
use crate::backends::fusion_guard::settle_unit_axes;

/// What the kernels take besides the call.
#[derive(Clone, Copy)]
pub struct Ends {
    loads: bool,
    /// The inverse transform that follows, and the step between.
    trip: bool,
    stores: bool,
}

impl Ends {
    /// What to try, in turn. A kernel may lack the bindings, or an end may be one that it pads.
    pub const BY_GAIN: [Self; 4] = [
        Self {
            loads: true,
            trip: true,
            stores: true,
        },
        Self {
            loads: true,
            trip: false,
            stores: true,
        },
        Self {
            loads: true,
            trip: false,
            stores: false,
        },
        Self {
            loads: false,
            trip: false,
            stores: true,
        },
    ];
}

pub struct Call {
    op: Op,
    loads: Vec<(Element, Draft)>,
    trip: Option<(LinearMap, Draft)>,
    store: Draft,
    outputs: Vec<Output>,
    /// The tensors that it makes, each with its output and its place in that.
    tensors: Vec<(TensorId, usize, Place)>,
}

/// What the formulas of one call share.
struct Drafting<'a, 'r> {
    run: &'a Run<'r>,
    /// The tensors that wait for a call.
    unmade: Tensors,
    compute: Element,
}

impl Call {
    /// `None` if the block has no such ends, or they are too long.
    pub fn new(run: &Run, position: Position, ends: Ends) -> Option<Self> {
        let (graph, op) = (run.graph, op_at(run, position));
        let drafting = Drafting {
            run,
            unmade: unmade(run),
            compute: element(run, graph.outputs[position][0]).compute(),
        };
        let (mut last, mut trip) = (position, None);
        if ends.trip {
            let (inverse, map, step) = drafting.trip(position)?;
            (last, trip) = (inverse, Some((map, step)));
        }
        let (mut inputs, mut loads) = (&graph.inputs[position][..], Vec::new());
        for kind in op.operands()? {
            let parts = inputs.split_off(..kind.parts)?;
            let draft = drafting.load(parts, kind.reads.filter(|_| ends.loads))?;
            loads.push((element(run, parts[0]), draft));
        }

        let followers = match ends.stores {
            true => Followers::of(run, last, &drafting.unmade),
            false => Followers::none(run, last),
        };
        let (mut values, mut tensors) = (Vec::new(), Vec::new());
        let mut stored = followers.stored(run, None);
        if !ends.stores {
            stored.extend(&graph.outputs[last]);
        }
        for tensor in stored {
            // Views of one tensor share its memory.
            let (value, place) = (
                drafting.beneath_views(tensor),
                followers.places[&tensor].clone(),
            );
            let known = values.iter().position(|other| *other == value);
            tensors.push((tensor, known.unwrap_or(values.len()), place));
            values.extend(known.is_none().then_some(value));
        }
        let output = |value: &TensorId| Output {
            element: element(run, *value),
            is_interleaved: followers.is_pairs(value),
        };
        let results = Vec::from_iter(values.iter().flat_map(|value| followers.results(*value)));
        let store = drafting.draft(&graph.outputs[last], &results, true)?;
        let outputs = values.iter().map(output).collect();
        Some(Self {
            op,
            loads,
            trip,
            store,
            outputs,
            tensors,
        })
    }

    /// The tensors that must be in memory first.
    pub fn arrays(&self) -> impl Iterator<Item = TensorId> {
        let drafts = self
            .loads
            .iter()
            .map(|(_, draft)| draft)
            .chain(self.trip.iter().map(|(_, draft)| draft));
        drafts
            .chain([&self.store])
            .flat_map(|draft| &draft.arrays)
            .map(|(tensor, _)| *tensor)
    }

    /// The tensors that it makes. `None`, with nothing launched, if the planner refuses it.
    pub fn launch(self, run: &Run) -> Option<Vec<(TensorId, CubeFusionHandle)>> {
        let model = run.held.get(&self.arrays().next()?)?;
        let mut arguments = (Vec::new(), Vec::new());
        let mut bind = |draft: Draft| draft.bind(&run.held, &mut arguments);
        let load = |(element, draft): (Element, Draft)| {
            Some(Load {
                element,
                shape: draft.shape.clone(),
                formula: bind(draft)?,
            })
        };
        let call = Fused {
            op: self.op,
            loads: self.loads.into_iter().map(load).collect::<Option<_>>()?,
            trip: match self.trip {
                Some((inverse, draft)) => Some(Trip {
                    inverse,
                    step: bind(draft)?,
                }),
                None => None,
            },
            store: bind(self.store)?,
            outputs: self.outputs,
        };
        let outputs = plugin::run_fused(&model.client, call, arguments.0, &arguments.1)?;
        let memory = |(tensor, output, place): (TensorId, usize, Place)| {
            let ((handle, Layout { strides, .. }), described) =
                (&outputs[output], &run.context.tensors[&tensor]);
            let mut strides = Vec::from_iter(
                place
                    .0
                    .iter()
                    .map(|index| index.follows.map_or(0, |axis| strides[axis])),
            );
            settle_unit_axes(&described.shape, &mut strides);
            let memory = CubeFusionHandle {
                handle: handle.clone(),
                dtype: described.dtype,
                strides: strides.into(),
                ..model.clone()
            };
            (tensor, memory)
        };
        Some(self.tensors.into_iter().map(memory).collect())
    }
}

impl Drafting<'_, '_> {
    /// The call that alone takes what follows `call`, with its map and the step that leads to it.
    fn trip(&self, call: Position) -> Option<(Position, LinearMap, Draft)> {
        let (run, graph) = (self.run, self.run.graph);
        let parts = &graph.outputs[call];
        let shape = |tensor: &TensorId| &run.context.tensors[tensor].shape;
        let suits = |inputs: &[TensorId]| {
            inputs.len() == parts.len()
                && shape(&inputs[0]) == shape(&parts[0])
                && element(run, inputs[0]).compute() == self.compute
        };
        let mut later = graph
            .calls()
            .filter(|&later| later > call && suits(&graph.inputs[later]))
            .peekable();
        later.peek()?;
        let followers = Followers::of(run, call, &self.unmade);
        let own = &followers.places[&graph.outputs[call][0]];
        let is_beside = |input: &TensorId| {
            followers.places.get(input) == Some(own) || !self.unmade.contains(input)
        };
        let takes_bins = |inputs: &[TensorId]| {
            inputs.iter().all(is_beside) && inputs.iter().any(|input| followers.contains(input))
        };
        let inverse = later.find(|&later| takes_bins(&graph.inputs[later]))?;
        let Op::Linear(map) = op_at(run, inverse) else {
            return None;
        };
        followers
            .stored(run, Some(inverse))
            .is_empty()
            .then_some(())?;
        let results = Vec::from_iter(
            graph.inputs[inverse]
                .iter()
                .map(|&input| (input, own.clone())),
        );
        Some((
            inverse,
            map,
            self.draft(&graph.outputs[call], &results, false)?,
        ))
    }

    /// The kernels compute it if they read each element so few times that this gains.
    fn load(&self, parts: &[TensorId], reads: Option<usize>) -> Option<Draft> {
        let (graph, context) = (self.run.graph, &*self.run.context);
        let shape = &context.tensors[&parts[0]].shape;
        let results = Vec::from_iter(parts.iter().map(|&part| (part, Place::own(shape))));
        let draft = |is_read| {
            Drafter::new((graph, context), (shape, self.compute), &[], is_read)
                .draft(&results, false)
        };
        let is_read = |tensor| self.is_read(tensor, shape.num_elements());
        // A constant has no array to tell its padding by.
        let gains = |draft: &Draft, reads: usize| {
            !draft.arrays.is_empty()
                && draft.cost().saturating_mul(reads - 1) <= INSTRUCTIONS_PER_PASS
        };
        let computed = reads.and_then(|reads| draft(&is_read).filter(|draft| gains(draft, reads)));
        computed.or_else(|| draft(&|_| true))
    }

    /// The formula of `results`, from the `parts` that a transform gives.
    fn draft(
        &self,
        parts: &[TensorId],
        results: &[(TensorId, Place)],
        are_stored: bool,
    ) -> Option<Draft> {
        let (graph, context) = (self.run.graph, &*self.run.context);
        let shape = &context.tensors[&parts[0]].shape;
        let is_read =
            |tensor| !self.unmade.contains(&tensor) && self.is_read(tensor, shape.num_elements());
        Drafter::new((graph, context), (shape, self.compute), parts, &is_read)
            .draft(results, are_stored)
    }

    /// Whether a formula of so many `elements` reads `tensor` from memory. It does if the tensor gets
    /// there anyway, or is broadcast and costs more to compute many times than to read.
    fn is_read(&self, tensor: TensorId, elements: usize) -> bool {
        let graph = self.run.graph;
        if self.run.held.contains_key(&tensor) {
            return true;
        }
        let Some(&maker) = graph.makers.get(&tensor) else {
            return true;
        };
        let (Step::Compute(function, _), inputs @ 1..) =
            (&graph.steps[maker], graph.inputs[maker].len())
        else {
            return false;
        };
        let is_cheap = inputs == 1
            && matches!(
                function,
                Function::Cast | Function::Binary(Binary::Add | Binary::Sub | Binary::Mul)
            );
        let is_broadcast = 2 * self.run.context.tensors[&tensor].shape.num_elements() <= elements;
        graph.kept.contains(&tensor) || (is_broadcast && !is_cheap)
    }

    /// The follower of which `follower` is a view, or else itself.
    fn beneath_views(&self, follower: TensorId) -> TensorId {
        let (graph, maker) = (self.run.graph, self.run.graph.makers[&follower]);
        match graph.steps[maker] {
            Step::View => self.beneath_views(graph.inputs[maker][0]),
            _ => follower,
        }
    }
}

fn op_at(run: &Run, call: Position) -> Op {
    let Step::Call(key) = run.graph.steps[call] else {
        unreachable!("the position is that of a call");
    };
    listing::find(scalar(run.context, key))
}

fn element(run: &Run, tensor: TensorId) -> Element {
    step::element(run.context.tensors[&tensor].dtype).expect("a block holds no other dtype")
}

/// The tensors that are not in memory, and that Burn cannot make without a call.
fn unmade(run: &Run) -> Tensors {
    let (graph, mut unmade) = (run.graph, Tensors::new());
    for ((step, inputs), outputs) in zip(zip(&graph.steps, &graph.inputs), &graph.outputs) {
        if matches!(step, Step::Call(_)) || inputs.iter().any(|input| unmade.contains(input)) {
            unmade.extend(
                outputs
                    .iter()
                    .filter(|output| !run.held.contains_key(output)),
            );
        }
    }
    unmade
}
