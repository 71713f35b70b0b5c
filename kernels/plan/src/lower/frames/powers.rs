//! The bands of an STFT's power, and their gradient. Each is one launch if the call is large and a
//! frame fits a tile, and otherwise goes through spectra in scratch memory.

use std::sync::Arc;

use super::{Division, Stft};
use crate::Element;
use crate::lower::fourier::{FourierPasses, round_trip, sizes};
use crate::lower::{Array, Builder};
use crate::op::{Bank, Filter, PowerMap};
use crate::recipe::{
    Bands, BankTables, Binding, FramePowers, FrameSource, Gain, Memory, Port, SpectrumPowers,
    Synthesis, Table,
};
use crate::tile::{Algebra, Request, SignalMemory, Trip};

/// The inputs are the signal and the window.
pub fn powers(builder: &mut Builder, map: &PowerMap, inputs: &[Array], output: &Array) {
    let stft = Stft::of_powers(map, inputs);
    let bands = bands(builder, map, map.bank.clone(), output);
    if stft.is_small(builder)
        || !builder.try_push(|builder| stft.frame_powers(builder, bands.clone()))
    {
        let spectrum = stft.analyse_into_scratch(builder);
        builder.push(stft.spectrum_powers(&spectrum, bands, None));
    }
}

/// The inputs are the signal, the window and the gradient of the bands.
pub fn power_gradient(builder: &mut Builder, map: &PowerMap, inputs: &[Array], output: &Array) {
    let stft = Stft::of_powers(map, inputs);
    let transposed = map
        .bank
        .as_ref()
        .map(|bank| Arc::new(bank.transposed(map.bins())));
    let bands = bands(builder, map, transposed, &inputs[2]);
    if !stft.is_small(builder)
        && builder.try_push(|builder| stft.gradient_in_one_pass(builder, bands.clone(), output))
    {
        return;
    }
    let (spectrum, gradient) = (
        stft.analyse_into_scratch(builder),
        stft.scratch_spectrum(builder),
    );
    builder.push(stft.spectrum_powers(&spectrum, bands, Some(&gradient)));
    Stft {
        signal: output,
        spectrum: &gradient,
        ..stft
    }
    .synthesise(builder, Division::None);
}

fn bands(builder: &mut Builder, map: &PowerMap, bank: Option<Arc<Bank>>, values: &Array) -> Bands {
    let compute = values.element.compute();
    let tables = |bank: Arc<Bank>| BankTables {
        runs: Binding::new(
            builder.table(Table::BankRuns(bank.clone())),
            Element::U32,
            2,
        ),
        weights: Binding::new(
            builder.table(Table::BankWeights(bank.clone(), compute)),
            compute,
            1,
        ),
        has_short_runs: !bank.weights.is_empty()
            && bank
                .runs
                .iter()
                .all(|run| run.len() <= BankTables::SHORT_RUN),
        bank,
    };
    Bands {
        exponent: map.exponent,
        bank: bank.map(tables),
        count: values.shape[2],
        values: Memory::from(&values.view(&[Some(1), Some(0)], &[2])),
        compute,
    }
}

impl<'a> Stft<'a> {
    /// With no spectrum.
    fn of_powers(map: &PowerMap, inputs: &'a [Array]) -> Self {
        Self {
            form: map.frames,
            element: inputs[0].element,
            compute: inputs[0].element.compute(),
            signal: &inputs[0],
            window: &inputs[1],
            spectrum: &[],
            batch: inputs[0].shape[0],
            frames: map.count,
        }
    }

    fn frame_powers(&self, builder: &mut Builder, bands: Bands) -> Option<Box<FramePowers>> {
        let rows = [self.frames, self.batch];
        let fft = self.forward().plan(builder, &self.rows());
        let transform = fft
            .single(builder)
            .filter(|single| single.pass.tile.mirror.is_some())?;
        let frames = fft.passes.signal(self.windowed_frames(0, None));
        Some(Box::new(FramePowers {
            transform,
            frames,
            inner: self.many_inner_frames(builder).map(|inner| {
                (
                    fft.passes.signal(self.windowed_inner_frames(inner.start)),
                    inner,
                )
            }),
            bands,
            rows,
        }))
    }

    fn gradient_in_one_pass(
        &self,
        builder: &mut Builder,
        bands: Bands,
        output: &Array,
    ) -> Option<Box<Synthesis>> {
        let (len, rows) = (self.form.len, self.rows());
        let request = round_trip(
            Algebra::RealFourier,
            Trip::Stepped,
            len,
            sizes(self.element, self.compute),
            &rows,
        );
        let request = Request {
            signal_memory: SignalMemory::Frames,
            ..request
        };
        let passes =
            Filter::takes(len).then(|| FourierPasses::smooth(builder, request, self.compute))?;
        let passes = Self::with_synthesis_columns(builder, passes);
        let transform = passes.single(builder)?;
        let bins = passes.spectrum(Port::Open(len / 2 + 1), Gain::uniform(1.0));
        let source =
            FrameSource::PowerGradient(passes.signal(self.windowed_frames(0, None)), bins, bands);
        let window = passes.signal(Memory::from(self.centred_window()));
        Stft {
            signal: output,
            ..*self
        }
        .synthesis(builder, transform, source, (window, Division::None))
    }

    fn scratch_spectrum(&self, builder: &mut Builder) -> [Array; 1] {
        let shape = [self.batch, self.frames, self.form.len / 2 + 1];
        [builder.complex_scratch(self.compute, &shape)]
    }

    fn analyse_into_scratch(&self, builder: &mut Builder) -> [Array; 1] {
        let spectrum = self.scratch_spectrum(builder);
        Stft {
            spectrum: &spectrum,
            ..*self
        }
        .analyse(builder);
        spectrum
    }

    fn spectrum_powers(
        &self,
        spectrum: &[Array],
        bands: Bands,
        gradient: Option<&[Array]>,
    ) -> Box<SpectrumPowers> {
        let memory = |spectrum| Memory::of(&Stft { spectrum, ..*self }.spectrum_views(0, 0));
        Box::new(SpectrumPowers {
            spectra: memory(spectrum),
            bands,
            gradient: gradient.map(memory),
            bins: self.form.len / 2 + 1,
            rows: [self.frames, self.batch],
        })
    }
}
