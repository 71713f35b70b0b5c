//! The arguments of a Fourier step, whose ends are memory or a user's code.

use butterfly_plan::Element;
use butterfly_plan::recipe::{self, Binding, Flow, FourierWork, Gain, Port, Step};
use butterfly_plan::tile::Pass;
use cubecl::prelude::*;

use super::binder::{DeviceMemory, reach_with};
use super::{Binder, program::Arguments, storage};
use crate::algebra::{Fourier, FourierLaunch};
use crate::io::{
    ChirpLaunch, Computed, GainLaunch, Read, Signal, SignalLaunch, Spectrum, SpectrumLaunch, Write,
};
use crate::steps::Operand;
use crate::steps::fourier::{Backward, BackwardLaunch, Forward, ForwardLaunch};
use crate::steps::products::{Filter, FilterLaunch};
use crate::steps::trip::{Trip, TripLaunch};

/// The type of the arithmetic.
pub(super) type Compute = DynamicScalar<Pass>;
type Rounds = Fourier<Compute>;

/// What a step reads at a port.
pub trait Source {
    /// The kernel's argument.
    type Reader: Read;

    /// For a kernel whose positions along each axis stay below `reach`.
    fn reader(self, binder: &Binder, port: &Port, reach: &[usize]) -> RuntimeArg<Self::Reader>;
}

/// What a step writes at a port; see [`Source`].
pub trait Sink {
    /// The kernel's argument.
    type Writer: Write;

    /// For a kernel whose positions along each axis stay below `reach`.
    fn writer(self, binder: &Binder, port: &Port, reach: &[usize]) -> RuntimeArg<Self::Writer>;
}

/// The memory that a port names.
pub struct InMemory;

impl Source for InMemory {
    type Reader = DeviceMemory<Operand<0>>;

    fn reader(self, binder: &Binder, port: &Port, reach: &[usize]) -> RuntimeArg<Self::Reader> {
        binder.port(port, reach)
    }
}

impl Sink for InMemory {
    type Writer = DeviceMemory<Operand<1>>;

    fn writer(self, binder: &Binder, port: &Port, reach: &[usize]) -> RuntimeArg<Self::Writer> {
        binder.port(port, reach)
    }
}

/// What fills the open ends of a recipe.
pub trait OpenEnds {
    fn arguments(&mut self, binder: &Binder, step: &Step<FourierWork>) -> Arguments<Rounds>;
}

impl<I: Source, O: Sink> OpenEnds for (Option<I>, Option<O>) {
    fn arguments(&mut self, binder: &Binder, step: &Step<FourierWork>) -> Arguments<Rounds> {
        let [input, output] = step.work.flow.ports();
        let source = self.0.take_if(|_| input.memory().is_none());
        match (source, self.1.take_if(|_| output.memory().is_none())) {
            (None, None) => arguments(binder, step, InMemory, InMemory),
            (None, Some(sink)) => arguments(binder, step, InMemory, sink),
            (Some(source), None) => arguments(binder, step, source, InMemory),
            (Some(source), Some(sink)) => arguments(binder, step, source, sink),
        }
    }
}

fn arguments<I: Source, O: Sink>(
    binder: &Binder,
    step: &Step<FourierWork>,
    source: I,
    sink: O,
) -> Arguments<Rounds> {
    let ends = PassArgs::new(binder, &step.pass, step.work.twiddles);
    let types = (storage(ends.compute()), 1);
    let read = |port: &Port, reach: &[usize]| source.reader(binder, port, reach);
    let write = |port: &Port, reach: &[usize]| sink.writer(binder, port, reach);
    match &step.work.flow {
        Flow::Forward(input, output) => {
            let work = ForwardLaunch::new(types, ends.signal(input, read), ends.algebra());
            Arguments::new::<Forward<Compute, I::Reader>, Spectrum<O::Writer>, _>(
                step,
                work,
                ends.spectrum(output, write),
            )
        }
        Flow::Backward(input, output) => {
            let work = BackwardLaunch::new(types, ends.spectrum(input, read), ends.algebra());
            Arguments::new::<Backward<Compute, I::Reader>, Signal<Compute, O::Writer>, _>(
                step,
                work,
                ends.signal(output, write),
            )
        }
        Flow::Filter(input, response, output) => {
            let response = ends.spectrum(response, |port, reach| binder.port(port, reach));
            let work = FilterLaunch::new(
                types,
                ends.signal(input, read),
                response,
                ends.algebra(),
                ends.algebra(),
            );
            type Work<R> = Filter<Compute, R, DeviceMemory<Operand<2>>>;
            Arguments::new::<Work<I::Reader>, Signal<Compute, O::Writer>, _>(
                step,
                work,
                ends.signal(output, write),
            )
        }
        Flow::Trip(input, bins, after, output) => {
            let computed = |port: &Port, reach: &[usize]| {
                let computed = port
                    .memory()
                    .and_then(|memory| memory.values.computed.as_ref());
                binder.computed(computed.expect("a trip has an expression"), reach)
            };
            let work = TripLaunch::new(
                types,
                ends.signal(input, read),
                ends.spectrum(bins, computed),
                ends.gain(Some(*after)),
                ends.algebra(),
                ends.algebra(),
            );
            Arguments::new::<Trip<Compute, I::Reader, Computed>, Signal<Compute, O::Writer>, _>(
                step,
                work,
                ends.signal(output, write),
            )
        }
    }
}

impl Binder<'_> {
    pub(super) fn port<O: 'static>(
        &self,
        port: &Port,
        reach: &[usize],
    ) -> RuntimeArg<DeviceMemory<O>> {
        self.memory(port.memory().expect("whoever opens an end fills it"), reach)
    }
}

/// Makes the arguments at the two ends of a pass.
pub(super) struct PassArgs<'a> {
    binder: &'a Binder<'a>,
    pass: &'a Pass,
    twiddles: Binding,
}

impl<'a> PassArgs<'a> {
    pub fn new(binder: &'a Binder, pass: &'a Pass, twiddles: Binding) -> Self {
        Self {
            binder,
            pass,
            twiddles,
        }
    }

    pub fn algebra<F: Float>(&self) -> FourierLaunch<F> {
        FourierLaunch::new(self.binder.buffer(self.twiddles))
    }

    pub fn signal<F: Float, M: LaunchArg>(
        &self,
        signal: &recipe::Signal,
        bind: impl FnOnce(&Port, &[usize]) -> M::RuntimeArg,
    ) -> SignalLaunch<F, M> {
        let chirp = signal.chirp.map(|chirp| {
            let table = self
                .binder
                .buffer(Binding::new(chirp.table, self.compute(), 2));
            let gain = self.gain(Some(chirp.gain));
            ChirpLaunch::new((), table, chirp.len as u32, gain, chirp.halved, chirp.bound)
        });
        let reach = reach_with(signal.reach(self.pass), &self.pass.lens);
        // A callback loads one sample at a time. The odd ones then come from the L1 cache, and hold up
        // none of the loads that wait for memory.
        let in_turn =
            signal.samples == recipe::Samples::Pairs && matches!(signal.port, Port::Open(_));
        SignalLaunch::new(
            bind(&signal.port, &reach),
            chirp.into(),
            signal.samples,
            in_turn,
        )
    }

    pub fn spectrum<M: LaunchArg>(
        &self,
        spectrum: &recipe::Spectrum,
        bind: impl FnOnce(&Port, &[usize]) -> M::RuntimeArg,
    ) -> SpectrumLaunch<M> {
        let reach = reach_with(self.pass.spectrum.extent, &self.pass.lens);
        SpectrumLaunch::new(
            bind(&spectrum.port, &reach),
            self.gain(spectrum.gain),
            spectrum.folding.clone(),
        )
    }

    pub fn gain(&self, gain: Option<Gain>) -> GainLaunch {
        gain_arg(gain, self.compute())
    }

    fn compute(&self) -> Element {
        self.twiddles.element
    }
}

/// With no gain, the kernel multiplies by nothing.
pub(super) fn gain_arg(gain: Option<Gain>, compute: Element) -> GainLaunch {
    let Gain {
        edge,
        interior,
        conjugate,
    } = gain.unwrap_or(Gain::uniform(1.0));
    let scalar = |value: f64| InputScalar::new(value, storage(compute));
    let sign = if conjugate { -1.0 } else { 1.0 };
    GainLaunch::new(scalar(edge), scalar(interior), scalar(sign), gain.is_none())
}
