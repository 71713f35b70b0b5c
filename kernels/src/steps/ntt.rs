//! A pass of a number-theoretic transform.

use std::{marker::PhantomData, sync::Arc};

use butterfly_plan::recipe::{Finish, NttFlow};
use butterfly_plan::tile::Pass;
use cubecl::prelude::*;

use super::{Operand, Step, StepExpand};
use crate::{
    algebra::{Ntt, Word},
    io::{Integers, Words},
    tile::{self, Batch, Blocks, End, Staging, extend},
};

pub type Input = Words<DynamicScalar<Operand<0>>>;
pub type Output = Words<DynamicScalar<Operand<1>>>;

/// `R` holds the words of the inputs, and is at least as wide as `W`, the arithmetic's word.
#[derive(CubeType, CubeLaunch)]
pub struct NttPass<R: Word, W: Word> {
    inputs: Sequence<Input>,
    /// What the inputs hold, unless an earlier pass wrote them.
    integers: ComptimeOption<Integers>,
    /// One for each transform that the pass makes, in their order.
    algebras: Sequence<Ntt<W>>,
    #[cube(comptime)]
    flow: NttFlow,
    #[cube(comptime)]
    finish: Finish,
    #[cube(comptime)]
    _read: PhantomData<R>,
}

#[cube]
impl<R: Word, W: Word> Step<Ntt<W>, Output> for NttPass<R, W> {
    fn compute(
        &self,
        staging: &mut Staging<Ntt<W>>,
        batch: &Batch,
        #[comptime] pass: Arc<Pass>,
    ) -> Blocks<W> {
        let pass = comptime![&*pass];
        let last = comptime![pass.tile.last()];
        let mut spectra = Sequence::<Blocks<W>>::new();
        #[unroll]
        for index in 0..self.inputs.len() {
            let (input, algebra) = (self.inputs.index(index), self.algebras.index(index));
            if comptime![self.flow == NttFlow::Backward] {
                let end = comptime![End::spectrum(pass)];
                spectra.push(load::<R, W>(input, &self.integers, algebra, batch, end));
            } else {
                let end = comptime![End::signal(pass)];
                let blocks = load::<R, W>(input, &self.integers, algebra, batch, end);
                spectra.push(tile::forward::<Ntt<W>>(
                    algebra, staging, blocks, batch, pass, last,
                ));
            }
        }
        let count = self.algebras.len().comptime();
        let algebra = self.algebras.index(comptime![count - 1]);
        if comptime![self.flow == NttFlow::Forward] {
            finished::<W>(spectra.index(0usize), algebra, self.finish)
        } else {
            let blocks = if comptime![self.flow == NttFlow::Product] {
                products::<W>(&spectra, self.algebras.index(1usize), batch, pass)
            } else {
                spectra.index(0usize).clone()
            };
            let blocks = tile::backward::<Ntt<W>>(algebra, staging, blocks, batch, pass, last);
            finished::<W>(&blocks, algebra, self.finish)
        }
    }

    fn store(
        &self,
        output: &mut Output,
        results: &Blocks<W>,
        _staging: &Staging<Ntt<W>>,
        batch: &Batch,
        #[comptime] pass: Arc<Pass>,
    ) {
        let end = comptime![match self.flow {
            NttFlow::Forward => End::spectrum(&pass),
            _ => End::signal(&pass),
        }];
        tile::store::<W, Output>(output, results, batch, end);
    }
}

#[cube]
fn load<R: Word, W: Word>(
    input: &Input,
    integers: &ComptimeOption<Integers>,
    algebra: &Ntt<W>,
    batch: &Batch,
    #[comptime] end: End<'_>,
) -> Blocks<W> {
    #[comptime]
    match integers {
        ComptimeOption::None => tile::load::<W, Input>(input, batch, end),
        ComptimeOption::Some(integers) => {
            // One branch for all of the unit's words, so that their loads overlap.
            let loaded = tile::load::<R, Input>(input, batch, end);
            let mut words = Sequence::<R>::new();
            #[unroll]
            for turn in 0..loaded.len() {
                extend::<R>(&mut words, loaded.index(turn));
            }
            let residues = integers.residues::<R, W>(&words, &algebra.table);
            let mut blocks = Sequence::new();
            #[unroll]
            for turn in 0..loaded.len() {
                let mut block = Sequence::<W>::new();
                #[unroll]
                for slot in 0..end.block_len {
                    block.push(residues[comptime![turn * end.block_len + slot]]);
                }
                blocks.push(block);
            }
            blocks
        }
    }
}

#[cube]
fn products<W: Word>(
    spectra: &Sequence<Blocks<W>>,
    algebra: &Ntt<W>,
    batch: &Batch,
    #[comptime] pass: &Pass,
) -> Blocks<W> {
    let phase = comptime![&pass.tile.phases[pass.tile.last()]];
    let round = comptime![phase.round.as_ref()];
    let (a, b) = (spectra.index(0usize), spectra.index(1usize));
    let mut blocks = Sequence::new();
    #[unroll]
    for turn in 0..a.len() {
        let entries = if comptime![algebra.in_pairs] {
            tile::entries(
                batch,
                pass,
                &phase.distribution,
                comptime![round.unwrap()],
                turn,
            )
        } else {
            Sequence::<u32>::new()
        };
        blocks.push(algebra.products(a.index(turn), b.index(turn), &entries, round));
    }
    blocks
}

#[cube]
fn finished<W: Word>(
    blocks: &Blocks<W>,
    algebra: &Ntt<W>,
    #[comptime] finish: Finish,
) -> Blocks<W> {
    let modulus = algebra.table.modulus();
    let mut results = Sequence::new();
    #[unroll]
    for turn in 0..blocks.len() {
        let mut block = Sequence::<W>::new();
        #[unroll]
        for slot in 0..blocks.index(turn).len() {
            let value = blocks[turn][slot];
            block.push(match finish {
                Finish::Lazy => value,
                Finish::Reduced => modulus.canonical(modulus.fold(value)),
                Finish::Scaled(scale) => algebra.table.scaled(value, scale),
            });
        }
        results.push(block);
    }
    results
}
