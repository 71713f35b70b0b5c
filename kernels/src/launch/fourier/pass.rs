//! Launching the passes of a Fourier plan.

use std::sync::Arc;

use cubecl::prelude::*;

use super::{
    ends::{Signal, Spectrum},
    kernel::{fourier_backward, fourier_forward},
    products::{fourier_filter, fourier_products},
};
use crate::{
    Error,
    algebra::FourierLaunch,
    launch::{
        cache::Prepared,
        grid::Grid,
        memory::{Memory, Operand, Sink, Source, Sums},
        rows::Rows,
        view::{View, table_arg},
    },
    plan::Pass,
};

/// Launches the passes of one plan.
///
/// `scratch` is one view if the plan has several passes, which run in place on it.
#[derive(Clone, Copy)]
pub struct Passes<'a> {
    pub client: &'a Client,
    pub grid: Grid<'a>,
    pub prepared: &'a Prepared,
    pub compute: ElemType,
}

type First = Operand<0>;
type Second = Operand<1>;
type Third = Operand<2>;

/// The kernels share the arguments around their buffers.
macro_rules! launch {
    ($passes:ident, $kernel:ident::<$($operand:ty),+>, $pass:ident, $($argument:expr),+) => {
        // SAFETY: each view lies inside its buffer, a plane guards a pass's positions against its
        // view's length, and the tables were made for this plan. Whoever made a callback vouched
        // for it.
        unsafe {
            $kernel::launch_unchecked::<$($operand),+>(
                $passes.client,
                $passes.grid.cube_count($pass),
                $passes.grid.cube_dim($pass),
                $passes.grid.address_type,
                $($argument,)+
                $passes.grid.batch($pass),
                $pass.clone(),
                $passes.compute,
            )
        }
    };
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
        })
    }

    /// The same passes for a batch that has no more rows than this one.
    pub fn for_fewer(self, rows: &'a Rows) -> Self {
        Self {
            grid: self.grid.for_fewer(rows),
            ..self
        }
    }

    /// New scratch memory for `rows`, if the plan needs any.
    pub fn scratch(&self, rows: &Rows) -> Vec<View> {
        let len = self.prepared.plan.scratch_len();
        Vec::from_iter((self.last() > 0).then(|| rows.scratch(self.client, len, self.compute, 2)))
    }

    /// From signal to spectrum.
    pub fn forward<I: Source, O: Sink>(
        &self,
        signal: Signal<I>,
        scratch: &[View],
        spectrum: Spectrum<O>,
    ) {
        if self.last() == 0 {
            return self.forward_pass(0, signal, spectrum);
        }
        self.enter(signal, scratch);
        self.forward_pass(self.last(), Signal::scratch(scratch), spectrum);
    }

    /// From spectrum to signal.
    pub fn backward<I: Source, O: Sink>(
        &self,
        spectrum: Spectrum<I>,
        scratch: &[View],
        signal: Signal<O>,
    ) {
        if self.last() == 0 {
            return self.backward_pass(0, spectrum, signal);
        }
        self.backward_pass(self.last(), spectrum, Signal::scratch(scratch));
        self.leave(scratch, signal);
    }

    /// From signal to spectrum, times `response`, and back.
    pub fn filter<I: Source, O: Sink>(
        &self,
        input: Signal<I>,
        response: Spectrum<Memory>,
        scratch: &[View],
        output: Signal<O>,
    ) {
        if self.last() == 0 {
            return self.filter_pass(input, response, output);
        }
        self.enter(input, scratch);
        self.filter_pass(Signal::scratch(scratch), response, Signal::scratch(scratch));
        self.leave(scratch, output);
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
        let scratch = [(); 2].map(|()| self.scratch(rows[0]));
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
        let (pass, adding) = (self.pass(self.last()), self.for_fewer(sum_rows));
        launch!(
            adding,
            fourier_products::<I::Reader<First>, I::Reader<Second>, <Sums as Sink>::Writer<Third>>,
            pass,
            a.reader(pass, self.compute),
            b.reader(pass, self.compute),
            sums.writer(pass, self.compute, &[]),
            self.algebra(self.last()),
            self.algebra(self.last()),
            conjugate,
            self.grid.batch(pass)
        );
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
        let spectrum = spectrum.writer(pass, self.compute, signal.memory.views());
        launch!(
            self,
            fourier_forward::<I::Reader<First>, O::Writer<Second>>,
            pass,
            signal.reader(pass, self.compute),
            spectrum,
            self.algebra(index)
        );
    }

    fn backward_pass<I: Source, O: Sink>(
        &self,
        index: usize,
        spectrum: Spectrum<I>,
        signal: Signal<O>,
    ) {
        let pass = self.pass(index);
        let signal = signal.writer(pass, self.compute, spectrum.memory.views());
        launch!(
            self,
            fourier_backward::<O::Writer<Second>, I::Reader<First>>,
            pass,
            spectrum.reader(pass, self.compute),
            signal,
            self.algebra(index)
        );
    }

    fn filter_pass<I: Source, O: Sink>(
        &self,
        input: Signal<I>,
        response: Spectrum<Memory>,
        output: Signal<O>,
    ) {
        let pass = self.pass(self.last());
        let output = output.writer(pass, self.compute, input.memory.views());
        launch!(
            self,
            fourier_filter::<I::Reader<First>, O::Writer<Second>, <Memory as Source>::Reader<Third>>,
            pass,
            input.reader(pass, self.compute),
            output,
            response.reader(pass, self.compute),
            self.algebra(self.last()),
            self.algebra(self.last())
        );
    }

    fn last(&self) -> usize {
        self.prepared.plan.passes.len() - 1
    }

    fn pass(&self, index: usize) -> &Arc<Pass> {
        &self.prepared.plan.passes[index]
    }

    fn algebra<F: Float>(&self, index: usize) -> FourierLaunch<F> {
        FourierLaunch::new(table_arg(&self.prepared.tables[index][0], self.compute, 2))
    }
}
