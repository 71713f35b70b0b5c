//! The kernels of one number-theoretic pass.

use std::sync::Arc;

use cubecl::prelude::*;

use crate::{
    algebra::{Modulus, Ntt},
    io::{ResidueReader, ResidueWriter},
    plan::Pass,
    tile::{self, Batch, Blocks, End, Staging},
};

/// Which way a pass runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flow {
    Forward,
    Backward,
    /// Forward on two inputs, then backward on their Montgomery product.
    Product,
}

#[cube(launch_unchecked, address_type = "dynamic")]
#[allow(
    clippy::too_many_arguments,
    reason = "a kernel's arguments are its bindings"
)]
pub fn ntt_pass<E: Int>(
    inputs: &Sequence<ResidueReader<E>>,
    output: &mut ResidueWriter<E>,
    there: &Ntt,
    back: &Ntt,
    batch: &Batch,
    #[comptime] pass: Arc<Pass>,
    #[comptime] flow: Flow,
    #[define(E)] _element: ElemType,
) {
    let pass = comptime![&*pass];
    let mut staging = Staging::<Ntt>::new(&pass.tile);
    let input = inputs.index(0usize);
    let spectrum = match flow {
        Flow::Forward => transform::<E>(input, there, &mut staging, batch, pass),
        Flow::Backward => {
            tile::load::<u32, ResidueReader<E>>(input, batch, comptime![End::spectrum(pass)])
        }
        Flow::Product => {
            let a = transform::<E>(input, there, &mut staging, batch, pass);
            let b = transform::<E>(inputs.index(1usize), there, &mut staging, batch, pass);
            multiply(&a, &b, &there.modulus)
        }
    };
    if comptime![flow == Flow::Forward] {
        tile::store::<u32, ResidueWriter<E>>(
            output,
            &spectrum,
            batch,
            comptime![End::spectrum(pass)],
        );
    } else {
        let signal =
            tile::backward::<Ntt>(back, &mut staging, spectrum, batch, pass, pass.tile.last());
        tile::store::<u32, ResidueWriter<E>>(output, &signal, batch, comptime![End::signal(pass)]);
    }
}

#[cube]
fn transform<E: Int>(
    input: &ResidueReader<E>,
    algebra: &Ntt,
    staging: &mut Staging<Ntt>,
    batch: &Batch,
    #[comptime] pass: &Pass,
) -> Blocks<u32> {
    let signal = tile::load::<u32, ResidueReader<E>>(input, batch, comptime![End::signal(pass)]);
    tile::forward::<Ntt>(algebra, staging, signal, batch, pass, pass.tile.last())
}

/// From values in \[0, 2B) to their Montgomery products in \[0, B).
#[cube]
fn multiply(a: &Blocks<u32>, b: &Blocks<u32>, modulus: &Modulus) -> Blocks<u32> {
    let mut blocks = Sequence::new();
    #[unroll]
    for turn in 0..a.len() {
        let mut products = Sequence::new();
        #[unroll]
        for slot in 0..a.index(turn).len() {
            products
                .push(modulus.montgomery(modulus.fold(a[turn][slot]), modulus.fold(b[turn][slot])));
        }
        blocks.push(products);
    }
    blocks
}
