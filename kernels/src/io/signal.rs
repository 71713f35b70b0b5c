//! The signal side of a Fourier pass.

use butterfly_plan::recipe::Samples;
use cubecl::prelude::*;

use super::{
    chirp::Chirp,
    memory::{Read, ReadExpand, Write, WriteExpand},
};
use crate::{
    algebra::{Complex, nothing},
    tile::{self, Batch, Blocks, End, Load, LoadExpand, Site, Store, StoreExpand},
};

/// A signal in memory.
#[derive(CubeType, CubeLaunch)]
pub struct Signal<F: Float, M: LaunchArg> {
    pub memory: M,
    pub chirp: ComptimeOption<Chirp<F>>,
    #[cube(comptime)]
    pub samples: Samples,
    /// Whether a tile loads all of its even samples before any odd one.
    #[cube(comptime)]
    pub loads_parts_in_turn: bool,
}

/// One of the two real samples in each of a signal's values.
#[derive(CubeType)]
struct Part<'a, F: Float, M: Read> {
    signal: &'a Signal<F, M>,
    #[cube(comptime)]
    number: u32,
}

#[cube]
impl<'a, F: Float, M: Read> Part<'a, F, M> {
    fn new(signal: &'a Signal<F, M>, #[comptime] number: u32) -> Part<'a, F, M> {
        Part::<'a, F, M> { signal, number }
    }
}

#[cube]
impl<'a, F: Float, M: Read> Load<F> for Part<'a, F, M> {
    fn load(&self, site: &Site) -> F {
        self.signal.read_part(site, comptime![self.number])
    }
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
            Complex::<F>::new(self.read_part(site, 0u32), self.read_part(site, 1u32))
        }
    }

    fn read_part(&self, site: &Site, #[comptime] number: u32) -> F {
        self.memory
            .read::<F>(&site.row, &part(site, self.samples, number))
            .re
    }

    /// The values of a tile.
    pub fn load_tile(&self, batch: &Batch, #[comptime] end: End<'_>) -> Blocks<Complex<F>> {
        if comptime![self.loads_parts_in_turn] {
            let even = tile::load::<F, Part<F, M>>(&Part::<F, M>::new(self, 0u32), batch, end);
            let odd = tile::load::<F, Part<F, M>>(&Part::<F, M>::new(self, 1u32), batch, end);
            let mut blocks = Sequence::new();
            #[unroll]
            for turn in 0..even.len() {
                let mut block = Sequence::new();
                #[unroll]
                for slot in 0..end.block_len {
                    block.push(Complex::<F>::new(
                        *even.index(turn).index(slot),
                        *odd.index(turn).index(slot),
                    ));
                }
                blocks.push(block);
            }
            blocks
        } else {
            tile::load::<Complex<F>, Signal<F, M>>(self, batch, end)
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
