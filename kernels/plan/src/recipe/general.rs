//! The general kernel: a Fourier pass whose length, radices and roots are run-time values.
//!
//! It computes only forward transforms. An inverse conjugates at both ends.

use std::fmt;

use super::{Accesses, Gain, Grid, Kernel, Memory, Samples};
use crate::Element;

/// What is compiled into the general kernel, beside the types of its arrays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GeneralTile {
    /// The most values that a cube transforms: a power of two.
    pub capacity: usize,
    /// The units of a cube: a power of two, and at least 32.
    pub units: usize,
}

impl GeneralTile {
    /// The largest capacity. No length up to it has more than seven [rounds](GeneralRound).
    pub const MAX_CAPACITY: usize = 4096;

    /// The most lines that a cube takes.
    pub fn max_columns(self) -> usize {
        self.units / 2
    }

    /// The values in each of the two arrays that rounds go between. A half spectrum has one bin more
    /// than its packed signal has values.
    pub fn array_len(self) -> usize {
        self.capacity + self.max_columns()
    }

    /// The values in shared memory: the two arrays, and the roots.
    pub fn shared_len(self) -> usize {
        2 * self.array_len() + self.capacity
    }
}

/// What a cube does between two barriers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GeneralRound {
    /// A round of Stockham's algorithm. Its radix is 2, 4, or odd and at most [`Self::MAX_RADIX`].
    Radix(usize),
    /// From the transform of m pairs of real samples to twice the m + 1 bins of those samples.
    Unpack,
    /// From the conjugates of m + 1 bins to what transforms into the conjugates of their m pairs.
    Pack,
}

impl GeneralRound {
    /// Up to this prime, a direct sum is more accurate than Bluestein's algorithm.
    pub const MAX_RADIX: usize = 127;
}

/// A root of unity that depends on a value's position p.
#[derive(Clone, Copy, Debug)]
pub enum Phasor {
    /// exp(-πi·p²/n), for this n.
    Chirp(usize),
    /// exp(-2πi·p/(4n)), for this n.
    Twist(usize),
    /// The twiddle factor between this pass and the next.
    Twiddle,
}

/// Where a pass reads or writes, and what happens to a value there. On its way in it takes the gain
/// and then the phasor, and on its way out the phasor and then the gain.
#[derive(Clone, Debug)]
pub struct GeneralEnd {
    /// The array.
    pub memory: Memory,
    /// How its samples make values. `None` for an input of ones, which leaves the array unread.
    pub samples: Option<Samples>,
    /// An input is zero from this position on, and an output is dropped.
    pub count: usize,
    /// The first mirrored index and the period. From there on, index i of an input stands for the
    /// conjugate of position period - i.
    pub mirror: Option<(usize, usize)>,
    /// The length of the real signal whose half spectrum this is. Its edge bins are real.
    pub real_len: Option<usize>,
    /// The factor on each value, and whether it is conjugated.
    pub gain: Gain,
    /// A further factor, and whether that is conjugated.
    pub phasor: Option<(Phasor, bool)>,
    /// Whether neighbours in memory belong to different lines, so that neighbouring units do too.
    pub is_across: bool,
}

/// What a pass does to its spectrum before it transforms that again.
#[derive(Clone, Debug)]
pub struct GeneralTurn {
    /// The response that multiplies each bin, or the array that [computes](super::Computed) the step.
    pub memory: Memory,
    /// Whether it is the latter.
    pub is_expression: bool,
    /// The length of a real signal, of whose spectrum the array has only half.
    pub real_len: Option<usize>,
    /// The gains before and after the step.
    pub gains: [Gain; 2],
}

/// One pass of Stockham's algorithm, by decimation in frequency, on rows of `total` values.
///
/// With J = `total`/`len`, line j of a row reads the indices j + q·J. If j = a·`before` + b, it
/// writes its bin k to index (a·`len` + k)·`before` + b.
#[derive(Clone, Debug)]
pub struct GeneralPass {
    /// The input and the output.
    pub ends: [GeneralEnd; 2],
    /// The step, if the pass turns back.
    pub turn: Option<GeneralTurn>,
    /// The rounds before the step, and those after it.
    pub rounds: [Vec<GeneralRound>; 2],
    /// The length of a line.
    pub len: usize,
    /// The length of the whole transform.
    pub total: usize,
    /// The product of the lengths of the earlier passes in the output's direction.
    pub before: usize,
    /// The extent of each batch axis, the fastest first.
    pub rows: Vec<usize>,
    /// Whether neighbouring lines lie along the first batch axis.
    pub are_rows_first: bool,
    /// The lines of a cube: a power of two.
    pub columns: usize,
    /// The cube.
    pub tile: GeneralTile,
    /// The type of the arithmetic.
    pub compute: Element,
}

impl GeneralPass {
    /// The lines of the whole batch.
    pub fn lines(&self) -> usize {
        self.rows.iter().product::<usize>() * (self.total / self.len)
    }

    /// The values of a line that it reads, and those that it writes.
    pub fn points(&self) -> [usize; 2] {
        let [there, back] = &self.rounds;
        let packs = there.first() == Some(&GeneralRound::Pack);
        let unpacks = back.last().or(there.last()) == Some(&GeneralRound::Unpack);
        [packs, unpacks].map(|has_bins| self.len + usize::from(has_bins))
    }

    /// Whether the rounds keep to the cube's shared memory.
    fn fits_its_tile(&self) -> bool {
        let transform = |rounds: &[GeneralRound]| {
            let radix = |round: &GeneralRound| match *round {
                GeneralRound::Radix(radix) => radix,
                _ => 1,
            };
            rounds.len() <= 8 && rounds.iter().map(radix).product::<usize>() == self.len
        };
        transform(&self.rounds[0])
            && (self.turn.is_none() || transform(&self.rounds[1]))
            && self.columns.is_power_of_two()
            && self.columns <= self.tile.max_columns()
            && self.columns * self.len <= self.tile.capacity
    }
}

impl Kernel for GeneralPass {
    /// It has no cubes if its lines do not fit.
    fn grid(&self) -> Grid {
        Grid {
            cubes: self.lines().div_ceil(self.columns) * usize::from(self.fits_its_tile()),
            layers: 1,
            units: [self.tile.units, 1],
            shared_bytes: self.tile.shared_len() * 2 * self.compute.size(),
            lines: self.lines(),
            outputs: 0,
        }
    }

    fn list_accesses(&self, accesses: &mut Accesses) {
        let [input, output] = &self.ends;
        input.memory.list_accesses(accesses, &self.rows, false);
        if let Some(turn) = &self.turn {
            turn.memory.list_accesses(accesses, &self.rows, false);
        }
        output.memory.list_accesses(accesses, &self.rows, true);
    }

    fn shares_bindings(&self) -> bool {
        true
    }
}

impl fmt::Display for GeneralPass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let work = match &self.turn {
            None => "FFT",
            Some(turn) if turn.is_expression => "FFT, expression and inverse",
            Some(_) => "FFT, product and inverse",
        };
        write!(f, "general {work}")?;
        if let Some((Phasor::Chirp(len), _)) = self.ends[0].phasor {
            write!(f, " for Bluestein's length {len}")?;
        }
        write!(f, " ({} of {} points)", self.len, self.total)
    }
}
