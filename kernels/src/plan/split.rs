//! Splitting a length into the fewest passes whose tiles fit the device.

use super::{
    DeviceLimits, Request, Spectrum,
    blocks::{CUBE_UNITS, max_radix},
    radices::is_smooth,
    shape::{Columns, SECTOR_BYTES, Shape},
};

pub(super) fn into_tiles(request: &Request, limits: &DeviceLimits) -> Option<Vec<Shape>> {
    let splitter = Splitter { request, limits };
    let len = request.lens[0];
    let whole = Shape::new(request, limits, len, true, splitter.whole_rows());
    if let Some(whole) = whole.or_else(|| Shape::twin(request, limits)) {
        return Some(vec![whole]);
    }
    if request.one_tile || request.lens.len() > 1 || !is_smooth(len, max_radix(request)) {
        return None;
    }
    (2..=len.ilog2()).find_map(|passes| splitter.split(len, passes, true))
}

/// Tiles that all have as many units as the largest needs.
pub(super) fn into_level_tiles(request: &Request, limits: &DeviceLimits) -> Option<Vec<Shape>> {
    let with_units = |units| {
        let request = Request {
            chain_units: Some(units),
            ..request.clone()
        };
        into_tiles(&request, limits)
    };
    let units = with_units(CUBE_UNITS)?
        .iter()
        .map(|shape| shape.units)
        .max()?;
    with_units(units).filter(|shapes| shapes.iter().all(|shape| shape.units == units))
}

struct Splitter<'a> {
    request: &'a Request,
    limits: &'a DeviceLimits,
}

impl Splitter<'_> {
    fn capacity(&self) -> usize {
        self.request.capacity(self.limits)
    }

    /// The columns that fill a sector, or fewer on a device whose tiles would then be too short.
    fn sector_columns(&self) -> usize {
        let spare = (self.capacity() / 32).max(1);
        (SECTOR_BYTES / self.request.element_bytes).min(1 << spare.ilog2())
    }

    /// The columns of a pass that walks whole runs of its rows.
    fn whole_rows(&self) -> Columns {
        match self.request.neighbours() {
            1 => Columns::Apart,
            available if self.request.one_tile => Columns::Adjacent {
                least: 1,
                available,
            },
            // Half-used sectors take nearly twice as long as a second pass.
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
        let last = match self.request.spectrum {
            Spectrum::Natural => self.strided(),
            _ => self.whole_rows(),
        };
        if passes == 1 {
            return Shape::new(self.request, self.limits, len, false, last).map(|last| vec![last]);
        }

        // A last pass that needs no columns, or a first that packs pairs, takes a longer run.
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
            let shape = Shape::new(self.request, self.limits, first, is_first, self.strided())?;
            let mut shapes = self.split(len / first, passes - 1, false)?;
            shapes.insert(0, shape);
            Some(shapes)
        })
    }
}
