//! A pass of any algebra of radix-2 stages.

use std::sync::Arc;

use butterfly_plan::tile::Pass;
use cubecl::prelude::*;

use super::{Operand, Step, StepExpand};
use crate::{
    algebra::{Stages, StagesExpand},
    io::{Reals, Types},
    tile::{self, Batch, Blocks, End, Staging},
};

/// The type of the arithmetic.
pub type Number = DynamicScalar<Pass>;
/// How many adjacent numbers make a value.
pub type Lanes = DynamicSize<Pass>;
pub type Value = Vector<Number, Lanes>;
/// A kernel's array number `N`.
pub type Array<const N: usize> =
    Reals<DynamicScalar<Operand<N>>, DynamicScalar<[Operand<N>; 1]>, Lanes>;

/// Where a pass reads, and where it writes.
pub fn ends(pass: &Pass, ascending: bool) -> [End<'_>; 2] {
    match ascending {
        true => [End::spectrum(pass), End::signal(pass)],
        false => [End::signal(pass), End::spectrum(pass)],
    }
}

#[derive(CubeType, CubeLaunch)]
pub struct StagesPass<A: Stages<Number, Lanes>> {
    _types: Types<Number, Lanes>,
    input: Array<0>,
    algebra: A,
    #[cube(comptime)]
    is_first: bool,
    #[cube(comptime)]
    ascending: bool,
}

#[cube]
impl<A: Stages<Number, Lanes>> Step<A, Array<1>> for StagesPass<A> {
    fn compute(
        &self,
        staging: &mut Staging<A>,
        batch: &Batch,
        #[comptime] pass: Arc<Pass>,
    ) -> Blocks<Value> {
        let pass = comptime![&*pass];
        let end = comptime![ends(pass, self.ascending)[0]];
        let loaded = tile::load::<Value, Array<0>>(&self.input, batch, end);
        let values = if comptime![self.is_first] {
            entered::<A>(&self.algebra, &loaded)
        } else {
            loaded
        };
        if comptime![self.ascending] {
            tile::backward::<A>(
                &self.algebra,
                staging,
                values,
                batch,
                pass,
                pass.tile.last(),
            )
        } else {
            tile::forward::<A>(
                &self.algebra,
                staging,
                values,
                batch,
                pass,
                pass.tile.last(),
            )
        }
    }

    fn store(
        &self,
        output: &mut Array<1>,
        results: &Blocks<Value>,
        _staging: &Staging<A>,
        batch: &Batch,
        #[comptime] pass: Arc<Pass>,
    ) {
        let end = comptime![ends(&pass, self.ascending)[1]];
        tile::store::<Value, Array<1>>(output, results, batch, end);
    }
}

#[cube]
fn entered<A: Stages<Number, Lanes>>(algebra: &A, loaded: &Blocks<Value>) -> Blocks<Value> {
    let mut blocks = Sequence::new();
    #[unroll]
    for turn in 0..loaded.len() {
        let mut block = Sequence::new();
        #[unroll]
        for slot in 0..loaded.index(turn).len() {
            block.push(algebra.enter(loaded[turn][slot]));
        }
        blocks.push(block);
    }
    blocks
}
