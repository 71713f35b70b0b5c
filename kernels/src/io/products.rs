//! Products of spectra, made while a tile holds one of them in registers.
//!
//! A tile that packs pairs has also left its transform Z in shared memory; see [`super::packed`].

use std::sync::Arc;

use butterfly_plan::tile::Pass;
use cubecl::prelude::*;

use super::{
    Read, Spectrum, Write,
    packed::{image, root, split},
};
use crate::{
    algebra::{Complex, Fourier},
    tile::{Blocks, Load, LoadExpand, Site, Staging, Store, StoreExpand},
};

/// The tile's `bins` times a response, as the way back takes them.
#[derive(CubeType)]
pub struct Filtered<'a, F: Float, M: Read> {
    bins: Blocks<Complex<F>>,
    response: &'a Spectrum<M>,
    algebra: &'a Fourier<F>,
    staging: &'a Staging<Fourier<F>>,
    #[cube(comptime)]
    pass: Arc<Pass>,
}

#[cube]
impl<'a, F: Float, M: Read> Filtered<'a, F, M> {
    pub fn new(
        bins: Blocks<Complex<F>>,
        response: &'a Spectrum<M>,
        algebra: &'a Fourier<F>,
        staging: &'a Staging<Fourier<F>>,
        #[comptime] pass: Arc<Pass>,
    ) -> Filtered<'a, F, M> {
        Filtered::<'a, F, M> {
            bins,
            response,
            algebra,
            staging,
            pass,
        }
    }

    /// The response at `bin`, which is on the edge if the site is.
    fn response_at(&self, site: &Site, bin: u32) -> Complex<F> {
        let value = self.response.read::<F>(site, &site.position_at(bin));
        if comptime![site.block_offset == 0] {
            value.real_if(site.local[0usize] == 0)
        } else {
            value
        }
    }
}

#[cube]
impl<'a, F: Float, M: Read> Load<Complex<F>> for Filtered<'a, F, M> {
    fn load(&self, site: &Site) -> Complex<F> {
        let pass = comptime![self.pass.clone()];
        let own = site.pick::<Complex<F>>(&self.bins);
        if comptime![pass.tile.mirror.is_some()] {
            // Unpacking, multiplying and packing again come to 2·Z' = (a + b)·Z + (a - b)·turned,
            // where a is the response at k, and b the conjugate of that at m - k.
            let bin = site.local[0usize];
            let a = self.response_at(site, bin);
            let b = self.response_at(site, pass.lens[0] as u32 - bin).conj();
            let root = root::<F>(self.algebra, site, pass.as_ref());
            let image = image::<F>(self.staging, site, pass.as_ref());
            let turned = own
                .scaled(root.im)
                .plus_scaled(image.times_minus_i(), -root.re);
            let gain = &self.response.gain;
            let sum = gain.apply::<F>(a.plus(b), true, 1.0f32);
            let difference = gain.apply::<F>(a.minus(b), true, 1.0f32);
            sum.times(own).plus_times(difference, turned)
        } else {
            own.times(self.response.bin::<F>(site))
        }
    }
}

/// Twice a real signal's bins, given Z as `packed`. The two on the edge are real, and share a value.
#[derive(CubeType)]
pub struct Unpacked<'a, F: Float> {
    packed: Blocks<Complex<F>>,
    algebra: &'a Fourier<F>,
    staging: &'a Staging<Fourier<F>>,
    #[cube(comptime)]
    pass: Arc<Pass>,
}

#[cube]
impl<'a, F: Float> Unpacked<'a, F> {
    pub fn new(
        packed: Blocks<Complex<F>>,
        algebra: &'a Fourier<F>,
        staging: &'a Staging<Fourier<F>>,
        #[comptime] pass: Arc<Pass>,
    ) -> Unpacked<'a, F> {
        Unpacked::<'a, F> {
            packed,
            algebra,
            staging,
            pass,
        }
    }
}

#[cube]
impl<'a, F: Float> Load<Complex<F>> for Unpacked<'a, F> {
    fn load(&self, site: &Site) -> Complex<F> {
        let pass = comptime![self.pass.clone()];
        let own = site.pick::<Complex<F>>(&self.packed);
        let (even, odd) = split::<F>(own, self.algebra, self.staging, site, pass.as_ref());
        let bin = even.plus(odd);
        if comptime![site.block_offset == 0] {
            let is_edge = site.local[0usize] == 0;
            Complex::<F>::new(bin.re, select(is_edge, even.re - odd.re, bin.im))
        } else {
            bin
        }
    }
}

/// Writes the tile's bins times `factors`, or times their conjugates.
#[derive(CubeType)]
pub struct ProductWriter<'a, F: Float, M: Write> {
    factors: Blocks<Complex<F>>,
    products: &'a mut Spectrum<M>,
    #[cube(comptime)]
    conjugates: bool,
    #[cube(comptime)]
    pass: Arc<Pass>,
}

#[cube]
impl<'a, F: Float, M: Write> ProductWriter<'a, F, M> {
    pub fn new(
        factors: Blocks<Complex<F>>,
        products: &'a mut Spectrum<M>,
        #[comptime] conjugates: bool,
        #[comptime] pass: Arc<Pass>,
    ) -> ProductWriter<'a, F, M> {
        ProductWriter::<'a, F, M> {
            factors,
            products,
            conjugates,
            pass,
        }
    }

    /// For two values from [`Unpacked`].
    fn write_unpacked(&mut self, site: &Site, position: u32, product: Complex<F>, is_edge: bool) {
        let bin = self.products.gain.apply::<F>(product, is_edge, 0.25f32);
        self.products
            .write::<F>(site, &site.position_at(position), bin);
    }
}

#[cube]
impl<'a, F: Float, M: Write> Store<Complex<F>> for ProductWriter<'a, F, M> {
    fn store(&mut self, site: &Site, value: &Complex<F>) {
        let pass = comptime![self.pass.clone()];
        let factor = site.pick::<Complex<F>>(&self.factors);
        let product = if comptime![self.conjugates] {
            value.times(factor.conj())
        } else {
            value.times(factor)
        };
        let bin = site.local[0usize];
        if comptime![pass.tile.mirror.is_none()] {
            self.products.set_bin::<F>(site, &product);
        } else if comptime![site.block_offset > 0] {
            self.write_unpacked(site, bin, product, false);
        } else {
            let zero = F::new(0.0f32);
            let first = Complex::<F>::new(value.re * factor.re, zero);
            self.write_unpacked(
                site,
                bin,
                Complex::<F>::select(bin == 0, first, product),
                bin == 0,
            );
            if bin == 0 {
                let last = Complex::<F>::new(value.im * factor.im, zero);
                self.write_unpacked(site, pass.lens[0] as u32, last, true);
            }
        }
    }
}
