//! The rounds of the general kernel, in shared memory.
//!
//! Point p of column c is value p·columns + c. The column is thus one more low digit, which no round
//! touches, and every round reads runs of neighbours.

use butterfly_plan::recipe::{GeneralRound, GeneralTile};
use cubecl::prelude::*;

use crate::algebra::{Complex, Pair, dft, nothing, roots::root};

/// The codes of the rounds that are no radix.
const UNPACK: u32 = 128;
const PACK: u32 = 130;

/// Up to eight rounds, with a byte for each. The first is the lowest.
#[derive(CubeType, CubeLaunch)]
pub struct Rounds {
    pub low: u32,
    pub high: u32,
}

pub fn rounds_arg(rounds: &[GeneralRound]) -> RoundsLaunch {
    let codes = rounds.iter().rev().map(|round| match *round {
        GeneralRound::Radix(radix) => radix as u32,
        GeneralRound::Unpack => UNPACK,
        GeneralRound::Pack => PACK,
    });
    let bytes = codes.fold(0, |bytes, code| bytes << 8 | u64::from(code));
    RoundsLaunch::new(bytes as u32, (bytes >> 32) as u32)
}

/// A cube's shared memory: two arrays of values, and the roots of a line's length.
#[derive(CubeType)]
pub struct Tile<F: Float> {
    values: Shared<[Pair<F>]>,
    len: u32,
    column_bits: u32,
    #[cube(comptime)]
    size: GeneralTile,
}

#[cube]
impl<F: Float> Tile<F> {
    /// The roots are there after the next barrier.
    pub fn new(len: u32, column_bits: u32, #[comptime] size: GeneralTile) -> Tile<F> {
        let mut tile = Tile::<F> {
            values: Shared::new_slice(comptime![size.shared_len()]),
            len,
            column_bits,
            size,
        };
        for power in range_stepped(UNIT_POS_X, len, CUBE_DIM_X) {
            let start = comptime![2 * size.array_len() as u32].runtime();
            tile.set(start, power, root::<F>(power, len));
        }
        tile
    }

    pub fn index(&self, column: u32, point: u32) -> u32 {
        (point << self.column_bits) + column
    }

    /// Value `index` of the array that begins at `start`.
    pub fn get(&self, start: u32, index: u32) -> Complex<F> {
        Complex::<F>::from_pair(self.values[address(start, index)])
    }

    pub fn set(&mut self, start: u32, index: u32, value: Complex<F>) {
        self.values[address(start, index)] = value.to_pair();
    }

    fn root(&self, power: u32) -> Complex<F> {
        self.get(comptime![2 * self.size.array_len() as u32].runtime(), power)
    }

    /// Runs the round that has this code, after rounds whose radices make `done`. Returns its radix.
    pub fn run(&mut self, round: u32, done: u32, from: u32, to: u32) -> u32 {
        if round == 4 {
            self.butterflies(done, from, to, 4u32);
        } else if round == 2 {
            self.butterflies(done, from, to, 2u32);
        } else if round < UNPACK {
            self.sums(round, done, from, to);
        } else {
            self.mirror(round == UNPACK, from, to);
        }
        select(round < UNPACK, round, 1u32)
    }

    /// Each unit takes whole butterflies.
    fn butterflies(&mut self, done: u32, from: u32, to: u32, #[comptime] radix: u32) {
        let (count, run) = (
            (self.len << self.column_bits) / radix,
            done << self.column_bits,
        );
        for number in range_stepped(UNIT_POS_X, count, CUBE_DIM_X) {
            let mut values = Sequence::new();
            #[unroll]
            for digit in 0..radix {
                values.push(self.get(from, number + digit * count));
            }
            let (bins, slower) = (dft::<F>(&values), quotient(number, run));
            let first = number + slower * run * comptime![radix - 1];
            self.set(to, first, bins[0usize]);
            #[unroll]
            for bin in 1..radix {
                let twiddle = self.root(slower * done * bin);
                let value = bins[comptime![bin as usize]].times(twiddle);
                self.set(to, first + bin * run, value);
            }
        }
    }

    /// For an odd radix r, each unit sums bins k and r - k of a butterfly, as
    /// [`dft`](crate::algebra::dft) does.
    fn sums(&mut self, radix: u32, done: u32, from: u32, to: u32) {
        let (root_step, half) = (quotient(self.len, radix), radix / 2);
        let (count, run) = (root_step << self.column_bits, done << self.column_bits);
        for item in range_stepped(UNIT_POS_X, count * (half + 1), CUBE_DIM_X) {
            let bin = quotient(item, count);
            let number = item - bin * count;
            let mut even = self.get(from, number).to_pair();
            let mut odd = Pair::<F>::new(nothing::<F>());
            let mut power = 0u32;
            for digit in 1..half + 1 {
                power += bin * root_step;
                power = min(power, power - self.len);
                let root = self.root(power);
                let low = self.get(from, number + digit * count).to_pair();
                let high = self.get(from, number + (radix - digit) * count).to_pair();
                even = fma(low + high, Vector::new(root.re), even);
                odd = fma(low - high, Vector::new(root.im), odd);
            }
            let (cosines, sines) = (
                Complex::<F>::from_pair(even),
                Complex::<F>::from_pair(odd).times_minus_i(),
            );
            let slower = quotient(number, run);
            let first = number + slower * run * (radix - 1);
            // Bin 0 is its own image, and its sines are zeros.
            let image = select(bin == 0, 0u32, radix - bin);
            let opposite = cosines.plus(sines).times(self.root(slower * done * image));
            self.set(to, first + image * run, opposite);
            let own = cosines.minus(sines).times(self.root(slower * done * bin));
            self.set(to, first + bin * run, own);
        }
    }

    /// From points k and m - k to the same two. Packing and unpacking share a formula, but a packed
    /// transform has its point m at 0.
    fn mirror(&mut self, unpacks: bool, from: u32, to: u32) {
        let count = (self.len / 2 + 1) << self.column_bits;
        for index in range_stepped(UNIT_POS_X, count, CUBE_DIM_X) {
            let point = index >> self.column_bits;
            let column = index - (point << self.column_bits);
            let opposite = self.index(column, self.len - point);
            let own = self.get(from, index);
            let image = self
                .get(from, select(unpacks && point == 0, index, opposite))
                .conj();
            let even = own.plus(image);
            let odd = own
                .minus(image)
                .times(root::<F>(point, 2 * self.len))
                .times_minus_i();
            self.set(to, opposite, even.minus(odd).conj());
            self.set(to, index, even.plus(odd));
        }
    }
}

/// Each run of 16 values is permuted, so that strides of 2 to 16 meet every bank.
#[cube]
fn address(start: u32, index: u32) -> usize {
    (start + (index ^ (((index >> 4) * 5) & 15))) as usize
}

/// For a dividend below 2^16. It takes a third of the instructions of a division of integers.
#[cube]
fn quotient(dividend: u32, divisor: u32) -> u32 {
    u32::cast_from((f32::cast_from(dividend) + 0.5f32) * f32::recip(f32::cast_from(divisor)))
}
