//! The spectrum side of a Fourier pass.

use butterfly_plan::recipe::Folding;
use cubecl::prelude::*;

use super::memory::{Read, ReadExpand, Write, WriteExpand};
use crate::{
    algebra::Complex,
    tile::{Load, LoadExpand, Site, Store, StoreExpand},
};

/// What bins are multiplied by on their way to or from memory.
#[derive(CubeType, CubeLaunch)]
pub struct Gain {
    /// For every bin of a complex signal, and a real signal's bins 0 and n/2.
    pub edge: InputScalar,
    /// For a real signal's other bins.
    pub interior: InputScalar,
    /// -1 to conjugate a real signal's bins, and otherwise 1.
    pub sign: InputScalar,
    /// Whether `edge` is always 1, as between two passes.
    #[cube(comptime)]
    pub is_unit: bool,
}

#[cube]
impl Gain {
    /// A complex signal's bin, with its gain.
    pub fn scale<F: Float>(&self, bin: Complex<F>) -> Complex<F> {
        if comptime![self.is_unit] {
            bin
        } else {
            bin.scaled(self.edge.get::<F>())
        }
    }

    /// `factor` times a real signal's bin, with its gain.
    pub fn apply<F: Float>(
        &self,
        bin: Complex<F>,
        is_edge: bool,
        #[comptime] factor: f32,
    ) -> Complex<F> {
        let gain = select(is_edge, self.edge.get::<F>(), self.interior.get::<F>()) * F::new(factor);
        Complex::<F>::new(bin.re * gain, bin.im * (gain * self.sign.get::<F>()))
    }
}

/// A spectrum in memory.
#[derive(CubeType, CubeLaunch)]
pub struct Spectrum<M: LaunchArg> {
    pub memory: M,
    pub gain: Gain,
    #[cube(comptime)]
    pub folding: Option<Folding>,
}

#[cube]
impl<M: Read> Spectrum<M> {
    pub fn read<F: Float>(&self, site: &Site, position: &Sequence<u32>) -> Complex<F> {
        self.memory.read::<F>(&site.row, position)
    }

    /// The bin at `site`, unfolded and with its gain.
    pub fn bin<F: Float>(&self, site: &Site) -> Complex<F> {
        if comptime![self.folding.is_some()] {
            let fold = Fold::new(site, comptime![self.folding.as_ref().unwrap()]);
            let bin = fold.mirror::<F>(self.read::<F>(site, &fold.position));
            self.gain
                .apply::<F>(bin.real_if(fold.is_real), fold.is_edge, 1.0f32)
        } else {
            self.gain.scale::<F>(self.read::<F>(site, &site.position()))
        }
    }
}

#[cube]
impl<M: Write> Spectrum<M> {
    pub fn write<F: Float>(&mut self, site: &Site, position: &Sequence<u32>, bin: Complex<F>) {
        self.memory.write::<F>(&site.row, position, bin);
    }

    /// Writes the bin at `site`, folded and with its gain.
    pub fn set_bin<F: Float>(&mut self, site: &Site, value: &Complex<F>) {
        if comptime![self.folding.is_some()] {
            let folding = comptime![self.folding.clone().unwrap()];
            let fold = Fold::new(site, &folding);
            let bin = self
                .gain
                .apply::<F>(fold.mirror::<F>(*value), fold.is_edge, 1.0f32);
            let comes_twice = fold.position[0usize].is_multiple_of(folding.period as u32);
            if !(fold.is_mirrored && comes_twice) {
                self.write::<F>(site, &fold.position, bin.real_if(fold.is_real));
            }
        } else {
            let bin = self.gain.scale::<F>(*value);
            self.write::<F>(site, &site.position(), bin);
        }
    }
}

#[cube]
impl<F: Float, M: Read> Load<Complex<F>> for Spectrum<M> {
    fn load(&self, site: &Site) -> Complex<F> {
        self.bin::<F>(site)
    }
}

#[cube]
impl<F: Float, M: Write> Store<Complex<F>> for Spectrum<M> {
    fn store(&mut self, site: &Site, value: &Complex<F>) {
        self.set_bin::<F>(site, value);
    }
}

/// A bin of a real signal, folded into the half that memory holds.
#[derive(CubeType)]
pub(super) struct Fold {
    pub position: Sequence<u32>,
    is_mirrored: bool,
    pub is_edge: bool,
    /// With several axes an edge bin is real only in the sum, which the transform takes.
    is_real: bool,
}

#[cube]
impl Fold {
    pub fn new(site: &Site, #[comptime] folding: &Folding) -> Fold {
        let unfolded = site.position();
        let bin = unfolded[0usize];
        let is_mirrored = bin > comptime![folding.lens[0] as u32 / 2];
        let mut position = Sequence::new();
        #[unroll]
        for axis in 0..folding.lens.len() {
            let index = unfolded[axis];
            let negated = comptime![folding.lens[axis] as u32] - index;
            position.push(select(is_mirrored && index != 0, negated, index));
        }
        let is_edge = bin == 0 || bin * 2 == comptime![folding.lens[0] as u32];
        Fold {
            position,
            is_mirrored,
            is_edge,
            is_real: if comptime![folding.lens.len() == 1] {
                is_edge
            } else {
                false.runtime()
            },
        }
    }

    pub fn mirror<F: Float>(&self, value: Complex<F>) -> Complex<F> {
        Complex::<F>::new(value.re, select(self.is_mirrored, -value.im, value.im))
    }
}
