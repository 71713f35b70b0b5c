//! The kernels of an STFT that keep frames or spectra out of memory. Their batch axes are the frame
//! and the row.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::table::twiddle_count;
use super::{Accesses, Binding, Grid, Kernel, Memory, Signal, Spectrum};
use crate::Element;
use crate::op::{Bank, Frames};
use crate::tile::Pass;

/// The only pass of a frame's transform.
#[derive(Clone, Debug)]
pub struct FramePass {
    /// The pass.
    pub pass: Arc<Pass>,
    /// As in [`FourierWork`](super::FourierWork).
    pub twiddles: Binding,
}

/// A bank on the device.
#[derive(Clone, Debug)]
pub struct BankTables {
    /// The bank.
    pub bank: Arc<Bank>,
    /// Its [runs](super::Table::BankRuns).
    pub runs: Binding,
    /// Its [weights](super::Table::BankWeights).
    pub weights: Binding,
    /// Whether it has weights, and no run of more than [`SHORT_RUN`](Self::SHORT_RUN).
    pub has_short_runs: bool,
}

impl BankTables {
    /// A bin lies under at most this many triangles of a mel bank.
    pub const SHORT_RUN: usize = 2;
}

/// How bins make bands; see [`PowerMap`](crate::op::PowerMap).
#[derive(Clone, Debug)]
pub struct Bands {
    /// The exponent of a bin's magnitude.
    pub exponent: f64,
    /// With a row for each band or, in a gradient, for each bin.
    pub bank: Option<BankTables>,
    /// The number of bands.
    pub count: usize,
    /// The bands: written by the map, and read, as their gradient, by its backward pass.
    pub values: Memory,
    /// The type of the arithmetic.
    pub compute: Element,
}

/// Transforms frames, and sums their powers in shared memory.
#[derive(Clone, Debug)]
pub struct FramePowers {
    /// It packs pairs.
    pub transform: FramePass,
    /// The windowed frames.
    pub frames: Signal,
    /// Those that need no padding, and which they are. A cube that has no others loads them from here.
    pub inner: Option<(Signal, Range<usize>)>,
    /// The result.
    pub bands: Bands,
    /// The batch.
    pub rows: [usize; 2],
}

/// The bands of spectra in memory, or the gradient of those spectra.
#[derive(Clone, Debug)]
pub struct SpectrumPowers {
    /// The spectra.
    pub spectra: Memory,
    /// The bands, or their gradient.
    pub bands: Bands,
    /// Where the spectra's gradient goes, if that is wanted.
    pub gradient: Option<Memory>,
    /// The bins of a frame.
    pub bins: usize,
    /// The batch.
    pub rows: [usize; 2],
}

/// What [`Synthesis`] makes its frames from.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "its launch is boxed")]
pub enum FrameSource {
    /// Their spectra.
    Spectra(Spectrum),
    /// A signal's windowed frames, and the gradient of their bands.
    PowerGradient(Signal, Spectrum, Bands),
}

/// Inverts frames, and adds them up in shared memory.
///
/// A cube owns some hops of a row, and makes every frame that reaches them, in `turns`. A turn adds its
/// frames in several goes, none of which adds to a sample twice, so no addition races.
#[derive(Clone, Debug)]
pub struct Synthesis {
    /// The length, the hop and the padding of the frames.
    pub form: Frames,
    /// The inverse transform.
    pub transform: FramePass,
    /// Its input.
    pub source: FrameSource,
    /// The window.
    pub window: Signal,
    /// The signal. It may be in pairs, if the hop and the padding are even and nothing is mirrored.
    pub output: Memory,
    /// The signal's length.
    pub samples: usize,
    /// The batch.
    pub rows: [usize; 2],
    /// How many frames each column takes.
    pub turns: usize,
}

impl FramePass {
    fn grid(&self, cubes: usize, [frames, rows]: [usize; 2], own_numbers: usize) -> Grid {
        let tile = &self.pass.tile;
        Grid {
            cubes,
            layers: 1,
            units: [tile.units, 1],
            shared_bytes: (2 * tile.shared_len().max(1) + own_numbers)
                * self.twiddles.element.size(),
            lines: frames * rows,
            outputs: 0,
        }
    }

    fn list_access(&self, accesses: &mut Accesses) {
        accesses.prefix(self.twiddles, twiddle_count(&self.pass), false);
    }
}

impl Bands {
    fn list_accesses(&self, accesses: &mut Accesses, rows: &[usize], is_written: bool) {
        self.values.list_accesses(accesses, rows, is_written);
        if let Some(tables) = &self.bank {
            accesses.prefix(tables.runs, tables.bank.runs.len() + 1, false);
            accesses.prefix(tables.weights, tables.bank.weights.len(), false);
        }
    }
}

impl Kernel for FramePowers {
    fn grid(&self) -> Grid {
        let pass = &self.transform.pass;
        let cubes = (self.rows[0] * self.rows[1]).div_ceil(pass.tile.columns);
        self.transform
            .grid(cubes, self.rows, pass.tile.columns * (pass.lens[0] + 1))
    }

    fn list_accesses(&self, accesses: &mut Accesses) {
        self.transform.list_access(accesses);
        self.frames.port.list_accesses(accesses, &self.rows, false);
        if let Some((frames, inner)) = &self.inner {
            frames
                .port
                .list_accesses(accesses, &[inner.len(), self.rows[1]], false);
        }
        self.bands.list_accesses(accesses, &self.rows, true);
    }
}

impl SpectrumPowers {
    /// The values that it makes of each frame, the frames, and the rows.
    pub fn extents(&self) -> [usize; 3] {
        let each = if self.gradient.is_some() {
            self.bins
        } else {
            self.bands.count
        };
        [each, self.rows[0], self.rows[1]]
    }
}

impl Kernel for SpectrumPowers {
    fn grid(&self) -> Grid {
        Grid::flat(self.extents().iter().product(), Grid::UNITS)
    }

    fn list_accesses(&self, accesses: &mut Accesses) {
        self.spectra.list_accesses(accesses, &self.rows, false);
        self.bands
            .list_accesses(accesses, &self.rows, self.gradient.is_none());
        if let Some(gradient) = &self.gradient {
            gradient.list_accesses(accesses, &self.rows, true);
        }
    }
}

impl Synthesis {
    /// How many earlier frames reach into a hop.
    pub fn overlap(&self) -> usize {
        self.form.len.div_ceil(self.form.hop) - 1
    }

    /// How many values of a block a go adds, in every frame. Together they span at most a hop. If one
    /// value spans more, a go instead adds whole frames that do not overlap.
    pub fn slots_at_once(&self) -> Option<usize> {
        let radix = self.transform.pass.tile.phases[0].round.as_ref()?.radix;
        let slots = self.form.hop / (self.form.len / radix);
        // The goes are compiled in, so hops that need as many share a kernel.
        (slots > 0).then(|| radix.div_ceil(radix.div_ceil(slots)))
    }

    /// The hops of a row. They cover the signal, and any padding that is added to its mirror image.
    pub fn hops(&self) -> usize {
        let Frames {
            hop, pad, reflect, ..
        } = self.form;
        (self.samples + pad * (1 + usize::from(reflect))).div_ceil(hop)
    }

    /// The cubes of a row, which share its hops evenly.
    pub fn parts(&self) -> usize {
        self.hops()
            .div_ceil(self.frames_of_a_cube() - self.overlap())
    }

    /// The numbers that a cube sums in. Nearby hops give the same, and so share a kernel. Even and odd
    /// samples take a half each, and the two halves start in different banks.
    pub fn sums_len(&self) -> usize {
        let Frames { len, hop, .. } = self.form;
        ((self.frames_of_a_cube() - 1) * hop + len.max(hop)).next_multiple_of(256) + 32
    }

    fn frames_of_a_cube(&self) -> usize {
        self.transform.pass.tile.columns * self.turns
    }

    /// The fewest turns that leave the first and the last cube of a row both the padding and the
    /// samples that mirror it.
    pub(crate) fn least_turns(&self) -> usize {
        (3 * self.overlap() + 6).div_ceil(self.transform.pass.tile.columns)
    }
}

impl Kernel for Synthesis {
    /// It has no cubes if it has too few turns.
    fn grid(&self) -> Grid {
        let cubes = match self.turns >= self.least_turns() {
            true => self.parts() * self.rows[1],
            false => 0,
        };
        self.transform.grid(cubes, self.rows, self.sums_len())
    }

    fn list_accesses(&self, accesses: &mut Accesses) {
        self.transform.list_access(accesses);
        match &self.source {
            FrameSource::Spectra(spectra) => {
                spectra.port.list_accesses(accesses, &self.rows, false)
            }
            FrameSource::PowerGradient(frames, _, bands) => {
                self.transform.list_access(accesses);
                frames.port.list_accesses(accesses, &self.rows, false);
                bands.list_accesses(accesses, &self.rows, false);
            }
        }
        self.window.port.list_accesses(accesses, &self.rows, false);
        self.output.list_accesses(accesses, &self.rows[1..], true);
    }
}

impl fmt::Display for FramePowers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "FFT and {} bands of its power ({})",
            self.bands.count, self.transform.pass.tile
        )
    }
}

impl fmt::Display for SpectrumPowers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = if self.gradient.is_some() {
            "gradient of "
        } else {
            ""
        };
        write!(f, "{what}{} bands of power", self.bands.count)
    }
}

impl fmt::Display for Synthesis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let FrameSource::PowerGradient(..) = self.source {
            f.write_str("FFT, gradient of its power, ")?;
        }
        write!(
            f,
            "inverse FFT and overlap-add ({})",
            self.transform.pass.tile
        )
    }
}
