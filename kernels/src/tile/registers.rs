//! Values in registers.
//!
//! A `Sequence` and a `ComptimeCell` exist only while a kernel is built, so what they hold are
//! plain immutable variables. These compile several times faster than mutable ones, which
//! `let mut` makes of everything in its initial value: start from an empty sequence instead.

use cubecl::prelude::*;

/// What registers can hold.
pub trait Value: CubeType<ExpandType: Clone> + Clone {}

impl<T: CubeType<ExpandType: Clone> + Clone> Value for T {}

/// A unit's blocks, one for each turn of a distribution.
pub type Blocks<V> = Sequence<Sequence<V>>;

/// Appends `values` to `sequence`.
#[cube]
pub fn extend<V: Value>(sequence: &mut Sequence<V>, values: &Sequence<V>) {
    #[unroll]
    for index in 0..values.len() {
        sequence.push(values.index(index).clone());
    }
}

/// Appends `values` to `blocks`, as `count` blocks of one length.
#[cube]
pub fn push_parts<V: Value>(
    blocks: &mut Blocks<V>,
    values: &Sequence<V>,
    #[comptime] count: usize,
) {
    let len = values.len().comptime();
    #[unroll]
    for part in 0..count {
        let mut block = Sequence::new();
        #[unroll]
        for index in part * (len / count)..(part + 1) * (len / count) {
            block.push(values.index(index).clone());
        }
        blocks.push(block);
    }
}

/// `values`, with `first` in place of the first.
#[cube]
pub fn with_first<V: Value>(values: &Sequence<V>, first: V) -> Sequence<V> {
    let mut changed = Sequence::new();
    extend::<V>(&mut changed, values);
    changed.insert(0usize, first);
    changed
}
