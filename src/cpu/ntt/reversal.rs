//! Swaps each value of a row with the one whose index has its bits reversed.

use bytemuck::{Zeroable, cast_slice_mut};

use super::lanes::{Lanes, MAX_LANES};

/// This many neighbouring squares are swapped together, and so are their partners, so that whole
/// cache lines are used on both sides.
const NEIGHBOURS: usize = 4;

/// Reads an index as (line, square, lane), with as many lines as lanes. Reversing its bits swaps
/// each square with the one of the reversed number, transposed, with its lines and lanes reversed.
/// The row has at least one square.
#[inline(always)]
pub(super) fn reverse_bits<L: Lanes>(lanes: L, row: &mut [L::Word]) {
    let vectors: &mut [L::Vector] = cast_slice_mut(row);
    let squares = vectors.len() / L::COUNT;
    let side = if squares < NEIGHBOURS * NEIGHBOURS {
        1
    } else {
        NEIGHBOURS
    };
    for middle in (0..squares / side).step_by(side) {
        for top in 0..side {
            let first = top * (squares / side) + middle;
            for square in first..first + side {
                swap_with_partner(lanes, vectors, square);
            }
        }
    }
}

#[inline(always)]
fn swap_with_partner<L: Lanes>(lanes: L, vectors: &mut [L::Vector], square: usize) {
    let squares = vectors.len() / L::COUNT;
    let partner = reversed(square, squares);
    if square > partner {
        return;
    }
    let ours = reversed_square(lanes, vectors, square);
    let theirs = reversed_square(lanes, vectors, partner);
    for line in 0..L::COUNT {
        let start = reversed(line, L::COUNT) * squares;
        vectors[start + partner] = ours[line];
        vectors[start + square] = theirs[line];
    }
}

/// The transpose of a square whose lines are read in bit-reversed order.
#[inline(always)]
fn reversed_square<L: Lanes>(
    lanes: L,
    vectors: &[L::Vector],
    square: usize,
) -> [L::Vector; MAX_LANES] {
    let squares = vectors.len() / L::COUNT;
    let mut lines = [L::Vector::zeroed(); MAX_LANES];
    for (line, vector) in lines[..L::COUNT].iter_mut().enumerate() {
        *vector = vectors[reversed(line, L::COUNT) * squares + square];
    }
    let half = L::COUNT / 2;
    for _ in 0..L::COUNT.ilog2() {
        let before = lines;
        for line in 0..half {
            [lines[2 * line], lines[2 * line + 1]] = lanes.zip([before[line], before[line + half]]);
        }
    }
    lines
}

/// `index` with its log `count` bits reversed.
#[inline(always)]
fn reversed(index: usize, count: usize) -> usize {
    index.reverse_bits().rotate_left(count.trailing_zeros())
}
