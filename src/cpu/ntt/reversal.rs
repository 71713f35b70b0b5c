//! Swaps each value of a row with the one whose index has its bits reversed.

use bytemuck::Zeroable;

use super::lanes::Lanes;

/// The lines of a square fall in one set of the L1 cache, which would not hold more.
const MAX_LINES: usize = 8;
/// This many neighbouring squares are swapped together, and so are their partners, so that whole
/// cache lines are used on both sides.
const NEIGHBOURS: usize = 4;

/// Reads an index as (line, square, lane), with as many lines as lanes. Reversing its bits swaps
/// each square with the one of the reversed number, transposed, with its lines and lanes reversed.
///
/// The swaps are cut into `shares` that touch different values, and this makes one of them.
///
/// # Safety
///
/// `row` must be valid to read and to write, with a power of two of squares. Meanwhile, only other
/// shares of the same swaps may touch it.
#[inline(always)]
pub(super) unsafe fn reverse_bits<L: Lanes>(
    lanes: L,
    row: *mut [L::Word],
    share: usize,
    shares: usize,
) {
    let (vectors, squares) = (row.cast::<L::Vector>(), row.len() / (L::COUNT * L::COUNT));
    let side = if squares < NEIGHBOURS * NEIGHBOURS {
        1
    } else {
        NEIGHBOURS
    };
    let groups = squares / (side * side);
    let start = |share: usize| (groups as u64 * share as u64 / shares as u64) as usize;
    for group in start(share)..start(share + 1) {
        for top in 0..side {
            let first = (top * groups + group) * side;
            for square in first..first + side {
                // SAFETY: the square is one of the row's. Each square is in one share, and only the
                // share of the first of two partners touches either.
                unsafe { swap_with_partner(lanes, vectors, squares, square) };
            }
        }
    }
}

/// Of two partners, only the first makes the swap.
///
/// # Safety
///
/// `square` must be below `squares`. If it is the first, both must be this thread's to write.
#[inline(always)]
unsafe fn swap_with_partner<L: Lanes>(
    lanes: L,
    vectors: *mut L::Vector,
    squares: usize,
    square: usize,
) {
    let partner = reversed(square, squares);
    if square > partner {
        return;
    }
    let at = |line, square| vectors.wrapping_add(reversed(line, L::COUNT) * squares + square);
    let [mut ours, mut theirs] = [[L::Vector::zeroed(); MAX_LINES]; 2];
    for line in 0..L::COUNT {
        // SAFETY: these are lines of the two squares.
        (ours[line], theirs[line]) = unsafe { (*at(line, square), *at(line, partner)) };
    }
    let (ours, theirs) = (transposed(lanes, ours), transposed(lanes, theirs));
    for line in 0..L::COUNT {
        // SAFETY: these are the lines that were just read.
        unsafe { (*at(line, partner), *at(line, square)) = (ours[line], theirs[line]) };
    }
}

#[inline(always)]
fn transposed<L: Lanes>(lanes: L, mut lines: [L::Vector; MAX_LINES]) -> [L::Vector; MAX_LINES] {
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
pub(super) fn reversed(index: usize, count: usize) -> usize {
    index.reverse_bits().rotate_left(count.trailing_zeros())
}
