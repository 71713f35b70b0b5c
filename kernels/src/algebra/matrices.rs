//! Rounds whose stages are 2×2 matrices: one for each stage, or one for each pair.

#![allow(clippy::needless_range_loop, reason = "only ranges unroll")]

use std::marker::PhantomData;

use butterfly_plan::tile::{FactorIndex, Round};
use cubecl::prelude::*;

use super::{Stages, StagesExpand};
use crate::tile::{Algebra, AlgebraExpand, extend};

/// A 2×2 matrix, row by row.
pub type Matrix<F> = Vector<F, Const<4>>;

/// Going forward the stages run from the highest bit down, and going backward from the lowest up.
///
/// With a matrix for each pair, `table` has for each stage a row for each [`BlockPair`] of that
/// stage's round, and in it an entry for each block. Neighbouring units then read neighbouring
/// entries in every round. Each stack has such a table, one after another.
#[derive(CubeType, CubeLaunch)]
pub struct Matrices<F: Float, N: Size> {
    pub table: Box<[Matrix<F>]>,
    #[cube(comptime)]
    pub per_pair: bool,
    #[cube(comptime)]
    pub _lanes: PhantomData<N>,
}

/// Two values of a block that a stage combines.
#[derive(Clone, Copy)]
pub struct BlockPair {
    /// The bit of the index along the axis.
    pub stage: usize,
    /// Which of the block's pairs at that stage it is.
    pub number: usize,
    pub low: usize,
    pub high: usize,
}

impl BlockPair {
    /// Every pair of `round`, in running order.
    pub fn all(round: &Round, ascending: bool) -> Vec<Self> {
        let bits = round.radix.ilog2() as usize;
        let of_bit = |bit: usize| {
            let lows = (0..round.radix).filter(move |low| low >> bit & 1 == 0);
            lows.enumerate().map(move |(number, low)| Self {
                stage: round.stride.ilog2() as usize + bit,
                number,
                low,
                high: low + (1 << bit),
            })
        };
        let order = (0..bits).map(|done| if ascending { done } else { bits - 1 - done });
        order.flat_map(of_bit).collect()
    }
}

#[cube]
impl<F: Float, N: Size> Algebra for Matrices<F, N> {
    type Value = Vector<F, N>;
    type Word = Vector<F, N>;

    fn pack(value: &Vector<F, N>) -> Vector<F, N> {
        *value
    }

    fn unpack(word: Vector<F, N>) -> Vector<F, N> {
        word
    }

    fn forward(
        &self,
        block: &Sequence<Vector<F, N>>,
        entries: &Sequence<u32>,
        #[comptime] round: &Round,
    ) -> Sequence<Vector<F, N>> {
        self.run(block, &mut Sequence::new(), entries, round, false, false)
    }

    fn backward(
        &self,
        block: &Sequence<Vector<F, N>>,
        entries: &Sequence<u32>,
        #[comptime] round: &Round,
    ) -> Sequence<Vector<F, N>> {
        self.run(block, &mut Sequence::new(), entries, round, true, false)
    }
}

#[cube]
impl<F: Float, N: Size> Stages<F, N> for Matrices<F, N> {
    fn enter(&self, value: Vector<F, N>) -> Vector<F, N> {
        value
    }
}

#[cube]
impl<F: Float, N: Size> Matrices<F, N> {
    /// Appends the two inputs of each pair to `activations`. The `adjoint` takes the pairs in the
    /// opposite order, with their matrices transposed.
    pub fn run(
        &self,
        block: &Sequence<Vector<F, N>>,
        activations: &mut Sequence<Vector<F, N>>,
        entries: &Sequence<u32>,
        #[comptime] round: &Round,
        #[comptime] ascending: bool,
        #[comptime] adjoint: bool,
    ) -> Sequence<Vector<F, N>> {
        let (upper, lower) = comptime![if adjoint { (2usize, 1usize) } else { (1, 2) }];
        let pairs = comptime![BlockPair::all(round, ascending)];
        let len = block.len().comptime();
        let mut values = Sequence::<Vector<F, N>>::new();
        extend::<Vector<F, N>>(&mut values, block);
        #[unroll]
        for index in 0..pairs.len() {
            let pair = comptime![
                pairs[if adjoint {
                    pairs.len() - 1 - index
                } else {
                    index
                }]
            ];
            // Blocks at one place in different rows read one matrix, which the compiler sees.
            #[unroll]
            for turn in 0..comptime![len / round.radix] {
                let (low, high) = comptime![(
                    turn * round.radix + pair.low,
                    turn * round.radix + pair.high
                )];
                let (a, b) = (values[low], values[high]);
                activations.push(a);
                activations.push(b);
                let matrix = self.matrix(entries, round, pair, turn);
                values.insert(
                    low,
                    combine::<F, N>(matrix.extract(0usize), a, matrix.extract(upper), b),
                );
                values.insert(
                    high,
                    combine::<F, N>(matrix.extract(lower), a, matrix.extract(3usize), b),
                );
            }
        }
        values
    }

    fn matrix(
        &self,
        entries: &Sequence<u32>,
        #[comptime] round: &Round,
        #[comptime] pair: BlockPair,
        #[comptime] turn: usize,
    ) -> Matrix<F> {
        if comptime![self.per_pair] {
            let block = without_digit(position(entries, round, turn), round.stride, round.radix);
            let row =
                comptime![pair.stage * (round.len / 2) + pair.number * (round.len / round.radix)];
            self.table[stack_start(entries, round, turn) + row + block as usize]
        } else {
            self.table[pair.stage]
        }
    }
}

#[cube]
fn combine<F: Float, N: Size>(p: F, a: Vector<F, N>, q: F, b: Vector<F, N>) -> Vector<F, N> {
    fma(Vector::new(p), a, Vector::new(q) * b)
}

/// Where the first value of block number `turn` lies along the axis, in a plan whose factors give
/// positions.
#[cube]
pub fn position(
    entries: &Sequence<u32>,
    #[comptime] round: &Round,
    #[comptime] turn: usize,
) -> u32 {
    let mut sum = ComptimeCell::<u32>::new(0u32);
    #[unroll]
    for index in 0..round.factors.len() {
        let entry = entries[comptime![turn * round.factors.len() + index]];
        sum.store(sum.read() + entry * comptime![round.factors[index].frequency as u32]);
    }
    sum.read()
}

/// Where the table of block number `turn` starts, which is 0 unless its row belongs to a stack.
#[cube]
fn stack_start(
    entries: &Sequence<u32>,
    #[comptime] round: &Round,
    #[comptime] turn: usize,
) -> usize {
    let last = comptime![round.factors.len() - 1];
    if comptime![matches!(round.factors[last].index, FactorIndex::Row(_))] {
        let stack = entries[comptime![turn * round.factors.len() + last]];
        stack as usize * comptime![round.len.ilog2() as usize * (round.len / 2)]
    } else {
        0usize.runtime()
    }
}

/// `index` with the digit of this weight and radix taken out.
#[cube]
pub fn without_digit(index: u32, #[comptime] weight: usize, #[comptime] radix: usize) -> u32 {
    index / comptime![(weight * radix) as u32] * weight as u32 + index % weight as u32
}
