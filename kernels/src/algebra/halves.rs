//! Words of 64 bits as two halves, which is how a GPU multiplies them.

use cubecl::prelude::*;

use super::{Pair, Word};

/// The low half, and the high one.
#[cube]
pub fn halves<W: Word>(x: W) -> (u32, u32) {
    (u32::cast_from(x), u32::cast_from(x >> W::from_int(32)))
}

#[cube]
pub fn two(first: u32, second: u32) -> Pair<u32> {
    let mut both = Pair::<u32>::new(first);
    both.insert(1usize, second);
    both
}

/// Two whole products of halves. LLVM gives each of a pair one instruction, but turns a single one into
/// a product of masked 64-bit words.
#[cube]
pub fn widening<W: Word>(a: Pair<u32>, b: Pair<u32>) -> Pair<W> {
    Pair::<W>::cast_from(a) * Pair::<W>::cast_from(b)
}
