//! The kernels on integers. Their views hold unsigned words.

use std::fmt;

use super::{Accesses, Constant, Grid, Kernel, LimbTable, Residues, View, Work};
use crate::Element;
use crate::op::ElementOp;
use crate::tile::Pass;

/// Which way a pass of an NTT runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NttFlow {
    /// From coefficients to the spectrum.
    Forward,
    /// From the spectrum to coefficients.
    Backward,
    /// Forward on two inputs, and then backward on their Montgomery product.
    Product,
}

/// What a pass of an NTT does to its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Finish {
    /// Nothing: the next pass takes them as they are.
    Lazy,
    /// It reduces them to \[0, p).
    Reduced,
    /// It multiplies them by a constant, and reduces them.
    Scaled(Constant),
}

/// A spectrum that a last forward pass adds to its own, times a factor for each limb.
#[derive(Clone, Debug)]
pub struct Addend {
    /// The spectrum, whose words have the size of the pass's input.
    pub view: View,
    /// Its type.
    pub integers: Element,
    /// Each limb's one further entry is its factor.
    pub table: LimbTable,
}

/// A pass of an NTT. The second axis of each view picks the limb.
#[derive(Clone, Debug)]
pub struct NttWork {
    /// Which way it runs.
    pub flow: NttFlow,
    /// One, or two for a product.
    pub inputs: Vec<View>,
    /// The type of the inputs, if they are the caller's and must be reduced.
    pub integers: Option<Element>,
    /// A table for each transform that the pass makes: forward on each input, and then backward.
    pub tables: Vec<LimbTable>,
    /// Whether the spectrum is in bit-reversed order.
    pub bit_reversed: bool,
    /// Whether the stage on adjacent coefficients is left out.
    pub in_pairs: bool,
    /// What is added to the results first.
    pub addend: Option<Addend>,
    /// What happens to the results.
    pub finish: Finish,
    /// What the pass writes.
    pub output: View,
}

impl Work for NttWork {
    fn value_bytes(&self) -> usize {
        self.tables[0].arithmetic.word().size()
    }

    fn layers(&self) -> usize {
        self.tables[0].limbs
    }

    fn list_accesses(&self, accesses: &mut Accesses, pass: &Pass, rows: &[usize]) {
        for input in &self.inputs {
            accesses.read(input, rows);
        }
        for table in &self.tables {
            table.list_access(accesses, pass.table_len);
        }
        if let Some(addend) = &self.addend {
            accesses.read(&addend.view, rows);
            addend.table.list_access(accesses, 1);
        }
        accesses.write(&self.output, rows);
    }
}

impl fmt::Display for NttWork {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.flow {
            NttFlow::Forward if self.addend.is_some() => "NTT and sum",
            NttFlow::Forward => "NTT",
            NttFlow::Backward => "inverse NTT",
            NttFlow::Product => "two NTTs, product and inverse",
        };
        write!(f, "{name} in {} bits", self.tables[0].arithmetic.bits)
    }
}

/// What an [`Elementwise`] launch computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ElementWork {
    /// One operation on each element.
    Elements(ElementOp),
    /// The product of two spectra that are in pairs.
    Pairs {
        /// The number of twiddles that precede the pairs' points in the table.
        points: usize,
    },
}

/// Modular arithmetic on two arrays. The last axis of each view picks the limb.
#[derive(Clone, Debug)]
pub struct Elementwise {
    /// What is computed.
    pub work: ElementWork,
    /// The two operands.
    pub inputs: [View; 2],
    /// Their type.
    pub integers: Element,
    /// The moduli.
    pub table: LimbTable,
    /// The result.
    pub output: View,
    /// The batch.
    pub rows: Vec<usize>,
}

impl Elementwise {
    /// The elements or pairs that a unit takes. With fewer, too few loads are in flight to fill the
    /// memory bus.
    pub const TURNS: usize = 4;

    /// The pairs in a row, if it takes pairs.
    fn pairs(&self) -> Option<usize> {
        matches!(self.work, ElementWork::Pairs { .. }).then(|| self.output.axes[0].len / 2)
    }

    /// The axes that are dealt to the units, the fastest first.
    pub fn extents(&self) -> impl Iterator<Item = usize> {
        self.pairs().into_iter().chain(self.rows.iter().copied())
    }
}

impl Kernel for Elementwise {
    fn grid(&self) -> Grid {
        Grid {
            layers: self.table.limbs,
            ..Grid::flat(self.extents().product(), Grid::UNITS * Self::TURNS)
        }
    }

    fn list_accesses(&self, accesses: &mut Accesses) {
        for input in &self.inputs {
            accesses.read(input, &self.rows);
        }
        let twiddles = match self.work {
            ElementWork::Elements(_) => 0,
            ElementWork::Pairs { points } => points,
        };
        self.table
            .list_access(accesses, twiddles + self.pairs().unwrap_or(0));
        accesses.write(&self.output, &self.rows);
    }
}

impl fmt::Display for Elementwise {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.work {
            ElementWork::Elements(ElementOp::Add) => "modular sum",
            ElementWork::Elements(ElementOp::Subtract) => "modular difference",
            ElementWork::Elements(ElementOp::Multiply) => "modular product",
            ElementWork::Pairs { .. } => "modular product of pairs",
        })
    }
}

/// Garner's algorithm: from residues modulo several primes to integers that wrap. A last digit above
/// half its prime means a negative number.
#[derive(Clone, Debug)]
pub struct Garner {
    /// The residues. The view's axis picks the limb.
    pub residues: View,
    /// The primes.
    pub table: LimbTable,
    /// For each limb, the two words of a constant factor that divides by each earlier limb's prime.
    pub divisors: Vec<u64>,
    /// The integers.
    pub output: View,
    /// The batch.
    pub rows: Vec<usize>,
}

impl Kernel for Garner {
    fn grid(&self) -> Grid {
        Grid::flat(self.rows.iter().product(), Grid::UNITS * Elementwise::TURNS)
    }

    fn list_accesses(&self, accesses: &mut Accesses) {
        accesses.read(&self.residues, &self.rows);
        self.table.list_access(accesses, 0);
        accesses.write(&self.output, &self.rows);
    }
}

impl fmt::Display for Garner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Garner's algorithm on {} primes", self.table.limbs)
    }
}

/// output\[r\] = `scale`·Σ a\[i\]·b\[r - i\] over i ≤ r, along the views' axis.
#[derive(Clone, Debug)]
pub struct RankedProduct {
    /// a and b.
    pub inputs: [View; 2],
    /// The modulus, if arithmetic does not wrap.
    pub residues: Option<Residues>,
    /// The inverse of the modulus, modulo the size of a word.
    pub inverse: u64,
    /// The factor. With a modulus it also undoes two Montgomery products.
    pub scale: u64,
    /// The result.
    pub output: View,
    /// The batch.
    pub rows: Vec<usize>,
}

impl Kernel for RankedProduct {
    fn grid(&self) -> Grid {
        let rows: usize = self.rows.iter().product();
        Grid::flat(rows * self.output.axes[0].len, Grid::UNITS)
    }

    fn list_accesses(&self, accesses: &mut Accesses) {
        for input in &self.inputs {
            accesses.read(input, &self.rows);
        }
        accesses.write(&self.output, &self.rows);
    }
}

impl fmt::Display for RankedProduct {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "integer products over {} ranks", self.output.axes[0].len)
    }
}
