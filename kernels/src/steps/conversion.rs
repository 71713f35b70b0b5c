//! Fast base conversion, and the division that is built on it.

use butterfly_plan::recipe::{Conversion, ConversionForm};
use cubecl::prelude::*;

use super::flat::{coordinates, list};
use super::ntt::{Input, Output};
use crate::algebra::{LimbTable, Wide, Word};
use crate::io::Integers;

/// The targets that share one load of each source.
const TARGETS_AT_ONCE: usize = 3;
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

/// See [`Conversion`]. Each unit keeps its scaled sources in a column of shared memory that no other
/// reads, since registers take no index at run time.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn conversion_kernel<R: Word, W: Word>(
    input: &Input,
    output: &mut Output,
    integers: &Integers,
    table: &LimbTable<W>,
    extents: &Sequence<usize>,
    rows: usize,
    counts: &Counts,
    #[comptime] form: ConversionForm,
) {
    let units = comptime![form.units];
    let mut scaled = Shared::<[W]>::new_slice(comptime![form.capacity * form.units]);
    let number = (CUBE_POS_Y * CUBE_COUNT_X + CUBE_POS_X) as usize * units + UNIT_POS_X as usize;
    if number < rows {
        let row = coordinates(number, extents);
        let first = CUBE_POS_Z * counts.digit_len;
        let len = min(counts.digit_len, counts.sources - first);
        let start = if comptime![form.has_own_limbs] {
            first + counts.targets
        } else {
            first
        };
        for index in 0..len {
            let source = table.of_limb(first + index);
            let modulus = source.modulus();
            let residue =
                integers.reduce::<R, W>(input.read::<R>(&row, &list(start + index)), &source);
            let shifted = modulus.sum(residue, source.twiddle(0u32, 1usize).value);
            let product = modulus.multiply(shifted, source.twiddle(0u32, 0usize));
            scaled[index as usize * units + UNIT_POS_X as usize] = modulus.canonical(product);
        }

        for block in range_stepped(0u32, counts.targets, TARGETS_AT_ONCE as u32) {
            let mut targets = Sequence::<LimbTable<W>>::new();
            let mut sums = Sums::<W>::new();
            #[unroll]
            for slot in 0..TARGETS_AT_ONCE {
                let limb = min(block + slot as u32, counts.targets - 1);
                let target = table.of_limb(counts.sources + limb);
                sums.set(slot, Wide::<W>::new(target.twiddle(0u32, 1usize).value));
                targets.push(target);
            }
            if comptime![form.in_halves] {
                sums.add_in_halves(&scaled, &targets, first, len, units);
            } else {
                sums.add_whole(&scaled, &targets, first, len, units);
            }
            #[unroll]
            for slot in 0..TARGETS_AT_ONCE {
                let (target, limb) = (targets.index(slot), list(block + slot as u32));
                let modulus = target.modulus();
                let converted = sums.get(slot).over_radix(&modulus);
                let result = if comptime![form.has_own_limbs] {
                    let own = integers.reduce::<R, W>(input.read::<R>(&row, &limb), target);
                    let share = modulus.multiply(own, target.twiddle(0u32, 0usize));
                    modulus.canonical(modulus.fold(modulus.sum(converted, share)))
                } else {
                    converted
                };
                output.write::<W>(&row, &limb, result);
            }
        }
    }
}

/// A [`Wide`] sum for each target of a block.
#[derive(CubeType)]
struct Sums<W: Word> {
    highs: Array<W>,
    lows: Array<W>,
}

#[cube]
impl<W: Word> Sums<W> {
    fn new() -> Sums<W> {
        Sums::<W> {
            highs: Array::new(TARGETS_AT_ONCE),
            lows: Array::new(TARGETS_AT_ONCE),
        }
    }

    fn get(&self, #[comptime] slot: usize) -> Wide<W> {
        Wide::<W> {
            high: self.highs[slot],
            low: self.lows[slot],
        }
    }

    fn set(&mut self, #[comptime] slot: usize, sum: Wide<W>) {
        self.highs[slot] = sum.high;
        self.lows[slot] = sum.low;
    }

    fn add(&mut self, #[comptime] slot: usize, term: Wide<W>, target: &LimbTable<W>) {
        let sum = self.get(slot).plus(term, target.modulus().prime);
        self.set(slot, sum);
    }

    /// Adds the `len` scaled sources, times the weights from number `first` on.
    fn add_whole(
        &mut self,
        scaled: &Shared<[W]>,
        targets: &Sequence<LimbTable<W>>,
        first: u32,
        len: u32,
        #[comptime] units: usize,
    ) {
        for index in 0..len {
            let value = scaled[index as usize * units + UNIT_POS_X as usize];
            #[unroll]
            for slot in 0..TARGETS_AT_ONCE {
                let target = targets.index(slot);
                let weight = target.twiddle(first + index, LEADING_ENTRIES).value;
                self.add(slot, Wide::<W>::product(value, weight), target);
            }
        }
    }

    /// The same in 64-bit words, at four multiply-adds for each term.
    fn add_in_halves(
        &mut self,
        scaled: &Shared<[W]>,
        targets: &Sequence<LimbTable<W>>,
        first: u32,
        len: u32,
        #[comptime] units: usize,
    ) {
        for run in range_stepped(0u32, len, TERMS_IN_HALVES) {
            let mut parts = Array::<u64>::new(3 * TARGETS_AT_ONCE);
            #[unroll]
            for part in 0..3 * TARGETS_AT_ONCE {
                parts[part] = 0u64;
            }
            for index in run..min(run + TERMS_IN_HALVES, len) {
                let value = u64::cast_from(scaled[index as usize * units + UNIT_POS_X as usize]);
                let low = half::<u64>(value & comptime![(1u64 << HALF_BITS) - 1]);
                let high = half::<u64>(value >> comptime![u64::from(HALF_BITS)]);
                #[unroll]
                for slot in 0..TARGETS_AT_ONCE {
                    let weight = targets.index(slot).twiddle(first + index, LEADING_ENTRIES);
                    let (below, above) = (half::<W>(weight.value), half::<W>(weight.quotient));
                    parts[3 * slot] += low * below;
                    parts[3 * slot + 1] += low * above;
                    parts[3 * slot + 1] += high * below;
                    parts[3 * slot + 2] += high * above;
                }
            }
            #[unroll]
            for slot in 0..TARGETS_AT_ONCE {
                let term = joined::<W>(parts[3 * slot], parts[3 * slot + 1], parts[3 * slot + 2]);
                self.add(slot, term, targets.index(slot));
            }
        }
    }
}

/// A number that fits 32 bits, as the compiler then knows.
#[cube]
fn half<W: Word>(word: W) -> u64 {
    u64::cast_from(u32::cast_from(word))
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
