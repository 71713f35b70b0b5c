//! Plain real numbers or words.

use cubecl::prelude::*;

use super::Strided;
use crate::tile::{Load, LoadExpand, Site, Store, StoreExpand};

/// An array whose values are multiplied by `diagonal` on their way in or out, and by `scale` on
/// their way out.
#[derive(CubeType, CubeLaunch)]
pub struct Reals<E: Numeric, D: Numeric, N: Size> {
    pub array: Strided<E, N>,
    pub diagonal: ComptimeOption<Strided<D, N>>,
    pub scale: ComptimeOption<InputScalar>,
}

#[cube]
impl<E: Numeric, D: Numeric, N: Size> Reals<E, D, N> {
    fn weighted<T: Numeric>(&self, site: &Site, value: Vector<T, N>) -> Vector<T, N> {
        #[comptime]
        match &self.diagonal {
            ComptimeOption::Some(diagonal) => {
                value
                    * Vector::<T, N>::cast_from(diagonal.read_vector(
                        &site.row,
                        &site.position(),
                        0usize,
                    ))
            }
            ComptimeOption::None => value,
        }
    }
}

#[cube]
impl<T: Numeric, E: Numeric, D: Numeric, N: Size> Load<Vector<T, N>> for Reals<E, D, N> {
    fn load(&self, site: &Site) -> Vector<T, N> {
        let stored = self.array.read_vector(&site.row, &site.position(), 0usize);
        self.weighted::<T>(site, Vector::<T, N>::cast_from(stored))
    }
}

#[cube]
impl<T: Numeric, E: Numeric, D: Numeric, N: Size> Store<Vector<T, N>> for Reals<E, D, N> {
    fn store(&mut self, site: &Site, value: &Vector<T, N>) {
        #[comptime]
        let scaled = match &self.scale {
            ComptimeOption::Some(scale) => *value * Vector::new(scale.get::<T>()),
            ComptimeOption::None => *value,
        };
        let stored = Vector::<E, N>::cast_from(self.weighted::<T>(site, scaled));
        self.array
            .write_vector(&site.row, &site.position(), 0usize, stored);
    }
}
