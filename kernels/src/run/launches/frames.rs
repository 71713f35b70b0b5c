//! The kernels of an STFT that are no [`Step`](crate::steps::Step). Each function requires what
//! [`launch`](super::launch) does.

use butterfly_plan::Element;
use butterfly_plan::op::Envelope;
use butterfly_plan::recipe::{
    self, BankTables, EnvelopeFactors, FramePowers, FrameSource, Gain, Port, SpectrumPowers,
    Synthesis,
};
use cubecl::prelude::*;

use super::on_grid;
use crate::io::{
    BandsLaunch, BankLaunch, Exponent, FramesLaunch, InnerFramesLaunch, PowerGradient,
    PowerGradientLaunch,
};
use crate::run::binder::{Array, DeviceMemory, batch_arg};
use crate::run::fourier::{Compute, PassArgs};
use crate::run::{Binder, storage};
use crate::steps::envelope::{DivisionLaunch, WindowsLaunch, envelope_kernel};
use crate::steps::flat::ElementsLaunch;
use crate::steps::fourier::{Backward, BackwardLaunch};
use crate::steps::synthesis::{SharesLaunch, synthesis_kernel};
use crate::steps::trip::{Trip, TripLaunch};
use crate::steps::{Operand, powers};

type Input = DeviceMemory<Operand<0>>;
type Output = DeviceMemory<Operand<1>>;
type Signal = Array<Operand<1>>;
type Factors = Array<[Operand<1>; 1]>;
type Window = DeviceMemory<Operand<2>>;
type Inner = DeviceMemory<Operand<4>>;
type Gradient = PowerGradient<DeviceMemory<Operand<3>>>;

pub unsafe fn synthesis(binder: &Binder, synthesis: &Synthesis) {
    let Synthesis {
        form,
        transform,
        rows: [frames, rows],
        ..
    } = synthesis;
    let ends = PassArgs::new(binder, &transform.pass, transform.twiddles);
    let types = (storage(transform.twiddles.element), 1);
    let (hops, parts) = (synthesis.hops() as u32, synthesis.parts() as u32);
    let shares = SharesLaunch::new(
        *rows as u32,
        *frames as u32,
        parts,
        hops / parts,
        hops % parts,
        synthesis.overlap() as u32,
        form.hop as u32,
        form.pad as u32,
        synthesis.samples as u32 - 1,
        synthesis.sums_len(),
        form.reflect,
        synthesis.slots_at_once(),
        synthesis.output.values.views[0].binding.width,
    );
    let window = ends.signal(&synthesis.window, |port, reach| binder.port(port, reach));
    let (output, pass) = (
        binder.memory(&synthesis.output, &[usize::MAX]),
        transform.pass.clone(),
    );
    // SAFETY: a cube keeps to the frames of its row, and the output guards every position. With at
    // least the turns that the recipe's check demands, its frames and mirror images lie in its sums.
    unsafe {
        match &synthesis.source {
            FrameSource::Spectra(spectra) => {
                let spectra = ends.spectrum(spectra, |port, reach| binder.port(port, reach));
                let launch = synthesis_kernel::launch_unchecked::<
                    Backward<Compute, Input>,
                    Window,
                    Signal,
                    Factors,
                >;
                on_grid!(
                    binder,
                    launch,
                    BackwardLaunch::new(types, spectra, ends.algebra()),
                    window,
                    output,
                    shares,
                    pass
                );
            }
            FrameSource::PowerGradient(frames, bins, bands) => {
                let source = TripLaunch::new(
                    types,
                    ends.signal(frames, |port, reach| binder.port(port, reach)),
                    ends.spectrum(bins, |_: &Port, _| gradient_arg(binder, bands)),
                    // The way back counts each interior bin twice.
                    ends.gain(Some(Gain {
                        interior: 0.5,
                        ..Gain::uniform(1.0)
                    })),
                    ends.algebra(),
                    ends.algebra(),
                );
                let launch = synthesis_kernel::launch_unchecked::<
                    Trip<Compute, Input, Gradient>,
                    Window,
                    Signal,
                    Factors,
                >;
                on_grid!(binder, launch, source, window, output, shares, pass);
            }
        }
    }
}

pub unsafe fn envelope(binder: &Binder, factors: &EnvelopeFactors) {
    let (
        Envelope {
            len,
            hop,
            pad,
            count,
            samples,
        },
        taps,
    ) = (factors.map, factors.taps);
    let first_place = pad.wrapping_sub((len - taps) / 2);
    let windows = WindowsLaunch::new(
        hop as u32,
        count as u32 - 1,
        first_place as u32,
        ((count - 1) * hop + taps) as u32,
    );
    // SAFETY: the kernel keeps to the taps and to the samples.
    unsafe {
        on_grid!(
            binder,
            envelope_kernel::launch_unchecked::<Input, Window, Output>,
            binder.memory(&factors.window, &[taps]),
            binder.memory(&factors.weights, &[taps]),
            binder.memory(&factors.factors, &[samples]),
            windows,
            ElementsLaunch::new([samples].into_iter().collect(), samples),
            division_arg(taps, factors.compute),
            storage(factors.compute),
        );
    }
}

pub fn division_arg(taps: usize, compute: Element) -> DivisionLaunch {
    let [least_normal, least_envelope] = [compute.least_normal(), Envelope::least(compute)]
        .map(|least| InputScalar::new(least, storage(compute)));
    DivisionLaunch::new(taps as u32, least_normal, least_envelope)
}

pub unsafe fn frame_powers(binder: &Binder, powers: &FramePowers) {
    let FramePowers {
        transform, bands, ..
    } = powers;
    let ends = PassArgs::new(binder, &transform.pass, transform.twiddles);
    let inner = powers.inner.as_ref().map(|(frames, inner)| {
        let frames = ends.signal(frames, |port, reach| binder.port(port, reach));
        InnerFramesLaunch::new(frames, inner.start as u32, inner.end as u32)
    });
    // SAFETY: the kernel keeps to the batch's lines, to the inner frames where it reads those, and to the bands, whose runs lie within the bins.
    unsafe {
        on_grid!(
            binder,
            powers::frame_powers::launch_unchecked::<Input, Inner, Output>,
            (storage(bands.compute), 1),
            ends.algebra(),
            FramesLaunch::new(
                ends.signal(&powers.frames, |port, reach| binder.port(port, reach)),
                inner.into()
            ),
            bands_arg(binder, bands),
            binder.memory(&bands.values, &[bands.count]),
            bands.count as u32,
            batch_arg(&transform.pass, &powers.rows),
            transform.pass.clone(),
        );
    }
}

pub unsafe fn spectrum_powers(binder: &Binder, powers: &SpectrumPowers) {
    let (bands, extents) = (&powers.bands, powers.extents().into_iter().collect());
    let (types, spectra) = (
        (storage(bands.compute), 1),
        binder.memory(&powers.spectra, &[powers.bins]),
    );
    // SAFETY: both kernels keep to the extents, and a run lies within the bins or the bands.
    unsafe {
        match &powers.gradient {
            None => on_grid!(
                binder,
                powers::spectrum_powers::launch_unchecked::<Input, Output>,
                types,
                spectra,
                bands_arg(binder, bands),
                binder.memory(&bands.values, &[bands.count]),
                extents,
            ),
            Some(gradient) => on_grid!(
                binder,
                powers::spectrum_step::launch_unchecked::<Input, Gradient, Output>,
                types,
                spectra,
                gradient_arg(binder, bands),
                binder.memory(gradient, &[powers.bins]),
                extents,
            ),
        }
    }
}

fn bands_arg(binder: &Binder, bands: &recipe::Bands) -> BandsLaunch {
    let tables = bands.bank.as_ref();
    let bank = tables
        .map(|tables| BankLaunch::new(binder.buffer(tables.runs), binder.buffer(tables.weights)));
    let kind = match bands.exponent {
        1.0 => Exponent::One,
        2.0 => Exponent::Two,
        _ => Exponent::Other,
    };
    let [exponent, least] = [bands.exponent, bands.compute.least_normal()]
        .map(|value| InputScalar::new(value, storage(bands.compute)));
    BandsLaunch::new(bank.into(), exponent, least, kind)
}

fn gradient_arg(binder: &Binder, bands: &recipe::Bands) -> RuntimeArg<Gradient> {
    PowerGradientLaunch::new(
        bands_arg(binder, bands),
        binder.memory(&bands.values, &[bands.count]),
        bands.bank.as_ref().map_or(Some(1), |tables| {
            tables.has_short_runs.then_some(BankTables::SHORT_RUN)
        }),
    )
}
