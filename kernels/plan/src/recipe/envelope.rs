//! The kernel of an [`Envelope`].

use std::fmt;

use super::{Accesses, Elementwise, Grid, Kernel, Memory};
use crate::Element;
use crate::op::Envelope;

/// Each unit makes a few of the factors.
#[derive(Clone, Debug)]
pub struct EnvelopeFactors {
    /// The operation.
    pub map: Envelope,
    /// The window's length.
    pub taps: usize,
    /// The window.
    pub window: Memory,
    /// The first result.
    pub weights: Memory,
    /// The second.
    pub factors: Memory,
    /// The type of the arithmetic.
    pub compute: Element,
}

impl Kernel for EnvelopeFactors {
    fn grid(&self) -> Grid {
        Grid::flat(self.map.samples, Elementwise::TURNS * Grid::UNITS)
    }

    fn list_accesses(&self, accesses: &mut Accesses) {
        self.window.list_accesses(accesses, &[1], false);
        self.weights.list_accesses(accesses, &[1], true);
        self.factors.list_accesses(accesses, &[1], true);
    }
}

impl fmt::Display for EnvelopeFactors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "envelope of {} windows", self.map.count)
    }
}
