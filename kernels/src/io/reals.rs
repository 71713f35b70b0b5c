//! Plain real numbers.

use cubecl::prelude::*;

use super::plane::{Plane, PlaneExpand};
use crate::tile::{Load, LoadExpand, Site, Store, StoreExpand};

#[derive(CubeType, CubeLaunch)]
pub struct RealWriter<E: Numeric> {
    pub plane: Plane<E, Const<1>>,
    pub scale: InputScalar,
}

#[cube]
impl<F: Float, E: Numeric> Load<F> for Plane<E, Const<1>> {
    fn load(&self, site: &Site) -> F {
        self.read::<F>(&site.row, &site.position())
    }
}

#[cube]
impl<F: Float, E: Numeric> Store<F> for RealWriter<E> {
    fn store(&mut self, site: &Site, value: &F) {
        let scaled = *value * self.scale.get::<F>();
        self.plane.write::<F>(&site.row, &site.position(), scaled);
    }
}
