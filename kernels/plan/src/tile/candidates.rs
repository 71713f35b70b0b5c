//! The choices that a tuner tries for one transform.
//!
//! There are far too many to compile. So a tuner changes one [`Aspect`] of the best choice at a time,
//! and a rough model of a tile's cost picks a dozen ways to change it.

use std::ops::Range;

use super::choice::{LARGEST_RADIX, PassSite};
use super::estimate::Target;
use super::radices::factorings;
use super::{Choice, Launches, PassChoice, Request, SignalMemory};
use crate::Profile;
use crate::recipe::Decision;

/// The part of a choice that candidates change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    /// The split into passes, and with it chains, twins and the general kernel.
    Split,
    /// The radices of the pass with this index.
    Radices(usize),
    /// The order of those radices.
    Order(usize),
    /// Its columns and its units.
    Size(usize),
    /// The units of all passes of a chain.
    ChainSize,
}

/// Makes candidates for the transform that a recipe decided on.
pub struct Candidates<'a> {
    request: Request,
    profile: &'a Profile,
}

impl Aspect {
    /// What is left to change in `choice` once its split is settled, in the order to try it.
    pub fn within(choice: &Choice) -> Vec<Self> {
        let passes = (0..choice.passes.len())
            .flat_map(|index| [Self::Radices(index), Self::Size(index), Self::Order(index)]);
        choice
            .chain
            .then_some(Self::ChainSize)
            .into_iter()
            .chain(passes)
            .collect()
    }
}

impl<'a> Candidates<'a> {
    /// For a `decision` that was made under `profile`.
    pub fn new(decision: &Decision, profile: &'a Profile) -> Self {
        let request = Request {
            launches: if decision.may_chain {
                Launches::MayChain
            } else {
                Launches::Separate
            },
            signal_memory: if decision.may_have_twins {
                SignalMemory::Preserved
            } else {
                SignalMemory::Unknown
            },
            ..decision.subject.request()
        };
        Self { request, profile }
    }

    /// The choices that differ from `best` in `aspect`. Each is valid in a profile's entry.
    pub fn around(&self, best: &Choice, aspect: Aspect) -> Vec<Choice> {
        let choices = match aspect {
            Aspect::Split => self.splits(),
            Aspect::Radices(index) => with_each(best, index, self.other_radices(best, index)),
            Aspect::Order(index) => with_each(best, index, self.other_orders(best, index)),
            Aspect::Size(index) => with_each(best, index, self.other_sizes(best, index)),
            Aspect::ChainSize => self.other_chains(best),
        };
        let mut distinct = Vec::new();
        for choice in choices {
            let is_valid =
                choice.is_general() || choice.shapes(&self.request, self.profile).is_ok();
            if is_valid && choice != *best && !distinct.contains(&choice) {
                distinct.push(choice);
            }
        }
        distinct
    }

    /// A few rows leave most of a GPU idle, and gain from small tiles with few values in each unit.
    fn has_few_rows(&self) -> bool {
        self.request.max_rows.is_some()
    }

    fn site(&self, index: usize, count: usize, has_twins: bool) -> PassSite<'_> {
        PassSite {
            request: &self.request,
            profile: self.profile,
            index,
            count,
            has_twins,
        }
    }

    fn splits(&self) -> Vec<Choice> {
        let mut choices = Vec::from_iter(self.has_few_rows().then(Choice::default));
        let (len, is_one_axis) = (self.request.lens[0], self.request.lens.len() == 1);
        let targets: &[(usize, usize)] = match self.has_few_rows() {
            true => &[(256, 4), (512, 8), (2048, 16)],
            false if len < 512 => &[(512, 16), (1024, 32), (4096, 16)],
            false if !len.is_power_of_two() && len < 1 << 15 => {
                &[(4096, 16), (8192, 32), (2048, LARGEST_RADIX)]
            }
            false => &[(4096, 16), (8192, 32)],
        };
        let capacity = self.request.capacity(self.profile);
        for &(tile_values, unit_values) in targets {
            let target = Target {
                tile_values,
                unit_values,
                units: None,
            };
            for twins in [false, true]
                .into_iter()
                .filter(|&twins| !twins || 2 * len > capacity)
            {
                let tiles = self
                    .site(0, 1, twins)
                    .tiles(len, target)
                    .into_iter()
                    .take(2);
                choices.extend(tiles.map(|tile| Choice {
                    twins,
                    chain: false,
                    passes: vec![tile],
                }));
            }
            let is_long = match self.has_few_rows() {
                true => len >= 2048,
                false => 2 * len * self.request.interleaving().min(8) > capacity,
            };
            // A third pass is worth trying only where two would need large tiles.
            let counts = (2..=4).filter(|&count| count == 2 || len.ilog2() > 10 * (count - 1));
            for count in counts.filter(|_| is_long && is_one_axis) {
                for lens in even_splits(len, count).into_iter().take(3) {
                    choices.extend(self.with_lens(&lens, target));
                    if self.request.suits_a_chain(self.profile) && !self.has_few_rows() {
                        choices.extend(self.with_lens(
                            &lens,
                            Target {
                                units: Some(256),
                                ..target
                            },
                        ));
                    }
                }
            }
        }
        choices
    }

    fn with_lens(&self, lens: &[usize], target: Target) -> Option<Choice> {
        let pass = |(index, &len)| {
            self.site(index, lens.len(), false)
                .tiles(len, target)
                .into_iter()
                .next()
        };
        Some(Choice {
            chain: target.units.is_some(),
            twins: false,
            passes: lens.iter().enumerate().map(pass).collect::<Option<_>>()?,
        })
    }

    /// The site of a pass of `best`, its length, and its own size.
    fn pass_of(&self, best: &Choice, index: usize) -> Option<(PassSite<'_>, usize, Target)> {
        let (site, pass) = (
            self.site(index, best.passes.len(), best.twins),
            best.passes.get(index)?,
        );
        let tile_values = site.values(pass);
        let target = Target {
            tile_values,
            unit_values: tile_values.div_ceil(pass.units),
            units: best.chain.then_some(pass.units),
        };
        Some((site, site.shape(pass).ok()?.len, target))
    }

    fn other_radices(&self, best: &Choice, index: usize) -> Vec<PassChoice> {
        let Some((site, len, target)) = self.pass_of(best, index) else {
            return Vec::new();
        };
        let tiles = site
            .tiles(len, target)
            .into_iter()
            .take(if best.passes.len() == 1 { 6 } else { 3 });
        let both_ways = |tile: PassChoice| {
            let mut rising = tile.clone();
            rising.radices[movable(site, &tile)].reverse();
            [tile, rising]
        };
        tiles.flat_map(both_ways).collect()
    }

    /// Each radix in turn goes to the front and to the back, where it meets global memory.
    fn other_orders(&self, best: &Choice, index: usize) -> Vec<PassChoice> {
        let Some((site, ..)) = self.pass_of(best, index) else {
            return Vec::new();
        };
        let (tile, main) = (&best.passes[index], movable(site, &best.passes[index]));
        let to_the_ends = |place: usize| {
            let (mut front, mut back) = (tile.clone(), tile.clone());
            front.radices[main.start..=place].rotate_right(1);
            back.radices[place..main.end].rotate_left(1);
            [front, back]
        };
        main.clone().flat_map(to_the_ends).collect()
    }

    fn other_sizes(&self, best: &Choice, index: usize) -> Vec<PassChoice> {
        let Some((site, _, own)) = self.pass_of(best, index) else {
            return Vec::new();
        };
        let values: &[usize] = if self.has_few_rows() {
            &[4, 8, 16]
        } else {
            &[8, 16, 32]
        };
        let targets = [1, 2, 4, 8, 16].into_iter().flat_map(|quarters| {
            values.iter().map(move |&unit_values| Target {
                tile_values: (own.tile_values * quarters).div_ceil(4),
                unit_values,
                ..own
            })
        });
        let radices = &best.passes[index].radices;
        targets
            .filter_map(|target| Some(site.sized(radices, target)?.1))
            .collect()
    }

    fn other_chains(&self, best: &Choice) -> Vec<Choice> {
        let sizes = [64, 128, 256, 512, 1024]
            .into_iter()
            .flat_map(|units| [(units, 16), (units, 32)]);
        let resized = |(units, unit_values): (usize, usize)| {
            let target = Target {
                tile_values: units * unit_values,
                unit_values,
                units: Some(units),
            };
            let pass = |(index, pass): (usize, &PassChoice)| {
                Some(
                    self.site(index, best.passes.len(), false)
                        .sized(&pass.radices, target)?
                        .1,
                )
            };
            let passes = best
                .passes
                .iter()
                .enumerate()
                .map(pass)
                .collect::<Option<_>>()?;
            Some(Choice {
                passes,
                ..best.clone()
            })
        };
        sizes.filter_map(resized).collect()
    }
}

/// The radices that may change places: those of the main axis, but for a twin's first.
fn movable(site: PassSite, tile: &PassChoice) -> Range<usize> {
    let digits = site.shape(tile).map_or(Vec::new(), |shape| shape.digits);
    usize::from(site.has_twins)..digits.iter().filter(|digit| digit.axis == 0).count()
}

fn with_each(best: &Choice, index: usize, passes: Vec<PassChoice>) -> Vec<Choice> {
    let with = |pass| {
        let mut choice = best.clone();
        choice.passes[index] = pass;
        choice
    };
    passes.into_iter().map(with).collect()
}

/// The ways to write `len` as `count` lengths of passes, the most even first.
fn even_splits(len: usize, count: u32) -> Vec<Vec<usize>> {
    let longest = 4 * (len as f64).powf(1.0 / f64::from(count)) as usize;
    let falling = factorings(len, count, longest);
    let mut splits =
        Vec::from_iter(falling.flat_map(|lens| [lens.iter().rev().copied().collect(), lens]));
    splits.dedup();
    splits
}
