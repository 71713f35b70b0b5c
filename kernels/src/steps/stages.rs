//! A pass of any algebra of radix-2 stages.

use std::sync::Arc;

use butterfly_plan::tile::Pass;
use cubecl::prelude::*;

use super::{Operand, Step, StepExpand};
use crate::{
    algebra::{Stages, StagesExpand},
    io::{Computed, Reals, Types},
    tile::{self, Batch, Blocks, End, Load, LoadExpand, Site, Staging},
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
impl<A: Stages<Number, Lanes>> StagesPass<A> {
    fn load(&self, batch: &Batch, #[comptime] pass: &Pass) -> Blocks<Value> {
        let end = comptime![ends(pass, self.ascending)[0]];
        let loaded = tile::load::<Value, Array<0>>(&self.input, batch, end);
        if comptime![self.is_first] {
            entered::<A>(&self.algebra, &loaded)
        } else {
            loaded
        }
    }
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
        let values = self.load(batch, pass);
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

/// A descending pass that takes its results through a step, and turns back. Its stages must commute.
#[derive(CubeType, CubeLaunch)]
pub struct StagesTrip<A: Stages<Number, Lanes>> {
    there: StagesPass<A>,
    /// The factor before the step.
    scale: InputScalar,
    step: Computed,
    back: A,
}

#[cube]
impl<A: Stages<Number, Lanes>> Step<A, Array<1>> for StagesTrip<A> {
    fn compute(
        &self,
        staging: &mut Staging<A>,
        batch: &Batch,
        #[comptime] pass: Arc<Pass>,
    ) -> Blocks<Value> {
        let pass = comptime![&*pass];
        let last = comptime![pass.tile.last_round()];
        let signal = self.there.load(batch, pass);
        let values = tile::forward::<A>(&self.there.algebra, staging, signal, batch, pass, last);
        let stepped = Stepped::new(values, self.scale.get::<Number>(), &self.step);
        let values =
            tile::load::<Value, Stepped>(&stepped, batch, comptime![End::after(pass, last)]);
        tile::backward::<A>(
            &self.back,
            staging,
            entered::<A>(&self.back, &values),
            batch,
            pass,
            last,
        )
    }

    fn store(
        &self,
        output: &mut Array<1>,
        results: &Blocks<Value>,
        _staging: &Staging<A>,
        batch: &Batch,
        #[comptime] pass: Arc<Pass>,
    ) {
        tile::store::<Value, Array<1>>(output, results, batch, comptime![End::signal(&pass)]);
    }
}

/// A tile's `values`, scaled, after a step.
#[derive(CubeType)]
struct Stepped<'a> {
    values: Blocks<Value>,
    scale: Number,
    step: &'a Computed,
}

#[cube]
impl<'a> Stepped<'a> {
    fn new(values: Blocks<Value>, scale: Number, step: &'a Computed) -> Stepped<'a> {
        Stepped::<'a> {
            values,
            scale,
            step,
        }
    }
}

#[cube]
impl<'a> Load<Value> for Stepped<'a> {
    fn load(&self, site: &Site) -> Value {
        let value = site.pick::<Value>(&self.values) * Value::new(self.scale);
        self.step
            .step_vector::<Number, Lanes>(&site.row, &site.position(), value)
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
