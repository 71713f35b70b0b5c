//! The loads and stores of a Fourier pass.

use std::fmt;
use std::sync::Arc;

use super::table::twiddle_count;
use super::{Accesses, Binding, BufferId, Grid, Kernel, Port, Work};
use crate::Element;
use crate::tile::Pass;

/// What bins are multiplied by on their way to or from memory.
#[derive(Clone, Copy, Debug)]
pub struct Gain {
    /// For every bin of a complex signal, and a real signal's bins 0 and n/2.
    pub edge: f64,
    /// For a real signal's other bins.
    pub interior: f64,
    /// Whether a real signal's bins, or the values beside a chirp, are conjugated.
    pub conjugate: bool,
}

impl Gain {
    /// The same factor on every bin.
    pub fn uniform(scale: f64) -> Self {
        Self {
            edge: scale,
            interior: scale,
            conjugate: false,
        }
    }

    /// This gain, with one more conjugation if `condition` holds.
    pub(crate) fn conjugated_if(mut self, condition: bool) -> Self {
        self.conjugate ^= condition;
        self
    }
}

/// The multiplication by the chirp at one end of [`Bluestein`](super::Bluestein)'s convolution.
#[derive(Clone, Copy, Debug)]
pub struct Chirp {
    /// A [`Table::Chirp`](super::Table::Chirp).
    pub table: BufferId,
    /// The transform's length.
    pub len: usize,
    /// A further factor.
    pub gain: Gain,
    /// Whether this end is the half spectrum of a real signal.
    pub halved: bool,
    /// This end has no value at or beyond this position, whatever length shares the kernel.
    pub bound: usize,
}

/// How a signal's samples make complex values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Samples {
    /// Each sample is a value. Real samples in adjacent, aligned pairs are read as complex ones.
    Single,
    /// Real samples 2j and 2j + 1 are the parts of value j.
    Pairs,
    /// Real samples j and j + this are the parts of value j.
    Halves(usize),
}

/// The signal side of a pass.
#[derive(Clone, Debug)]
pub struct Signal {
    /// Where the samples are.
    pub port: Port,
    /// How they make values.
    pub samples: Samples,
    /// The chirp, at an end of Bluestein's convolution.
    pub chirp: Option<Chirp>,
}

/// A real signal's lengths, for a tile that works on bins from the whole of its spectrum. A bin past
/// the middle of the main axis stands for the conjugate of the bin at the negated index.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Folding {
    /// The length along each axis.
    pub lens: Vec<usize>,
    /// The tile has both a bin and its mirror image only where the bin is a multiple of this.
    pub period: usize,
}

/// The spectrum side of a pass.
#[derive(Clone, Debug)]
pub struct Spectrum {
    /// Where the bins are.
    pub port: Port,
    /// `None` between two passes.
    pub gain: Option<Gain>,
    /// For a real signal whose tile does not pack pairs.
    pub folding: Option<Folding>,
}

impl Signal {
    pub(crate) fn plain(port: impl Into<Port>) -> Self {
        Self {
            port: port.into(),
            samples: Samples::Single,
            chirp: None,
        }
    }

    /// A bound on the positions that `pass` names along the main axis.
    pub fn reach(&self, pass: &Pass) -> usize {
        match self.samples {
            // The port serves the packed pairs as complex values.
            Samples::Single if pass.tile.mirror.is_some() && pass.outer.is_empty() => pass.lens[0],
            Samples::Single | Samples::Pairs => pass.signal.extent,
            Samples::Halves(half) => pass.signal.extent + half,
        }
    }

    fn list_accesses(
        &self,
        accesses: &mut Accesses,
        rows: &[usize],
        compute: Element,
        is_written: bool,
    ) {
        self.port.list_accesses(accesses, rows, is_written);
        if let Some(chirp) = &self.chirp {
            accesses.prefix(Binding::new(chirp.table, compute, 2), chirp.len, false);
        }
    }
}

impl Spectrum {
    pub(crate) fn plain(port: impl Into<Port>) -> Self {
        Self {
            port: port.into(),
            gain: None,
            folding: None,
        }
    }
}

/// Which way a pass, or a whole plan, runs.
#[derive(Clone, Debug)]
pub enum Flow {
    /// From the signal to the spectrum.
    Forward(Signal, Spectrum),
    /// From the spectrum to the signal, with the opposite sign.
    Backward(Spectrum, Signal),
    /// From the first signal to its spectrum, times the given one, and back to the second signal.
    Filter(Signal, Spectrum, Signal),
    /// The same, but each bin goes through the expression that the spectrum's port
    /// [computes](super::Computed), and then takes the further gain.
    Trip(Signal, Spectrum, Gain, Signal),
}

impl Flow {
    /// Where it reads, and where it writes.
    pub fn ports(&self) -> [&Port; 2] {
        match self {
            Self::Forward(input, output) => [&input.port, &output.port],
            Self::Backward(input, output) => [&input.port, &output.port],
            Self::Filter(input, _, output) | Self::Trip(input, _, _, output) => {
                [&input.port, &output.port]
            }
        }
    }
}

/// A pass of a Fourier transform.
#[derive(Clone, Debug)]
pub struct FourierWork {
    /// The loads and stores.
    pub flow: Flow,
    /// The pass's [`Table::Twiddles`](super::Table::Twiddles), as complex numbers in the type of
    /// the arithmetic.
    pub twiddles: Binding,
}

impl Work for FourierWork {
    fn value_bytes(&self) -> usize {
        self.twiddles.vector_bytes()
    }

    fn list_accesses(&self, accesses: &mut Accesses, pass: &Pass, rows: &[usize]) {
        let compute = self.twiddles.element;
        accesses.prefix(self.twiddles, twiddle_count(pass), false);
        match &self.flow {
            Flow::Forward(signal, spectrum) => {
                signal.list_accesses(accesses, rows, compute, false);
                spectrum.port.list_accesses(accesses, rows, true);
            }
            Flow::Backward(spectrum, signal) => {
                spectrum.port.list_accesses(accesses, rows, false);
                signal.list_accesses(accesses, rows, compute, true);
            }
            Flow::Filter(input, response, output) | Flow::Trip(input, response, _, output) => {
                input.list_accesses(accesses, rows, compute, false);
                response.port.list_accesses(accesses, rows, false);
                accesses.prefix(self.twiddles, twiddle_count(pass), false);
                output.list_accesses(accesses, rows, compute, true);
            }
        }
    }
}

impl fmt::Display for FourierWork {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, signal) = match &self.flow {
            Flow::Forward(signal, _) => ("FFT", signal),
            Flow::Backward(_, signal) => ("inverse FFT", signal),
            Flow::Filter(signal, ..) => ("FFT, product and inverse", signal),
            Flow::Trip(signal, ..) => ("FFT, expression and inverse", signal),
        };
        match signal.chirp {
            Some(chirp) => write!(f, "{name} for Bluestein's length {}", chirp.len),
            None => f.write_str(name),
        }
    }
}

/// The last pass of two transforms. It adds the product of their spectra for row r to row r of
/// `sums`, modulo the rows that those have. One cube writes each place, in the order of the rows.
#[derive(Clone, Debug)]
pub struct SpectrumProducts {
    /// The pass.
    pub pass: Arc<Pass>,
    /// As in [`FourierWork`].
    pub twiddles: Binding,
    /// The two signals.
    pub signals: [Signal; 2],
    /// Whether the first spectrum is conjugated.
    pub conjugates_first: bool,
    /// The batch of the signals.
    pub rows: Vec<usize>,
    /// The partial sums.
    pub sums: Spectrum,
    /// Their batch.
    pub sum_rows: Vec<usize>,
}

impl Kernel for SpectrumProducts {
    fn grid(&self) -> Grid {
        let tile = &self.pass.tile;
        Grid {
            cubes: self.pass.lines(&self.sum_rows).div_ceil(tile.columns),
            layers: 1,
            units: [tile.units, 1],
            shared_bytes: tile.shared_len() * self.twiddles.vector_bytes(),
            lines: self.pass.lines(&self.rows),
            outputs: 0,
        }
    }

    fn list_accesses(&self, accesses: &mut Accesses) {
        for signal in &self.signals {
            accesses.prefix(self.twiddles, twiddle_count(&self.pass), false);
            signal.list_accesses(accesses, &self.rows, self.twiddles.element, false);
        }
        self.sums.port.list_accesses(accesses, &self.sum_rows, true);
    }

    fn shares_bindings(&self) -> bool {
        true
    }
}

impl fmt::Display for SpectrumProducts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "two FFTs and the sum of their products ({})",
            self.pass.tile
        )
    }
}
