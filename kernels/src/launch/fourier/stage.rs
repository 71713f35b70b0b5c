//! One stage of a Fourier transform: a single axis, or several that share a tile.

use cubecl::prelude::*;

use super::{Direction, FourierAxis, FourierKind};
use crate::{
    launch::{cache::prepare, element_bytes, prepared::Tables},
    plan::{Request, Spectrum},
};

#[derive(Clone, Copy)]
pub struct Stage<'a> {
    pub kind: FourierKind,
    pub direction: Direction,
    /// The main axis first.
    pub axes: &'a [FourierAxis],
    pub scale: f64,
    pub compute: ElemType,
    /// The size of a number in the whole transform's input.
    pub element_bytes: usize,
    /// For several axes: the interleaving for which they were found to fit a tile.
    pub neighbours: Option<usize>,
    /// Whether the rows of the input are frames of one signal.
    pub reads_frames: bool,
    /// See [`Request::may_twin`].
    pub may_twin: bool,
    /// See [`Request::chain_units`].
    pub chain_units: Option<usize>,
}

impl<'a> Stage<'a> {
    /// A stage of its own launches, whose input is `stored`, and whose arithmetic is in `compute`.
    pub fn new(
        (kind, direction): (FourierKind, Direction),
        axes: &'a [FourierAxis],
        scale: f64,
        [stored, compute]: [ElemType; 2],
    ) -> Self {
        Self {
            kind,
            direction,
            axes,
            scale,
            compute,
            element_bytes: element_bytes(stored, compute),
            neighbours: None,
            reads_frames: false,
            may_twin: false,
            chain_units: None,
        }
    }

    /// Whether one tile holds all of the stage's axes.
    pub fn fits_a_tile(&self, client: &Client) -> bool {
        prepare(client, self.request([1; 2]), Tables::Fourier(self.compute)).is_some()
    }

    /// Which way a plan runs. A real transform conjugates its bins for the other direction.
    pub fn flow(&self) -> Direction {
        match self.kind {
            FourierKind::Complex => self.direction,
            FourierKind::RealToComplex { .. } => Direction::Forward,
            FourierKind::ComplexToReal { .. } => Direction::Inverse,
        }
    }

    /// For the interleaving of the input and of the output.
    pub fn request(&self, mut neighbours: [usize; 2]) -> Request {
        if self.flow() == Direction::Inverse {
            neighbours.reverse();
        }
        let [signal_neighbours, spectrum_neighbours] =
            self.neighbours.map_or(neighbours, |fixed| [fixed; 2]);
        Request {
            lens: self.axes.iter().map(|axis| axis.len).collect(),
            real: self.kind != FourierKind::Complex,
            spectrum: Spectrum::Natural,
            value_bytes: 2 * self.compute.size(),
            element_bytes: self.element_bytes,
            signal_neighbours,
            spectrum_neighbours,
            signal_overlaps: self.reads_frames,
            may_twin: self.may_twin,
            may_chain: true,
            chain_units: self.chain_units,
            ..Request::default()
        }
    }
}
