//! For kernels that give each unit one element, and use no tile.

use cubecl::prelude::*;

/// The coordinates of element `number`, the fastest first.
#[cube]
pub fn coordinates(number: usize, extents: &Sequence<usize>) -> Sequence<u32> {
    let axes = extents.len().comptime();
    let mut rest = ComptimeCell::<usize>::new(number);
    let mut coordinates = Sequence::<u32>::new();
    #[unroll]
    for axis in 0..axes - 1 {
        let whole = rest.read();
        coordinates.push((whole % extents[axis]) as u32);
        rest.store(whole / extents[axis]);
    }
    coordinates.push(rest.read() as u32);
    coordinates
}

/// A row or a position with one axis.
#[cube]
pub fn list(value: u32) -> Sequence<u32> {
    let mut list = Sequence::new();
    list.push(value);
    list
}
