//! The planner of one axis: from a transform and a profile to a list of passes.
//!
//! A length is factored into radices, so an index is a list of **digits**, highest first. A
//! **round** turns one digit of the signal's index into one digit of the spectrum's. A **pass**
//! does a run of digits in one [`Tile`], between one read and one write of global memory.
//!
//! Every plan is written from signal to spectrum. The inverse runs the same plan backwards.

mod blocks;
mod candidates;
mod choice;
mod distribution;
mod estimate;
mod exchange;
mod pass;
mod phases;
mod radices;
mod request;
mod shape;
mod split;

#[cfg(test)]
pub(crate) mod tests;

use std::{fmt, sync::Arc};

pub use candidates::{Aspect, Candidates};
pub use choice::{Choice, PassChoice};
pub use distribution::{Distribution, LinearForm, Term};
pub use exchange::Exchange;
pub use pass::{Pass, Side};
pub(crate) use phases::TICKET_BYTES;
pub use phases::{COLUMN, Factor, FactorIndex, Mirror, Phase, Round, Tile};
pub(crate) use radices::fast_len;
pub use radices::is_smooth;
pub(crate) use request::Order;
pub use request::{Algebra, Launches, Request, SignalMemory, TileLimit, Trip};

use self::shape::Shape;
use crate::Profile;

/// The passes of one transform, from signal to spectrum.
#[derive(Debug)]
pub struct Plan {
    /// At least one.
    pub passes: Vec<Arc<Pass>>,
    /// For a real signal: the last pass computes both a bin and its mirror image exactly when
    /// the bin is a multiple of this.
    pub mirror_period: usize,
    /// Whether its several passes share one launch. They then have the same number of units.
    pub is_chained: bool,
    /// Its passes, as a profile's entry would give them.
    pub choice: Choice,
    /// Whether an entry chose them, and not the rules.
    pub is_from_entry: bool,
}

impl Plan {
    /// The plan of the profile's entry, or else the one with the fewest passes. `None` if a length
    /// has a prime factor above the largest radix, or several axes do not fit one tile.
    pub fn new(request: &Request, profile: &Profile) -> Option<Self> {
        let choice = profile.entry(request).map(|entry| &entry.choice);
        // An entry was checked for a call that allows twins, which this one may not.
        if let Some(choice) = choice
            && let Ok(shapes) = choice.shapes(request, profile)
        {
            let is_chained = choice.chain && request.may_chain(profile);
            return Some(Self {
                is_from_entry: true,
                ..Self::of_shapes(request, profile, &shapes, is_chained)
            });
        }
        let shapes = split::into_tiles(request, profile)?;
        // Arithmetic sets most of an NTT's time, so only a tuned entry chains one.
        let is_ntt = matches!(request.algebra, Algebra::Ntt { .. });
        let levelled = (shapes.len() > 1 && !is_ntt && request.suits_a_chain(profile))
            .then(|| split::into_level_tiles(request, profile))
            .flatten()
            .filter(|levelled| levelled.len() == shapes.len());
        let is_chained = levelled.is_some();
        Some(Self::of_shapes(
            request,
            profile,
            &levelled.unwrap_or(shapes),
            is_chained,
        ))
    }

    fn of_shapes(request: &Request, profile: &Profile, shapes: &[Shape], is_chained: bool) -> Self {
        // The tiles of a chain leave room for their ticket.
        let request = &Request {
            launches: match is_chained {
                true => Launches::Chained(shapes[0].units),
                false => request.launches,
            },
            ..request.clone()
        };
        let passes = (0..shapes.len())
            .map(|index| Arc::new(Pass::new(request, profile, shapes, index)))
            .collect();
        let mirror_period = match shapes[0].digits.first() {
            _ if request.packs_pairs() => shapes[0].len / 2,
            Some(first) if first.kept < first.radix => first.radix,
            _ => 1,
        };
        Self {
            passes,
            mirror_period,
            is_chained,
            choice: Choice::of(request, shapes, is_chained),
            is_from_entry: false,
        }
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
