//! Maps of one array of residues, and sums along an axis.

use butterfly_plan::recipe::{Constant, UnaryWork};
use cubecl::prelude::*;

use super::flat::{CUBE_UNITS, Elements, coordinates, list, without};
use super::ntt::{Input, Output};
use crate::algebra::{LimbTable, Wide, Word};
use crate::io::Integers;

/// The terms of a sum whose loads are in flight together.
const TERMS_AT_ONCE: usize = 4;

/// The numbers of a [`Permutation`](butterfly_plan::op::Permutation) of 2^`bits` values.
#[derive(CubeType, CubeLaunch)]
pub struct Affine {
    step: u32,
    offset: u32,
    bits: u32,
}

#[cube]
impl Affine {
    /// Where the value for `position` lies, and whether its index has come round once.
    fn source(&self, position: u32, #[comptime] bit_reversed: bool) -> (u32, bool) {
        let index = self.step * self.stored(position, bit_reversed) + self.offset;
        let len = 1u32 << self.bits;
        (
            self.stored(index & (len - 1), bit_reversed),
            index & len != 0,
        )
    }

    fn stored(&self, index: u32, #[comptime] bit_reversed: bool) -> u32 {
        if bit_reversed {
            // One shift would be by 32 for a single value, which is undefined.
            (index.reverse_bits() >> 1) >> (31 - self.bits)
        } else {
            index
        }
    }
}

/// See [`Unary`](butterfly_plan::recipe::Unary).
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn unary_kernel<R: Word, W: Word>(
    input: &Input,
    output: &mut Output,
    integers: &Integers,
    table: &LimbTable<W>,
    elements: &Elements,
    affine: &Affine,
    #[comptime] faster_axes: usize,
    #[comptime] work: UnaryWork,
) {
    let mut places = Sequence::<Sequence<u32>>::new();
    let mut words = Sequence::<R>::new();
    let mut are_negated = Sequence::<bool>::new();
    #[unroll]
    for turn in 0..Elements::turns() {
        let place = elements.coordinates(turn);
        let source = match work {
            UnaryWork::Permute { bit_reversed, .. } => {
                affine.source(place[faster_axes], bit_reversed)
            }
            _ => (place[faster_axes], false.runtime()),
        };
        words.push(input.read::<R>(&without(&place, faster_axes), &list(source.0)));
        are_negated.push(source.1);
        places.push(place);
    }
    let values = integers.residues::<R, W>(&words, table);
    let modulus = table.modulus();
    #[unroll]
    for turn in 0..Elements::turns() {
        let value = values[turn];
        let result = match work {
            UnaryWork::Scale => modulus.multiply(value, table.twiddle(0u32, 0usize)),
            UnaryWork::Power => power::<W>(value, table),
            UnaryWork::Permute { has_signs, .. } => {
                let negated = modulus.fold(modulus.difference(W::from_int(0), value));
                if has_signs {
                    select(are_negated[turn], negated, value)
                } else {
                    value
                }
            }
        };
        if elements.has(turn) {
            let place = places.index(turn);
            output.write::<W>(
                &without(place, faster_axes),
                &list(place[faster_axes]),
                modulus.canonical(result),
            );
        }
    }
}

/// From a bounded value to its bounded power. Only the squares are in Montgomery's form.
#[cube]
fn power<W: Word>(base: W, table: &LimbTable<W>) -> W {
    let (modulus, one) = (table.modulus(), W::from_int(1));
    let mut square = modulus.multiply(base, table.constant(Constant::Radix));
    let mut exponent = table.twiddle(0u32, 0usize).value;
    let mut result = W::from_int(1);
    while exponent != W::from_int(0) {
        if exponent & one == one {
            result = modulus.montgomery(result, square);
        }
        square = modulus.montgomery(square, square);
        exponent >>= one;
    }
    result
}

/// See [`ResidueSum`](butterfly_plan::recipe::ResidueSum). The inputs read zeros past their last term.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn residue_sum_kernel<R: Word, W: Word>(
    inputs: &Sequence<Input>,
    output: &mut Output,
    integers: &Integers,
    table: &LimbTable<W>,
    extents: &Sequence<usize>,
    count: usize,
    terms: u32,
    #[comptime] faster_axes: usize,
) {
    let number =
        (CUBE_POS_Y * CUBE_COUNT_X + CUBE_POS_X) as usize * CUBE_UNITS + UNIT_POS_X as usize;
    if number < count {
        let place = coordinates(number, extents);
        let (row, group) = (without(&place, faster_axes), place[faster_axes]);
        let (modulus, groups) = (table.modulus(), extents[faster_axes] as u32);
        let factors = inputs.len().comptime();
        let (mut high, mut low) = (W::from_int(0), W::from_int(0));
        for first in range_stepped(group, terms, groups * TERMS_AT_ONCE as u32) {
            let mut words = Sequence::<R>::new();
            #[unroll]
            for index in 0..factors * TERMS_AT_ONCE {
                let term = first + groups * comptime![(index / factors) as u32];
                words.push(
                    inputs
                        .index(comptime![index % factors])
                        .read::<R>(&row, &list(term)),
                );
            }
            let values = integers.residues::<R, W>(&words, table);
            #[unroll]
            for index in 0..TERMS_AT_ONCE {
                let term = if comptime![factors == 1] {
                    Wide::<W>::new(values[index])
                } else {
                    Wide::<W>::product(values[2 * index], values[2 * index + 1])
                };
                let sum = Wide::<W> { high, low }.plus(term, modulus.prime);
                high = sum.high;
                low = sum.low;
            }
        }
        let sum = Wide::<W> { high, low }.over_radix(&modulus);
        output.write::<W>(&row, &list(group), table.scaled(sum, Constant::Radix));
    }
}
