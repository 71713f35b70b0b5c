//! The tables of a number-theoretic transform.
//!
//! A table has the same number of entries for each limb: its [`Constant`]s, the twiddles of a
//! pass's rounds, and for a spectrum in pairs the point of each pair. An entry is two words.

use std::sync::Arc;

use super::{Arithmetic, Field};
use crate::plan::{Factor, FactorIndex, Pass, Round};

/// Bin k evaluates the signal, as a polynomial, at `shift`·`root`^k.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Roots {
    /// An odd prime.
    pub modulus: u64,
    /// A residue whose order is the number of bins.
    pub root: u64,
    /// A residue other than zero: 1 for a cyclic transform, and a square root of `root` for a
    /// negacyclic one.
    pub shift: u64,
}

/// The roots of the transforms that one launch runs side by side.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Limbs {
    pub roots: Arc<[Roots]>,
    /// Whether the last stage is left out, so that bin k is the two coefficients of the remainder
    /// modulo x² - `shift`·`root`^k.
    pub in_pairs: bool,
}

/// The entries that start each limb. With p the prime and R = 2^bits, all but three are multipliers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// p, and p⁻¹ modulo R.
    Prime,
    /// R - p.
    Negation,
    /// -2^32 and -2^64 modulo p, which turn an unsigned word into the negative number it holds.
    Wraps,
    One,
    Radix,
    /// One over the number of bins.
    Scale,
    /// The same times R, after a Montgomery product.
    ProductScale,
}

/// How many [`Constant`]s there are, rounded up to keep twiddles on the boundaries of cache lines.
pub const CONSTANTS: usize = 16;

impl Roots {
    pub(crate) fn field(self) -> Field {
        Field {
            prime: self.modulus,
        }
    }

    /// The roots whose table undoes this one's.
    fn inverse(self) -> Self {
        Self {
            root: self.field().inverse(self.root),
            shift: self.field().inverse(self.shift),
            ..self
        }
    }

    /// `shift`·`root`^`bin`.
    pub(crate) fn point(self, bin: usize) -> u64 {
        let field = self.field();
        field.multiply(self.shift, field.power(self.root, bin as u64))
    }
}

/// `index` read backwards, in as many bits as `extent`, a power of two, needs.
pub fn reverse_bits(index: usize, extent: usize) -> usize {
    index.reverse_bits().rotate_left(extent.ilog2())
}

impl Limbs {
    pub fn arithmetic(&self) -> Arithmetic {
        Arithmetic::serving(self.roots.iter().map(|roots| roots.modulus))
    }

    /// The forward and the backward table of one pass of a transform of `len` values.
    pub fn tables(&self, pass: &Pass, len: usize, bit_reversed: bool) -> [Vec<[u64; 2]>; 2] {
        let builder = |roots| Builder {
            roots,
            arithmetic: self.arithmetic(),
            bit_reversed,
            values_per_bin: 1 + usize::from(self.in_pairs),
        };
        [std::convert::identity, Roots::inverse].map(|direction| {
            let limb = |&roots| builder(direction(roots)).table(pass, len);
            self.roots.iter().flat_map(limb).collect()
        })
    }
}

/// Makes one limb's entries.
struct Builder {
    roots: Roots,
    arithmetic: Arithmetic,
    bit_reversed: bool,
    values_per_bin: usize,
}

impl Builder {
    fn table(&self, pass: &Pass, len: usize) -> Vec<[u64; 2]> {
        let bins = len / self.values_per_bin;
        let mut table = self.constants(bins);
        table.resize(CONSTANTS + pass.table_len, [0; 2]);
        for round in pass.tile.rounds() {
            for term in round.terms() {
                let rows = &mut table[CONSTANTS + term[0].offset..];
                match term[term.len() - 1].index {
                    FactorIndex::Outer(_) => self.twists(round, term, rows),
                    FactorIndex::Tile(_) => self.stages(round, term, rows),
                    FactorIndex::Row(_) => unreachable!("only learned stages have stacks"),
                }
            }
        }
        if self.values_per_bin == 2 {
            let point = |index| self.multiplier(self.roots.point(reverse_bits(index, bins)));
            table.extend((0..bins).map(point));
        }
        table
    }

    fn multiplier(&self, value: u64) -> [u64; 2] {
        self.arithmetic.multiplier(self.roots.field(), value)
    }

    fn constants(&self, bins: usize) -> Vec<[u64; 2]> {
        let (field, bits) = (self.roots.field(), self.arithmetic.bits);
        let scale = field.inverse(bins as u64);
        vec![
            [field.prime, field.word_inverse()],
            [field.prime.wrapping_neg(), 0],
            [32, 64].map(|bits| field.prime - field.shifted(1, bits)),
            self.multiplier(1),
            self.multiplier(field.shifted(1, bits)),
            self.multiplier(scale),
            self.multiplier(field.shifted(scale, bits)),
        ]
    }

    /// What the digits of `term` add to the bin, for each entry of one of its rows.
    fn bins(&self, term: &[Factor]) -> impl ExactSizeIterator<Item = usize> {
        let share = |factor: &Factor, entry: usize| {
            let index = entry / factor.weight % factor.extent;
            factor.frequency
                * match self.bit_reversed {
                    true => reverse_bits(index, factor.extent),
                    false => index,
                }
        };
        (0..Factor::row_len(term)).map(move |entry| term.iter().map(|f| share(f, entry)).sum())
    }

    /// Row q - 1 holds the twiddles of value q of a block.
    fn twists(&self, round: &Round, term: &[Factor], rows: &mut [[u64; 2]]) {
        let (field, row_len) = (self.roots.field(), Factor::row_len(term));
        for (entry, bin) in self.bins(term).enumerate() {
            let step = field.power(self.roots.root, (bin * round.step) as u64);
            let mut twiddle = 1;
            for row in 0..round.radix - 1 {
                twiddle = field.multiply(twiddle, step);
                rows[row * row_len + entry] = self.multiplier(twiddle);
            }
        }
    }

    /// Row 2^s - 1 + g holds the twiddles of group g of stage s: the group's point, to the power
    /// of the distance between the two coefficients of a butterfly.
    fn stages(&self, round: &Round, term: &[Factor], rows: &mut [[u64; 2]]) {
        let (field, row_len) = (self.roots.field(), Factor::row_len(term));
        for groups in (0..round.radix.ilog2()).map(|stage| 1 << stage) {
            let distance = round.step * round.radix / (2 * groups) / self.values_per_bin;
            let of_group = |group| {
                let bin = reverse_bits(group, groups) * round.len / (round.radix * round.step);
                field.power(self.roots.root, (bin * distance) as u64)
            };
            let of_groups: Vec<u64> = (0..groups).map(of_group).collect();
            for (entry, bin) in self.bins(term).enumerate() {
                let of_block = field.power(self.roots.point(bin), distance as u64);
                for (row, &of_group) in (groups - 1..).zip(&of_groups) {
                    let twiddle = field.multiply(of_block, of_group);
                    rows[row * row_len + entry] = self.multiplier(twiddle);
                }
            }
        }
    }
}
