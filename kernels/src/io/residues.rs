//! Integers, as residues modulo the prime of a cube's limb.

use butterfly_plan::{arithmetic::Class, recipe::Constant};
use cubecl::prelude::*;

use super::Strided;
use crate::{
    algebra::{LimbTable, Word},
    tile::{Load, LoadExpand, Site, Store, StoreExpand, extend},
};

/// An array of unsigned words, whose last axis picks the limb.
#[derive(CubeType, CubeLaunch)]
pub struct Words<E: Numeric> {
    pub array: Strided<E, Const<1>>,
}

/// What tells the words of an array from the integers that they hold.
#[derive(CubeType, CubeLaunch)]
pub struct Integers {
    /// Words above this are negative numbers in two's complement.
    pub largest: InputScalar,
    /// Whether they have 64 bits.
    #[cube(comptime)]
    pub wide: bool,
}

#[cube]
impl<E: Numeric> Words<E> {
    pub fn read<W: Word>(&self, row: &Sequence<u32>, position: &Sequence<u32>) -> W {
        self.array.read::<W>(row, &in_limb(position))
    }

    pub fn write<W: Word>(&mut self, row: &Sequence<u32>, position: &Sequence<u32>, word: W) {
        self.array.write::<W>(row, &in_limb(position), word);
    }
}

#[cube]
fn in_limb(position: &Sequence<u32>) -> Sequence<u32> {
    let mut whole = Sequence::new();
    extend::<u32>(&mut whole, position);
    whole.push(CUBE_POS_Z);
    whole
}

#[cube]
impl<E: Numeric, W: Word> Load<W> for Words<E> {
    fn load(&self, site: &Site) -> W {
        self.read::<W>(&site.row, &site.position())
    }
}

#[cube]
impl<E: Numeric, W: Word> Store<W> for Words<E> {
    fn store(&mut self, site: &Site, value: &W) {
        self.write::<W>(&site.row, &site.position(), *value);
    }
}

#[cube]
impl Integers {
    /// The bounded residues of `words`. `R` is at least as wide as `W`.
    pub fn residues<R: Word, W: Word>(
        &self,
        words: &Sequence<R>,
        table: &LimbTable<W>,
    ) -> Sequence<W> {
        let len = words.len().comptime();
        let mut values = Array::<W>::new(len);
        let mut top = ComptimeCell::<R>::new(words[0]);
        #[unroll]
        for index in 0..len {
            values[index] = W::cast_from(words[index]);
            // The union of the bits of residues is below 2p, and cheaper than their maximum.
            if comptime![matches!(table.class, Class::Spacious | Class::Roomy)] {
                top.store(top.read() | words[index]);
            } else {
                top.store(max(top.read(), words[index]));
            }
        }
        // Most inputs are residues already, and reducing them costs as much as two stages.
        let largest = self.largest.get::<R>();
        if top.read()
            > min(
                largest,
                R::cast_from(table.modulus().bound()) - R::from_int(1),
            )
        {
            #[unroll]
            for index in 0..len {
                values[index] = self.reduce::<R, W>(words[index], table);
            }
        }
        let mut residues = Sequence::new();
        #[unroll]
        for index in 0..len {
            residues.push(values[index]);
        }
        residues
    }

    /// The bounded residue of any word.
    pub fn reduce<R: Word, W: Word>(&self, word: R, table: &LimbTable<W>) -> W {
        let modulus = table.modulus();
        let low = modulus.multiply(W::cast_from(word), table.constant(Constant::One));
        let unsigned = if comptime![size_of::<R>() > size_of::<W>()] {
            let high = W::cast_from(word >> R::from_int(32));
            let high = modulus.multiply(high, table.constant(Constant::Radix));
            modulus.fold(modulus.sum(low, high))
        } else {
            low
        };
        let wraps = table.constant(Constant::Wraps);
        let wrap = if comptime![self.wide] {
            wraps.quotient
        } else {
            wraps.value
        };
        let is_negative = word > self.largest.get::<R>();
        modulus.fold(modulus.sum(unsigned, select(is_negative, wrap, W::from_int(0))))
    }
}
