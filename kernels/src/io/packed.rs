//! Between the bins X of a real signal and the transform Z of its m packed pairs.
//!
//! With E and O the spectra of the even and the odd samples, Z = E + iO, and bin k ≤ m is
//! E\[k\] + wᵏ·O\[k\] for the root w of order 2m. E and O follow from Z\[k\] and its **image**, the
//! conjugate of Z\[-k\], which a unit finds in shared memory. Bins 0 and m are the **edge**: both
//! belong to Z\[0\].

use std::sync::Arc;

use butterfly_plan::tile::Pass;
use cubecl::prelude::*;

use super::{Read, Spectrum, Write};
use crate::{
    algebra::{Complex, Fourier},
    tile::{Load, LoadExpand, Site, Staging, Store, StoreExpand, with_first},
};

/// Writes X, given Z in registers and in `staging`.
#[derive(CubeType)]
pub struct Unpacker<'a, F: Float, M: Write> {
    spectrum: &'a mut Spectrum<M>,
    algebra: &'a Fourier<F>,
    staging: &'a Staging<Fourier<F>>,
    #[cube(comptime)]
    pass: Arc<Pass>,
}

#[cube]
impl<'a, F: Float, M: Write> Unpacker<'a, F, M> {
    pub fn new(
        spectrum: &'a mut Spectrum<M>,
        algebra: &'a Fourier<F>,
        staging: &'a Staging<Fourier<F>>,
        #[comptime] pass: Arc<Pass>,
    ) -> Unpacker<'a, F, M> {
        Unpacker::<'a, F, M> {
            spectrum,
            algebra,
            staging,
            pass,
        }
    }
}

#[cube]
impl<'a, F: Float, M: Write> Store<Complex<F>> for Unpacker<'a, F, M> {
    fn store(&mut self, site: &Site, value: &Complex<F>) {
        let pass = comptime![self.pass.clone()];
        let (even, odd) = split::<F>(*value, self.algebra, self.staging, site, pass.as_ref());

        let is_edge = site.local[0usize] == 0;
        let is_real = if comptime![pass.lens.len() == 1] {
            is_edge
        } else {
            false.runtime()
        };
        let bin = self
            .spectrum
            .gain
            .apply::<F>(even.plus(odd), is_edge, 0.5f32);
        self.spectrum
            .write::<F>(site, &site.position(), bin.real_if(is_real));
        if comptime![site.block_offset == 0] {
            let last = self.spectrum.gain.apply::<F>(even.minus(odd), true, 0.5f32);
            if is_edge {
                let position = site.position_at(pass.lens[0] as u32);
                self.spectrum
                    .write::<F>(site, &position, last.real_if(is_real));
            }
        }
    }
}

/// Reads X, but 2·Z on the edge, for a [`Packer`] to find in shared memory.
#[derive(CubeType)]
pub struct EdgePacker<'a, M: Read> {
    spectrum: &'a Spectrum<M>,
    #[cube(comptime)]
    pass: Arc<Pass>,
}

#[cube]
impl<'a, M: Read> EdgePacker<'a, M> {
    pub fn new(spectrum: &'a Spectrum<M>, #[comptime] pass: Arc<Pass>) -> EdgePacker<'a, M> {
        EdgePacker::<'a, M> { spectrum, pass }
    }

    /// The part of edge bin `bin` that a real signal can have; the rest is ignored.
    fn edge<F: Float>(&self, site: &Site, bin: u32) -> Complex<F> {
        let pass = comptime![self.pass.clone()];
        let position = site.position_at(bin);
        let own = self.spectrum.read::<F>(site, &position);
        if comptime![pass.lens.len() == 1] {
            self.spectrum
                .gain
                .apply::<F>(own.real_if(true), true, 1.0f32)
        } else {
            let opposite = with_first::<u32>(&negated(site, pass.as_ref()), position[0usize]);
            let image = self.spectrum.read::<F>(site, &opposite).conj();
            self.spectrum.gain.apply::<F>(own.plus(image), true, 0.5f32)
        }
    }
}

#[cube]
impl<'a, F: Float, M: Read> Load<Complex<F>> for EdgePacker<'a, M> {
    fn load(&self, site: &Site) -> Complex<F> {
        let bin = self.spectrum.read::<F>(site, &site.position());
        let bin = self.spectrum.gain.apply::<F>(bin, false, 1.0f32);
        if comptime![site.block_offset == 0] {
            // Every unit reads the edge, since a branch would hold back the loads that follow.
            let first = self.edge::<F>(site, 0u32);
            let last = self.edge::<F>(site, comptime![self.pass.lens[0] as u32]);
            let packed = first.plus(last).minus(first.minus(last).times_minus_i());
            Complex::<F>::select(site.local[0usize] == 0, packed, bin)
        } else {
            bin
        }
    }
}

/// Makes 2·Z from what an [`EdgePacker`] left in `staging`.
#[derive(CubeType)]
pub struct Packer<'a, F: Float> {
    algebra: &'a Fourier<F>,
    staging: &'a Staging<Fourier<F>>,
    #[cube(comptime)]
    pass: Arc<Pass>,
}

#[cube]
impl<'a, F: Float> Packer<'a, F> {
    pub fn new(
        algebra: &'a Fourier<F>,
        staging: &'a Staging<Fourier<F>>,
        #[comptime] pass: Arc<Pass>,
    ) -> Packer<'a, F> {
        Packer::<'a, F> {
            algebra,
            staging,
            pass,
        }
    }
}

#[cube]
impl<'a, F: Float> Load<Complex<F>> for Packer<'a, F> {
    fn load(&self, site: &Site) -> Complex<F> {
        let pass = comptime![self.pass.clone()];
        let own = self
            .staging
            .read(address(site.column, &site.local, pass.as_ref()));
        let image = image::<F>(self.staging, site, pass.as_ref());
        let odd = own
            .minus(image)
            .times(root::<F>(self.algebra, site, pass.as_ref()).conj());
        let packed = own.plus(image).minus(odd.times_minus_i());
        Complex::<F>::select(site.local[0usize] == 0, own, packed)
    }
}

/// 2·E\[k\] and 2·wᵏ·O\[k\], given Z\[k\] as `own`.
#[cube]
pub fn split<F: Float>(
    own: Complex<F>,
    algebra: &Fourier<F>,
    staging: &Staging<Fourier<F>>,
    site: &Site,
    #[comptime] pass: &Pass,
) -> (Complex<F>, Complex<F>) {
    let image = image::<F>(staging, site, pass);
    let odd = own.minus(image).times_minus_i();
    (own.plus(image), odd.times(root::<F>(algebra, site, pass)))
}

#[cube]
pub(super) fn image<F: Float>(
    staging: &Staging<Fourier<F>>,
    site: &Site,
    #[comptime] pass: &Pass,
) -> Complex<F> {
    staging
        .read(address(site.column, &negated(site, pass), pass))
        .conj()
}

/// The negative of a value's index along every axis of the tile.
#[cube]
fn negated(site: &Site, #[comptime] pass: &Pass) -> Sequence<u32> {
    let mut negated = Sequence::new();
    #[unroll]
    for axis in 0..pass.lens.len() {
        let index = site.local[axis];
        negated.push(select(
            index == 0,
            0u32,
            comptime![pass.lens[axis] as u32] - index,
        ));
    }
    negated
}

/// Where the tile's mirror keeps a value in shared memory.
#[cube]
fn address(column: u32, index: &Sequence<u32>, #[comptime] pass: &Pass) -> u32 {
    let mirror = comptime![
        pass.tile
            .mirror
            .as_ref()
            .expect("a packed tile has a mirror")
    ];
    let mut address = ComptimeCell::<u32>::new(column * mirror.column_stride as u32);
    #[unroll]
    for axis in 0..index.len() {
        address.store(address.read() + index[axis] * comptime![mirror.axis_strides[axis] as u32]);
    }
    address.read()
}

/// wᵏ: one table entry for each block, turned by a constant.
#[cube]
pub(super) fn root<F: Float>(
    algebra: &Fourier<F>,
    site: &Site,
    #[comptime] pass: &Pass,
) -> Complex<F> {
    let first = algebra.table[(site.block_start + pass.table_len as u32) as usize];
    Complex::<F>::from_pair(first)
        .rotated(comptime![site.block_offset], comptime![2 * pass.lens[0]])
}
