//! A whole call as data: its buffers, its tables and its launches.
//!
//! [`Launch`] is a closed list of the kernels that `cubecl-butterfly` has. Each variant holds that
//! kernel's arguments, with a [`BufferId`] wherever the kernel takes memory.

mod base_tile;
mod check;
mod computed;
mod cosine;
mod decision;
mod display;
mod distances;
mod envelope;
mod fourier;
mod frames;
mod gathering;
mod general;
mod kernel;
mod matrices;
mod memory;
mod modular;
mod residues;
mod rotation;
mod schedule;
mod slots;
mod splice;
mod stages;
mod steps;
mod sums;
mod table;
mod view;

pub use base_tile::{BaseTile, Halves};
pub use computed::Computed;
pub use cosine::{CosineEnd, CosineForm, Phase, Pick};
pub use decision::Decision;
pub use distances::{Compared, Comparison, ComparisonWork};
pub use envelope::EnvelopeFactors;
pub use fourier::{
    Chirp, Flow, Folding, FourierWork, Gain, Samples, Signal, Spectrum, SpectrumProducts,
};
pub use frames::{
    Bands, BankTables, FramePass, FramePowers, FrameSource, SpectrumPowers, Synthesis,
};
pub use gathering::{Gathering, WordCopy};
pub use general::{GeneralEnd, GeneralPass, GeneralRound, GeneralTile, GeneralTurn, Phasor};
pub use kernel::{Access, Accesses, Binding, Grid, Kernel, Launch};
pub use matrices::{Matmul, MatmulSide, MatmulTile, Mix, MixBlock};
pub use memory::{Beyond, Memory, Parts, Port, Span, Stored, Weighting};
pub use modular::{
    Addend, ElementWork, Elementwise, Finish, Garner, NttFlow, NttWork, RankedProduct,
};
pub use residues::{Conversion, ConversionForm, ResidueOperands, ResidueSum, Unary, UnaryWork};
pub use rotation::{BaseProduct, GroupQuantizer, Rotated, RotationEnds, ShortBlocks};
pub use schedule::Schedule;
pub use slots::Slots;
pub use splice::SplicedRows;
pub use stages::{
    FixedRule, LearnedGradient, Matrices, MatrixTable, Reals, Residues, StagesWork, Turn,
};
pub use steps::{Chain, Step, Steps, Work};
pub use sums::{Clear, DirectSum, DirectTile, OverlapAdd, Reduction, RowSum};
pub use table::{Bluestein, Constant, LimbTable, Limbs, Table};
pub use view::{View, ViewAxis};

use std::{collections::BTreeMap, ops::RangeInclusive};

use crate::Layout;

/// The index of a buffer in [`Recipe::buffers`].
pub type BufferId = usize;

/// Memory that a recipe uses. Sizes are in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Buffer {
    /// The caller's, which is only read.
    Input(usize),
    /// The caller's, which is written, and may be read.
    Output(usize),
    /// Partial results. The executor allocates it for the launches that name it.
    Scratch(usize),
    /// Constants, which the executor computes and uploads once.
    Table(Table),
}

impl Buffer {
    /// Its size in bytes.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Input(bytes) | Self::Output(bytes) | Self::Scratch(bytes) => *bytes,
            Self::Table(table) => table.bytes(),
        }
    }

    /// Whether the caller provides it.
    pub fn is_operand(&self) -> bool {
        matches!(self, Self::Input(_) | Self::Output(_))
    }
}

/// Everything that one call does on a device. It prints as a few lines.
#[derive(Clone, Debug, Default)]
pub struct Recipe {
    /// The inputs, then the outputs, and then the scratch memory and the tables.
    pub buffers: Vec<Buffer>,
    /// How each output of an [`Op`](crate::Op) lies in its buffer.
    pub outputs: Vec<Layout>,
    /// In running order.
    pub launches: Vec<Launch>,
    /// One for each of its transforms that a profile's entry may serve.
    pub decisions: Vec<Decision>,
}

impl Recipe {
    /// Scratch buffers that are parts of one allocation start at multiples of this. It is the
    /// coarsest alignment that a device asks of a binding.
    pub const SCRATCH_ALIGNMENT: usize = 256;

    /// Where each scratch buffer starts, in one allocation that holds them all.
    pub fn scratch_starts(&self) -> impl Iterator<Item = (BufferId, usize)> {
        let mut end = 0usize;
        self.buffers
            .iter()
            .enumerate()
            .filter_map(move |(id, buffer)| {
                let Buffer::Scratch(bytes) = buffer else {
                    return None;
                };
                let start = end.next_multiple_of(Self::SCRATCH_ALIGNMENT);
                end = start + bytes;
                Some((id, start))
            })
    }

    /// The size of that allocation.
    pub fn scratch_bytes(&self) -> usize {
        let last = self.scratch_starts().last();
        last.map_or(0, |(id, start)| start + self.buffers[id].bytes())
    }

    /// For each scratch buffer, the first and the last launch that name it.
    pub fn scratch_lifetimes(&self) -> BTreeMap<BufferId, RangeInclusive<usize>> {
        let mut lifetimes = BTreeMap::<_, RangeInclusive<usize>>::new();
        for (index, launch) in self.launches.iter().enumerate() {
            for access in launch.kernel().accesses() {
                let buffer = access.binding.buffer;
                if matches!(self.buffers[buffer], Buffer::Scratch(_)) {
                    let first = lifetimes.get(&buffer).map_or(index, |known| *known.start());
                    lifetimes.insert(buffer, first..=index);
                }
            }
        }
        lifetimes
    }

    /// The most scratch memory that is in use at once, if each buffer lasts only for its lifetime.
    pub fn peak_scratch_bytes(&self) -> usize {
        let mut in_use = vec![0; self.launches.len()];
        for (buffer, launches) in self.scratch_lifetimes() {
            in_use[launches]
                .iter_mut()
                .for_each(|bytes| *bytes += self.buffers[buffer].bytes());
        }
        in_use.into_iter().fold(0, usize::max)
    }

    /// The bytes that its launches read and write. A value counts once in each use of its buffer, and
    /// a chain's ring counts once however often it is filled.
    pub fn bytes_moved(&self) -> u128 {
        let accesses = self
            .launches
            .iter()
            .flat_map(|launch| launch.kernel().accesses());
        let bytes = accesses.map(|access| {
            access
                .count
                .min(access.end)
                .saturating_mul(access.binding.vector_bytes() as u128)
        });
        bytes.fold(0, u128::saturating_add)
    }

    /// The tables, in the order of their buffers.
    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.buffers.iter().filter_map(|buffer| match buffer {
            Buffer::Table(table) => Some(table),
            _ => None,
        })
    }
}
