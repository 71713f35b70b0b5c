//! Which radices a tile takes, and how many values each unit holds. Every choice here is for speed.

use super::{Request, Spectrum, radices::radices};

/// The most bytes of values that a unit holds: 64 of its 32-bit registers.
pub(super) const UNIT_BYTES: usize = 256;
/// The largest block that a unit transforms at once. Larger ones compile too slowly.
pub(super) const MAX_RADIX: usize = 32;
/// The same for a tile of columns. Its narrow runs each take a whole line of the L1 cache, which
/// shares its memory with the tiles, so it pays to have fewer tiles with more units each.
pub(super) const NARROW_RADIX: usize = 16;
/// A tile that goes there and back has twice the code, and up to this length takes narrow radices
/// to compile quickly. Beyond it they would need more units than have registers enough.
const NARROW_CONVOLUTION: usize = 8192;
/// The same for a filter of a real signal. Its mirror takes a few more registers, which at 512 units
/// would leave room for one cube on a multiprocessor.
const NARROW_FILTER: usize = 4096;
/// In rows up to this size, a unit with a matrix for each pair takes a small block from each of
/// several rows, and loads a matrix once for all of them.
const SHARED_WEIGHTS_BYTES: usize = 16 << 10;
const WEIGHTS_RADIX: usize = 8;
/// Fewer values than this in each unit leave too few loads in flight to fill the memory bus.
pub(super) const UNIT_VALUES: usize = 16;
/// Short rows are packed until a cube has about this many units.
pub const CUBE_UNITS: usize = 128;

pub(super) fn max_radix(request: &Request) -> usize {
    request
        .limit
        .map_or(MAX_RADIX, |(radix, _)| radix)
        .min(UNIT_BYTES / request.value_bytes)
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
    pub fn new(request: &Request, line: usize, apart: bool) -> Self {
        let is_chained = request.chain_units.is_some();
        let is_plain = apart
            && !is_chained
            && !request.turns_back
            && request.spectrum == Spectrum::Natural
            && request.limit.is_none();
        let wide = Self {
            radix: MAX_RADIX,
            values: UNIT_VALUES,
            cube_units: match request.chain_units {
                Some(units) => units,
                None if is_plain && !line.is_power_of_two() => uneven_cube_units(request, line),
                None => CUBE_UNITS,
            },
            is_plain,
        };
        let narrow_up_to = match request.spectrum {
            Spectrum::Unstored => Some(NARROW_CONVOLUTION),
            _ => request.turns_back.then_some(NARROW_FILTER),
        };
        let shares_weights =
            request.gives_positions && line * request.value_bytes <= SHARED_WEIGHTS_BYTES;
        match narrow_up_to {
            Some(longest) if line <= longest || is_chained => wide.narrow(),
            // A cube of a chain starts and ends with a wait, which more values make up for.
            _ if is_chained && !request.spectrum.is_in_place() => Self {
                values: MAX_RADIX,
                ..wide
            },
            _ if is_chained => wide,
            _ if !apart => wide.narrow(),
            _ if shares_weights => Self {
                radix: WEIGHTS_RADIX,
                values: MAX_RADIX,
                cube_units: CUBE_UNITS.max(line / WEIGHTS_RADIX),
                ..wide
            },
            // One block of this size and its mirror image would take too many registers.
            _ if request.packs_pairs() && line <= MAX_RADIX => wide.narrow(),
            _ => wide,
        }
    }

    pub fn narrow(self) -> Self {
        Self {
            radix: NARROW_RADIX,
            ..self
        }
    }

    /// The radices of an axis of `len` values, in the order of their rounds.
    pub fn radices(self, request: &Request, len: usize) -> Option<Vec<usize>> {
        let largest = self.radix.min(max_radix(request));
        let mut chosen = radices(len, largest).or_else(|| radices(len, max_radix(request)))?;
        let has_full_block = largest == MAX_RADIX && len.is_multiple_of(MAX_RADIX);
        let is_image = self.is_plain && request.lens.len() > 1 && !request.real;
        let is_uneven = request.packs_pairs() || !(request.real || len.is_power_of_two());
        let spares_an_exchange = match chosen.len() {
            2 => is_image && len >= 4 * MAX_RADIX,
            3.. => request.has_matrices && request.neighbours() == 1,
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

/// Where rounds leave units idle, a barrier costs more, so cubes are smaller.
fn uneven_cube_units(request: &Request, line: usize) -> usize {
    match request.real {
        // A row of n/2 + 1 bins ends inside a sector, so it pays to write many at once.
        true if request.packs_pairs() && !request.signal_overlaps => CUBE_UNITS,
        false if line > NARROW_RADIX * NARROW_RADIX => CUBE_UNITS / 4,
        _ => CUBE_UNITS / 2,
    }
}
