//! Launching the passes of a Fourier plan.

use std::sync::Arc;

use cubecl::{prelude::*, server::Handle};

use super::{
    ends::{Signal, Spectrum},
    kernel::{Backward, BackwardLaunch, Forward, ForwardLaunch},
    products::{Filter, FilterLaunch, fourier_products},
};
use crate::{
    Error,
    algebra::{Fourier, FourierLaunch},
    io,
    launch::{
        device::has_few_bindings,
        grid::Grid,
        memory::{Memory, Operand, Sink, Source, Sums},
        prepared::Prepared,
        rows::Rows,
        step::{Queue, Scratch, Step},
        view::{View, complex_table_arg},
    },
    plan::Pass,
};

/// The type of the arithmetic.
type Compute = DynamicScalar<Pass>;
pub type Rounds = Fourier<Compute>;

type First = Operand<0>;
type Second = Operand<1>;
type Third = Operand<2>;

/// Launches the passes of one plan.
#[derive(Clone, Copy)]
pub struct Passes<'a> {
    pub client: &'a Client,
    pub grid: Grid<'a>,
    pub prepared: &'a Prepared,
    pub compute: ElemType,
    pub queue: Queue<'a, Rounds>,
}

/// Where partial results wait, if a plan has several passes.
#[derive(Clone, Copy)]
pub enum Between<'a> {
    NewMemory,
    /// Memory of at least [`Scratch::bytes`].
    Memory(&'a Handle),
    /// One array of pairs, which may be an end of the transform too.
    Array(&'a [View]),
}

impl<'a> Passes<'a> {
    /// Checks that every pass can address `rows` in `views`.
    pub fn new<'v>(
        client: &'a Client,
        rows: &'a Rows,
        prepared: &'a Prepared,
        compute: ElemType,
        views: impl IntoIterator<Item = &'v View>,
    ) -> Result<Self, Error> {
        let grid = Grid::new(client, rows, &prepared.plan, views)?;
        Ok(Self {
            client,
            grid,
            prepared,
            compute,
            queue: Queue::Direct,
        })
    }

    /// The same passes for a batch that has no more rows than this one.
    pub fn for_fewer(self, rows: &'a Rows) -> Self {
        Self {
            grid: self.grid.for_fewer(rows),
            ..self
        }
    }

    /// From signal to spectrum.
    pub fn forward<I: Source, O: Sink>(
        &self,
        signal: Signal<I>,
        between: Between,
        spectrum: Spectrum<O>,
    ) {
        if self.last() == 0 {
            return self.forward_pass(0, signal, spectrum);
        }
        let ends = [signal.memory.views(), spectrum.memory.views()].map(<[_]>::to_vec);
        self.through(between, self.last() + 1, ends, |passes, scratch| {
            passes.enter(signal, scratch);
            passes.forward_pass(self.last(), Signal::scratch(scratch), spectrum);
        });
    }

    /// From spectrum to signal.
    pub fn backward<I: Source, O: Sink>(
        &self,
        spectrum: Spectrum<I>,
        between: Between,
        signal: Signal<O>,
    ) {
        if self.last() == 0 {
            return self.backward_pass(0, spectrum, signal);
        }
        let ends = [spectrum.memory.views(), signal.memory.views()].map(<[_]>::to_vec);
        self.through(between, self.last() + 1, ends, |passes, scratch| {
            passes.backward_pass(self.last(), spectrum, Signal::scratch(scratch));
            passes.leave(scratch, signal);
        });
    }

    /// From signal to spectrum, times `response`, and back.
    pub fn filter<I: Source, O: Sink>(
        &self,
        input: Signal<I>,
        response: Spectrum<Memory>,
        between: Between,
        output: Signal<O>,
    ) {
        if self.last() == 0 {
            return self.filter_pass(input, response, output);
        }
        let ends = [input.memory.views(), output.memory.views()].map(<[_]>::to_vec);
        self.through(between, 2 * self.last() + 1, ends, |passes, scratch| {
            passes.enter(input, scratch);
            passes.filter_pass(Signal::scratch(scratch), response, Signal::scratch(scratch));
            passes.leave(scratch, output);
        });
    }

    /// Gives `run` the view of its partial results, and launches its `steps` as a chain if the plan is one.
    fn through(
        &self,
        between: Between,
        steps: usize,
        [sources, sinks]: [Vec<View>; 2],
        run: impl FnOnce(Passes, &[View]),
    ) {
        let scratch = Scratch {
            rows: self.grid.rows(),
            plan: &self.prepared.plan,
            value: (self.compute, 2),
            steps,
        };
        let ends = [&sources[..], &sinks];
        let (view, chain) = match between {
            Between::NewMemory => {
                scratch.place(self.client, self.client.empty(scratch.bytes()), ends)
            }
            Between::Memory(memory) => scratch.place(self.client, memory.clone(), ends),
            Between::Array(views) => (
                views[0].clone(),
                scratch.chain_through(self.client, views, ends),
            ),
        };
        let queue = chain.as_ref().map_or(Queue::Direct, Queue::Chain);
        run(Passes { queue, ..*self }, &[view]);
        if let Some(chain) = chain {
            chain.launch();
        }
    }

    /// Adds the product of the spectra of two signals, or that of the second with the conjugate of
    /// the first, to `sums`. Row r of `rows` goes to row r modulo the rows of `sum_rows`.
    pub fn add_products<I: Source>(
        &self,
        signals: [Signal<I>; 2],
        conjugate: bool,
        rows: [&Rows; 2],
        sums: Spectrum<Sums>,
    ) {
        if self.last() == 0 {
            return self.products_pass(signals, conjugate, rows[1], sums);
        }
        let len = self.prepared.plan.scratch_len();
        let scratch = [(); 2].map(|()| [rows[0].scratch(self.client, len, self.compute, 2)]);
        for (signal, scratch) in signals.into_iter().zip(&scratch) {
            self.enter(signal, scratch);
        }
        let partial = scratch.each_ref().map(|views| Signal::scratch(views));
        self.products_pass(partial, conjugate, rows[1], sums);
    }

    fn products_pass<I: Source>(
        &self,
        [a, b]: [Signal<I>; 2],
        conjugate: bool,
        sum_rows: &Rows,
        sums: Spectrum<Sums>,
    ) {
        let (pass, adding) = (self.pass(self.last()), self.grid.for_fewer(sum_rows));
        let twiddles = self.table(&self.prepared.tables[self.last()][0]);
        let shared = match has_few_bindings(self.client) {
            true => std::slice::from_ref(&twiddles),
            false => &[],
        };
        // SAFETY: as in `push`.
        unsafe {
            fourier_products::launch_unchecked::<
                I::Reader<First>,
                I::Reader<Second>,
                <Sums as Sink>::Writer<Third>,
            >(
                self.client,
                adding.cube_count(pass),
                adding.cube_dim(pass),
                adding.address_type,
                self.algebra(self.last()),
                FourierLaunch::new(complex_table_arg(&twiddles.handle, self.compute, shared)),
                a.reader(pass, self.compute, &[]),
                b.reader(pass, self.compute, &[]),
                sums.writer(pass, self.compute, &[]),
                conjugate,
                self.grid.batch(pass),
                adding.batch(pass),
                pass.clone(),
                self.compute,
            );
        }
    }

    /// Every pass forward but the last.
    fn enter<I: Source>(&self, signal: Signal<I>, scratch: &[View]) {
        self.forward_pass(0, signal, Spectrum::scratch(scratch));
        for index in 1..self.last() {
            self.forward_pass(index, Signal::scratch(scratch), Spectrum::scratch(scratch));
        }
    }

    /// Every pass backward but the last.
    fn leave<O: Sink>(&self, scratch: &[View], signal: Signal<O>) {
        for index in (1..self.last()).rev() {
            self.backward_pass(index, Spectrum::scratch(scratch), Signal::scratch(scratch));
        }
        self.backward_pass(0, Spectrum::scratch(scratch), signal);
    }

    fn forward_pass<I: Source, O: Sink>(
        &self,
        index: usize,
        signal: Signal<I>,
        spectrum: Spectrum<O>,
    ) {
        let pass = self.pass(index);
        let spectrum = spectrum.writer(pass, self.compute, self.queue.first(signal.memory.views()));
        let signal = signal.reader(pass, self.compute, self.queue.first(&[]));
        let step = ForwardLaunch::new((self.compute, 1), signal, self.algebra(index));
        self.push::<Forward<Compute, I::Reader<First>>, io::Spectrum<O::Writer<Second>>>(
            pass, step, spectrum,
        );
    }

    fn backward_pass<I: Source, O: Sink>(
        &self,
        index: usize,
        spectrum: Spectrum<I>,
        signal: Signal<O>,
    ) {
        let pass = self.pass(index);
        let signal = signal.writer(
            pass,
            self.compute,
            self.queue.first(spectrum.memory.views()),
        );
        let spectrum = spectrum.reader(pass, self.compute, self.queue.first(&[]));
        let step = BackwardLaunch::new((self.compute, 1), spectrum, self.algebra(index));
        self.push::<Backward<Compute, I::Reader<First>>, io::Signal<Compute, O::Writer<Second>>>(
            pass, step, signal,
        );
    }

    /// This pass names its tables more than once, so a device with few bindings gets each once.
    fn filter_pass<I: Source, O: Sink>(
        &self,
        input: Signal<I>,
        response: Spectrum<Memory>,
        output: Signal<O>,
    ) {
        if !matches!(self.queue, Queue::Direct) || !has_few_bindings(self.client) {
            return self.push_filter(input, response, output);
        }
        let tables = self.prepared.tables[self.last()].iter();
        let tables = tables.chain(&self.prepared.chirp);
        let mut shared = Vec::from_iter(tables.map(|table| self.table(table)));
        shared.extend_from_slice(input.memory.views());
        let queue = Queue::Sharing(&shared);
        Passes { queue, ..*self }.push_filter(input, response, output);
    }

    fn push_filter<I: Source, O: Sink>(
        &self,
        input: Signal<I>,
        response: Spectrum<Memory>,
        output: Signal<O>,
    ) {
        let pass = self.pass(self.last());
        let output = output.writer(pass, self.compute, self.queue.first(input.memory.views()));
        let step = FilterLaunch::new(
            (self.compute, 1),
            input.reader(pass, self.compute, self.queue.first(&[])),
            response.reader(pass, self.compute, self.queue.first(&[])),
            self.algebra(self.last()),
            self.algebra(self.last()),
        );
        self.push::<Filter<Compute, I::Reader<First>, <Memory as Source>::Reader<Third>>, io::Signal<Compute, O::Writer<Second>>>(pass, step, output);
    }

    fn push<S: Step<Rounds, O>, O: LaunchArg>(
        &self,
        pass: &Arc<Pass>,
        step: S::RuntimeArg,
        sink: O::RuntimeArg,
    ) {
        // SAFETY: each view lies inside its buffer, a plane guards a pass's positions against its
        // view's length, and the tables were made for this plan. Whoever made a callback vouched
        // for it.
        unsafe { self.queue.push::<S, O>(self.grid, pass, step, sink) }
    }

    fn last(&self) -> usize {
        self.prepared.plan.passes.len() - 1
    }

    fn pass(&self, index: usize) -> &Arc<Pass> {
        &self.prepared.plan.passes[index]
    }

    fn algebra<F: Float>(&self, index: usize) -> FourierLaunch<F> {
        let (table, bound) = (&self.prepared.tables[index][0], self.queue.first(&[]));
        FourierLaunch::new(complex_table_arg(table, self.compute, bound))
    }

    /// Only the binding of this view matters: it has no values.
    fn table(&self, table: &Handle) -> View {
        View::of_table(table, self.compute, (0, 0), 0)
    }
}
