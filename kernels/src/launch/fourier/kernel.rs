//! The kernels of one Fourier pass.

use std::sync::Arc;

use cubecl::prelude::*;

use crate::{
    algebra::{Complex, Fourier},
    io::{EdgePacker, Packer, Read, Signal, Spectrum, Unpacker, Write},
    plan::Pass,
    tile::{self, Batch, End, Staging},
};

/// From signal to spectrum.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn fourier_forward<F: Float, S: Read, B: Write>(
    signal: &Signal<F, S>,
    spectrum: &mut Spectrum<B>,
    algebra: &Fourier<F>,
    batch: &Batch,
    #[comptime] shared_pass: Arc<Pass>,
    #[define(F)] _compute: ElemType,
) {
    let pass = comptime![&*shared_pass];
    let tile = comptime![&pass.tile];
    let end = comptime![End::spectrum(pass)];
    let mut staging = Staging::<Fourier<F>>::new(tile);
    let samples =
        tile::load::<Complex<F>, Signal<F, S>>(signal, batch, comptime![End::signal(pass)]);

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
        let mut unpacker = Unpacker::<F, B>::new(spectrum, algebra, &staging, shared_pass.clone());
        tile::store::<Complex<F>, Unpacker<F, B>>(&mut unpacker, &lined_up, batch, end);
    } else {
        let bins =
            tile::forward::<Fourier<F>>(algebra, &mut staging, samples, batch, pass, tile.last());
        tile::store::<Complex<F>, Spectrum<B>>(spectrum, &bins, batch, end);
    }
}

/// From spectrum to signal, with the opposite sign.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn fourier_backward<F: Float, S: Write, B: Read>(
    spectrum: &Spectrum<B>,
    signal: &mut Signal<F, S>,
    algebra: &Fourier<F>,
    batch: &Batch,
    #[comptime] shared_pass: Arc<Pass>,
    #[define(F)] _compute: ElemType,
) {
    let pass = comptime![&*shared_pass];
    let tile = comptime![&pass.tile];
    let end = comptime![End::spectrum(pass)];
    let mut staging = Staging::<Fourier<F>>::new(tile);

    let samples = if comptime![tile.mirror.is_some()] {
        let exchange = comptime![&tile.mirror.as_ref().unwrap().exchange];
        let reader = EdgePacker::<B>::new(spectrum, shared_pass.clone());
        let bins = tile::load::<Complex<F>, EdgePacker<B>>(&reader, batch, end);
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
        let bins = tile::load::<Complex<F>, Spectrum<B>>(spectrum, batch, end);
        tile::backward::<Fourier<F>>(algebra, &mut staging, bins, batch, pass, tile.last())
    };
    tile::store::<Complex<F>, Signal<F, S>>(signal, &samples, batch, comptime![End::signal(pass)]);
}
