//! Which radices a tile takes, and how many values each unit holds. Every choice here is for speed.

use super::{Algebra, Order, Request, SignalMemory, Trip, radices::radices};
use crate::profile::{Profile, TileRules};

/// The largest block that a unit transforms at once. Larger ones compile too slowly.
pub(super) const MAX_RADIX: usize = 32;

/// The most values that a unit's registers hold.
pub(super) fn unit_capacity(request: &Request, profile: &Profile) -> usize {
    profile.geometry.unit_bytes / request.value_bytes
}

pub(super) fn max_radix(request: &Request, profile: &Profile) -> usize {
    let radix = request.limit.map_or(MAX_RADIX, |limit| limit.radix);
    radix.min(unit_capacity(request, profile))
}

/// What a tile prefers, where its length and the registers allow it.
#[derive(Clone, Copy)]
pub(super) struct Blocks {
    /// The largest radix.
    pub radix: usize,
    /// The fewest values in a unit, in as many blocks as that takes.
    pub values: usize,
    /// Rows are packed up to this many units.
    pub cube_units: usize,
    /// Whether the tile is a whole Fourier transform of rows that lie one after the other.
    is_plain: bool,
}

impl Blocks {
    /// For a tile whose lines have `line` values, and lie `apart` or interleave.
    pub fn new(request: &Request, profile: &Profile, line: usize, apart: bool) -> Self {
        let rules = &profile.tiles;
        let is_chained = request.chain_units().is_some();
        let is_plain = apart
            && !is_chained
            && !request.is_round_trip()
            && request.order() == Order::Natural
            && request.limit.is_none();
        let wide = Self {
            radix: MAX_RADIX,
            values: rules.unit_values,
            cube_units: match request.chain_units() {
                Some(units) => units,
                None if is_plain && !line.is_power_of_two() => {
                    uneven_cube_units(request, rules, line)
                }
                None => rules.cube_units,
            },
            is_plain,
        };
        let shares_weights =
            request.gives_positions() && line * request.value_bytes <= rules.shared_weights_bytes;
        let is_strided = !apart && request.signal_memory != SignalMemory::Frames;
        let full = Self {
            values: MAX_RADIX,
            ..wide
        };
        match () {
            _ if is_chained
                && request.is_round_trip()
                && (apart || request.trip != Trip::Stepped) =>
            {
                wide.narrow(rules)
            }
            // A cube of a chain waits at its start and at its end. More values spread that cost.
            _ if is_chained && !request.order().is_in_place() => full,
            _ if is_chained => wide,
            // Fewer rounds and fewer units leave room for a second cube, whose loads overlap this one's work.
            _ if is_strided && request.order() == Order::Natural => full,
            _ if is_strided => wide.narrow(rules),
            _ if request.is_round_trip() && line <= rules.narrow_round_trip => wide.narrow(rules),
            _ if shares_weights => Self {
                radix: rules.shared_weights_radix,
                values: MAX_RADIX,
                cube_units: rules.cube_units.max(line / rules.shared_weights_radix),
                ..wide
            },
            // A real transform needs each bin's mirror image too, and so twice the registers.
            _ if request.packs_pairs() && line <= MAX_RADIX => wide.narrow(rules),
            _ => wide,
        }
    }

    pub fn narrow(self, rules: &TileRules) -> Self {
        Self {
            radix: rules.narrow_radix,
            ..self
        }
    }

    /// The radices of an axis of `len` values, in the order of their rounds.
    pub fn radices(self, request: &Request, profile: &Profile, len: usize) -> Option<Vec<usize>> {
        let most = max_radix(request, profile);
        let largest = self.radix.min(most);
        let mut chosen = radices(len, largest).or_else(|| radices(len, most))?;
        let has_full_block = largest == MAX_RADIX && len.is_multiple_of(MAX_RADIX);
        let is_image = self.is_plain && request.lens.len() > 1 && !request.is_real();
        let is_uneven = request.packs_pairs() || !(request.is_real() || len.is_power_of_two());
        let spares_an_exchange = match chosen.len() {
            2 => is_image && len >= 4 * MAX_RADIX,
            3.. => request.algebra == Algebra::StageMatrices && request.interleaving() == 1,
            _ => false,
        };
        if has_full_block && spares_an_exchange {
            // With the largest radix lowest, the units of a higher round touch whole cache lines.
            let mut higher = radices(len / MAX_RADIX, MAX_RADIX)?;
            higher.push(MAX_RADIX);
            chosen = higher;
        } else if self.is_plain && is_uneven && chosen.len() > 2 {
            // The smallest radix has the most blocks, so every unit then takes part in the loads.
            chosen.reverse();
        }
        Some(chosen)
    }
}

/// The units in a cube whose length is no power of two. Some are idle in each round, which makes a
/// barrier cost more, so such a cube is smaller.
fn uneven_cube_units(request: &Request, rules: &TileRules, line: usize) -> usize {
    match request.is_real() {
        // A row of n/2 + 1 bins ends inside a sector, so it is faster to write many rows at once.
        true if request.packs_pairs() && request.signal_memory != SignalMemory::Frames => {
            rules.cube_units
        }
        false if line > rules.narrow_radix.pow(2) => rules.cube_units / 4,
        _ => rules.cube_units / 2,
    }
}
