//! The signal side of a Fourier pass.

use cubecl::prelude::*;

use super::{
    chirp::Chirp,
    plane::{Parts, read_complex, write_complex},
};
use crate::{
    algebra::Complex,
    tile::{Load, LoadExpand, Site, Store, StoreExpand},
};

/// How a signal's samples make complex values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Samples {
    /// As they are. Real samples in adjacent, aligned pairs are read this way too.
    Complex,
    /// Each real sample is a value with no imaginary part.
    Real,
    /// Real samples 2j and 2j + 1 are the parts of value j.
    Pairs,
}

/// A signal in memory.
#[derive(CubeType, CubeLaunch)]
pub struct Signal<F: Float, E: Numeric, N: Size> {
    pub parts: Parts<E, N>,
    pub chirp: ComptimeOption<Chirp<F>>,
    #[cube(comptime)]
    pub samples: Samples,
}

#[cube]
impl<F: Float, E: Numeric, N: Size> Load<Complex<F>> for Signal<F, E, N> {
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
impl<F: Float, E: Numeric, N: Size> Store<Complex<F>> for Signal<F, E, N> {
    fn store(&mut self, site: &Site, value: &Complex<F>) {
        #[comptime]
        match &self.chirp {
            ComptimeOption::Some(chirp) => {
                if comptime![site.block_offset * site.spacing < chirp.bound] {
                    write::<F, E, N>(
                        &mut self.parts,
                        site,
                        chirp.leave(site, *value),
                        self.samples,
                    );
                }
            }
            ComptimeOption::None => write::<F, E, N>(&mut self.parts, site, *value, self.samples),
        }
    }
}

/// A negative zero: adding it changes nothing, so the compiler may drop the addition.
#[cube]
fn nothing<F: Float>() -> F {
    F::new(-0.0f32)
}

#[cube]
impl<F: Float, E: Numeric, N: Size> Signal<F, E, N> {
    fn read(&self, site: &Site) -> Complex<F> {
        let plane = self.parts.index(0usize);
        match comptime![self.samples] {
            Samples::Complex => read_complex::<F, E, N>(&self.parts, &site.row, &site.position()),
            Samples::Real => {
                Complex::<F>::new(plane.read::<F>(&site.row, &site.position()), nothing::<F>())
            }
            Samples::Pairs => {
                let even = site.local[0usize] * 2;
                Complex::<F>::new(
                    plane.read::<F>(&site.row, &site.position_at(even)),
                    plane.read::<F>(&site.row, &site.position_at(even + 1)),
                )
            }
        }
    }
}

#[cube]
fn write<F: Float, E: Numeric, N: Size>(
    parts: &mut Parts<E, N>,
    site: &Site,
    value: Complex<F>,
    #[comptime] samples: Samples,
) {
    match samples {
        Samples::Complex => write_complex::<F, E, N>(parts, &site.row, &site.position(), value),
        Samples::Real => parts
            .index_mut(0usize)
            .write::<F>(&site.row, &site.position(), value.re),
        Samples::Pairs => {
            let even = site.local[0usize] * 2;
            let plane = parts.index_mut(0usize);
            plane.write::<F>(&site.row, &site.position_at(even), value.re);
            plane.write::<F>(&site.row, &site.position_at(even + 1), value.im);
        }
    }
}
