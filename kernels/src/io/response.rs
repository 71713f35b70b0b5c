//! A frequency response that all rows share.

use cubecl::prelude::*;

use crate::{
    algebra::{Complex, Pair},
    tile::{Load, LoadExpand, Site},
};

/// One entry for each position of the spectrum.
#[derive(CubeType, CubeLaunch)]
pub struct Response<F: Float> {
    pub table: Box<[Pair<F>]>,
}

#[cube]
impl<F: Float> Load<Complex<F>> for Response<F> {
    fn load(&self, site: &Site) -> Complex<F> {
        let position = site.position();
        Complex::<F>::from_pair(self.table[position[0usize] as usize])
    }
}
