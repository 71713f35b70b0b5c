//! The kernel of a [`Splice`](crate::op::Splice).

use std::fmt;

use super::{Accesses, Grid, Kernel, View};

/// Each unit makes one value. The outputs count as one axis, end to end.
#[derive(Clone, Debug)]
pub struct SplicedRows {
    /// Each with the place where it starts on the line.
    pub inputs: Vec<(usize, View)>,
    /// The same.
    pub outputs: Vec<(usize, View)>,
    /// The batch.
    pub rows: Vec<usize>,
    /// The batch axes that count faster than the position: 1 if rows interleave, or else 0.
    pub faster_axes: usize,
}

impl SplicedRows {
    /// The axes that are dealt to the units, the fastest first.
    pub fn extents(&self) -> Vec<usize> {
        let lens = self.outputs.iter().map(|(_, view)| view.axes[0].len);
        let mut extents = self.rows.clone();
        extents.insert(self.faster_axes, lens.sum());
        extents
    }
}

impl Kernel for SplicedRows {
    fn grid(&self) -> Grid {
        Grid::flat(self.extents().iter().product(), Grid::UNITS)
    }

    fn list_accesses(&self, accesses: &mut Accesses) {
        for (_, input) in &self.inputs {
            accesses.read(input, &self.rows);
        }
        for (_, output) in &self.outputs {
            accesses.write(output, &self.rows);
        }
    }
}

impl fmt::Display for SplicedRows {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (inputs, outputs) = (self.inputs.len(), self.outputs.len());
        write!(f, "splice of {inputs} pieces into {outputs}")
    }
}
