//! A kernel's view of a [`LimbTable`](butterfly_plan::recipe::LimbTable).

use butterfly_plan::{arithmetic::Class, recipe::Constant};
use cubecl::prelude::*;

use super::{Modulus, Multiplier, Pair, Word};

/// A cube works on one limb, which its position along z picks.
#[derive(CubeType, CubeLaunch)]
pub struct LimbTable<W: Word> {
    pub entries: Box<[Pair<W>]>,
    /// The entries of each limb.
    pub pitch: usize,
    /// The first limb of each run of its [`Slots`](butterfly_plan::recipe::Slots), and its slot.
    pub runs: Sequence<(u32, u32)>,
    #[cube(comptime)]
    pub class: Class,
}

#[cube]
impl<W: Word> LimbTable<W> {
    pub fn modulus(&self) -> Modulus<W> {
        self.modulus_of(CUBE_POS_Z)
    }

    /// The table as a cube sees it whose limb is `limb`. It must hold only the call's own limbs.
    pub fn of_limb(&self, limb: u32) -> LimbTable<W> {
        let mut runs = Sequence::<(u32, u32)>::new();
        runs.push((CUBE_POS_Z, limb));
        LimbTable::<W> {
            entries: self.entries.clone(),
            pitch: self.pitch,
            runs,
            class: comptime![self.class],
        }
    }

    pub fn modulus_of(&self, limb: u32) -> Modulus<W> {
        let entry = self.entry(limb, comptime![Constant::Prime as usize].runtime());
        let negation = self.entry(limb, comptime![Constant::Negation as usize].runtime());
        Modulus::<W> {
            prime: entry.value,
            inverse: entry.quotient,
            negation: negation.value,
            class: comptime![self.class],
        }
    }

    pub fn constant(&self, #[comptime] constant: Constant) -> Multiplier<W> {
        self.entry(CUBE_POS_Z, comptime![constant as usize].runtime())
    }

    /// The entry that lies `beyond` number `entry` after the constants.
    pub fn twiddle(&self, entry: u32, #[comptime] beyond: usize) -> Multiplier<W> {
        self.entry(
            CUBE_POS_Z,
            entry as usize + comptime![Constant::ENTRIES + beyond],
        )
    }

    /// A bounded value times a constant, in \[0, p).
    pub fn scaled(&self, x: W, #[comptime] by: Constant) -> W {
        let modulus = self.modulus();
        modulus.canonical(modulus.multiply(x, self.constant(by)))
    }

    fn slot(&self, limb: u32) -> u32 {
        let mut slot = ComptimeCell::<u32>::new(limb);
        #[unroll]
        for index in 0..self.runs.len() {
            let (run, earlier) = (self.runs.index(index), slot.read());
            slot.store(select(limb >= run.0, limb - run.0 + run.1, earlier));
        }
        slot.read()
    }

    fn entry(&self, limb: u32, index: usize) -> Multiplier<W> {
        let pair = self.entries[self.slot(limb) as usize * self.pitch + index];
        Multiplier::<W> {
            value: pair.extract(0usize),
            quotient: pair.extract(1usize),
        }
    }
}
