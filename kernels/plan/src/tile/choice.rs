//! Passes that are given and not planned, with the check that makes any of them safe to run.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::blocks::unit_capacity;
use super::shape::{Digit, Shape, units};
use super::{Order, Request, TICKET_BYTES};
use crate::{Error, Profile, profile::write_inline};

/// A chain has 8 steps at most, and a round trip takes two for each pass but the last.
const MAX_PASSES: usize = 4;
/// The rules stop at 32, which compiles faster, but 7·7 spares a power of 7 half of its exchanges.
pub(super) const LARGEST_RADIX: usize = 49;
/// With shorter runs in its first round, a twin would stage all of its row in shared memory.
const LEAST_TWIN_RUN: usize = 64;

/// How one transform is done.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Choice {
    /// Whether the passes share a launch.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub chain: bool,
    /// Whether two cubes share each row, in one pass.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub twins: bool,
    /// From signal to spectrum. With none, the general kernel does it.
    pub passes: Vec<PassChoice>,
}

/// The tile of one pass.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PassChoice {
    /// The digits of each axis in turn, the highest first. A packed pair of samples is one value.
    pub radices: Vec<usize>,
    /// The lines that a cube transforms together.
    pub columns: usize,
    /// The units in a cube.
    pub units: usize,
}

impl Choice {
    pub(super) fn of(request: &Request, shapes: &[Shape], chain: bool) -> Self {
        let pass = |shape: &Shape| PassChoice {
            radices: shape.digits.iter().map(|digit| digit.radix).collect(),
            columns: shape.columns,
            units: shape.units,
        };
        let first = shapes[0].digits.first();
        Self {
            chain,
            twins: !request.is_real() && first.is_some_and(|first| first.kept < first.radix),
            passes: shapes.iter().map(pass).collect(),
        }
    }

    /// Whether it names the general kernel.
    pub fn is_general(&self) -> bool {
        *self == Self::default()
    }

    /// Its tiles, if they compute `request` and fit the device.
    pub(crate) fn shapes(&self, request: &Request, profile: &Profile) -> Result<Vec<Shape>, Error> {
        let count = self.passes.len();
        let most = if request.lens.len() > 1 || self.twins {
            1
        } else {
            MAX_PASSES
        };
        ensure!(
            (1..=most).contains(&count),
            "it has {count} passes; it must have 1 to {most}"
        );
        if self.chain {
            let is_level = self
                .passes
                .iter()
                .all(|pass| pass.units == self.passes[0].units);
            ensure!(
                count > 1 && is_level && request.interleaving() == 1 && profile.chains.is_some(),
                "a chain needs several passes with equal `units`, no `neighbours`, and `l2_bytes` above 0"
            );
        }
        let shape = |(index, pass): (usize, &PassChoice)| {
            let site = PassSite {
                request,
                profile,
                index,
                count,
                has_twins: self.twins,
            };
            let shape = site.shape(pass)?;
            site.check(&shape)?;
            Ok(shape)
        };
        let shapes: Vec<Shape> = self
            .passes
            .iter()
            .enumerate()
            .map(shape)
            .collect::<Result<_, Error>>()?;
        let len = shapes
            .iter()
            .map(|shape| shape.len)
            .fold(1, usize::saturating_mul);
        ensure!(
            len == request.lens[0],
            "its radices make a length of {len}, and not {}",
            request.lens[0]
        );
        Ok(shapes)
    }
}

impl fmt::Display for Choice {
    /// As in a profile's file.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_inline(self, f)
    }
}

/// A pass's place in its plan.
#[derive(Clone, Copy)]
pub(super) struct PassSite<'a> {
    pub request: &'a Request,
    pub profile: &'a Profile,
    pub index: usize,
    /// The passes in the plan.
    pub count: usize,
    pub has_twins: bool,
}

impl PassSite<'_> {
    pub fn max_radix(&self) -> usize {
        LARGEST_RADIX.min(self.max_unit_values())
    }

    /// Twice what the registers hold. More would spill, and take minutes to compile.
    pub fn max_unit_values(&self) -> usize {
        2 * unit_capacity(self.request, self.profile)
    }

    /// The samples in one of the tile's values.
    pub fn packing(&self) -> usize {
        1 + usize::from(self.index == 0 && self.request.packs_pairs())
    }

    /// Whether the tile's lines lie one after the other, rather than side by side.
    pub fn is_apart(&self) -> bool {
        let walks_rows = self.count == 1
            || (self.index + 1 == self.count && self.request.order() != Order::Natural);
        walks_rows && self.request.interleaving() == 1
    }

    /// Deals the radices to the axes, of which the main one takes what the others leave.
    pub fn shape(&self, pass: &PassChoice) -> Result<Shape, Error> {
        let (request, most) = (self.request, self.max_radix());
        ensure!(
            pass.radices.len() <= 16 && pass.radices.iter().all(|radix| (2..=most).contains(radix)),
            "a pass takes up to 16 radices, each from 2 to {most}"
        );
        ensure!(
            self.count == 1 || !pass.radices.is_empty(),
            "one of its passes has no radix"
        );
        let digit = |&radix: &usize| Digit {
            axis: 0,
            radix,
            kept: radix,
        };
        let mut digits = Vec::from_iter(pass.radices.iter().map(digit));
        let mut unclaimed = digits.iter_mut().rev();
        for (axis, &len) in request.lens.iter().enumerate().skip(1).rev() {
            let (mut product, mut count) = (1, 0);
            while product < len
                && let Some(digit) = unclaimed.next()
            {
                digit.axis = axis;
                (product, count) = (product * digit.radix, count + 1);
            }
            ensure!(
                product == len && (count == 1 || !request.has_whole_axes()),
                "its radices do not make the axis of {len}"
            );
        }
        let main = unclaimed
            .map(|digit| digit.radix)
            .fold(1, usize::saturating_mul);
        if let Some(first) = digits.first_mut().filter(|first| first.axis == 0)
            && (self.has_twins || (self.index == 0 && request.halves_first_digit()))
        {
            first.kept = first.radix.div_ceil(2);
        }
        if self.has_twins {
            let suits = |&first: &usize| {
                first >= 8 && first.is_multiple_of(2) && main / first >= LEAST_TWIN_RUN
            };
            ensure!(
                request.may_have_twins()
                    && pass.columns == 1
                    && pass.radices.first().is_some_and(suits),
                "twins need a complex row out of place, one column, and an even first radix from 8 to a 64th of the row"
            );
        }
        Ok(Shape {
            len: main.saturating_mul(self.packing()),
            digits,
            columns: pass.columns,
            units: pass.units,
        })
    }

    /// Checks that one cube of the device holds the tile.
    pub fn check(&self, shape: &Shape) -> Result<(), Error> {
        let (
            limits,
            &Shape {
                columns,
                units: given,
                ..
            },
        ) = (&self.profile.limits, shape);
        ensure!(
            (1..=limits.max_units).contains(&given) && given.is_multiple_of(limits.plane_size),
            "`units` is {given}; it must be a multiple of {}, up to {}",
            limits.plane_size,
            limits.max_units,
        );
        ensure!(
            columns > 0 && (self.is_apart() || columns.is_power_of_two()),
            "`columns` is {columns}; it must be at least 1, and a power of two where lines lie side by side"
        );
        let values = shape
            .digits
            .iter()
            .map(|digit| digit.radix)
            .fold(columns, usize::saturating_mul);
        let bytes = (values >> u32::from(self.has_twins)).saturating_mul(self.request.value_bytes);
        let most = limits.shared_bytes
            - if self.count > 1 && self.profile.chains.is_some() {
                TICKET_BYTES
            } else {
                0
            };
        ensure!(
            bytes <= most,
            "a tile takes {bytes} bytes of shared memory, and the limit is {most}"
        );
        let needed = units(&shape.digits, columns, self.max_unit_values());
        ensure!(
            given >= needed,
            "`units` is {given}, and its tile needs at least {needed}"
        );
        Ok(())
    }
}
