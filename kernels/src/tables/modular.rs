//! The tables of a number-theoretic transform. An entry is two words.

use butterfly_plan::arithmetic::Arithmetic;
use butterfly_plan::field::{self, reverse_bits};
use butterfly_plan::op::Limb;
use butterfly_plan::recipe::{Constant, Limbs};
use butterfly_plan::tile::{Factor, FactorIndex, Pass, Round};

/// The entries of [`Table::Roots`](butterfly_plan::recipe::Table::Roots) for the limbs with these `numbers`.
pub fn roots(
    pass: &Pass,
    (limbs, numbers): (&Limbs, &[usize]),
    bit_reversed: bool,
    is_inverse: bool,
) -> Vec<[u64; 2]> {
    let arithmetic = limbs.arithmetic();
    let entries = |&number: &usize| {
        let limb = limbs.each[number];
        let directed = |root| {
            if is_inverse {
                field::inverse(root, limb.modulus)
            } else {
                root
            }
        };
        let builder = Builder {
            limb: Limb {
                root: directed(limb.root),
                shift: directed(limb.shift),
                ..limb
            },
            arithmetic,
            bit_reversed,
            values_per_bin: 1 + usize::from(limbs.in_pairs),
        };
        builder.table(pass)
    };
    numbers.iter().flat_map(entries).collect()
}

/// The [`Constant`]s of `prime`, for a transform with so many `bins` and this widest `twiddle`.
pub fn constants(arithmetic: Arithmetic, prime: u64, bins: usize, twiddle: u64) -> Vec<[u64; 2]> {
    let scale = field::inverse(bins as u64, prime);
    let lifted = |value| field::shifted(value, arithmetic.bits, prime);
    let mut entries = vec![
        [prime, field::word_inverse(prime)],
        [prime.wrapping_neg(), 0],
        [32, 64].map(|bits| prime - field::shifted(1, bits, prime)),
    ];
    let turned = field::mul(scale, twiddle, prime);
    let factors = [1, lifted(1), scale, lifted(scale), turned, lifted(turned)];
    entries.extend(factors.map(|factor| arithmetic.multiplier(factor, prime)));
    entries.resize(Constant::ENTRIES, [0; 2]);
    entries
}

/// Makes one limb's entries.
struct Builder {
    limb: Limb,
    arithmetic: Arithmetic,
    bit_reversed: bool,
    values_per_bin: usize,
}

impl Builder {
    fn table(&self, pass: &Pass) -> Vec<[u64; 2]> {
        let bins = pass.signal.extent / self.values_per_bin;
        let twiddle = field::pow(self.limb.shift, bins as u64 / 2, self.limb.modulus);
        let mut table = constants(self.arithmetic, self.limb.modulus, bins, twiddle);
        table.resize(Constant::ENTRIES + pass.table_len, [0; 2]);
        for round in pass.tile.rounds() {
            for term in round.terms() {
                let rows = &mut table[Constant::ENTRIES + term[0].offset..];
                match term[term.len() - 1].index {
                    FactorIndex::Outer(_) => self.twists(round, term, rows),
                    FactorIndex::Tile(_) => self.stages(round, term, rows),
                    FactorIndex::Row(_) => unreachable!("only learned stages have stacks"),
                }
            }
        }
        if self.values_per_bin == 2 {
            let point = |index| self.multiplier(self.limb.point(reverse_bits(index, bins)));
            table.extend((0..bins).map(point));
        }
        table
    }

    fn multiplier(&self, value: u64) -> [u64; 2] {
        self.arithmetic.multiplier(value, self.limb.modulus)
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
        let (prime, row_len) = (self.limb.modulus, Factor::row_len(term));
        for (entry, bin) in self.bins(term).enumerate() {
            let step = field::pow(self.limb.root, (bin * round.stride) as u64, prime);
            let mut twiddle = 1;
            for row in 0..round.radix - 1 {
                twiddle = field::mul(twiddle, step, prime);
                rows[row * row_len + entry] = self.multiplier(twiddle);
            }
        }
    }

    /// Row 2^s - 1 + g holds the twiddles of group g of stage s: the group's point, to the power
    /// of the distance between the two coefficients of a butterfly.
    fn stages(&self, round: &Round, term: &[Factor], rows: &mut [[u64; 2]]) {
        let (prime, row_len) = (self.limb.modulus, Factor::row_len(term));
        for groups in (0..round.radix.ilog2()).map(|stage| 1 << stage) {
            let distance = round.stride * round.radix / (2 * groups) / self.values_per_bin;
            let of_group = |group| {
                let bin = reverse_bits(group, groups) * round.len / (round.radix * round.stride);
                field::pow(self.limb.root, (bin * distance) as u64, prime)
            };
            let of_groups: Vec<u64> = (0..groups).map(of_group).collect();
            for (entry, bin) in self.bins(term).enumerate() {
                let of_block = field::pow(self.limb.point(bin), distance as u64, prime);
                for (row, &of_group) in (groups - 1..).zip(&of_groups) {
                    let twiddle = field::mul(of_block, of_group, prime);
                    rows[row * row_len + entry] = self.multiplier(twiddle);
                }
            }
        }
    }
}
