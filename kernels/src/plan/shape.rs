//! The size of a tile: its radices, its columns and its units.

use super::{DeviceLimits, Request, Spectrum, radices::radices};

/// The most bytes of values that a unit holds: 64 of its 32-bit registers.
const UNIT_BYTES: usize = 256;
/// The largest block that a unit transforms at once. Larger ones compile too slowly.
const MAX_RADIX: usize = 32;
/// The same for a tile of columns. Its narrow runs each take a whole line of the L1 cache, which
/// shares its memory with the tiles, so it pays to have fewer tiles with more units each.
const NARROW_RADIX: usize = 16;
/// A tile that goes there and back has twice the code, and up to this length takes narrow radices
/// to compile quickly. Beyond it they would need more units than have registers enough.
const NARROW_CONVOLUTION: usize = 8192;
/// The same for a filter of a real signal. Its mirror takes a few more registers, which at 512 units
/// would leave room for one cube on a multiprocessor.
const NARROW_FILTER: usize = 4096;
/// Fewer values than this in each unit leave too few loads in flight to fill the memory bus.
const UNIT_VALUES: usize = 16;
/// Short rows are packed until a cube has about this many units.
const CUBE_UNITS: usize = 128;
/// A tile of columns takes as many as fill a cache line, if its values stay under this size.
const COLUMNS_TILE_BYTES: usize = 64 << 10;
/// The size of a line of the L1 cache.
pub(super) const LINE_BYTES: usize = 128;
/// Global memory moves in sectors of this size.
pub(super) const SECTOR_BYTES: usize = 32;

/// One digit of a tile's index.
#[derive(Clone, Copy, Debug)]
pub(super) struct Digit {
    pub axis: usize,
    pub radix: usize,
    /// How many of the round's outputs go on: `radix`, or the first half of a real block's.
    pub kept: usize,
}

/// How the lines that one cube transforms lie in memory.
#[derive(Clone, Copy, Debug)]
pub(super) enum Columns {
    /// One after the other, so any number will do.
    Apart,
    /// Interleaved, so a cube takes at least `least` of the `available` to use whole sectors.
    Adjacent { least: usize, available: usize },
}

#[derive(Clone, Debug)]
pub(super) struct Shape {
    /// The length along the main axis, in the signal's own samples.
    pub len: usize,
    /// In the order of their rounds: the main axis first, and the highest digit first.
    pub digits: Vec<Digit>,
    pub columns: usize,
    pub units: usize,
}

pub(super) fn max_radix(request: &Request) -> usize {
    request
        .limit
        .map_or(MAX_RADIX, |(radix, _)| radix)
        .min(UNIT_BYTES / request.value_bytes)
}

impl Shape {
    /// The tile that does `len` points of the main axis and all the other axes, if one fits.
    pub fn new(
        request: &Request,
        limits: &DeviceLimits,
        len: usize,
        is_first: bool,
        columns: Columns,
    ) -> Option<Self> {
        let packed = is_first && request.packs_pairs();
        if packed && !len.is_multiple_of(2) {
            return None;
        }
        let main = if packed { len / 2 } else { len };
        let lens = || std::iter::once(main).chain(request.lens[1..].iter().copied());
        let line = lens().try_fold(1usize, usize::checked_mul)?;
        let capacity = request.capacity(limits);
        if line > capacity {
            return None;
        }

        let turns_back = match request.spectrum {
            Spectrum::Unstored => line <= NARROW_CONVOLUTION,
            _ => request.turns_back && line <= NARROW_FILTER,
        };
        let prefers_narrow = turns_back || matches!(columns, Columns::Adjacent { .. });
        let mut digits = Vec::new();
        for (axis, len) in lens().enumerate() {
            let digit = |radix| Digit {
                axis,
                radix,
                kept: radix,
            };
            if axis > 0 && request.whole_axes {
                digits.push(digit((len <= max_radix(request)).then_some(len)?));
                continue;
            }
            let narrow = prefers_narrow.then(|| radices(len, NARROW_RADIX.min(max_radix(request))));
            let radices = narrow
                .flatten()
                .or_else(|| radices(len, max_radix(request)))?;
            digits.extend(radices.into_iter().map(digit));
        }
        if is_first && request.halves_first_digit() && len > 1 {
            digits[0].kept = digits[0].radix.div_ceil(2);
        }

        let largest = digits.iter().map(|digit| digit.radix).max().unwrap_or(1);
        // Beside an odd-sized digit, the powers of two would leave most of a unit's values unused.
        let largest = if request.whole_axes {
            largest.next_power_of_two()
        } else {
            largest
        };
        let values = largest.max(UNIT_VALUES.min(max_radix(request)));
        let units_for = |columns, values| units(&digits, columns, values);
        let filling = (CUBE_UNITS * 1024 / units_for(1024, values)).max(1);
        let columns = match (request.columns, columns) {
            (Some(fixed), _) => (1..=capacity / line).contains(&fixed).then_some(fixed)?,
            (None, Columns::Apart) => filling.min(capacity / line),
            (None, Columns::Adjacent { least, available }) => {
                let wide = (COLUMNS_TILE_BYTES / request.value_bytes / line)
                    .min(LINE_BYTES / request.element_bytes)
                    .max(2 * SECTOR_BYTES / request.element_bytes)
                    .min(available.next_power_of_two());
                let columns = 1 << wide.max(filling).min(capacity / line).ilog2();
                (columns >= least).then_some(columns)?
            }
        };

        let units = (values..=UNIT_BYTES / request.value_bytes).find_map(|values| {
            let units = units_for(columns, values).next_multiple_of(limits.plane_size);
            let held = units * values <= limits.register_capacity(request.value_bytes);
            (held && units <= limits.max_units).then_some(units)
        })?;
        Some(Self {
            len,
            digits,
            columns,
            units,
        })
    }
}

/// The units needed if each holds at most `values` values in every round.
fn units(digits: &[Digit], columns: usize, values: usize) -> usize {
    let spectrum = columns * digits.iter().map(|digit| digit.kept).product::<usize>();
    let round = |digit: &Digit| (spectrum / digit.kept).div_ceil(values / digit.kept);
    let most = digits.iter().map(round).max();
    most.unwrap_or(columns.div_ceil(values))
}
