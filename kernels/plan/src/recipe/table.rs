//! The constants that kernels read. A recipe only names them, and the executor computes them.

use std::sync::Arc;

use super::{Accesses, BaseTile, Binding, BufferId, Slots};
use crate::Element;
use crate::arithmetic::Arithmetic;
use crate::op::{Bank, Limb, SignMatrix};
use crate::tile::{Pass, fast_len};

/// A table of constants. Equal ones share their memory on a device.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Table {
    /// The complex twiddles of a Fourier pass, in this float type. If the pass packs m pairs of
    /// real samples, the first m roots of order 2m follow.
    Twiddles(Arc<Pass>, Element),
    /// The chirp of Bluestein's algorithm, and from [`Bluestein::response_start`] the spectrum of
    /// its conjugate. The device computes it, by [`chirp_table`](crate::lower::chirp_table).
    Chirp {
        /// The transform.
        bluestein: Bluestein,
        /// The length of each pass of the convolution, which sets the order of that spectrum.
        pass_lens: Vec<usize>,
        /// The float type.
        element: Element,
    },
    /// For each limb, its [`Constant`]s, the twiddles of an NTT's pass, and the point of each pair
    /// if the spectrum is in pairs.
    Roots {
        /// The pass.
        pass: Arc<Pass>,
        /// The primes and their roots.
        limbs: Limbs,
        /// Whether the spectrum is in bit-reversed order.
        bit_reversed: bool,
        /// Whether it holds the inverses of the roots.
        is_inverse: bool,
    },
    /// For each of these moduli, its [`Constant`]s and then an equal share of the further entries.
    Moduli(Arc<[u64]>, Arc<[[u64; 2]]>),
    /// A bit for each entry of a matrix, in the order that [`BaseTile`] describes.
    Signs(SignMatrix),
    /// Two U32s for each row of the bank: its first column, and the index of its first weight. One
    /// more pair ends the last row.
    BankRuns(Arc<Bank>),
    /// The bank's weights, in this float type.
    BankWeights(Arc<Bank>, Element),
}

impl Table {
    /// A binding may not be empty, even if the kernel reads none of it.
    pub const LEAST_BYTES: usize = 16;

    /// Its size in bytes.
    pub fn bytes(&self) -> usize {
        let pairs = |count: usize, element: Element| 2 * count * element.size();
        let bytes = match self {
            Self::Twiddles(pass, element) => pairs(twiddle_count(pass), *element),
            Self::Chirp {
                bluestein, element, ..
            } => pairs(
                bluestein.response_start() + bluestein.padded_len(),
                *element,
            ),
            Self::Roots { pass, limbs, .. } => pairs(
                limbs.each.len() * limbs.entries(pass),
                limbs.arithmetic().word(),
            ),
            Self::Moduli(moduli, further) => pairs(
                moduli.len() * Constant::ENTRIES + further.len(),
                Arithmetic::serving(moduli.iter().copied()).word(),
            ),
            Self::Signs(matrix) => BaseTile::table_len(matrix.order()) * Element::U32.size(),
            Self::BankRuns(bank) => pairs(bank.runs.len() + 1, Element::U32),
            Self::BankWeights(bank, element) => bank.weights.len() * element.size(),
        };
        bytes.max(Self::LEAST_BYTES)
    }
}

/// The complex numbers in [`Table::Twiddles`].
pub(super) fn twiddle_count(pass: &Pass) -> usize {
    pass.table_len + pass.tile.mirror.as_ref().map_or(0, |_| pass.lens[0])
}

/// A transform by Bluestein's algorithm, for a length with a large prime factor.
///
/// Since 2jk = j² + k² - (k - j)², a transform is X\[k\] = c\[k\]·Σ x\[j\]·c\[j\]·c̄\[k - j\] with the
/// **chirp** c\[j\] = exp(-πi·j²/n). That is a convolution, which may be padded to any fast length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bluestein {
    /// n.
    pub len: usize,
    /// How many values the transform reads.
    pub inputs: usize,
    /// How many it writes.
    pub outputs: usize,
}

impl Bluestein {
    /// The length of the convolution.
    pub fn padded_len(self) -> usize {
        // With as many inputs as outputs, the chirp's two ends are equal and may coincide.
        let needed = self.inputs + self.outputs - 1 - usize::from(self.inputs == self.outputs);
        fast_len(needed)
    }

    /// Where the spectrum follows the chirp in their table. It starts a cache line.
    pub fn response_start(self) -> usize {
        self.len.next_multiple_of(16)
    }
}

/// The transforms that one launch runs side by side, each in a layer of its grid.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Limbs {
    /// The prime and the roots of each.
    pub each: Arc<[Limb]>,
    /// Whether the last stage is left out, so that bin k is the two coefficients of the remainder
    /// modulo x² - `shift`·`root`^k.
    pub in_pairs: bool,
}

impl Limbs {
    /// The arithmetic that serves all of them.
    pub fn arithmetic(&self) -> Arithmetic {
        Arithmetic::serving(self.each.iter().map(|limb| limb.modulus))
    }

    /// The entries of one limb in [`Table::Roots`].
    pub(crate) fn entries(&self, pass: &Pass) -> usize {
        let points = usize::from(self.in_pairs) * pass.signal.extent / 2;
        Constant::ENTRIES + pass.table_len + points
    }
}

/// The entries that start a limb's table. With p the prime and R = 2^bits, the last six are
/// constant factors for a multiplication.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// p, and p⁻¹ modulo R.
    Prime,
    /// R - p.
    Negation,
    /// -2^32 and -2^64 modulo p, which turn an unsigned word into the negative number it holds.
    Wraps,
    /// 1.
    One,
    /// R.
    Radix,
    /// One over the number of bins.
    Scale,
    /// The same times R, for use after a Montgomery product.
    ProductScale,
    /// `Scale` times the twiddle of the widest butterflies, which end an inverse.
    ScaledTwiddle,
    /// The same of `ProductScale`.
    ProductScaledTwiddle,
}

impl Constant {
    /// The room for them, rounded up so that the twiddles start a cache line.
    pub const ENTRIES: usize = 16;

    /// This scale, times the twiddle of the widest butterflies.
    pub fn with_twiddle(self) -> Self {
        match self {
            Self::Scale => Self::ScaledTwiddle,
            Self::ProductScale => Self::ProductScaledTwiddle,
            _ => unreachable!("only a scale ends an inverse"),
        }
    }
}

/// [`Table::Roots`] or [`Table::Moduli`], as a kernel takes it. An entry is two words.
#[derive(Clone, Copy, Debug)]
pub struct LimbTable {
    /// The table.
    pub buffer: BufferId,
    /// The arithmetic that it was made for.
    pub arithmetic: Arithmetic,
    /// The number of limbs.
    pub limbs: usize,
    /// The entries of each limb.
    pub entries: usize,
    /// Where each limb is in the table, which may hold others too.
    pub slots: Slots,
}

impl LimbTable {
    /// The buffer and its type.
    pub fn binding(&self) -> Binding {
        Binding::new(self.buffer, self.arithmetic.word(), 2)
    }

    /// For a kernel that reads the constants of each limb, and so many `twiddles` after them.
    pub(super) fn list_access(&self, accesses: &mut Accesses, twiddles: usize) {
        let last = (0..self.limbs)
            .map(|limb| self.slots.of(limb))
            .fold(0, usize::max);
        let end = last * self.entries + Constant::ENTRIES + twiddles;
        accesses.prefix(self.binding(), end, false);
    }
}
