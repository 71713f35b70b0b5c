//! Garner's algorithm, which joins residues modulo several primes into an integer.

use cubecl::prelude::*;

use super::flat::{Elements, list};
use super::ntt::{Input, Output};
use crate::algebra::{LimbTable, Multiplier, Word};

/// `divisors` has, for each limb, a [`Multiplier`] that divides by each earlier limb's prime.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn garner_kernel<R: Word, W: Word>(
    residues: &Input,
    output: &mut Output,
    table: &LimbTable<W>,
    divisors: &Sequence<InputScalar>,
    elements: &Elements,
    #[comptime] limbs: usize,
) {
    #[unroll]
    for turn in 0..Elements::turns() {
        let row = elements.coordinates(turn);
        let mut digits = Sequence::<W>::new();
        let mut total = ComptimeCell::<R>::new(R::from_int(0));
        let mut weight = ComptimeCell::<R>::new(R::from_int(1));
        #[unroll]
        for limb in 0..limbs {
            let index = comptime![limb as u32].runtime();
            let modulus = table.modulus_of(index);
            let mut rest = ComptimeCell::<W>::new(residues.array.read::<W>(&row, &list(index)));
            #[unroll]
            for earlier in 0..limb {
                let place = comptime![limb * (limb - 1) + 2 * earlier];
                let divisor = Multiplier::<W> {
                    value: divisors.index(place).get::<W>(),
                    quotient: divisors.index(comptime![place + 1]).get::<W>(),
                };
                // A digit may exceed this limb's prime, so it is divided before it is subtracted.
                let whole = modulus.multiply(rest.read(), divisor);
                let part = modulus.multiply(digits[earlier], divisor);
                rest.store(modulus.canonical(modulus.fold(modulus.difference(whole, part))));
            }
            digits.push(rest.read());
            total.store(total.read() + R::cast_from(rest.read()) * weight.read());
            weight.store(weight.read() * R::cast_from(modulus.prime));
        }
        let last = table.modulus_of(comptime![limbs as u32 - 1].runtime());
        let is_negative = digits[comptime![limbs - 1]] > last.prime >> W::from_int(1);
        let value = total.read() - select(is_negative, weight.read(), R::from_int(0));
        if elements.has(turn) {
            output.write::<R>(&row, &Sequence::<u32>::new(), value);
        }
    }
}
