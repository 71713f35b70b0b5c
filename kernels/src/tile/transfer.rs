//! Moving a tile between global memory and registers.

use butterfly_plan::tile::{Distribution, Pass, Side};
use cubecl::prelude::*;

use super::{
    Batch, Blocks, Site,
    index::{evaluate, has_block},
    site::Line,
};

/// Supplies a tile's values.
#[cube]
pub trait Load<V: CubeType> {
    /// The value at `site`. A site may be asked for more than once.
    fn load(&self, site: &Site) -> V;
}

/// Takes a tile's results.
#[cube]
pub trait Store<V: CubeType> {
    /// Called once for each site.
    fn store(&mut self, site: &Site, value: &V);
}

/// One side of a pass, with the phase that touches it.
#[derive(Clone, Copy)]
pub struct End<'a> {
    pub pass: &'a Pass,
    pub side: &'a Side,
    pub distribution: &'a Distribution,
    pub block_len: usize,
}

impl<'a> End<'a> {
    pub fn signal(pass: &'a Pass) -> Self {
        let phase = &pass.tile.phases[0];
        Self {
            pass,
            side: &pass.signal,
            distribution: &phase.distribution,
            block_len: phase.signal_len(),
        }
    }

    pub fn spectrum(pass: &'a Pass) -> Self {
        Self::after(pass, pass.tile.last())
    }

    /// How many values a unit holds.
    pub fn values(&self) -> usize {
        self.distribution.turns() * self.block_len
    }

    /// The spectrum as phase number `phase` holds it, which must not precede the last round.
    pub fn after(pass: &'a Pass, phase: usize) -> Self {
        let phase = &pass.tile.phases[phase];
        Self {
            pass,
            side: &pass.spectrum,
            distribution: &phase.distribution,
            block_len: phase.spectrum_len(),
        }
    }
}

#[cube]
pub fn load<V: CubeType, L: Load<V>>(
    source: &L,
    batch: &Batch,
    #[comptime] end: End<'_>,
) -> Blocks<V> {
    let mut blocks = Sequence::new();
    #[unroll]
    for turn in 0..end.distribution.turns() {
        let sites = sites(&batch.line(end.pass, end.distribution, turn), end, turn);
        let mut block = Sequence::new();
        #[unroll]
        for slot in 0..end.block_len {
            block.push(source.load(sites.index(slot)));
        }
        blocks.push(block);
    }
    blocks
}

#[cube]
pub fn store<V: CubeType, S: Store<V>>(
    sink: &mut S,
    blocks: &Blocks<V>,
    batch: &Batch,
    #[comptime] end: End<'_>,
) {
    #[unroll]
    for turn in 0..end.distribution.turns() {
        let line = batch.line(end.pass, end.distribution, turn);
        let sites = sites(&line, end, turn);
        let has_block = has_block(end.distribution, turn);
        if line.present && has_block {
            #[unroll]
            for slot in 0..end.block_len {
                sink.store(sites.index(slot), blocks.index(turn).index(slot));
            }
        }
    }
}

/// The sites of this unit's block at this turn.
#[cube]
fn sites(line: &Line, #[comptime] end: End<'_>, #[comptime] turn: usize) -> Sequence<Site> {
    let mut origin = ComptimeCell::<u32>::new(line.origin);
    #[unroll]
    for digit in 0..end.side.origin.len() {
        origin.store(origin.read() + line.outer[digit] * comptime![end.side.origin[digit] as u32]);
    }
    let mut starts = Sequence::<u32>::new();
    #[unroll]
    for axis in 0..end.side.local.len() {
        starts.push(evaluate(
            end.distribution,
            comptime![&end.side.local[axis]],
            turn,
        ));
    }

    let mut sites = Sequence::new();
    #[unroll]
    for slot in 0..end.block_len {
        let offset = comptime![|axis: usize| slot * end.distribution.stride(&end.side.local[axis])];
        let mut local = Sequence::new();
        #[unroll]
        for axis in 0..end.side.local.len() {
            local.push(*starts.index(axis) + comptime![offset(axis) as u32]);
        }
        sites.push(Site {
            column: line.column,
            row: line.row.clone(),
            origin: origin.read(),
            local,
            block_start: *starts.index(0usize),
            block_offset: comptime![offset(0)],
            spacing: end.side.spacing,
            turn,
            slot,
        });
    }
    sites
}
