//! The kernels of one Fourier pass.

use std::sync::Arc;

use cubecl::prelude::*;

use crate::{
    algebra::{Complex, Fourier},
    io::{Bins, BinsReader, BinsWriter, Signal, Spectrum},
    plan::Pass,
    tile::{self, Batch, End, Staging},
};

/// From signal to spectrum.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn fourier_forward<F: Float, S: Numeric, N: Size, B: Numeric>(
    signal: &Signal<S, N>,
    spectrum: &mut Spectrum<B>,
    algebra: &Fourier<F>,
    batch: &Batch,
    #[comptime] pass: Arc<Pass>,
    #[define(F, S, B)] _types: [ElemType; 3],
) {
    let tile = comptime![&pass.tile];
    let mut staging = Staging::<Fourier<F>>::new(tile);
    let samples =
        tile::load::<Complex<F>, Signal<S, N>>(signal, batch, comptime![End::signal(&pass)]);

    let bins = if comptime![spectrum.bins == Bins::Split] {
        // The exchange that shows each unit its mirror images also lines the bins up with memory.
        let exchange = comptime![&tile.mirror.as_ref().unwrap().exchange];
        let bins = tile::forward::<Fourier<F>>(
            algebra,
            &mut staging,
            samples,
            batch,
            pass.as_ref(),
            tile.last_round(),
        );
        staging.publish(
            &bins,
            comptime![&tile.stages[tile.last_round()].layout],
            exchange,
        );
        if comptime![tile.last_round() < tile.last()] {
            staging.collect(
                comptime![&tile.stages[tile.last()].layout],
                exchange,
                1usize,
            )
        } else {
            bins
        }
    } else {
        tile::forward::<Fourier<F>>(
            algebra,
            &mut staging,
            samples,
            batch,
            pass.as_ref(),
            tile.last(),
        )
    };

    let mut writer = BinsWriter::<F, B>::new(spectrum, algebra, &staging, pass.clone());
    tile::store::<Complex<F>, BinsWriter<F, B>>(
        &mut writer,
        &bins,
        batch,
        comptime![End::spectrum(&pass)],
    );
}

/// From spectrum to signal, with the opposite sign.
#[cube(launch_unchecked, address_type = "dynamic")]
pub fn fourier_backward<F: Float, S: Numeric, N: Size, B: Numeric>(
    spectrum: &Spectrum<B>,
    signal: &mut Signal<S, N>,
    algebra: &Fourier<F>,
    batch: &Batch,
    #[comptime] pass: Arc<Pass>,
    #[define(F, S, B)] _types: [ElemType; 3],
) {
    let mut staging = Staging::<Fourier<F>>::new(&pass.tile);
    let reader = BinsReader::<F, B>::new(spectrum, algebra, pass.clone());
    let bins =
        tile::load::<Complex<F>, BinsReader<F, B>>(&reader, batch, comptime![End::spectrum(&pass)]);
    let samples = tile::backward::<Fourier<F>>(algebra, &mut staging, bins, batch, pass.as_ref());
    tile::store::<Complex<F>, Signal<S, N>>(signal, &samples, batch, comptime![End::signal(&pass)]);
}
