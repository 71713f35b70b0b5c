//! Fast base conversion, and the division that is built on it.

use butterfly_plan::recipe::{Conversion, ConversionForm};
use cubecl::prelude::*;

use super::flat::{coordinates, list};
use super::ntt::{Input, Output};
use crate::algebra::halves::{halves, two, widening};
use crate::algebra::{LimbTable, Pair, Wide, Word};
use crate::io::Integers;

/// A unit's rows share each load of a weight, and these many targets each load of a source.
const TARGETS: usize = 2;
const ROWS: usize = Conversion::UNIT_ROWS;
const HALF_BITS: u32 = Conversion::HALF_BITS;
const LEADING_ENTRIES: usize = Conversion::LEADING_ENTRIES;
/// The terms whose products of halves add up with no carry. Each has two in its middle word.
const TERMS_IN_HALVES: u32 = 1 << (63 - 2 * HALF_BITS);

/// The numbers of limbs.
#[derive(CubeType, CubeLaunch)]
pub struct Counts {
    sources: u32,
    targets: u32,
    digit_len: u32,
}

/// See [`Conversion`].
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn conversion_kernel<R: Word, W: Word>(
    input: &Input,
    output: &mut Output,
    integers: &Integers,
    table: &LimbTable<W>,
    extents: &Sequence<usize>,
    count: usize,
    counts: &Counts,
    #[comptime] form: ConversionForm,
) {
    let cube = (CUBE_POS_Y * CUBE_COUNT_X + CUBE_POS_X) as usize;
    let number = cube * comptime![ROWS * form.units] + UNIT_POS_X as usize;
    let mut rows = Sequence::<Sequence<u32>>::new();
    #[unroll]
    for row in 0..ROWS {
        rows.push(coordinates(
            min(number + comptime![row * form.units], count - 1),
            extents,
        ));
    }
    let first = CUBE_POS_Z * counts.digit_len;
    let mut digit = Digit::<W> {
        scaled: Shared::<[W]>::new_slice(comptime![form.capacity * ROWS * form.units]),
        first,
        len: min(counts.digit_len, counts.sources - first),
        form,
    };
    let start = if comptime![form.has_own_limbs] {
        first + counts.targets
    } else {
        first
    };
    for index in 0..digit.len {
        let source = table.of_limb(first + index);
        let modulus = source.modulus();
        #[unroll]
        for row in 0..ROWS {
            let word = input.read::<R>(rows.index(row), &list(start + index));
            let shifted = modulus.sum(
                integers.reduce::<R, W>(word, &source),
                source.twiddle(0u32, 1usize).value,
            );
            let product = modulus.multiply(shifted, source.twiddle(0u32, 0usize));
            digit.store(index, row, modulus.canonical(product));
        }
    }

    for block in range_stepped(0u32, counts.targets, TARGETS as u32) {
        let mut targets = Sequence::<LimbTable<W>>::new();
        #[unroll]
        for slot in 0..TARGETS {
            targets
                .push(table.of_limb(counts.sources + min(block + slot as u32, counts.targets - 1)));
        }
        let mut sums = Sums::<W>::of_offsets(&targets);
        if comptime![form.in_halves] {
            digit.add_in_halves(&mut sums, &targets);
        } else {
            digit.add_whole(&mut sums, &targets);
        }
        #[unroll]
        for place in 0..TARGETS * ROWS {
            let (slot, row) = comptime![(place / ROWS, place % ROWS)];
            let (target, limb) = (targets.index(slot), list(block + slot as u32));
            let modulus = target.modulus();
            let converted = sums.get(place).over_radix(&modulus);
            let result = if comptime![form.has_own_limbs] {
                let own = integers.reduce::<R, W>(input.read::<R>(rows.index(row), &limb), target);
                let share = modulus.multiply(own, target.twiddle(0u32, 0usize));
                modulus.canonical(modulus.fold(modulus.sum(converted, share)))
            } else {
                converted
            };
            if number + comptime![row * form.units] < count {
                output.write::<W>(rows.index(row), &limb, result);
            }
        }
    }
}

/// A [`Wide`] sum for each target of a block and each row.
#[derive(CubeType)]
struct Sums<W: Word> {
    highs: Array<W>,
    lows: Array<W>,
}

#[cube]
impl<W: Word> Sums<W> {
    fn of_offsets(targets: &Sequence<LimbTable<W>>) -> Sums<W> {
        let (mut highs, mut lows) = (
            Array::<W>::new(TARGETS * ROWS),
            Array::<W>::new(TARGETS * ROWS),
        );
        #[unroll]
        for place in 0..TARGETS * ROWS {
            highs[place] = W::from_int(0);
            lows[place] = targets
                .index(comptime![place / ROWS])
                .twiddle(0u32, 1usize)
                .value;
        }
        Sums::<W> { highs, lows }
    }

    fn get(&self, #[comptime] place: usize) -> Wide<W> {
        Wide::<W> {
            high: self.highs[place],
            low: self.lows[place],
        }
    }

    fn add(&mut self, #[comptime] place: usize, term: Wide<W>, target: &LimbTable<W>) {
        let sum = self.get(place).plus(term, target.modulus().prime);
        self.highs[place] = sum.high;
        self.lows[place] = sum.low;
    }
}

/// The scaled sources of a unit's rows. Registers take no index at run time, so they lie in a column of
/// shared memory that no other unit reads.
#[derive(CubeType)]
struct Digit<W: Word> {
    scaled: Shared<[W]>,
    /// The number of its first source.
    first: u32,
    len: u32,
    #[cube(comptime)]
    form: ConversionForm,
}

#[cube]
impl<W: Word> Digit<W> {
    fn place(&self, index: u32, #[comptime] row: usize) -> usize {
        (index as usize * ROWS + row) * comptime![self.form.units] + UNIT_POS_X as usize
    }

    fn store(&mut self, index: u32, #[comptime] row: usize, value: W) {
        let place = self.place(index, row);
        if comptime![self.form.in_halves] {
            let bits = W::cast_from(HALF_BITS);
            let high = value >> bits;
            self.scaled[place] = (value - (high << bits)) | (high << W::from_int(32));
        } else {
            self.scaled[place] = value;
        }
    }

    fn weight(&self, index: u32, target: &LimbTable<W>) -> W {
        target.twiddle(self.first + index, LEADING_ENTRIES).value
    }

    fn add_whole(&self, sums: &mut Sums<W>, targets: &Sequence<LimbTable<W>>) {
        for index in 0..self.len {
            #[unroll]
            for place in 0..TARGETS * ROWS {
                let target = targets.index(comptime![place / ROWS]);
                let value = self.scaled[self.place(index, comptime![place % ROWS])];
                sums.add(
                    place,
                    Wide::<W>::product(value, self.weight(index, target)),
                    target,
                );
            }
        }
    }

    /// The same in 64-bit words, at four multiply-adds for each term.
    fn add_in_halves(&self, sums: &mut Sums<W>, targets: &Sequence<LimbTable<W>>) {
        for run in range_stepped(0u32, self.len, TERMS_IN_HALVES) {
            let mut straight = Array::<Pair<W>>::new(TARGETS * ROWS);
            let mut crossed = Array::<W>::new(TARGETS * ROWS);
            #[unroll]
            for place in 0..TARGETS * ROWS {
                straight[place] = Pair::<W>::new(W::from_int(0));
                crossed[place] = W::from_int(0);
            }
            for index in run..min(run + TERMS_IN_HALVES, self.len) {
                #[unroll]
                for place in 0..TARGETS * ROWS {
                    let weight =
                        halves::<W>(self.weight(index, targets.index(comptime![place / ROWS])));
                    let value =
                        halves::<W>(self.scaled[self.place(index, comptime![place % ROWS])]);
                    straight[place] +=
                        widening::<W>(two(value.0, value.1), two(weight.0, weight.1));
                    let both = widening::<W>(two(value.0, value.1), two(weight.1, weight.0));
                    crossed[place] = crossed[place] + both.extract(0usize) + both.extract(1usize);
                }
            }
            #[unroll]
            for place in 0..TARGETS * ROWS {
                let (low, high) = (
                    straight[place].extract(0usize),
                    straight[place].extract(1usize),
                );
                let term = joined::<W>(
                    u64::cast_from(low),
                    u64::cast_from(crossed[place]),
                    u64::cast_from(high),
                );
                sums.add(place, term, targets.index(comptime![place / ROWS]));
            }
        }
    }
}

/// `low` + `middle`·2^30 + `high`·2^60. The first and the last are below 2^63, and `middle` is below
/// 2^64 - 2^34, so no sum here overflows.
#[cube]
fn joined<W: Word>(low: u64, middle: u64, high: u64) -> Wide<W> {
    let (bits, mask) = comptime![(u64::from(HALF_BITS), (1u64 << HALF_BITS) - 1)];
    let second = middle + (low >> bits);
    let third = high + (second >> bits);
    Wide::<W> {
        high: W::cast_from(third >> comptime![64 - 2 * bits]),
        low: W::cast_from(
            (low & mask) | ((second & mask) << bits) | (third << comptime![2 * bits]),
        ),
    }
}
