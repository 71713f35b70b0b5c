//! The kernels of [`Distances`](crate::op::Distances).

use std::fmt;

use super::{Accesses, Binding, Grid, Kernel, Memory};
use crate::Element;
use crate::op::Side;

/// The two spectrograms. Their batch axes are the frame and the row.
#[derive(Clone, Debug)]
pub struct Compared {
    /// The powers of the prediction, and of the target.
    pub powers: [Memory; 2],
    /// The bins, the frames and the rows.
    pub extents: [usize; 3],
    /// The floor of a power.
    pub min_power: f64,
    /// The type of the arithmetic.
    pub compute: Element,
}

/// One launch of a comparison.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// What it compares.
    pub compared: Compared,
    /// Which launch it is.
    pub work: ComparisonWork,
}

/// The launches of a comparison.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "its launch is boxed")]
pub enum ComparisonWork {
    /// Each cube leaves its share of the three sums here.
    Shares(Binding),
    /// One cube adds up those shares, and writes the terms.
    Terms(Binding, Memory),
    /// Each unit gives one power its gradient.
    Gradient {
        /// Whose powers.
        side: Side,
        /// The terms, and their gradient.
        terms: [Memory; 2],
        /// The result.
        output: Memory,
    },
}

impl Compared {
    /// The numbers in a cube's share.
    pub const SUMS: usize = 3;

    /// The elements of either spectrogram.
    pub fn count(&self) -> usize {
        self.extents.iter().product()
    }

    /// The cubes that share the sums. There are enough to fill a device, and one cube adds them up.
    pub fn shares(&self) -> usize {
        self.count().div_ceil(4 * Grid::UNITS).min(4096)
    }
}

impl Kernel for Comparison {
    fn grid(&self) -> Grid {
        let grid = Grid::flat(self.compared.count(), Grid::UNITS);
        let cubes = match self.work {
            ComparisonWork::Shares(_) => self.compared.shares(),
            ComparisonWork::Terms(..) => 1,
            ComparisonWork::Gradient { .. } => grid.cubes,
        };
        Grid { cubes, ..grid }
    }

    fn list_accesses(&self, accesses: &mut Accesses) {
        let Compared {
            powers, extents, ..
        } = &self.compared;
        let sums = Compared::SUMS * self.compared.shares();
        match &self.work {
            ComparisonWork::Shares(shares) => accesses.prefix(*shares, sums, true),
            ComparisonWork::Terms(shares, terms) => {
                accesses.prefix(*shares, sums, false);
                return terms.list_accesses(accesses, &[1], true);
            }
            ComparisonWork::Gradient { terms, output, .. } => {
                for terms in terms {
                    terms.list_accesses(accesses, &[1], false);
                }
                output.list_accesses(accesses, &extents[1..], true);
            }
        }
        for powers in powers {
            powers.list_accesses(accesses, &extents[1..], false);
        }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.work {
            ComparisonWork::Shares(_) => "partial sums of two spectrograms' distances",
            ComparisonWork::Terms(..) => "distances from their partial sums",
            ComparisonWork::Gradient { .. } => "gradient of two spectrograms' distances",
        })
    }
}
