//! Pure host code: from a transform and a device's limits to a list of passes.
//!
//! A length is factored into radices, so an index is a list of **digits**, highest first. A
//! **round** turns one digit of the signal's index into one digit of the spectrum's. A **pass**
//! does a run of digits in one [`Tile`], between one read and one write of global memory.
//!
//! Every plan is written from signal to spectrum. The inverse runs the same plan backwards.

mod blocks;
mod bluestein;
mod chain;
mod convolution;
mod exchange;
mod layout;
mod limits;
mod pass;
mod radices;
mod request;
mod shape;
mod split;
mod tile;

#[cfg(test)]
mod tests;

use std::{fmt, sync::Arc};

pub use blocks::CUBE_UNITS;
pub use bluestein::Bluestein;
pub use chain::{MAX_ITEM_BYTES, Schedule};
pub use convolution::{Convolution, Segments};
pub use exchange::Exchange;
pub use layout::{Form, Layout};
pub use limits::DeviceLimits;
pub use pass::{Pass, Side};
pub use request::{Request, Spectrum};
pub use tile::{COLUMN, Factor, FactorIndex, Round, Stage, Tile};

/// The passes of one transform, from signal to spectrum.
#[derive(Debug)]
pub struct Plan {
    pub passes: Vec<Arc<Pass>>,
    /// For a real signal: the last pass computes both a bin and its mirror image exactly when
    /// the bin is a multiple of this.
    pub mirror_period: usize,
    /// Whether its several passes share one launch. They then have the same number of units.
    pub is_chained: bool,
}

impl Plan {
    /// The plan with the fewest passes, or `None` if a length has a prime factor above the largest
    /// radix, or several axes do not fit one tile.
    pub fn new(request: &Request, limits: &DeviceLimits) -> Option<Self> {
        let mut shapes = split::into_tiles(request, limits)?;
        let levelled = (shapes.len() > 1 && request.suits_a_chain(limits))
            .then(|| split::into_level_tiles(request, limits))
            .flatten()
            .filter(|levelled| levelled.len() == shapes.len());
        let is_chained = levelled.is_some();
        shapes = levelled.unwrap_or(shapes);
        // The tiles of a chain leave room for their ticket.
        let request = &Request {
            chain_units: is_chained
                .then_some(shapes[0].units)
                .or(request.chain_units),
            ..request.clone()
        };
        let passes = (0..shapes.len())
            .map(|index| Arc::new(Pass::new(request, limits, &shapes, index)))
            .collect();
        let mirror_period = match shapes[0].digits.first() {
            _ if request.packs_pairs() => shapes[0].len / 2,
            Some(first) if first.kept < first.radix => first.radix,
            _ => 1,
        };
        Some(Self {
            passes,
            mirror_period,
            is_chained,
        })
    }

    /// Whether a tile takes a real signal whole, as pairs of consecutive samples.
    pub fn has_adjacent_pairs(&self) -> bool {
        matches!(&self.passes[..], [only] if only.tile.mirror.is_some())
    }

    /// The length of a row between two passes.
    pub fn scratch_len(&self) -> usize {
        self.passes[0].spectrum.extent
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.passes
            .iter()
            .try_for_each(|pass| writeln!(f, "{}", pass.tile))
    }
}
