//! Roots of unity modulo a prime.

use crate::plan::{FactorIndex, Pass};

/// The integers modulo an odd prime below 2^31.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub prime: u32,
}

impl Field {
    pub fn multiply(self, a: u32, b: u32) -> u32 {
        (u64::from(a) * u64::from(b) % u64::from(self.prime)) as u32
    }

    pub fn power(self, base: u32, exponent: usize) -> u32 {
        let bits = (0..usize::BITS - exponent.leading_zeros()).rev();
        bits.fold(1, |power, bit| match exponent >> bit & 1 {
            0 => self.multiply(power, power),
            _ => self.multiply(self.multiply(power, power), base),
        })
    }

    pub fn inverse(self, value: u32) -> u32 {
        self.power(value, self.prime as usize - 2)
    }

    /// `value` with the quotient that Shoup's multiplication needs.
    pub fn with_quotient(self, value: u32) -> [u32; 2] {
        let quotient = (u64::from(value) << 32) / u64::from(self.prime);
        [value, quotient as u32]
    }
}

/// Bin k evaluates the signal, as a polynomial, at `shift`·`root`^k.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Roots {
    pub field: Field,
    pub root: u32,
    pub shift: u32,
}

impl Roots {
    /// The roots whose table undoes this one's.
    pub fn inverse(self) -> Self {
        Self {
            root: self.field.inverse(self.root),
            shift: self.field.inverse(self.shift),
            ..self
        }
    }
}

/// `index` read backwards, in as many bits as `extent`, a power of two, needs.
pub fn reverse_bits(index: usize, extent: usize) -> usize {
    index.reverse_bits().rotate_left(extent.ilog2())
}

/// The twiddles of every round, laid out as [`Ntt`](crate::algebra::Ntt) reads them.
pub fn ntt_table(pass: &Pass, roots: Roots, bit_reversed: bool) -> Vec<[u32; 2]> {
    let Roots { field, root, shift } = roots;
    let mut table = vec![[0; 2]; pass.table_len];
    for round in pass.tile.rounds() {
        let block_root = field.power(root, round.len / round.radix);
        for factor in &round.factors {
            for index in 0..factor.extent {
                let value = match bit_reversed {
                    true => reverse_bits(index, factor.extent),
                    false => index,
                };
                let point = field.power(root, value * factor.frequency);
                let plain = field.power(point, round.step);
                let shifted = field.multiply(plain, field.power(shift, round.step));
                for row in 0..round.radix - 1 {
                    let twiddle = match factor.index {
                        FactorIndex::Outer(_) => field.power(plain, row + 1),
                        FactorIndex::Tile(_) => {
                            let groups = 1 << (row + 1).ilog2();
                            let bin = reverse_bits(row + 1 - groups, groups);
                            let point = field.multiply(shifted, field.power(block_root, bin));
                            field.power(point, round.radix / (2 * groups))
                        }
                    };
                    table[factor.offset + row * factor.extent + index] =
                        field.with_quotient(twiddle);
                }
            }
        }
    }
    table
}
