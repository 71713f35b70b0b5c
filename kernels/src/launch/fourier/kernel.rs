//! The kernels of one Fourier pass.

use std::sync::Arc;

use cubecl::prelude::*;

use crate::{
    algebra::{Complex, Fourier},
    io::{EdgePacker, Packer, Response, Signal, Spectrum, Unpacker},
    plan::Pass,
    tile::{self, Batch, End, Staging},
};

/// From signal to spectrum.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn fourier_forward<F: Float, S: Numeric, M: Size, B: Numeric, N: Size>(
    signal: &Signal<F, S, M>,
    spectrum: &mut Spectrum<B, N>,
    algebra: &Fourier<F>,
    batch: &Batch,
    #[comptime] shared_pass: Arc<Pass>,
    #[define(F, S, B)] _types: [ElemType; 3],
) {
    let pass = comptime![&*shared_pass];
    let tile = comptime![&pass.tile];
    let end = comptime![End::spectrum(pass)];
    let mut staging = Staging::<Fourier<F>>::new(tile);
    let samples =
        tile::load::<Complex<F>, Signal<F, S, M>>(signal, batch, comptime![End::signal(pass)]);

    if comptime![tile.mirror.is_some()] {
        // The exchange that shows each unit its images also lines the bins up with memory.
        let exchange = comptime![&tile.mirror.as_ref().unwrap().exchange];
        let packed = tile::forward::<Fourier<F>>(
            algebra,
            &mut staging,
            samples,
            batch,
            pass,
            tile.last_round(),
        );
        staging.publish(
            &packed,
            comptime![&tile.stages[tile.last_round()].layout],
            exchange,
        );
        let lined_up = if comptime![tile.last_round() < tile.last()] {
            staging.collect(
                comptime![&tile.stages[tile.last()].layout],
                exchange,
                1usize,
            )
        } else {
            packed
        };
        let mut unpacker =
            Unpacker::<F, B, N>::new(spectrum, algebra, &staging, shared_pass.clone());
        tile::store::<Complex<F>, Unpacker<F, B, N>>(&mut unpacker, &lined_up, batch, end);
    } else {
        let bins =
            tile::forward::<Fourier<F>>(algebra, &mut staging, samples, batch, pass, tile.last());
        tile::store::<Complex<F>, Spectrum<B, N>>(spectrum, &bins, batch, end);
    }
}

/// From spectrum to signal, with the opposite sign.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn fourier_backward<F: Float, S: Numeric, M: Size, B: Numeric, N: Size>(
    spectrum: &Spectrum<B, N>,
    signal: &mut Signal<F, S, M>,
    algebra: &Fourier<F>,
    batch: &Batch,
    #[comptime] shared_pass: Arc<Pass>,
    #[define(F, S, B)] _types: [ElemType; 3],
) {
    let pass = comptime![&*shared_pass];
    let tile = comptime![&pass.tile];
    let end = comptime![End::spectrum(pass)];
    let mut staging = Staging::<Fourier<F>>::new(tile);

    let samples = if comptime![tile.mirror.is_some()] {
        let exchange = comptime![&tile.mirror.as_ref().unwrap().exchange];
        let reader = EdgePacker::<B, N>::new(spectrum, shared_pass.clone());
        let bins = tile::load::<Complex<F>, EdgePacker<B, N>>(&reader, batch, end);
        staging.publish(&bins, comptime![&tile.stages[tile.last()].layout], exchange);
        let packer = Packer::<F>::new(algebra, &staging, shared_pass.clone());
        let packed = tile::load::<Complex<F>, Packer<F>>(
            &packer,
            batch,
            comptime![End::after(pass, tile.last_round())],
        );
        tile::backward::<Fourier<F>>(
            algebra,
            &mut staging,
            packed,
            batch,
            pass,
            tile.last_round(),
        )
    } else {
        let bins = tile::load::<Complex<F>, Spectrum<B, N>>(spectrum, batch, end);
        tile::backward::<Fourier<F>>(algebra, &mut staging, bins, batch, pass, tile.last())
    };
    tile::store::<Complex<F>, Signal<F, S, M>>(
        signal,
        &samples,
        batch,
        comptime![End::signal(pass)],
    );
}

/// From signal to spectrum, times `response`, and back.
///
/// `there` and `back` hold the same twiddles. Were they one binding, the compiler would keep
/// every twiddle in a register for the way back, and spill.
#[cube(launch_unchecked, address_type = "dynamic")]
#[allow(
    clippy::too_many_arguments,
    reason = "a kernel's arguments are its bindings"
)]
pub fn fourier_convolve<F: Float, I: Numeric, M: Size, O: Numeric, N: Size>(
    input: &Signal<F, I, M>,
    output: &mut Signal<F, O, N>,
    response: &Response<F>,
    there: &Fourier<F>,
    back: &Fourier<F>,
    batch: &Batch,
    #[comptime] pass: Arc<Pass>,
    #[define(F, I, O)] _types: [ElemType; 3],
) {
    let pass = comptime![&*pass];
    let end = comptime![End::signal(pass)];
    let mut staging = Staging::<Fourier<F>>::new(&pass.tile);
    let samples = tile::load::<Complex<F>, Signal<F, I, M>>(input, batch, end);
    let bins =
        tile::forward::<Fourier<F>>(there, &mut staging, samples, batch, pass, pass.tile.last());

    let gains =
        tile::load::<Complex<F>, Response<F>>(response, batch, comptime![End::spectrum(pass)]);
    let mut products = Sequence::new();
    #[unroll]
    for turn in 0..bins.len() {
        let mut block = Sequence::new();
        #[unroll]
        for slot in 0..bins.index(turn).len() {
            block.push(bins[turn][slot].times(gains[turn][slot]));
        }
        products.push(block);
    }

    let samples =
        tile::backward::<Fourier<F>>(back, &mut staging, products, batch, pass, pass.tile.last());
    tile::store::<Complex<F>, Signal<F, O, N>>(output, &samples, batch, end);
}
