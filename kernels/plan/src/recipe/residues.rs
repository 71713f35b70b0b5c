//! The kernels around an NTT. Their views hold unsigned words.

use std::fmt;

use super::{Accesses, Constant, Elementwise, Grid, Kernel, LimbTable, View};
use crate::Element;

/// The operands of a launch on residues.
#[derive(Clone, Debug)]
pub struct ResidueOperands {
    /// What is read. Each view has two axes, of which the second picks the grid's layer.
    pub inputs: Vec<View>,
    /// Their type.
    pub integers: Element,
    /// The moduli. The kernel may read all of the entries of each.
    pub table: LimbTable,
    /// What is written, with the same two axes.
    pub output: View,
    /// The batch.
    pub rows: Vec<usize>,
    /// The batch axes that count faster than a view's first axis: 1 if rows interleave, or else 0.
    pub faster_axes: usize,
}

impl ResidueOperands {
    /// The batch and the output's first axis, the fastest first.
    pub fn extents(&self) -> Vec<usize> {
        let mut extents = self.rows.clone();
        extents.insert(self.faster_axes, self.output.axes[0].len);
        extents
    }

    fn grid(&self, outputs: usize, per_cube: usize) -> Grid {
        Grid {
            layers: self.output.axes[1].len,
            ..Grid::flat(outputs, per_cube)
        }
    }

    fn list_accesses(&self, accesses: &mut Accesses) {
        for input in &self.inputs {
            accesses.read(input, &self.rows);
        }
        self.table
            .list_access(accesses, self.table.entries - Constant::ENTRIES);
        accesses.write(&self.output, &self.rows);
    }
}

/// What a [`Unary`] launch computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the fields are a permutation's")]
pub enum UnaryWork {
    /// A product with the limb's one further entry.
    Scale,
    /// A power, whose exponent is the first word of that entry.
    Power,
    /// A [`Permutation`](crate::op::Permutation) of the first axis.
    Permute { has_signs: bool, bit_reversed: bool },
}

/// A map of one array, with a limb in each layer.
#[derive(Clone, Debug)]
pub struct Unary {
    /// What is computed.
    pub work: UnaryWork,
    /// The step and the offset of a permutation.
    pub affine: [u32; 2],
    /// The arrays.
    pub operands: ResidueOperands,
}

impl Kernel for Unary {
    fn grid(&self) -> Grid {
        let outputs = self.operands.extents().iter().product();
        self.operands
            .grid(outputs, Grid::UNITS * Elementwise::TURNS)
    }

    fn list_accesses(&self, accesses: &mut Accesses) {
        self.operands.list_accesses(accesses);
    }
}

impl fmt::Display for Unary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.work {
            UnaryWork::Scale => "modular product with a scalar",
            UnaryWork::Power => "modular power",
            UnaryWork::Permute { .. } => "automorphism",
        })
    }
}

/// Sums of one input, or of the products of two, along their first axis, with a limb in each layer.
/// If the output has G values there, value g is the sum of terms g, g + G, and so on.
#[derive(Clone, Debug)]
pub struct ResidueSum(pub ResidueOperands);

impl Kernel for ResidueSum {
    fn grid(&self) -> Grid {
        self.0.grid(self.0.extents().iter().product(), Grid::UNITS)
    }

    fn list_accesses(&self, accesses: &mut Accesses) {
        self.0.list_accesses(accesses);
    }
}

impl fmt::Display for ResidueSum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let terms = if self.0.inputs.len() == 1 {
            "terms"
        } else {
            "products"
        };
        write!(f, "modular sum of {} {terms}", self.0.inputs[0].axes[0].len)
    }
}

/// What is compiled into a [`Conversion`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ConversionForm {
    /// The most sources in a digit.
    pub capacity: usize,
    /// The units of a cube.
    pub units: usize,
    /// Whether the input starts with a limb for each target, before the sources.
    pub has_own_limbs: bool,
    /// Whether each weight has [`Conversion::HALF_BITS`] in each half of its word, as every prime allows.
    pub in_halves: bool,
}

/// A [`Mixing`](crate::op::Mixing) along the views' first axis. A unit takes a few rows, and a layer one
/// digit.
///
/// The table has the sources and then the targets. The further entries of each are its factor and its
/// offset, and for a target its weights. The last two of a target are in Montgomery's form.
#[derive(Clone, Debug)]
pub struct Conversion {
    /// What is compiled in.
    pub form: ConversionForm,
    /// The sources of a whole digit.
    pub digit_len: usize,
    /// The arrays.
    pub operands: ResidueOperands,
}

impl Conversion {
    /// A 64-bit word holds the sum of 16 products of numbers this long, with no carry to track.
    pub const HALF_BITS: u32 = 30;
    /// The rows of a unit.
    pub const UNIT_ROWS: usize = 2;
    /// The further entries before the weights.
    pub const LEADING_ENTRIES: usize = 2;
    /// The shared memory of a cube at most, which every device has.
    pub const SHARED_BYTES: usize = 16 << 10;
}

impl Kernel for Conversion {
    fn grid(&self) -> Grid {
        let ConversionForm {
            capacity, units, ..
        } = self.form;
        let rows = Self::UNIT_ROWS * units;
        Grid {
            units: [units, 1],
            shared_bytes: capacity * rows * self.operands.table.arithmetic.word().size(),
            ..self
                .operands
                .grid(self.operands.rows.iter().product(), rows)
        }
    }

    fn list_accesses(&self, accesses: &mut Accesses) {
        self.operands.list_accesses(accesses);
    }
}

impl fmt::Display for Conversion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let targets = self.operands.output.axes[0].len;
        write!(
            f,
            "base conversion from {} primes to {targets}",
            self.digit_len
        )
    }
}
