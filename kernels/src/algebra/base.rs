//! A small matrix of signs times a block, with the signs compiled in.

use cubecl::prelude::*;

/// Row i of the matrix is `rows[i]`, in which bit j is set where the entry is -1.
///
/// Four values have only eight signed sums, up to an overall sign. Making those once leaves one
/// addition for every four entries: 9 for each value at order 28, in place of 27.
#[cube]
pub fn mix<T: Numeric, N: Size>(
    block: &Sequence<Vector<T, N>>,
    #[comptime] rows: &[u32],
) -> Sequence<Vector<T, N>> {
    let order = comptime![rows.len()];
    let group = comptime![order.min(4)];
    let mut totals = Sequence::<Vector<T, N>>::new();
    #[unroll]
    for index in 0..order / group {
        let first = comptime![index * group];
        let sums = signed_sums::<T, N>(block, first, group);
        #[unroll]
        for row in 0..order {
            let signs = comptime![(rows[row] >> first) as usize];
            let is_negated = comptime![signs & 1 == 1];
            let relative =
                comptime![(if is_negated { !signs } else { signs } & ((1 << group) - 1)) >> 1];
            let term = sums[relative];
            let total = if comptime![index == 0 && is_negated] {
                Vector::from_int(0) - term
            } else if comptime![index == 0] {
                term
            } else if comptime![is_negated] {
                totals[row] - term
            } else {
                totals[row] + term
            };
            totals.insert(row, total);
        }
    }
    totals
}

/// Sum number s of the `count` values from `first` subtracts value j + 1 if bit j of s is set.
#[cube]
fn signed_sums<T: Numeric, N: Size>(
    block: &Sequence<Vector<T, N>>,
    #[comptime] first: usize,
    #[comptime] count: usize,
) -> Sequence<Vector<T, N>> {
    let mut sums = Sequence::new();
    if comptime![count == 1] {
        sums.push(block[first]);
    } else {
        let half = comptime![count / 2];
        let left = signed_sums::<T, N>(block, first, half);
        let right = signed_sums::<T, N>(block, comptime![first + half], half);
        #[unroll]
        for signs in 0..1usize << (count - 1) {
            let upper = comptime![signs >> (half - 1)];
            let lower = left[comptime![signs & ((1 << (half - 1)) - 1)]];
            if comptime![upper & 1 == 0] {
                sums.push(lower + right[comptime![upper >> 1]]);
            } else {
                sums.push(lower - right[comptime![(!upper & ((1 << half) - 1)) >> 1]]);
            }
        }
    }
    sums
}
