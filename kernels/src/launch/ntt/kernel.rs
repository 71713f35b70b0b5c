//! The kernel of one number-theoretic pass.

use std::sync::Arc;

use cubecl::prelude::*;

use super::words::{Input, Output};
use crate::{
    algebra::{Ntt, Word},
    io::Integers,
    plan::Pass,
    tables::Constant,
    tile::{self, Batch, Blocks, End, Staging, extend},
};

/// Which way a pass runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flow {
    Forward,
    Backward,
    /// Forward on two inputs, then backward on their Montgomery product.
    Product,
}

/// What a pass does to its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Finish {
    /// Nothing: the next pass takes them as they are.
    Lazy,
    /// Reduces them to \[0, p).
    Reduced,
    /// Multiplies them, and reduces them.
    Scaled(Constant),
}

/// `integers` describes the inputs, unless an earlier pass wrote them. `R` holds their words, and
/// is at least as wide as `W`. Each input has its own binding of the table `there`, or the compiler
/// would keep every twiddle in a register for the second.
#[cube(launch_unchecked, address_type = "dynamic")]
#[allow(
    clippy::too_many_arguments,
    reason = "a kernel's arguments are its bindings"
)]
pub fn ntt_pass<R: Word, W: Word>(
    inputs: &Sequence<Input>,
    output: &mut Output,
    integers: &ComptimeOption<Integers>,
    there: &Sequence<Ntt<W>>,
    back: &Ntt<W>,
    batch: &Batch,
    #[comptime] pass: Arc<Pass>,
    #[comptime] flow: Flow,
    #[comptime] finish: Finish,
) {
    let pass = comptime![&*pass];
    let (signal, spectrum) = comptime![(End::signal(pass), End::spectrum(pass))];
    let last = comptime![pass.tile.last()];
    let mut staging = Staging::<Ntt<W>>::new(&pass.tile);
    let mut spectra = Sequence::<Blocks<W>>::new();
    #[unroll]
    for index in 0..inputs.len() {
        let (input, there) = (inputs.index(index), there.index(index));
        if comptime![flow == Flow::Backward] {
            spectra.push(load::<R, W>(input, integers, back, batch, spectrum));
        } else {
            let blocks = load::<R, W>(input, integers, there, batch, signal);
            let blocks = tile::forward::<Ntt<W>>(there, &mut staging, blocks, batch, pass, last);
            spectra.push(blocks);
        }
    }
    if comptime![flow == Flow::Forward] {
        let results = finished::<W>(spectra.index(0usize), there.index(0usize), finish);
        tile::store::<W, Output>(output, &results, batch, spectrum);
    } else {
        let blocks = if comptime![flow == Flow::Product] {
            products::<W>(&spectra, there.index(1usize), batch, pass)
        } else {
            spectra.index(0usize).clone()
        };
        let blocks = tile::backward::<Ntt<W>>(back, &mut staging, blocks, batch, pass, last);
        let results = finished::<W>(&blocks, back, finish);
        tile::store::<W, Output>(output, &results, batch, signal);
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
    let stage = comptime![&pass.tile.stages[pass.tile.last()]];
    let round = comptime![stage.round.as_ref()];
    let (a, b) = (spectra.index(0usize), spectra.index(1usize));
    let mut blocks = Sequence::new();
    #[unroll]
    for turn in 0..a.len() {
        let entries = if comptime![algebra.in_pairs] {
            tile::entries(batch, pass, &stage.layout, comptime![round.unwrap()], turn)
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
