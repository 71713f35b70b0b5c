//! A pass of a number-theoretic transform.

use std::{marker::PhantomData, sync::Arc};

use butterfly_plan::recipe::{Finish, NttFlow};
use butterfly_plan::tile::Pass;
use cubecl::prelude::*;

use super::{Operand, Step, StepExpand};
use crate::{
    algebra::{LimbTable, Ntt, Word},
    io::{Integers, Words},
    tile::{self, Batch, Blocks, End, Staging, extend, push_parts},
};

pub type Input = Words<DynamicScalar<Operand<0>>>;
pub type Output = Words<DynamicScalar<Operand<1>>>;

/// See [`Addend`](butterfly_plan::recipe::Addend).
#[derive(CubeType, CubeLaunch)]
pub struct Addend<W: Word> {
    words: Input,
    integers: Integers,
    table: LimbTable<W>,
}

#[cube]
impl<W: Word> Addend<W> {
    /// From a spectrum that is yet to be settled, to a loose sum.
    fn added_to<R: Word>(
        &self,
        spectrum: &Blocks<W>,
        batch: &Batch,
        #[comptime] end: End<'_>,
    ) -> Blocks<W> {
        let words = flat::<R>(&tile::load::<R, Input>(&self.words, batch, end));
        let terms = self.integers.residues::<R, W>(&words, &self.table);
        let (modulus, factor) = (self.table.modulus(), self.table.twiddle(0u32, 0usize));
        let (values, mut sums) = (flat::<W>(spectrum), Sequence::<W>::new());
        #[unroll]
        for index in 0..values.len() {
            sums.push(modulus.sum(
                modulus.settle(values[index]),
                modulus.multiply(terms[index], factor),
            ));
        }
        in_blocks::<W>(&sums, end)
    }
}

/// `R` holds the words of the inputs, and is at least as wide as `W`, the arithmetic's word.
#[derive(CubeType, CubeLaunch)]
pub struct NttPass<R: Word, W: Word> {
    inputs: Sequence<Input>,
    /// What the inputs hold, unless an earlier pass wrote them.
    integers: ComptimeOption<Integers>,
    /// One for each transform that the pass makes, in their order.
    algebras: Sequence<Ntt<W>>,
    addend: ComptimeOption<Addend<W>>,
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
        let spectra = if comptime![self.flow == NttFlow::Product && is_long::<W>(pass)] {
            self.spectra_in_a_loop(staging, batch, pass)
        } else {
            self.spectra(staging, batch, pass)
        };
        let count = self.algebras.len().comptime();
        let algebra = self.algebras.index(comptime![count - 1]);
        if comptime![self.flow == NttFlow::Forward] {
            let spectrum = spectra.index(0usize);
            #[comptime]
            let sums = match &self.addend {
                ComptimeOption::Some(addend) => {
                    addend.added_to::<R>(spectrum, batch, comptime![End::spectrum(pass)])
                }
                ComptimeOption::None => spectrum.clone(),
            };
            finished::<W>(&sums, algebra, self.finish)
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

/// Whether three copies of the transform would take over two seconds to compile.
fn is_long<W>(pass: &Pass) -> bool {
    let signal = End::signal(pass);
    pass.tile.last() > 1 && signal.distribution.turns() * signal.block_len * size_of::<W>() >= 128
}

#[cube]
impl<R: Word, W: Word> NttPass<R, W> {
    /// The spectrum of each input.
    fn spectra(
        &self,
        staging: &mut Staging<Ntt<W>>,
        batch: &Batch,
        #[comptime] pass: &Pass,
    ) -> Sequence<Blocks<W>> {
        let is_backward = comptime![self.flow == NttFlow::Backward];
        let end = comptime![match is_backward {
            true => End::spectrum(pass),
            false => End::signal(pass),
        }];
        let mut spectra = Sequence::<Blocks<W>>::new();
        #[unroll]
        for index in 0..self.inputs.len() {
            let algebra = self.algebras.index(index);
            let words = flat::<R>(&tile::load::<R, Input>(
                self.inputs.index(index),
                batch,
                end,
            ));
            let blocks = self.residues(&words, algebra, end);
            if is_backward {
                spectra.push(blocks);
            } else {
                let last = comptime![pass.tile.last()];
                spectra.push(tile::forward::<Ntt<W>>(
                    algebra, staging, blocks, batch, pass, last,
                ));
            }
        }
        spectra
    }

    /// The spectra of two inputs. A loop holds one copy of the transform, so it compiles sooner.
    fn spectra_in_a_loop(
        &self,
        staging: &mut Staging<Ntt<W>>,
        batch: &Batch,
        #[comptime] pass: &Pass,
    ) -> Sequence<Blocks<W>> {
        let (signal, spectrum) = comptime![(End::signal(pass), End::spectrum(pass))];
        let [read, kept] =
            comptime![[signal, spectrum].map(|end| end.distribution.turns() * end.block_len)];
        let (mut earlier, mut later) = (Array::<W>::new(kept), Array::<W>::new(kept));
        #[unroll]
        for slot in 0..kept {
            later[slot] = W::from_int(0);
        }
        staging.repeat();
        for operand in 0..2u32 {
            let mut words = Array::<R>::new(read);
            if operand == 0 {
                put::<R>(
                    &mut words,
                    &tile::load::<R, Input>(self.inputs.index(0usize), batch, signal),
                );
            } else {
                put::<R>(
                    &mut words,
                    &tile::load::<R, Input>(self.inputs.index(1usize), batch, signal),
                );
            }
            let algebra = self
                .algebras
                .index(0usize)
                .or_twin(self.algebras.index(1usize), operand == 0);
            let blocks = self.residues(&taken::<R>(&words, read), &algebra, signal);
            let last = comptime![pass.tile.last()];
            let blocks = tile::forward::<Ntt<W>>(&algebra, staging, blocks, batch, pass, last);
            #[unroll]
            for slot in 0..kept {
                earlier[slot] = later[slot];
            }
            put::<W>(&mut later, &blocks);
        }
        let mut spectra = Sequence::<Blocks<W>>::new();
        spectra.push(in_blocks::<W>(&taken::<W>(&earlier, kept), spectrum));
        spectra.push(in_blocks::<W>(&taken::<W>(&later, kept), spectrum));
        spectra
    }

    fn residues(
        &self,
        words: &Sequence<R>,
        algebra: &Ntt<W>,
        #[comptime] end: End<'_>,
    ) -> Blocks<W> {
        #[comptime]
        let residues = match &self.integers {
            // One branch for all of the unit's words, so that their loads overlap.
            ComptimeOption::Some(integers) => integers.residues::<R, W>(words, &algebra.table),
            ComptimeOption::None => {
                let mut residues = Sequence::<W>::new();
                #[unroll]
                for index in 0..words.len() {
                    residues.push(W::cast_from(words[index]));
                }
                residues
            }
        };
        in_blocks::<W>(&residues, end)
    }
}

#[cube]
fn flat<W: Word>(blocks: &Blocks<W>) -> Sequence<W> {
    let mut words = Sequence::<W>::new();
    #[unroll]
    for turn in 0..blocks.len() {
        extend::<W>(&mut words, blocks.index(turn));
    }
    words
}

#[cube]
fn in_blocks<W: Word>(words: &Sequence<W>, #[comptime] end: End<'_>) -> Blocks<W> {
    let mut blocks = Sequence::new();
    push_parts::<W>(&mut blocks, words, comptime![end.distribution.turns()]);
    blocks
}

#[cube]
fn put<W: Word>(array: &mut Array<W>, blocks: &Blocks<W>) {
    let words = flat::<W>(blocks);
    #[unroll]
    for slot in 0..words.len() {
        array[slot] = words[slot];
    }
}

#[cube]
fn taken<W: Word>(array: &Array<W>, #[comptime] len: usize) -> Sequence<W> {
    let mut words = Sequence::<W>::new();
    #[unroll]
    for slot in 0..len {
        words.push(array[slot]);
    }
    words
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
                Finish::Reduced => modulus.canonical(modulus.settle(value)),
                Finish::Scaled(scale) => {
                    if comptime![algebra.scale.is_some()] {
                        modulus.canonical(value)
                    } else {
                        algebra.table.scaled(value, scale)
                    }
                }
            });
        }
        results.push(block);
    }
    results
}
