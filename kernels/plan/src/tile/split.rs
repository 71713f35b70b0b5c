//! Splitting a length into the fewest passes whose tiles fit the device.

use super::{
    Launches, Order, Request,
    blocks::max_radix,
    estimate,
    radices::is_smooth,
    shape::{Columns, Shape},
};
use crate::Profile;

pub(super) fn into_tiles(request: &Request, profile: &Profile) -> Option<Vec<Shape>> {
    let splitter = Splitter { request, profile };
    let len = request.lens[0];
    let whole = Shape::new(request, profile, len, true, splitter.whole_rows());
    let whole = whole.or_else(|| estimate::closely_fitted(request, profile));
    if let Some(whole) = whole.or_else(|| Shape::twin(request, profile)) {
        return Some(vec![whole]);
    }
    if request.is_one_tile()
        || request.lens.len() > 1
        || !is_smooth(len, max_radix(request, profile))
    {
        return None;
    }
    (2..=len.ilog2()).find_map(|passes| splitter.split(len, passes, true))
}

/// Tiles for a chain, which all have as many units as the largest needs.
pub(super) fn into_level_tiles(request: &Request, profile: &Profile) -> Option<Vec<Shape>> {
    let with_units = |units| {
        let request = Request {
            launches: Launches::Chained(units),
            ..request.clone()
        };
        into_tiles(&request, profile)
    };
    let units = with_units(profile.tiles.cube_units)?
        .iter()
        .map(|shape| shape.units)
        .max()?;
    with_units(units).filter(|shapes| shapes.iter().all(|shape| shape.units == units))
}

struct Splitter<'a> {
    request: &'a Request,
    profile: &'a Profile,
}

impl Splitter<'_> {
    fn capacity(&self) -> usize {
        self.request.capacity(self.profile)
    }

    /// The columns that fill a sector, or fewer on a device whose tiles would then be too short.
    fn sector_columns(&self) -> usize {
        let spare = (self.capacity() / 32).max(1);
        (self.profile.geometry.sector_bytes / self.request.element_bytes).min(1 << spare.ilog2())
    }

    /// The columns of a pass that walks whole runs of its rows.
    fn whole_rows(&self) -> Columns {
        match self.request.interleaving() {
            1 => Columns::Apart,
            available if self.request.is_one_tile() => Columns::Adjacent {
                least: 1,
                available,
            },
            // A second pass is faster than one that uses half of each sector.
            available => Columns::Adjacent {
                least: self.sector_columns().min(available),
                available,
            },
        }
    }

    /// The columns of a pass whose digits are not the lowest, on one side or on both.
    fn strided(&self) -> Columns {
        Columns::Adjacent {
            least: self.sector_columns(),
            available: Request::MAX_NEIGHBOURS,
        }
    }

    /// Splits `len` into `passes` tiles of about equal size.
    fn split(&self, len: usize, passes: u32, is_first: bool) -> Option<Vec<Shape>> {
        let last = match self.request.order() {
            Order::Natural => self.strided(),
            _ => self.whole_rows(),
        };
        if passes == 1 {
            return Shape::new(self.request, self.profile, len, false, last).map(|last| vec![last]);
        }

        // A tile is longer if it needs no columns, as a last pass may, or if it packs real pairs.
        let columns = self.sector_columns();
        let last_bonus = match last {
            Columns::Apart => columns,
            Columns::Adjacent { least, .. } => columns / least,
        };
        let bonus = 1 + usize::from(is_first && self.request.packs_pairs());
        let longest = self.capacity() / columns;
        let later = longest
            .saturating_pow(passes - 1)
            .saturating_mul(last_bonus);
        let share = (len as f64 / (bonus * last_bonus) as f64).powf(1.0 / f64::from(passes));
        let imbalance = |first: usize| (first as f64 / (share * bonus as f64)).ln().abs();

        let mut firsts: Vec<usize> = (len.div_ceil(later).max(2)..=(longest * bonus).min(len / 2))
            .filter(|&first| len.is_multiple_of(first))
            .collect();
        // Rounding keeps ties as ties, so that the shorter first pass wins them on every host.
        firsts.sort_by_key(|&first| (imbalance(first) * 1e6).round() as u64);
        firsts.into_iter().find_map(|first| {
            let shape = Shape::new(self.request, self.profile, first, is_first, self.strided())?;
            let mut shapes = self.split(len / first, passes - 1, false)?;
            shapes.insert(0, shape);
            Some(shapes)
        })
    }
}
