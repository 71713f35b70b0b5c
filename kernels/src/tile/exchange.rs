//! Handing values from one distribution to the next through shared memory.

use butterfly_plan::tile::{Distribution, Exchange, Tile};
use cubecl::prelude::*;

use super::{
    Algebra, Blocks,
    index::{evaluate, has_block},
};

/// A cube's shared memory.
#[derive(CubeType)]
pub struct Staging<A: Algebra> {
    words: Shared<[A::Word]>,
    /// Whether other units may still be reading what it holds.
    #[cube(comptime)]
    in_use: bool,
}

#[cube]
impl<A: Algebra> Staging<A> {
    /// For `len` values, which any tile of the kernel may use.
    pub fn with_len(#[comptime] len: usize) -> Staging<A> {
        Staging::<A> {
            words: Shared::new_slice(len),
            in_use: false,
        }
    }

    /// The same memory, for a branch that is the first to use it.
    pub fn branch(&self) -> Staging<A> {
        Staging::<A> {
            words: self.words.clone(),
            in_use: false,
        }
    }

    /// For code that may run in a loop, where even the first exchange follows another.
    pub fn repeated(#[comptime] tile: &Tile) -> Staging<A> {
        Staging::<A> {
            words: Shared::new_slice(tile.shared_len()),
            in_use: true,
        }
    }

    /// Marks the start of a loop, in which even the first exchange follows another.
    pub fn repeat(&mut self) {
        comptime![self.in_use = true];
    }

    /// Leaves every unit's blocks where all units can read them.
    pub fn publish(
        &mut self,
        blocks: &Blocks<A::Value>,
        #[comptime] distribution: &Distribution,
        #[comptime] exchange: &Exchange,
    ) {
        if comptime![std::mem::replace(&mut self.in_use, true)] {
            sync_cube();
        }
        let step = comptime![distribution.stride(&exchange.addresses)];
        #[unroll]
        for turn in 0..distribution.turns() {
            let block = blocks.index(turn);
            let first = evaluate(distribution, &exchange.addresses, turn);
            if has_block(distribution, turn) {
                #[unroll]
                for slot in 0..block.len() {
                    let address = first + comptime![(slot * step) as u32];
                    self.words[address as usize] = A::pack(block.index(slot));
                }
            }
        }
        sync_cube();
    }

    /// Reads this unit's blocks of `len` values each.
    pub fn collect(
        &self,
        #[comptime] distribution: &Distribution,
        #[comptime] exchange: &Exchange,
        #[comptime] len: usize,
    ) -> Blocks<A::Value> {
        let step = comptime![distribution.stride(&exchange.addresses)];
        let mut blocks = Sequence::new();
        #[unroll]
        for turn in 0..distribution.turns() {
            let first = evaluate(distribution, &exchange.addresses, turn);
            let mut block = Sequence::new();
            #[unroll]
            for slot in 0..len {
                block.push(self.read(first + comptime![(slot * step) as u32]));
            }
            blocks.push(block);
        }
        blocks
    }

    pub fn read(&self, address: u32) -> A::Value {
        A::unpack(self.words[address as usize])
    }
}
