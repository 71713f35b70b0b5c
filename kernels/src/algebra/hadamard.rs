//! Rounds of the Walsh-Hadamard transform.

use std::marker::PhantomData;

use cubecl::prelude::*;

use crate::{
    plan::Round,
    tile::{Algebra, AlgebraExpand, extend},
};

#[derive(CubeType, CubeLaunch)]
pub struct Hadamard<F: Float> {
    #[cube(comptime)]
    pub element: PhantomData<F>,
}

#[cube]
impl<F: Float> Algebra for Hadamard<F> {
    type Value = F;
    type Word = F;

    fn pack(value: &F) -> F {
        *value
    }

    fn unpack(word: F) -> F {
        word
    }

    fn forward(
        &self,
        block: &Sequence<F>,
        _entries: &Sequence<u32>,
        #[comptime] _round: &Round,
    ) -> Sequence<F> {
        self.butterflies(block)
    }

    fn backward(
        &self,
        block: &Sequence<F>,
        entries: &Sequence<u32>,
        #[comptime] round: &Round,
    ) -> Sequence<F> {
        self.forward(block, entries, round)
    }
}

#[cube]
impl<F: Float> Hadamard<F> {
    /// The transform of a block whose length is a power of two.
    pub fn butterflies(&self, block: &Sequence<F>) -> Sequence<F> {
        let len = block.len().comptime();
        let mut values = Sequence::<F>::new();
        extend::<F>(&mut values, block);
        #[unroll]
        for stage in 0..len.ilog2() as usize {
            let gap = comptime![1usize << stage];
            #[unroll]
            for low in 0..len {
                if comptime![low & gap == 0] {
                    let a = values[low];
                    let b = values[low + gap];
                    values.insert(low, a + b);
                    values.insert(low + gap, a - b);
                }
            }
        }
        values
    }
}
