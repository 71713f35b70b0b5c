//! The steps of a Fourier transform.

use std::sync::Arc;

use butterfly_plan::tile::Pass;
use cubecl::prelude::*;

use super::{Step, StepExpand};
use crate::{
    algebra::{Complex, Fourier},
    io::{EdgePacker, Packer, Read, Signal, Spectrum, Types, Unpacker, Write},
    tile::{self, Batch, Blocks, End, Staging},
};

/// From signal to spectrum.
#[derive(CubeType, CubeLaunch)]
pub struct Forward<F: Float, S: Read> {
    pub _types: Types<F, Const<1>>,
    pub signal: Signal<F, S>,
    pub algebra: Fourier<F>,
}

#[cube]
impl<F: Float, S: Read, B: Write> Step<Fourier<F>, Spectrum<B>> for Forward<F, S> {
    fn compute(
        &self,
        staging: &mut Staging<Fourier<F>>,
        batch: &Batch,
        #[comptime] shared_pass: Arc<Pass>,
    ) -> Blocks<Complex<F>> {
        let pass = comptime![&*shared_pass];
        let tile = comptime![&pass.tile];
        if comptime![tile.mirror.is_some()] {
            let packed = transform::<F, S>(&self.signal, &self.algebra, staging, batch, pass);
            // The exchange that shows each unit its images also lines the bins up with memory.
            if comptime![tile.last_round() < tile.last()] {
                staging.collect(
                    comptime![&tile.phases[tile.last()].distribution],
                    comptime![&tile.mirror.as_ref().unwrap().exchange],
                    1usize,
                )
            } else {
                packed
            }
        } else {
            let end = comptime![End::signal(pass)];
            let samples = tile::load::<Complex<F>, Signal<F, S>>(&self.signal, batch, end);
            tile::forward::<Fourier<F>>(&self.algebra, staging, samples, batch, pass, tile.last())
        }
    }

    fn store(
        &self,
        spectrum: &mut Spectrum<B>,
        bins: &Blocks<Complex<F>>,
        staging: &Staging<Fourier<F>>,
        batch: &Batch,
        #[comptime] pass: Arc<Pass>,
    ) {
        let end = comptime![End::spectrum(&pass)];
        if comptime![pass.tile.mirror.is_some()] {
            let mut unpacker =
                Unpacker::<F, B>::new(spectrum, &self.algebra, staging, pass.clone());
            tile::store::<Complex<F>, Unpacker<F, B>>(&mut unpacker, bins, batch, end);
        } else {
            tile::store::<Complex<F>, Spectrum<B>>(spectrum, bins, batch, end);
        }
    }
}

/// From spectrum to signal, with the opposite sign.
#[derive(CubeType, CubeLaunch)]
pub struct Backward<F: Float, B: Read> {
    pub _types: Types<F, Const<1>>,
    pub spectrum: Spectrum<B>,
    pub algebra: Fourier<F>,
}

#[cube]
impl<F: Float, B: Read, S: Write> Step<Fourier<F>, Signal<F, S>> for Backward<F, B> {
    fn compute(
        &self,
        staging: &mut Staging<Fourier<F>>,
        batch: &Batch,
        #[comptime] shared_pass: Arc<Pass>,
    ) -> Blocks<Complex<F>> {
        let pass = comptime![&*shared_pass];
        let tile = comptime![&pass.tile];
        let end = comptime![End::spectrum(pass)];
        if comptime![tile.mirror.is_some()] {
            let exchange = comptime![&tile.mirror.as_ref().unwrap().exchange];
            let reader = EdgePacker::<B>::new(&self.spectrum, shared_pass.clone());
            let bins = tile::load::<Complex<F>, EdgePacker<B>>(&reader, batch, end);
            staging.publish(
                &bins,
                comptime![&tile.phases[tile.last()].distribution],
                exchange,
            );
            let packer = Packer::<F>::new(&self.algebra, &*staging, shared_pass.clone());
            let last = comptime![tile.last_round()];
            let packed = tile::load::<Complex<F>, Packer<F>>(
                &packer,
                batch,
                comptime![End::after(pass, last)],
            );
            tile::backward::<Fourier<F>>(&self.algebra, staging, packed, batch, pass, last)
        } else {
            let bins = tile::load::<Complex<F>, Spectrum<B>>(&self.spectrum, batch, end);
            tile::backward::<Fourier<F>>(&self.algebra, staging, bins, batch, pass, tile.last())
        }
    }

    fn store(
        &self,
        signal: &mut Signal<F, S>,
        samples: &Blocks<Complex<F>>,
        _staging: &Staging<Fourier<F>>,
        batch: &Batch,
        #[comptime] pass: Arc<Pass>,
    ) {
        tile::store::<Complex<F>, Signal<F, S>>(
            signal,
            samples,
            batch,
            comptime![End::signal(&pass)],
        );
    }
}

/// The tile's transform, which it also leaves in `staging` if it packs pairs.
#[cube]
pub fn transform<F: Float, M: Read>(
    signal: &Signal<F, M>,
    algebra: &Fourier<F>,
    staging: &mut Staging<Fourier<F>>,
    batch: &Batch,
    #[comptime] pass: &Pass,
) -> Blocks<Complex<F>> {
    let samples = signal.load_tile(batch, comptime![End::signal(pass)]);
    transform_loaded::<F>(samples, algebra, staging, batch, pass)
}

/// [`transform`], once the samples are loaded.
#[cube]
pub fn transform_loaded<F: Float>(
    samples: Blocks<Complex<F>>,
    algebra: &Fourier<F>,
    staging: &mut Staging<Fourier<F>>,
    batch: &Batch,
    #[comptime] pass: &Pass,
) -> Blocks<Complex<F>> {
    let tile = comptime![&pass.tile];
    let values =
        tile::forward::<Fourier<F>>(algebra, staging, samples, batch, pass, tile.last_round());
    if comptime![tile.mirror.is_some()] {
        staging.publish(
            &values,
            comptime![&tile.phases[tile.last_round()].distribution],
            comptime![&tile.mirror.as_ref().unwrap().exchange],
        );
    }
    values
}
