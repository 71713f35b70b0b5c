//! A planned transform, between any source and any sink: direct, or by Bluestein's convolution.

use std::sync::Arc;

use cubecl::{prelude::*, server::Handle};

use super::{
    Direction, FourierKind, Stage,
    ends::{Chirp, Gain, Signal, Spectrum},
    pass::{Between, Passes, Rounds},
};
use crate::{
    Error,
    launch::{
        cache::prepare,
        memory::{Sink, Source},
        prepared::{Prepared, Tables, response_start},
        rows::Rows,
        step::{Queue, Scratch},
        view::View,
    },
    plan::{Bluestein, Plan, Request},
};

#[derive(Clone)]
pub struct Transform {
    kind: FourierKind,
    direction: Direction,
    flow: Direction,
    scale: f64,
    compute: ElemType,
    request: Request,
    bluestein: Option<Bluestein>,
    prepared: Arc<Prepared>,
}

impl Transform {
    /// A stage of several axes must fit one tile.
    pub fn new(client: &Client, stage: &Stage, rows: &Rows) -> Self {
        Self::try_new(client, stage, rows).expect("axes share a stage only if they fit a tile")
    }

    /// `None` if the stage has several axes, and they do not fit one tile.
    pub fn try_new(client: &Client, stage: &Stage, rows: &Rows) -> Option<Self> {
        let request = stage.request([rows.input_neighbours, rows.output_neighbours]);
        let direct = prepare(client, request.clone(), Tables::Fourier(stage.compute));
        if direct.is_none() && request.lens.len() > 1 {
            return None;
        }
        let len = request.lens[0];
        let (inputs, outputs) = stage.kind.lens(len);
        let bluestein = Bluestein {
            len,
            inputs,
            outputs,
        };
        let convolution = || {
            let tables = Tables::Bluestein(stage.compute, bluestein);
            prepare(client, bluestein.request(&request), tables).expect("padded lengths have plans")
        };
        Some(Self {
            kind: stage.kind,
            direction: stage.direction,
            flow: stage.flow(),
            scale: stage.scale,
            compute: stage.compute,
            bluestein: direct.is_none().then_some(bluestein),
            prepared: direct.unwrap_or_else(convolution),
            request,
        })
    }

    pub fn plan(&self) -> &Plan {
        &self.prepared.plan
    }

    /// Fails if the device did not take the tables. A launch would then fail at the next read.
    pub fn check_tables(&self) -> Result<(), Error> {
        self.prepared.uploaded.clone()
    }

    /// Whether it asks for positions beyond its length, and takes them to be zero.
    pub fn is_padded(&self) -> bool {
        self.bluestein.is_some()
    }

    /// The bytes of scratch memory that [`run`](Self::run) takes.
    pub fn scratch_bytes(&self, rows: &Rows) -> usize {
        let passes = self.plan().passes.len();
        let scratch = Scratch {
            rows,
            plan: self.plan(),
            value: (self.compute, 2),
            steps: if self.is_padded() {
                2 * passes - 1
            } else {
                passes
            },
        };
        scratch.bytes()
    }

    /// Allocates its scratch memory unless it is given enough.
    pub fn run<I: Source, O: Sink>(
        &self,
        client: &Client,
        rows: &Rows,
        input: I,
        output: O,
        scratch: Option<&Handle>,
    ) -> Result<(), Error> {
        let between = scratch.map_or(Between::NewMemory, Between::Memory);
        self.push(client, rows, (input, output), between, Queue::Direct)
    }

    /// As [`run`](Self::run). A chain takes only a transform of one pass.
    pub fn push<I: Source, O: Sink>(
        &self,
        client: &Client,
        rows: &Rows,
        (input, output): (I, O),
        between: Between,
        queue: Queue<Rounds>,
    ) -> Result<(), Error> {
        let views = input.views().iter().chain(output.views());
        let passes = Passes {
            queue,
            ..Passes::new(client, rows, &self.prepared, self.compute, views)?
        };
        let (request, plan) = (&self.request, self.plan());
        match (self.bluestein, self.flow) {
            (Some(bluestein), _) => {
                let (inputs, outputs) = (bluestein.inputs, bluestein.outputs);
                passes.filter(
                    self.chirped(input, bluestein, 1.0, inputs < outputs),
                    Spectrum::scratch(&[self.chirp_response(rows, bluestein)]),
                    between,
                    self.chirped(output, bluestein, self.scale, outputs < inputs),
                );
            }
            (None, Direction::Forward) => passes.forward(
                Signal::of(request, plan, input, I::in_pairs),
                between,
                Spectrum::of(request, plan, output, self.gain()),
            ),
            (None, Direction::Inverse) => passes.backward(
                Spectrum::of(request, plan, input, self.gain()),
                between,
                Signal::of(request, plan, output, O::in_pairs),
            ),
        }
        Ok(())
    }

    fn gain(&self) -> Gain {
        let interior = match self.kind {
            FourierKind::Complex => 1.0,
            FourierKind::RealToComplex { interior_weight } => interior_weight,
            // The kernel sums over the whole spectrum, where each interior bin stands twice.
            FourierKind::ComplexToReal { interior_weight } => interior_weight / 2.0,
        };
        Gain {
            edge: self.scale,
            interior: self.scale * interior,
            conjugate: self.flow != self.direction,
        }
    }

    /// One end of Bluestein's convolution, which is `halved` if it is a real signal's spectrum.
    fn chirped<M>(
        &self,
        memory: M,
        bluestein: Bluestein,
        scale: f64,
        halved: bool,
    ) -> Signal<'_, M> {
        // The padded length is at least inputs + outputs - 2, of which each end has a known share.
        let room = bluestein.padded_len() + 2;
        let (interior, bound) = match self.kind {
            FourierKind::Complex => (1.0, room / 2),
            FourierKind::RealToComplex { interior_weight }
            | FourierKind::ComplexToReal { interior_weight }
                if halved =>
            {
                (interior_weight, room / 3 + 1)
            }
            _ => (1.0, 2 * room / 3),
        };
        let gain = Gain {
            edge: scale,
            interior: scale * interior,
            // The chirp is the forward one: the inverse conjugates on the way in and out.
            conjugate: self.direction == Direction::Inverse,
        };
        Signal {
            chirp: Some(Chirp {
                table: self.chirp_table(),
                len: bluestein.len,
                gain,
                halved,
                bound,
            }),
            ..Signal::plain(memory)
        }
    }

    fn chirp_table(&self) -> &Handle {
        let table = self.prepared.chirp.as_ref();
        table.expect("Bluestein's convolution has a chirp")
    }

    fn chirp_response(&self, rows: &Rows, bluestein: Bluestein) -> View {
        let values = (response_start(bluestein), bluestein.padded_len());
        View::of_table(
            self.chirp_table(),
            self.compute,
            values,
            rows.extents().len(),
        )
    }
}
