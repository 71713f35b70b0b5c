//! Integers, as residues modulo a prime.

use cubecl::prelude::*;

use super::Plane;
use crate::{
    algebra::{Modulus, Multiplier},
    tile::{Load, LoadExpand, Site, Store, StoreExpand},
};

/// What the integers in memory may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Words {
    /// Already in \[0, p), as an earlier pass left them.
    Reduced,
    /// Anything that their type holds.
    Any { signed: bool, wide: bool },
}

/// Reads values in \[0, B).
#[derive(CubeType, CubeLaunch)]
pub struct ResidueReader<E: Int> {
    pub plane: Plane<E, Const<1>>,
    pub modulus: Modulus,
    #[cube(comptime)]
    pub words: Words,
}

/// Writes values of \[0, 2B) in \[0, p).
#[derive(CubeType, CubeLaunch)]
pub struct ResidueWriter<E: Int> {
    pub plane: Plane<E, Const<1>>,
    pub modulus: Modulus,
    pub scale: Multiplier,
    #[cube(comptime)]
    pub scaled: bool,
}

#[cube]
impl<E: Int> Load<u32> for ResidueReader<E> {
    fn load(&self, site: &Site) -> u32 {
        let word = self.plane.read::<E>(&site.row, &site.position());
        match comptime![self.words] {
            Words::Reduced => u32::cast_from(word),
            Words::Any { signed, wide } => {
                if comptime![wide] {
                    let high = u32::cast_from(word >> E::new(32));
                    let high = self.reduce(high, comptime![signed]);
                    self.modulus.reduce_wide(high, u32::cast_from(word))
                } else {
                    self.reduce(u32::cast_from(word), comptime![signed])
                }
            }
        }
    }
}

#[cube]
impl<E: Int> ResidueReader<E> {
    fn reduce(&self, word: u32, #[comptime] signed: bool) -> u32 {
        if signed {
            self.modulus.reduce_signed(word)
        } else {
            self.modulus.reduce(word)
        }
    }
}

#[cube]
impl<E: Int> Store<u32> for ResidueWriter<E> {
    fn store(&mut self, site: &Site, value: &u32) {
        let bounded = if comptime![self.scaled] {
            self.modulus.multiply(*value, self.scale)
        } else {
            self.modulus.fold(*value)
        };
        let residue = self.modulus.canonical(bounded);
        self.plane
            .write::<u32>(&site.row, &site.position(), residue);
    }
}
