//! The spectrum side of a Fourier pass, where a real signal's spectrum is cut to its first half.

use std::sync::Arc;

use cubecl::prelude::*;

use super::plane::{Parts, read_complex, write_complex};
use crate::{
    algebra::{Complex, Fourier, Pair},
    plan::{Mirror, Pass},
    tile::{Load, LoadExpand, Site, Staging, Store, StoreExpand, with_first},
};

/// How a tile's results relate to the bins in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bins {
    /// They are the bins.
    Whole,
    /// They are the transform Z of m packed pairs. With E and O the spectra of the even and odd
    /// samples, Z = E + iO, and bin k ≤ m is E\[k\] + wᵏ·O\[k\] for the root w of order 2m.
    Split,
    /// They are bins of a real signal of `len` samples, those above `len / 2` standing for the
    /// conjugates of the bins below. Only multiples of `period` come with their mirror image.
    Folded { len: usize, period: usize },
}

/// What bins are multiplied by on their way to or from memory.
#[derive(CubeType, CubeLaunch)]
pub struct Gain {
    /// For every bin of a complex signal, and a real signal's bins 0 and n/2.
    pub edge: InputScalar,
    /// For a real signal's other bins.
    pub interior: InputScalar,
    /// -1 to conjugate a real signal's bins, and otherwise 1.
    pub sign: InputScalar,
}

#[cube]
impl Gain {
    fn apply<F: Float>(
        &self,
        value: Complex<F>,
        is_edge: bool,
        #[comptime] factor: f32,
    ) -> Complex<F> {
        let gain = select(is_edge, self.edge.get::<F>(), self.interior.get::<F>()) * F::new(factor);
        Complex::<F>::new(value.re * gain, value.im * (gain * self.sign.get::<F>()))
    }
}

/// A spectrum in memory.
#[derive(CubeType, CubeLaunch)]
pub struct Spectrum<E: Numeric> {
    pub parts: Parts<E, Const<1>>,
    pub gain: Gain,
    #[cube(comptime)]
    pub bins: Bins,
}

#[derive(CubeType)]
pub struct BinsReader<'a, F: Float, E: Numeric> {
    spectrum: &'a Spectrum<E>,
    algebra: &'a Fourier<F>,
    #[cube(comptime)]
    pass: Arc<Pass>,
}

#[derive(CubeType)]
pub struct BinsWriter<'a, F: Float, E: Numeric> {
    spectrum: &'a mut Spectrum<E>,
    algebra: &'a Fourier<F>,
    /// For [`Bins::Split`]: holds all of Z, laid out as the tile's mirror says.
    staging: &'a Staging<Fourier<F>>,
    #[cube(comptime)]
    pass: Arc<Pass>,
}

#[cube]
impl<'a, F: Float, E: Numeric> Load<Complex<F>> for BinsReader<'a, F, E> {
    fn load(&self, site: &Site) -> Complex<F> {
        match comptime![self.spectrum.bins] {
            Bins::Whole => self
                .read(site, &site.position())
                .scaled(self.spectrum.gain.edge.get::<F>()),
            Bins::Split => self.join(site),
            Bins::Folded { len, .. } => {
                let fold = Fold::new(site, comptime![len]);
                let bin = fold.mirror::<F>(self.read(site, &fold.position));
                self.spectrum
                    .gain
                    .apply::<F>(real_if::<F>(fold.is_edge, bin), fold.is_edge, 1.0f32)
            }
        }
    }
}

#[cube]
impl<'a, F: Float, E: Numeric> BinsReader<'a, F, E> {
    pub fn new(
        spectrum: &'a Spectrum<E>,
        algebra: &'a Fourier<F>,
        #[comptime] pass: Arc<Pass>,
    ) -> BinsReader<'a, F, E> {
        BinsReader::<'a, F, E> {
            spectrum,
            algebra,
            pass,
        }
    }

    fn read(&self, site: &Site, position: &Sequence<u32>) -> Complex<F> {
        read_complex::<F, E, Const<1>>(&self.spectrum.parts, &site.row, position)
    }

    /// 2·Z\[k\], from bins k and m - k.
    fn join(&self, site: &Site) -> Complex<F> {
        let pass = comptime![self.pass.clone()];
        let bin = site.local[0usize];
        let is_edge = bin == 0;
        let own = self.read(site, &site.position());
        let image = self.read(site, &site.position_at(pass.lens[0] as u32 - bin));
        let own = self
            .spectrum
            .gain
            .apply::<F>(real_if::<F>(is_edge, own), is_edge, 1.0f32);
        let image = self
            .spectrum
            .gain
            .apply::<F>(real_if::<F>(is_edge, image), is_edge, 1.0f32)
            .conj();
        let odd = own
            .minus(image)
            .times(half_root::<F>(&self.algebra.table, site, pass.as_ref()).conj());
        own.plus(image).minus(odd.times_minus_i())
    }
}

#[cube]
impl<'a, F: Float, E: Numeric> Store<Complex<F>> for BinsWriter<'a, F, E> {
    fn store(&mut self, site: &Site, value: &Complex<F>) {
        match comptime![self.spectrum.bins] {
            Bins::Whole => {
                let bin = value.scaled(self.spectrum.gain.edge.get::<F>());
                self.write(site, &site.position(), bin);
            }
            Bins::Split => self.split(site, *value),
            Bins::Folded { len, period } => {
                let fold = Fold::new(site, comptime![len]);
                let bin =
                    self.spectrum
                        .gain
                        .apply::<F>(fold.mirror::<F>(*value), fold.is_edge, 1.0f32);
                let comes_twice = fold.position[0usize] % comptime![period as u32] == 0;
                if !(fold.is_mirrored && comes_twice) {
                    self.write(site, &fold.position, real_if::<F>(fold.is_edge, bin));
                }
            }
        }
    }
}

#[cube]
impl<'a, F: Float, E: Numeric> BinsWriter<'a, F, E> {
    pub fn new(
        spectrum: &'a mut Spectrum<E>,
        algebra: &'a Fourier<F>,
        staging: &'a Staging<Fourier<F>>,
        #[comptime] pass: Arc<Pass>,
    ) -> BinsWriter<'a, F, E> {
        BinsWriter::<'a, F, E> {
            spectrum,
            algebra,
            staging,
            pass,
        }
    }

    fn write(&mut self, site: &Site, position: &Sequence<u32>, bin: Complex<F>) {
        write_complex::<F, E, Const<1>>(&mut self.spectrum.parts, &site.row, position, bin);
    }

    /// Writes bin k from Z\[k\] and Z\[-k\], and with bin 0 also bin m.
    fn split(&mut self, site: &Site, own: Complex<F>) {
        let pass = comptime![self.pass.clone()];
        let mirror = comptime![pass.tile.mirror.as_ref().unwrap()];
        let image = self
            .staging
            .read(image_address(site, pass.as_ref(), mirror))
            .conj();
        let even = own.plus(image);
        let odd = own.minus(image).times_minus_i().times(half_root::<F>(
            &self.algebra.table,
            site,
            pass.as_ref(),
        ));

        let is_edge = site.local[0usize] == 0;
        let bin = self
            .spectrum
            .gain
            .apply::<F>(even.plus(odd), is_edge, 0.5f32);
        self.write(site, &site.position(), real_if::<F>(is_edge, bin));
        if comptime![site.block_offset == 0] {
            if is_edge {
                let last = self
                    .spectrum
                    .gain
                    .apply::<F>(even.minus(odd), is_edge, 0.5f32);
                self.write(
                    site,
                    &site.position_at(pass.lens[0] as u32),
                    real_if::<F>(is_edge, last),
                );
            }
        }
    }
}

/// Where shared memory holds the value whose index is the negative of this one's on every axis.
#[cube]
fn image_address(site: &Site, #[comptime] pass: &Pass, #[comptime] mirror: &Mirror) -> u32 {
    let mut address = ComptimeCell::<u32>::new(site.column * mirror.column_stride as u32);
    #[unroll]
    for axis in 0..pass.lens.len() {
        let index = site.local[axis];
        let negated = select(index == 0, 0u32, comptime![pass.lens[axis] as u32] - index);
        address.store(address.read() + negated * comptime![mirror.axis_strides[axis] as u32]);
    }
    address.read()
}

/// wᵏ for the root w of order 2m: one table entry for each block, turned by a constant.
#[cube]
fn half_root<F: Float>(table: &[Pair<F>], site: &Site, #[comptime] pass: &Pass) -> Complex<F> {
    let first = table[(site.block_start + pass.table_len as u32) as usize];
    Complex::<F>::from_pair(first)
        .rotated(comptime![site.block_offset], comptime![2 * pass.lens[0]])
}

/// Selects rather than multiplies, so that not even a NaN survives in the imaginary part.
#[cube]
fn real_if<F: Float>(is_real: bool, value: Complex<F>) -> Complex<F> {
    Complex::<F>::new(value.re, select(is_real, F::new(0.0f32), value.im))
}

/// A bin of a real signal, folded into the half that memory holds.
#[derive(CubeType)]
struct Fold {
    position: Sequence<u32>,
    is_mirrored: bool,
    is_edge: bool,
}

#[cube]
impl Fold {
    fn new(site: &Site, #[comptime] len: usize) -> Fold {
        let position = site.position();
        let bin = position[0usize];
        let is_mirrored = bin > comptime![len as u32 / 2];
        Fold {
            position: with_first::<u32>(&position, select(is_mirrored, len as u32 - bin, bin)),
            is_mirrored,
            is_edge: bin == 0 || bin * 2 == len as u32,
        }
    }

    fn mirror<F: Float>(&self, value: Complex<F>) -> Complex<F> {
        Complex::<F>::new(value.re, select(self.is_mirrored, -value.im, value.im))
    }
}
