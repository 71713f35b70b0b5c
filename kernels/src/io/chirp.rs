//! The two ends of Bluestein's algorithm, where values are multiplied by the chirp.

use cubecl::prelude::*;

use super::{spectrum::Gain, types::ReadOnly};
use crate::{
    algebra::{Complex, Pair},
    tile::Site,
};

#[derive(CubeType, CubeLaunch)]
pub struct Chirp<F: Float> {
    pub _access: ReadOnly,
    pub table: Box<[Pair<F>]>,
    /// The transform's length, and the table's.
    pub len: u32,
    pub gain: Gain,
    /// Whether this end is the half spectrum of a real signal.
    #[cube(comptime)]
    pub halved: bool,
    /// This end has no value at or beyond this position, whatever the length.
    #[cube(comptime)]
    pub bound: usize,
}

#[cube]
impl<F: Float> Chirp<F> {
    /// A value of the transform's input, as the convolution takes it.
    pub fn enter(&self, site: &Site, value: Complex<F>) -> Complex<F> {
        self.weighted(site, value).times(self.at(site))
    }

    /// A value of the convolution, as the transform's output.
    pub fn leave(&self, site: &Site, value: Complex<F>) -> Complex<F> {
        self.weighted(site, value.times(self.at(site)))
    }

    fn at(&self, site: &Site) -> Complex<F> {
        let position = site.position();
        Complex::<F>::from_pair(self.table[min(position[0usize], self.len - 1) as usize])
    }

    fn weighted(&self, site: &Site, value: Complex<F>) -> Complex<F> {
        if comptime![self.halved] {
            let position = site.position();
            let bin = position[0usize];
            let is_edge = bin == 0 || bin * 2 == self.len;
            self.gain
                .apply::<F>(value.real_if(is_edge), is_edge, 1.0f32)
        } else {
            self.gain.apply::<F>(value, true, 1.0f32)
        }
    }
}
