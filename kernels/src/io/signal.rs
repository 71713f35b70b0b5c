//! The signal side of a Fourier pass.

use cubecl::prelude::*;

use super::plane::{Parts, read_complex, write_complex};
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

#[derive(CubeType, CubeLaunch)]
pub struct Signal<E: Numeric, N: Size> {
    pub parts: Parts<E, N>,
    #[cube(comptime)]
    pub samples: Samples,
}

#[cube]
impl<F: Float, E: Numeric, N: Size> Load<Complex<F>> for Signal<E, N> {
    fn load(&self, site: &Site) -> Complex<F> {
        let plane = self.parts.index(0usize);
        match comptime![self.samples] {
            Samples::Complex => read_complex::<F, E, N>(&self.parts, &site.row, &site.position()),
            // Adding a negative zero changes nothing, so the compiler may drop it.
            Samples::Real => Complex::<F>::new(
                plane.read::<F>(&site.row, &site.position()),
                F::new(-0.0f32),
            ),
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
impl<F: Float, E: Numeric, N: Size> Store<Complex<F>> for Signal<E, N> {
    fn store(&mut self, site: &Site, value: &Complex<F>) {
        match comptime![self.samples] {
            Samples::Complex => {
                write_complex::<F, E, N>(&mut self.parts, &site.row, &site.position(), *value)
            }
            Samples::Real => {
                self.parts
                    .index_mut(0usize)
                    .write::<F>(&site.row, &site.position(), value.re)
            }
            Samples::Pairs => {
                let even = site.local[0usize] * 2;
                let plane = self.parts.index_mut(0usize);
                plane.write::<F>(&site.row, &site.position_at(even), value.re);
                plane.write::<F>(&site.row, &site.position_at(even + 1), value.im);
            }
        }
    }
}
