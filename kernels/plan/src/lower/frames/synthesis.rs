//! The inverse transform of frames and their overlap-add, as one launch.

use super::{Division, Stft};
use crate::lower::Builder;
use crate::lower::fourier::FourierPasses;
use crate::op::Frames;
use crate::recipe::{Flow, FramePass, FrameSource, Kernel, Memory, Signal, Synthesis};
use crate::tile::{Launches, Request, SignalMemory};

/// With more turns or goes, a cube would run long while others have nothing to do.
const MAX_TURNS: usize = 64;

impl Stft<'_> {
    /// `None` if a frame's transform is not one pass.
    pub(super) fn synthesis_of_spectra(
        &self,
        builder: &mut Builder,
        division: Division,
    ) -> Option<Box<Synthesis>> {
        let bins = self.spectrum_views(0, 0);
        let (mut fft, rows) = self.inverse(self.rows(), &bins);
        // The frames end in shared memory, so no exchange needs to line them up.
        fft.signal_memory = SignalMemory::Frames;
        let mut fft = fft.plan(builder, &rows);
        if fft.bounds().is_some() {
            return None;
        }
        fft.passes = Self::with_synthesis_columns(builder, fft.passes);
        let transform = fft.single(builder)?;
        let ends = [Memory::of(&bins), self.centred_window().into()].map(Into::into);
        let Flow::Backward(spectra, window) = fft.flow(builder, &rows, ends) else {
            unreachable!("the transform is an inverse, and needs no convolution");
        };
        self.synthesis(
            builder,
            transform,
            FrameSource::Spectra(spectra),
            (window, division),
        )
    }

    /// `passes`, with enough frames in a tile that a few turns leave little to make twice.
    pub(super) fn with_synthesis_columns(
        builder: &Builder,
        passes: FourierPasses,
    ) -> FourierPasses {
        let (profile, request, pass) = (builder.profile, &passes.request, &passes.plan.passes[0]);
        let filling = pass.tile.columns * profile.tiles.cube_units / pass.tile.units;
        let mut columns = filling.max(profile.signals.synthesis_columns);
        if request.interleaving() > 1 {
            columns = columns.next_power_of_two();
        }
        let bytes = profile
            .tiles
            .columns_tile_bytes
            .min(profile.limits.shared_bytes / 3);
        let most = (bytes / (pass.lens[0] * request.value_bytes)).max(1);
        let request = Request {
            launches: Launches::Single(Some(columns.min(most))),
            ..request.clone()
        };
        match builder.plan(&request) {
            Some(plan) => FourierPasses {
                request,
                plan,
                ..passes
            },
            None => passes,
        }
    }

    /// `None` if a cube would have to hold too many frames.
    pub(super) fn synthesis(
        &self,
        builder: &Builder,
        transform: FramePass,
        source: FrameSource,
        (window, division): (Signal, Division),
    ) -> Option<Box<Synthesis>> {
        let (profile, columns) = (builder.profile, transform.pass.tile.columns);
        let Frames {
            hop, pad, reflect, ..
        } = self.form;
        let output = division.output(&self.signal.view(&[Some(0)], &[1]));
        let keeps_pairs = !reflect && hop.is_multiple_of(2) && pad.is_multiple_of(2);
        let pairs = output.in_pairs(usize::MAX).filter(|_| keeps_pairs);
        let mut synthesis = Box::new(Synthesis {
            form: self.form,
            transform,
            source,
            window,
            output: pairs.unwrap_or(output),
            samples: self.signal.shape[1],
            rows: [self.frames, self.batch],
            turns: 0,
        });
        let least = Some(synthesis.least_turns())
            .filter(|&least| least.max(synthesis.overlap()) <= MAX_TURNS)?;
        // More turns make fewer frames twice, but leave fewer cubes to fill the device.
        let rules = profile.signals;
        let most = (rules.frames_per_overlap * synthesis.overlap()).div_ceil(columns);
        synthesis.turns = most.max(2).clamp(least, MAX_TURNS);
        while synthesis.turns > least {
            let grid = synthesis.grid();
            if grid.cubes < rules.synthesis_cubes {
                synthesis.turns = least;
            } else if 2 * grid.shared_bytes > profile.limits.shared_bytes {
                synthesis.turns -= 1;
            } else {
                break;
            }
        }
        Some(synthesis)
    }
}
