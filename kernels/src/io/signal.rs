//! The signal side of a Fourier pass.

use butterfly_plan::recipe::Samples;
use cubecl::prelude::*;

use super::{
    chirp::Chirp,
    memory::{Read, ReadExpand, Write, WriteExpand},
};
use crate::{
    algebra::{Complex, nothing},
    tile::{Load, LoadExpand, Site, Store, StoreExpand},
};

/// A signal in memory.
#[derive(CubeType, CubeLaunch)]
pub struct Signal<F: Float, M: LaunchArg> {
    pub memory: M,
    pub chirp: ComptimeOption<Chirp<F>>,
    #[cube(comptime)]
    pub samples: Samples,
}

#[cube]
impl<F: Float, M: Read> Load<Complex<F>> for Signal<F, M> {
    fn load(&self, site: &Site) -> Complex<F> {
        #[comptime]
        match &self.chirp {
            ComptimeOption::Some(chirp) => {
                if comptime![site.block_offset * site.spacing < chirp.bound] {
                    chirp.enter(site, self.read(site))
                } else {
                    Complex::<F>::new(nothing::<F>(), nothing::<F>())
                }
            }
            ComptimeOption::None => self.read(site),
        }
    }
}

#[cube]
impl<F: Float, M: Write> Store<Complex<F>> for Signal<F, M> {
    fn store(&mut self, site: &Site, value: &Complex<F>) {
        #[comptime]
        match &self.chirp {
            ComptimeOption::Some(chirp) => {
                if comptime![site.block_offset * site.spacing < chirp.bound] {
                    write::<F, M>(
                        &mut self.memory,
                        site,
                        chirp.leave(site, *value),
                        self.samples,
                    );
                }
            }
            ComptimeOption::None => write::<F, M>(&mut self.memory, site, *value, self.samples),
        }
    }
}

#[cube]
impl<F: Float, M: Read> Signal<F, M> {
    fn read(&self, site: &Site) -> Complex<F> {
        if comptime![self.samples == Samples::Single] {
            self.memory.read::<F>(&site.row, &site.position())
        } else {
            let re = self
                .memory
                .read::<F>(&site.row, &part(site, self.samples, 0u32));
            let im = self
                .memory
                .read::<F>(&site.row, &part(site, self.samples, 1u32));
            Complex::<F>::new(re.re, im.re)
        }
    }
}

#[cube]
fn write<F: Float, M: Write>(
    memory: &mut M,
    site: &Site,
    value: Complex<F>,
    #[comptime] samples: Samples,
) {
    if comptime![samples == Samples::Single] {
        memory.write::<F>(&site.row, &site.position(), value);
    } else {
        memory.write::<F>(&site.row, &part(site, samples, 0u32), value);
        memory.write::<F>(&site.row, &part(site, samples, 1u32), value.swapped());
    }
}

/// The position of the real sample that is part number `part` of the value at `site`.
#[cube]
fn part(site: &Site, #[comptime] samples: Samples, #[comptime] part: u32) -> Sequence<u32> {
    let index = site.local[0usize];
    match samples {
        Samples::Single => site.position(),
        Samples::Pairs => site.position_at(index * 2 + part),
        Samples::Halves(half) => {
            site.position_at(index + comptime![part * (half / site.spacing) as u32])
        }
    }
}
