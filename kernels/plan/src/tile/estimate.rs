//! A rough model of a tile's cost. It picks the tiles that a tuner measures, and that of a row which
//! barely fits one.

use super::blocks::{MAX_RADIX, max_radix, unit_capacity};
use super::choice::PassSite;
use super::radices::{factorings, radices};
use super::shape::{Digit, Shape, kept_values, units};
use super::{Algebra, Launches, PassChoice, Request, Trip};
use crate::Profile;

/// An exchange and its twiddles cost about as much as this many stages of radix 2.
const EXCHANGE_STAGES: f64 = 3.0;
const MAX_COLUMNS: usize = 1024;

/// The size that a tile should come near to.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub tile_values: usize,
    pub unit_values: usize,
    /// The units of its chain.
    pub units: Option<usize>,
}

/// One tile for a complex row that the usual radices cannot fit, because they leave many of a unit's
/// registers unused. Other radices may waste fewer, and a further round costs less than a second pass.
pub(super) fn closely_fitted(request: &Request, profile: &Profile) -> Option<Shape> {
    let is_plain = (request.algebra, request.trip) == (Algebra::ComplexFourier, Trip::OneWay)
        && matches!(request.launches, Launches::Separate | Launches::MayChain)
        && request.interleaving() == 1;
    let (&[len], true) = (&request.lens[..], is_plain) else {
        return None;
    };
    // It may fill shared memory with no padding, and leave the arithmetic few registers.
    let most = profile
        .limits
        .shared_bytes
        .min(profile.geometry.register_bytes * 7 / 5)
        / request.value_bytes;
    let site = PassSite {
        request,
        profile,
        index: 0,
        count: 1,
        has_twins: false,
    };
    let target = Target {
        tile_values: len,
        unit_values: max_radix(request, profile),
        units: None,
    };
    let tiles = (len <= most).then(|| site.tiles(len, target))?;
    let mut shapes = tiles.iter().filter_map(|tile| site.shape(tile).ok());
    shapes.find(|shape| held_values(shape) * shape.units <= most)
}

/// For each round, the values that a unit holds.
fn unit_values(shape: &Shape) -> impl Iterator<Item = usize> {
    let values = kept_values(&shape.digits, shape.columns);
    shape
        .digits
        .iter()
        .map(move |digit| (values / digit.kept).div_ceil(shape.units) * digit.kept)
}

fn held_values(shape: &Shape) -> usize {
    unit_values(shape).fold(1, usize::max)
}

impl PassSite<'_> {
    /// The values that the tile of `pass` holds.
    pub fn values(&self, pass: &PassChoice) -> usize {
        (pass.columns * pass.radices.iter().product::<usize>()) >> u32::from(self.has_twins)
    }

    /// A tile for each factoring of `len` samples, the most promising first.
    pub fn tiles(&self, len: usize, target: Target) -> Vec<PassChoice> {
        let usual = MAX_RADIX.min(unit_capacity(self.request, self.profile));
        let (main, most) = (
            len / self.packing(),
            target.unit_values.clamp(usual, self.max_radix()),
        );
        let other_axis = |&len: &usize| match self.request.has_whole_axes() {
            true => Some(vec![len]),
            false => radices(len, target.unit_values.min(most)).or_else(|| radices(len, most)),
        };
        let others: Option<Vec<_>> = self.request.lens[1..].iter().map(other_axis).collect();
        let is_held = main * self.request.value_bytes <= 2 * self.profile.limits.shared_bytes;
        let (Some(fewest), Some(others), true) = (radices(main, most), others, is_held) else {
            return Vec::new();
        };
        let more = if target.unit_values < 16 { 3 } else { 1 };
        let counts = fewest.len() as u32..=fewest.len() as u32 + more;
        let mut mains = Vec::from_iter(counts.flat_map(|count| factorings(main, count, most)));
        if self.has_twins {
            // The radix with the most factors of two goes first, so that a twin writes whole sectors.
            for radices in &mut mains {
                radices.sort_by_key(|radix| std::cmp::Reverse(radix.trailing_zeros()));
            }
        }
        let sized = |main: Vec<usize>| self.sized(&[main, others.concat()].concat(), target);
        let mut tiles = Vec::from_iter(mains.into_iter().filter_map(sized));
        tiles.sort_by(|a, b| a.0.total_cmp(&b.0));
        tiles.into_iter().map(|(_, tile)| tile).collect()
    }

    /// The most promising columns and units for `radices`, with their cost.
    pub fn sized(&self, radices: &[usize], target: Target) -> Option<(f64, PassChoice)> {
        let mut pass = PassChoice {
            radices: radices.to_vec(),
            columns: 1,
            units: 0,
        };
        let (mut shape, line) = (self.shape(&pass).ok()?, self.values(&pass));
        let least_values = shape
            .digits
            .iter()
            .map(|digit| digit.kept)
            .fold(2, usize::max);
        let most_columns = match self.has_twins {
            true => 1,
            false => (4 * target.tile_values / line).clamp(16, MAX_COLUMNS),
        };
        let mut best = None;
        for columns in
            (1..=most_columns).filter(|columns| self.is_apart() || columns.is_power_of_two())
        {
            let needed = |values| {
                units(&shape.digits, columns, values)
                    .next_multiple_of(self.profile.limits.plane_size)
            };
            let mut counts = Vec::from_iter(
                (least_values..=self.max_unit_values())
                    .map(|values| target.units.unwrap_or_else(|| needed(values))),
            );
            counts.dedup();
            for units in counts {
                (shape.columns, shape.units) = (columns, units);
                let cost = self.cost(&shape, target);
                if best.is_none_or(|least| cost < least) && self.check(&shape).is_ok() {
                    (best, pass.columns, pass.units) = (Some(cost), columns, units);
                }
            }
        }
        Some((best?, pass))
    }

    /// The work of all units for each value, raised for spills, short runs and a size off the target.
    fn cost(&self, shape: &Shape, target: Target) -> f64 {
        let (geometry, request) = (self.profile.geometry, self.request);
        let values = kept_values(&shape.digits, shape.columns);
        let round = |(digit, own): (&Digit, usize)| {
            (own * shape.units) as f64 / values as f64
                * ((digit.radix as f64).log2() + EXCHANGE_STAGES)
        };
        let work = 1.0
            + shape
                .digits
                .iter()
                .zip(unit_values(shape))
                .map(round)
                .sum::<f64>();
        let held = held_values(shape);
        let spills = ((held * shape.units * request.value_bytes) as f64
            / geometry.register_bytes as f64)
            .max(1.0);
        let short_runs = match self.is_apart() || request.max_rows.is_some() {
            true => 1.0,
            false => ((2 * geometry.sector_bytes) as f64
                / (shape.columns * request.element_bytes) as f64)
                .max(1.0),
        };
        let octaves = |found: usize, wanted: usize| (found as f64 / wanted as f64).log2().abs();
        let distance =
            0.15 * octaves(values, target.tile_values) + 0.4 * octaves(held, target.unit_values);
        work * spills.powi(2) * short_runs.sqrt() * (1.0 + distance)
    }
}
