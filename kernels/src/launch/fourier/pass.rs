//! Launching one Fourier pass.

use std::sync::Arc;

use cubecl::{prelude::*, server::Handle};

use super::kernel::{fourier_backward, fourier_convolve, fourier_forward};
use crate::{
    algebra::FourierLaunch,
    io::{
        ChirpLaunch, Folding, GainLaunch, Parts, ResponseLaunch, Samples, SignalLaunch,
        SpectrumLaunch,
    },
    launch::{
        cache::Prepared,
        grid::Grid,
        view::{Binding, View, table_arg},
    },
    plan::Pass,
};

/// The host's side of [`Gain`](crate::io::Gain).
#[derive(Clone, Copy)]
pub struct Gain {
    pub edge: f64,
    pub interior: f64,
    pub conjugate: bool,
}

impl Gain {
    pub const UNIT: Self = Self {
        edge: 1.0,
        interior: 1.0,
        conjugate: false,
    };
}

/// The host's side of [`Chirp`](crate::io::Chirp).
#[derive(Clone, Copy)]
pub struct Chirp<'a> {
    pub table: &'a Handle,
    pub len: usize,
    pub gain: Gain,
    pub halved: bool,
    pub bound: usize,
}

/// The host's side of [`Signal`](crate::io::Signal).
#[derive(Clone, Copy)]
pub struct Signal<'a> {
    pub views: &'a [View],
    pub samples: Samples,
    pub chirp: Option<Chirp<'a>>,
    /// The kernel's positions along the main axis stay below this, if not the pass's own extent.
    pub reach: Option<usize>,
}

/// The host's side of [`Spectrum`](crate::io::Spectrum).
#[derive(Clone, Copy)]
pub struct Spectrum<'a> {
    pub views: &'a [View],
    pub gain: Gain,
    pub folding: Option<&'a Folding>,
}

impl<'a> Signal<'a> {
    pub fn scratch(views: &'a [View]) -> Self {
        Self {
            views,
            samples: Samples::Complex,
            chirp: None,
            reach: None,
        }
    }
}

impl<'a> Spectrum<'a> {
    pub fn scratch(views: &'a [View]) -> Self {
        Self {
            views,
            gain: Gain::UNIT,
            folding: None,
        }
    }
}

/// Launches the passes of one plan. A pass whose two ends are the same slice runs in place.
pub struct Passes<'a> {
    pub client: &'a Client,
    pub grid: Grid<'a>,
    pub prepared: &'a Prepared,
    pub compute: ElemType,
}

/// The kernels share the arguments around their buffers.
macro_rules! launch {
    ($passes:ident, $kernel:ident, $pass:ident, [$first:expr, $second:expr], $($buffer:expr),+) => {
        // SAFETY: `Rows` checked that each view lies inside its buffer, a plane guards a pass's
        // positions against its view's length, and the tables were made for this plan.
        unsafe {
            $kernel::launch_unchecked(
                $passes.client,
                $passes.grid.cube_count($pass),
                $passes.grid.cube_dim($pass),
                $passes.grid.address_type,
                $first.views[0].width,
                $second.views[0].width,
                $($buffer,)+
                $passes.grid.batch($pass),
                $pass.clone(),
                [$passes.compute, $first.views[0].element, $second.views[0].element],
            )
        }
    };
}

impl Passes<'_> {
    pub fn last(&self) -> usize {
        self.prepared.plan.passes.len() - 1
    }

    pub fn forward(&self, index: usize, signal: Signal, spectrum: Spectrum) {
        let (pass, in_place) = (self.pass(index), std::ptr::eq(signal.views, spectrum.views));
        launch!(
            self,
            fourier_forward,
            pass,
            [signal, spectrum],
            self.signal(pass, signal, false),
            self.spectrum(pass, spectrum, in_place),
            self.algebra(index)
        );
    }

    pub fn backward(&self, index: usize, spectrum: Spectrum, signal: Signal) {
        let (pass, in_place) = (self.pass(index), std::ptr::eq(signal.views, spectrum.views));
        launch!(
            self,
            fourier_backward,
            pass,
            [signal, spectrum],
            self.spectrum(pass, spectrum, false),
            self.signal(pass, signal, in_place),
            self.algebra(index)
        );
    }

    /// The last pass, there and back.
    pub fn convolve(&self, input: Signal, response: &Handle, output: Signal) {
        let (pass, in_place) = (
            self.pass(self.last()),
            std::ptr::eq(input.views, output.views),
        );
        launch!(
            self,
            fourier_convolve,
            pass,
            [input, output],
            self.signal(pass, input, false),
            self.signal(pass, output, in_place),
            ResponseLaunch::new(table_arg(response, self.compute)),
            self.algebra(self.last()),
            self.algebra(self.last())
        );
    }

    fn pass(&self, index: usize) -> &Arc<Pass> {
        &self.prepared.plan.passes[index]
    }

    fn algebra<F: Float>(&self, index: usize) -> FourierLaunch<F> {
        FourierLaunch::new(table_arg(&self.prepared.tables[index][0], self.compute))
    }

    fn gain(&self, gain: Gain) -> GainLaunch {
        let scalar = |value: f64| InputScalar::new(value, self.compute);
        let sign = if gain.conjugate { -1.0 } else { 1.0 };
        GainLaunch::new(scalar(gain.edge), scalar(gain.interior), scalar(sign))
    }

    fn signal<F: Float, E: Numeric, N: Size>(
        &self,
        pass: &Pass,
        signal: Signal,
        in_place: bool,
    ) -> SignalLaunch<F, E, N> {
        let chirp = signal.chirp.map(|chirp| {
            let table = table_arg(chirp.table, self.compute);
            ChirpLaunch::new(
                table,
                chirp.len as u32,
                self.gain(chirp.gain),
                chirp.halved,
                chirp.bound,
            )
        });
        let reach = signal.reach.unwrap_or(pass.signal.extent);
        SignalLaunch::new(
            parts(signal.views, reach, pass, in_place),
            chirp.into(),
            signal.samples,
        )
    }

    fn spectrum<E: Numeric, N: Size>(
        &self,
        pass: &Pass,
        spectrum: Spectrum,
        in_place: bool,
    ) -> SpectrumLaunch<E, N> {
        let parts = parts(spectrum.views, pass.spectrum.extent, pass, in_place);
        SpectrumLaunch::new(parts, self.gain(spectrum.gain), spectrum.folding.cloned())
    }
}

/// For a pass that reaches `reach` along the main axis. `in_place` names the kernel's first
/// buffers again.
fn parts<E: Numeric, N: Size>(
    views: &[View],
    reach: usize,
    pass: &Pass,
    in_place: bool,
) -> RuntimeArg<Parts<E, N>> {
    let reach = [&[reach], &pass.lens[1..]].concat();
    let plane =
        |(index, view): (usize, &View)| view.plane(&reach, Binding::same_if(in_place, index));
    views.iter().enumerate().map(plane).collect()
}
