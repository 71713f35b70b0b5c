//! An element-wise step on a spectrum that a tile holds in registers.

use std::sync::Arc;

use butterfly_plan::tile::Pass;
use cubecl::prelude::*;

use super::Spectrum;
use super::packed::{root, split};
use super::spectrum::{Fold, Gain};
use crate::algebra::{Complex, Fourier};
use crate::tile::{Blocks, Load, LoadExpand, Site, Staging};

/// A function of each bin, which may depend on where the bin is.
#[cube]
pub trait BinStep: LaunchArg + Send + Sync {
    fn step<F: Float>(
        &self,
        row: &Sequence<u32>,
        position: &Sequence<u32>,
        bin: Complex<F>,
    ) -> Complex<F>;
}

/// The tile's `bins` after a step, as the way back takes them.
#[derive(CubeType)]
pub struct Stepped<'a, F: Float, S: BinStep> {
    bins: Blocks<Complex<F>>,
    /// With the gain that comes before the step.
    step: &'a Spectrum<S>,
    after: &'a Gain,
    algebra: &'a Fourier<F>,
    staging: &'a Staging<Fourier<F>>,
    #[cube(comptime)]
    pass: Arc<Pass>,
}

#[cube]
impl<'a, F: Float, S: BinStep> Stepped<'a, F, S> {
    pub fn new(
        bins: Blocks<Complex<F>>,
        step: &'a Spectrum<S>,
        after: &'a Gain,
        algebra: &'a Fourier<F>,
        staging: &'a Staging<Fourier<F>>,
        #[comptime] pass: Arc<Pass>,
    ) -> Stepped<'a, F, S> {
        Stepped::<'a, F, S> {
            bins,
            step,
            after,
            algebra,
            staging,
            pass,
        }
    }

    /// What becomes of a real signal's bin, which is `factor` times `value`. The imaginary part of
    /// an edge bin is zero before the step, and is ignored after it.
    fn real_bin(
        &self,
        site: &Site,
        position: &Sequence<u32>,
        value: Complex<F>,
        is_edge: bool,
        #[comptime] factor: f32,
    ) -> Complex<F> {
        let bin = self
            .step
            .gain
            .apply::<F>(value, is_edge, factor)
            .real_if(is_edge);
        let stepped = self.step.memory.step::<F>(&site.row, position, bin);
        self.after
            .apply::<F>(stepped.real_if(is_edge), is_edge, 1.0f32)
    }

    /// Unpacks bins k and m - k, steps both, and packs them again; see [`super::packed`].
    fn packed(&self, site: &Site, own: Complex<F>) -> Complex<F> {
        let pass = comptime![self.pass.clone()];
        let (even, odd) = split::<F>(own, self.algebra, self.staging, site, pass.as_ref());
        let is_edge = if comptime![site.block_offset == 0] {
            site.local[0usize] == 0
        } else {
            false.runtime()
        };
        let opposite = site.position_at(pass.lens[0] as u32 - site.local[0usize]);
        let bin = self.real_bin(site, &site.position(), even.plus(odd), is_edge, 0.5f32);
        let image = self
            .real_bin(site, &opposite, even.minus(odd).conj(), is_edge, 0.5f32)
            .conj();
        let turned = bin
            .minus(image)
            .times(root::<F>(self.algebra, site, pass.as_ref()).conj());
        bin.plus(image).minus(turned.times_minus_i())
    }
}

#[cube]
impl<'a, F: Float, S: BinStep> Load<Complex<F>> for Stepped<'a, F, S> {
    fn load(&self, site: &Site) -> Complex<F> {
        let own = site.pick::<Complex<F>>(&self.bins);
        if comptime![self.pass.tile.mirror.is_some()] {
            self.packed(site, own)
        } else if comptime![self.step.folding.is_some()] {
            let fold = Fold::new(site, comptime![self.step.folding.as_ref().unwrap()]);
            fold.mirror::<F>(self.real_bin(
                site,
                &fold.position,
                fold.mirror::<F>(own),
                fold.is_edge,
                1.0f32,
            ))
        } else {
            let bin = self.step.gain.scale::<F>(own);
            self.after
                .scale::<F>(self.step.memory.step::<F>(&site.row, &site.position(), bin))
        }
    }
}
