//! What a plan is made from.

use super::{DeviceLimits, MAX_ITEM_BYTES, chain::MAX_TURNING_ITEM_BYTES};

/// Where a transform leaves its spectrum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Spectrum {
    /// Bin k at position k.
    #[default]
    Natural,
    /// Each butterfly writes where it read: bit-reversed order for an NTT.
    InPlace,
    /// In place, with rounds that may run in any order, as Hadamard rounds do.
    InPlaceCommuting,
    /// In the registers of the last pass, which multiplies it and turns back.
    Unstored,
}

impl Spectrum {
    pub fn is_in_place(self) -> bool {
        matches!(self, Self::InPlace | Self::InPlaceCommuting)
    }
}

/// A transform and the few facts about its memory that shape a tile. The batch size is not one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Request {
    /// The length along each axis. The first is the main axis: the one that a real transform
    /// halves, and the only one that may take several passes. The others lie further apart.
    pub lens: Vec<usize>,
    /// Whether the signal is real, so that half of the spectrum is enough.
    pub real: bool,
    pub spectrum: Spectrum,
    /// The size of a value in registers and shared memory.
    pub value_bytes: usize,
    /// The size of one number in global memory.
    pub element_bytes: usize,
    /// How many rows of the signal interleave in memory: 1 when a row's values are adjacent.
    pub signal_neighbours: usize,
    /// The same for the spectrum.
    pub spectrum_neighbours: usize,
    /// Whether bin k lies at frequency k - 1/4. A product of such spectra of n points is one of
    /// polynomials modulo xⁿ - i.
    pub twisted: bool,
    /// Whether the last tile goes back from the spectrum that it has made.
    pub turns_back: bool,
    /// Whether rows of the signal overlap, so that most of its loads hit the cache.
    pub signal_overlaps: bool,
    /// Whether a tile keeps one spectrum in registers while it makes another.
    pub holds_two: bool,
    /// Whether each axis but the main one is a single digit, whatever its factors.
    pub whole_axes: bool,
    /// Whether all pairs of a stage are multiplied by one matrix.
    pub has_matrices: bool,
    /// Whether a round's factors give its block's position along the axis, in place of twiddles.
    pub gives_positions: bool,
    /// With positions: the batch axis whose coordinate follows them, to choose a row's weights.
    pub stack_axis: Option<usize>,
    /// The largest radix and the most values in a tile, for a kernel that needs the registers itself.
    pub limit: Option<(usize, usize)>,
    /// A round's factors share one table if its rows then have at most this many entries.
    pub merged_twiddles: usize,
    /// Whether a plan of several passes is of no use.
    pub one_tile: bool,
    /// The lines in a tile, if the caller fixes them.
    pub columns: Option<usize>,
    /// Whether the plan runs only forward and out of place, so that two cubes may read one row.
    pub may_twin: bool,
    /// Whether several passes may share a launch.
    pub may_chain: bool,
    /// For a tile that shares a launch with others: the fewest units that it has.
    pub chain_units: Option<usize>,
}

impl Request {
    /// A cube never takes more neighbouring columns than this, so larger counts plan alike.
    pub(super) const MAX_NEIGHBOURS: usize = 64;

    /// `rows` that interleave, rounded so that counts which plan alike share a plan.
    pub fn round_neighbours(rows: usize) -> usize {
        rows.min(Self::MAX_NEIGHBOURS).next_power_of_two()
    }

    /// Whether even and odd samples travel as the two parts of one complex value.
    pub fn packs_pairs(&self) -> bool {
        self.real && self.lens[0].is_multiple_of(2)
    }

    /// Whether the first round drops the half of its outputs that mirrors the other half.
    pub fn halves_first_digit(&self) -> bool {
        self.real && !self.packs_pairs()
    }

    /// The most values that one tile transforms at once.
    pub(super) fn capacity(&self, limits: &DeviceLimits) -> usize {
        let capacity = limits.tile_capacity(self.value_bytes) >> u32::from(self.holds_two);
        self.limit
            .map_or(capacity, |(_, values)| capacity.min(values))
    }

    /// Interleaved rows do not, since all of them would have to be in the cache together.
    pub(super) fn suits_a_chain(&self, limits: &DeviceLimits) -> bool {
        let row_bytes = self.lens[0].saturating_mul(self.value_bytes) >> u32::from(self.real);
        let largest = match self.turns_back || self.spectrum == Spectrum::Unstored {
            true => MAX_TURNING_ITEM_BYTES,
            false => MAX_ITEM_BYTES,
        };
        self.may_chain && limits.cubes_may_wait && self.neighbours() == 1 && row_bytes <= largest
    }

    pub(super) fn neighbours(&self) -> usize {
        self.signal_neighbours.max(self.spectrum_neighbours)
    }
}
