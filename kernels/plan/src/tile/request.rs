//! What a plan is made from.

use crate::Profile;

/// The arithmetic of a transform's butterflies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Algebra {
    /// The DFT of a complex signal.
    ComplexFourier,
    /// The DFT of a real signal, of whose spectrum half is enough.
    RealFourier,
    /// A DFT whose bin k lies at frequency k - 1/4. A product of two such spectra of n points is a
    /// product of polynomials modulo xⁿ - i.
    TwistedFourier,
    /// A number-theoretic transform.
    Ntt {
        /// Whether the spectrum is left in bit-reversed order.
        bit_reversed: bool,
        /// A round's factors share one table if its rows then have at most this many entries.
        merged_twiddles: usize,
    },
    /// Stages that only add and subtract: the Hadamard and zeta transforms.
    Sums,
    /// A 2×2 matrix for each stage.
    StageMatrices,
    /// A 2×2 matrix for each pair of each stage.
    PairMatrices {
        /// The batch axis whose coordinate chooses among several stacks of matrices.
        stack_axis: Option<usize>,
    },
}

/// What the last pass does with its spectrum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Trip {
    /// It stores the spectrum or, in the inverse, loads it.
    OneWay,
    /// It multiplies the spectrum by one from memory, and transforms back.
    Round,
    /// It turns back as well, after a step that must find each bin at its natural position.
    Stepped,
    /// It holds the spectrum in registers while it makes a second one, and multiplies the two.
    Product,
}

/// What is known of the memory that holds the signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SignalMemory {
    /// Nothing. The transform may run in place.
    Unknown,
    /// The transform runs forward and out of place, so two cubes may read the same row.
    Preserved,
    /// The rows are overlapping frames of one signal, so most loads hit the cache.
    Frames,
}

/// How a plan's passes are dealt to launches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Launches {
    /// Each pass is a launch.
    Separate,
    /// The passes share a launch if that is faster.
    MayChain,
    /// The passes share a launch with others, and have at least this many units.
    Chained(usize),
    /// There must be one pass. It has this many columns, if they are given.
    Single(Option<usize>),
}

/// Where a transform leaves its spectrum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    /// Bin k is at position k.
    Natural,
    /// Each butterfly writes where it read, which for an NTT is bit-reversed order.
    InPlace,
    /// In place, with rounds that may run in any order.
    InPlaceCommuting,
    /// In the registers of the last pass.
    Unstored,
}

impl Order {
    pub fn is_in_place(self) -> bool {
        matches!(self, Self::InPlace | Self::InPlaceCommuting)
    }
}

/// A bound on tiles, for a kernel that needs registers for its own work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TileLimit {
    /// The largest radix.
    pub radix: usize,
    /// The most values in a tile.
    pub values: usize,
}

/// A transform, and the few facts about its memory that shape a tile. The batch size is not one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Request {
    /// The length along each axis. The first is the main axis: the one that a real transform
    /// halves, and the only one that may take several passes. The others lie further apart.
    pub lens: Vec<usize>,
    /// The arithmetic.
    pub algebra: Algebra,
    /// What the last pass does.
    pub trip: Trip,
    /// The size of a value in registers and shared memory.
    pub value_bytes: usize,
    /// The size of one number in global memory.
    pub element_bytes: usize,
    /// How many rows interleave in the signal's memory, and in the spectrum's. It is 1 where the
    /// values of a row are adjacent.
    pub neighbours: [usize; 2],
    /// What is known of the signal's memory.
    pub signal_memory: SignalMemory,
    /// How the passes are launched.
    pub launches: Launches,
    /// A bound below the device's own.
    pub limit: Option<TileLimit>,
    /// Whether the plan runs from spectrum to signal. Only a profile's entries depend on it.
    pub is_backward: bool,
    /// That of the profile's entry for few rows, if the batch has one.
    pub max_rows: Option<usize>,
}

impl Request {
    /// A cube never takes more neighbouring rows than this, so larger counts plan alike.
    pub(super) const MAX_NEIGHBOURS: usize = 64;

    /// A transform of rows whose values are adjacent, in passes that may share a launch.
    pub fn new(algebra: Algebra, lens: &[usize], [value_bytes, element_bytes]: [usize; 2]) -> Self {
        Self {
            lens: lens.to_vec(),
            algebra,
            trip: Trip::OneWay,
            value_bytes,
            element_bytes,
            neighbours: [1; 2],
            signal_memory: SignalMemory::Unknown,
            launches: Launches::MayChain,
            limit: None,
            is_backward: false,
            max_rows: None,
        }
    }

    /// A count of interleaved rows, rounded so that counts which plan alike share a plan.
    pub fn round_neighbours(rows: usize) -> usize {
        rows.min(Self::MAX_NEIGHBOURS).next_power_of_two()
    }

    pub(crate) fn is_real(&self) -> bool {
        self.algebra == Algebra::RealFourier
    }

    pub(crate) fn is_round_trip(&self) -> bool {
        self.trip != Trip::OneWay
    }

    pub(crate) fn order(&self) -> Order {
        match self.algebra {
            Algebra::Sums | Algebra::StageMatrices => Order::InPlaceCommuting,
            Algebra::PairMatrices { .. } => Order::InPlace,
            // The filter of a real signal meets the caller's response, which is in natural order.
            Algebra::RealFourier => Order::Natural,
            _ if matches!(self.trip, Trip::Round | Trip::Product) => Order::Unstored,
            Algebra::Ntt {
                bit_reversed: true, ..
            } => Order::InPlace,
            _ => Order::Natural,
        }
    }

    /// Whether even and odd samples travel as the two parts of one complex value.
    pub(crate) fn packs_pairs(&self) -> bool {
        self.is_real() && self.lens[0].is_multiple_of(2)
    }

    /// Whether the first round drops the half of its outputs that mirrors the other half.
    pub(super) fn halves_first_digit(&self) -> bool {
        self.is_real() && !self.packs_pairs()
    }

    /// Whether a second axis is one digit, whatever its factors, as the base of a Hadamard matrix is.
    pub(super) fn has_whole_axes(&self) -> bool {
        self.algebra == Algebra::Sums
    }

    /// Whether a round's factors give its block's position along the axis, in place of twiddles.
    pub(super) fn gives_positions(&self) -> bool {
        matches!(self.algebra, Algebra::PairMatrices { .. })
    }

    pub(super) fn stack_axis(&self) -> Option<usize> {
        match self.algebra {
            Algebra::PairMatrices { stack_axis } => stack_axis,
            _ => None,
        }
    }

    pub(super) fn merged_twiddles(&self) -> usize {
        match self.algebra {
            Algebra::Ntt {
                merged_twiddles, ..
            } => merged_twiddles,
            _ => 0,
        }
    }

    pub(super) fn chain_units(&self) -> Option<usize> {
        match self.launches {
            Launches::Chained(units) => Some(units),
            _ => None,
        }
    }

    pub(super) fn is_one_tile(&self) -> bool {
        matches!(self.launches, Launches::Single(_))
    }

    pub(super) fn columns(&self) -> Option<usize> {
        match self.launches {
            Launches::Single(columns) => columns,
            _ => None,
        }
    }

    /// How many rows interleave at the end where more do.
    pub(crate) fn interleaving(&self) -> usize {
        self.neighbours[0].max(self.neighbours[1])
    }

    /// The most values that one tile transforms at once.
    pub(crate) fn capacity(&self, profile: &Profile) -> usize {
        let spectra = 1 + usize::from(self.trip == Trip::Product);
        let capacity = profile.tile_capacity(self.value_bytes) / spectra;
        self.limit
            .map_or(capacity, |limit| capacity.min(limit.values))
    }

    /// Whether two cubes may each read a whole row, and write half of its bins.
    pub(crate) fn may_have_twins(&self) -> bool {
        self.algebra == Algebra::ComplexFourier
            && self.trip == Trip::OneWay
            && self.signal_memory == SignalMemory::Preserved
            && self.lens.len() == 1
            && self.interleaving() == 1
    }

    /// Interleaved rows may not, since all of them would have to be in the cache together.
    pub(crate) fn may_chain(&self, profile: &Profile) -> bool {
        matches!(self.launches, Launches::MayChain | Launches::Chained(_))
            && profile.chains.is_some()
            && self.interleaving() == 1
    }

    /// Whether a row stays in the cache from one pass of a chain to the next.
    pub(super) fn suits_a_chain(&self, profile: &Profile) -> bool {
        let Some(rules) = profile.chains.filter(|_| self.may_chain(profile)) else {
            return false;
        };
        let row_bytes = self.lens[0].saturating_mul(self.value_bytes) >> u32::from(self.is_real());
        let largest = match self.is_round_trip() {
            true => rules.round_trip_item_bytes,
            false => rules.item_bytes,
        };
        row_bytes <= largest
    }
}
