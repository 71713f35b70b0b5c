//! The size of a tile: its digits, its columns and its units.

use super::{
    Request,
    blocks::{Blocks, MAX_RADIX, max_radix, unit_capacity},
    radices::radices,
};
use crate::Profile;

/// One digit of a tile's index.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Digit {
    pub axis: usize,
    pub radix: usize,
    /// How many of the round's outputs go on: `radix`, or half of them in a real block or a twin.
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
pub(crate) struct Shape {
    /// The length along the main axis, in the signal's own samples.
    pub len: usize,
    /// In the order of their rounds: the main axis first, and the highest digit first.
    pub digits: Vec<Digit>,
    pub columns: usize,
    pub units: usize,
}

impl Columns {
    /// How many lines of `line` values a tile takes, if `filling` of them would fill its cube.
    fn count(
        self,
        request: &Request,
        profile: &Profile,
        line: usize,
        filling: usize,
    ) -> Option<usize> {
        let (capacity, geometry) = (request.capacity(profile), profile.geometry);
        let most = capacity / line;
        match (request.columns(), self) {
            (Some(fixed), _) => (1..=most).contains(&fixed).then_some(fixed),
            (None, Self::Apart) => Some(filling.min(most)),
            (None, Self::Adjacent { least, available }) => {
                // All passes of a chain have cubes of one size, so this tile must stay small.
                let is_second_axis = request.chain_units().is_some() && request.interleaving() > 1;
                let tile_bytes = profile.tiles.columns_tile_bytes >> u32::from(is_second_axis);
                let wide = ((tile_bytes / request.value_bytes).min(capacity / 2) / line)
                    .min(geometry.line_bytes / request.element_bytes)
                    .max(2 * geometry.sector_bytes / request.element_bytes)
                    .min(available.next_power_of_two());
                let columns = 1 << wide.max(filling).min(most).ilog2();
                (columns >= least).then_some(columns)
            }
        }
    }
}

impl Shape {
    /// The tile that does `len` points of the main axis and all the other axes, if one fits.
    pub(super) fn new(
        request: &Request,
        profile: &Profile,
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
        if line > request.capacity(profile) {
            return None;
        }

        let is_apart = matches!(columns, Columns::Apart);
        let fit = |blocks| {
            let digits = digits(request, profile, lens(), is_first, blocks)?;
            let values = unit_values(request, profile, &digits, blocks);
            let filling = (blocks.cube_units * 1024 / units(&digits, 1024, values)).max(1);
            let columns = columns.count(request, profile, line, filling)?;
            Self::with_units(request, profile, len, digits, columns, values)
        };
        // Smaller blocks leave fewer of a unit's values unused, so a long row may fit only in those.
        let blocks = Blocks::new(request, profile, line, is_apart);
        fit(blocks).or_else(|| {
            is_apart
                .then(|| fit(blocks.narrow(&profile.tiles)))
                .flatten()
        })
    }

    /// The tile of two **twin** cubes, for a row of up to twice what one holds. Each reads all of the
    /// row, the second from the cache, and keeps half of the first round's outputs.
    pub fn twin(request: &Request, profile: &Profile) -> Option<Self> {
        let len = request.lens[0];
        if !request.may_have_twins() || len > 2 * request.capacity(profile) {
            return None;
        }
        // The bins that a twin keeps lie in runs of whole sectors. It loads twice as many values as it
        // keeps, so the least such radix spills the least.
        let fills_sectors = |&radix: &usize| {
            len.is_multiple_of(radix)
                && (radix / 2 * request.element_bytes).is_multiple_of(profile.geometry.sector_bytes)
        };
        let first = [profile.tiles.narrow_radix, MAX_RADIX]
            .into_iter()
            .filter(|&radix| radix <= max_radix(request, profile))
            .find(fills_sectors)?;
        let digit = |radix, kept| Digit {
            axis: 0,
            radix,
            kept,
        };
        let later = radices(len / first, max_radix(request, profile))?;
        let later = later.into_iter().map(|radix| digit(radix, radix));
        let digits = Vec::from_iter(std::iter::once(digit(first, first / 2)).chain(later));
        let least = digits.iter().map(|digit| digit.kept).fold(1, usize::max);
        // With more values in each unit, fewer registers go to addresses.
        let wanted = (len / (4 * profile.tiles.cube_units)).max(profile.tiles.unit_values);
        let fitting = |values| Self::with_units(request, profile, len, digits.clone(), 1, values);
        fitting(wanted.clamp(least, max_radix(request, profile))).or_else(|| fitting(least))
    }

    /// With as many units as hold `values` each, or as few more each as lets the tile fit.
    fn with_units(
        request: &Request,
        profile: &Profile,
        len: usize,
        digits: Vec<Digit>,
        columns: usize,
        values: usize,
    ) -> Option<Self> {
        let units = (values..=unit_capacity(request, profile)).find_map(|values| {
            let units = units(&digits, columns, values).next_multiple_of(profile.limits.plane_size);
            let held = units * values * request.value_bytes <= profile.geometry.register_bytes;
            (held && units <= profile.limits.max_units).then_some(units)
        })?;
        Some(Self {
            len,
            digits,
            columns,
            units: units.max(request.chain_units().unwrap_or(0)),
        })
    }
}

/// The digits of axes with these lengths, the main one first.
fn digits(
    request: &Request,
    profile: &Profile,
    lens: impl Iterator<Item = usize>,
    is_first: bool,
    blocks: Blocks,
) -> Option<Vec<Digit>> {
    let mut digits = Vec::new();
    for (axis, len) in lens.enumerate() {
        let radices = match axis > 0 && request.has_whole_axes() {
            true => (len <= max_radix(request, profile)).then(|| vec![len])?,
            false => blocks.radices(request, profile, len)?,
        };
        for (place, radix) in radices.into_iter().enumerate() {
            let is_halved = (axis, place) == (0, 0) && is_first && request.halves_first_digit();
            let kept = if is_halved { radix.div_ceil(2) } else { radix };
            digits.push(Digit { axis, radix, kept });
        }
    }
    Some(digits)
}

/// The values that each unit holds, unless the tile then needs too many units.
fn unit_values(request: &Request, profile: &Profile, digits: &[Digit], blocks: Blocks) -> usize {
    let largest = digits.iter().map(|digit| digit.radix).max().unwrap_or(1);
    // Beside an odd-sized digit, the powers of two would leave most of a unit's values unused.
    let largest = match request.has_whole_axes() {
        true => largest.next_power_of_two(),
        false => largest,
    };
    largest
        .max(blocks.values.min(max_radix(request, profile)))
        .min(unit_capacity(request, profile))
}

/// The values of a tile after its last round.
pub(super) fn kept_values(digits: &[Digit], columns: usize) -> usize {
    columns * digits.iter().map(|digit| digit.kept).product::<usize>()
}

/// The units needed if each holds at most `values` values in every round.
pub(super) fn units(digits: &[Digit], columns: usize, values: usize) -> usize {
    let spectrum = kept_values(digits, columns);
    let round = |digit: &Digit| (spectrum / digit.kept).div_ceil(values / digit.kept);
    let most = digits.iter().map(round).max();
    most.unwrap_or(columns.div_ceil(values))
}
