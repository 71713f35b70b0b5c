//! The rounds and exchanges that one cube runs.

use std::fmt;

use super::{
    Distribution, Exchange, LinearForm, Order, Request,
    exchange::{Group, Padder},
    shape::Shape,
};
use crate::Profile;

/// The digit that tells a cube's lines apart. The transformed digits follow it.
pub const COLUMN: usize = 0;
/// The shared memory in which a cube of a chain keeps its ticket.
pub(crate) const TICKET_BYTES: usize = 16;

/// What a cube does between reading a signal and writing its spectrum.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tile {
    /// The lines that the cube transforms together.
    pub columns: usize,
    /// The units in the cube.
    pub units: usize,
    /// The first touches the signal and the last the spectrum.
    pub phases: Vec<Phase>,
    /// `exchanges[i]` lies between `phases[i]` and `phases[i + 1]`.
    pub exchanges: Vec<Exchange>,
    /// Where a real transform of packed pairs keeps its bins.
    pub mirror: Option<Mirror>,
}

/// What a cube does between two exchanges.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Phase {
    /// Which unit holds which values.
    pub distribution: Distribution,
    /// `None` when the phase only lines values up with global memory.
    pub round: Option<Round>,
}

/// The transform of one digit: value q of a block is multiplied by every factor's twiddle for q,
/// and the block is then transformed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Round {
    /// The values in a block.
    pub radix: usize,
    /// How many of a block's outputs go on.
    pub kept: usize,
    /// Which of the request's axes the digit belongs to.
    pub axis: usize,
    /// The length n of the digit's axis. Twiddles are powers of its root.
    pub len: usize,
    /// The digit's weight in the signal's index.
    pub stride: usize,
    /// One for each digit that earlier passes transformed, then one for this tile's.
    pub factors: Vec<Factor>,
    /// Whether one table holds the products of the factors' twiddles.
    pub merged: bool,
    /// Whether this tile's factor takes a quarter off v·`frequency`, as
    /// [`TwistedFourier`](super::Algebra::TwistedFourier) does.
    pub twisted: bool,
    /// Whether the algebra takes all of a unit's blocks as one, and their entries as one list. It
    /// can then read a weight once for the blocks that share it.
    pub joins_turns: bool,
}

/// The twiddles that some transformed digits bring to a round. When those digits read v, value q
/// takes the root to the power v·`frequency`·`stride`·q.
///
/// With [`PairMatrices`](super::Algebra::PairMatrices), v·`frequency` is instead a term of the block's position.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Factor {
    /// Where a block finds v.
    pub index: FactorIndex,
    /// v is below this.
    pub extent: usize,
    /// The weight of those digits in the bin number.
    pub frequency: usize,
    /// Where its `radix - 1` rows start in the pass's table.
    pub offset: usize,
    /// How far apart its values' entries lie in a row: 1, unless it shares the rows.
    pub weight: usize,
}

impl Round {
    /// The factors that share each table. A term's entry is the sum of its factors'.
    pub fn terms(&self) -> Vec<&[Factor]> {
        match self.merged {
            true => vec![&self.factors],
            false => self.factors.chunks(1).collect(),
        }
    }
}

impl Factor {
    /// With no place in a table yet.
    pub(super) fn new(index: FactorIndex, extent: usize, frequency: usize) -> Self {
        Self {
            index,
            extent,
            frequency,
            offset: 0,
            weight: 1,
        }
    }

    /// The entries in each row of a term.
    pub fn row_len(term: &[Self]) -> usize {
        term.iter().map(|factor| factor.extent).product()
    }
}

/// Where a block finds a [`Factor`]'s v.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FactorIndex {
    /// In this outer digit of its line.
    Outer(usize),
    /// In its own digits.
    Tile(LinearForm),
    /// In its row's coordinate along this batch axis.
    Row(usize),
}

/// An exchange from the last round to the last phase that is dense along each axis, so that a unit
/// can find bin n - k in shared memory when it holds bin k.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mirror {
    /// The addresses.
    pub exchange: Exchange,
    /// How far apart columns lie.
    pub column_stride: usize,
    /// How far apart bins lie along each axis.
    pub axis_strides: Vec<usize>,
}

/// What [`Tile::new`] needs to know of its pass.
pub(super) struct Blueprint<'a> {
    pub request: &'a Request,
    pub profile: &'a Profile,
    pub shape: &'a Shape,
    /// One for each of the shape's digits.
    pub rounds: Vec<Round>,
    /// How far apart each digit's values lie in the signal's memory.
    pub signal_strides: LinearForm,
    /// The same for the spectrum, if it reaches memory.
    pub spectrum_strides: LinearForm,
    /// The bytes that one access to the signal moves.
    pub signal_bytes: usize,
    /// The same for the spectrum.
    pub spectrum_bytes: usize,
    pub stores_spectrum: bool,
    /// For packed pairs: the bin along each axis.
    pub mirrored_bins: Option<&'a [LinearForm]>,
}

impl Tile {
    pub(super) fn new(blueprint: &Blueprint) -> Self {
        let (phases, extents) = blueprint.phases();
        let exchanges = std::iter::zip(phases.windows(2), extents)
            .map(|(pair, extents)| {
                let alone = |(digit, &extent): (usize, &usize)| Group {
                    digits: vec![(digit, 1)],
                    extent,
                };
                let groups: Vec<_> = extents.iter().enumerate().map(alone).collect();
                blueprint.padder(&pair[0], &pair[1]).exchange(&groups)
            })
            .collect();
        let mut tile = Self {
            columns: blueprint.shape.columns,
            units: blueprint.shape.units,
            phases,
            exchanges,
            mirror: None,
        };
        let ends = (&tile.phases[tile.last_round()], &tile.phases[tile.last()]);
        tile.mirror = blueprint
            .mirrored_bins
            .map(|bins| blueprint.mirror(bins, ends.0, ends.1));
        tile
    }

    /// The phase that touches the spectrum.
    pub fn last(&self) -> usize {
        self.phases.len() - 1
    }

    /// The first phase that holds the finished spectrum.
    pub fn last_round(&self) -> usize {
        let last = self.phases.iter().rposition(|phase| phase.round.is_some());
        last.unwrap_or(0)
    }

    /// The rounds, in running order.
    pub fn rounds(&self) -> impl Iterator<Item = &Round> {
        self.phases.iter().filter_map(|phase| phase.round.as_ref())
    }

    /// The values that the tile keeps in shared memory; at least one, as an array needs.
    pub fn shared_len(&self) -> usize {
        let mirror = self.mirror.iter().map(|mirror| &mirror.exchange);
        let lens = self.exchanges.iter().chain(mirror).map(|each| each.len);
        lens.max().unwrap_or(1)
    }
}

impl Phase {
    /// The values in a block before the round.
    pub fn signal_len(&self) -> usize {
        self.round.as_ref().map_or(1, |round| round.radix)
    }

    /// The values in a block after the round.
    pub fn spectrum_len(&self) -> usize {
        self.round.as_ref().map_or(1, |round| round.kept)
    }
}

impl Blueprint<'_> {
    /// The phases, and every digit's extent after each.
    fn phases(&self) -> (Vec<Phase>, Vec<Vec<usize>>) {
        let radices = self.shape.digits.iter().map(|digit| digit.radix);
        let mut extents: Vec<usize> = std::iter::once(self.shape.columns).chain(radices).collect();
        let before = extents.clone();

        let mut order: Vec<usize> = (1..extents.len()).collect();
        if let [_, .., lowest_but_one, lowest] = &mut order[..]
            && self.request.order() == Order::InPlaceCommuting
            && self.request.lens.len() == 1
        {
            // The lowest digit is then spread over the units at both ends, so accesses coalesce.
            std::mem::swap(lowest_but_one, lowest);
        }

        let (mut phases, mut history) = (Vec::new(), Vec::new());
        for (index, &digit) in order.iter().enumerate() {
            let strides = match index > 0 && index + 1 == order.len() {
                true => &self.spectrum_strides,
                false => &self.signal_strides,
            };
            let round = self.rounds[digit - 1].clone();
            extents[digit] = round.kept;
            phases.push(Phase {
                distribution: self.distribution(Some(digit), &extents, strides),
                round: Some(round),
            });
            history.push(extents.clone());
        }

        if let Some(phase) = self.transit(
            phases.first(),
            &before,
            &self.signal_strides,
            self.signal_bytes,
        ) {
            phases.insert(0, phase);
            history.insert(0, before);
        }
        if self.stores_spectrum {
            phases.extend(self.transit(
                phases.last(),
                &extents,
                &self.spectrum_strides,
                self.spectrum_bytes,
            ));
        }
        (phases, history)
    }

    fn distribution(
        &self,
        held: Option<usize>,
        extents: &[usize],
        strides: &LinearForm,
    ) -> Distribution {
        let mut spread: Vec<_> = extents.iter().copied().enumerate().collect();
        spread.retain(|&(digit, _)| Some(digit) != held);
        spread.sort_by_key(|&(digit, _)| strides[digit]);
        Distribution::new(held, spread, self.shape.units)
    }

    /// A phase in memory order, unless `beside` already touches most of a cache line at once.
    fn transit(
        &self,
        beside: Option<&Phase>,
        extents: &[usize],
        strides: &LinearForm,
        bytes: usize,
    ) -> Option<Phase> {
        let distribution = self.distribution(None, extents, strides);
        let wanted =
            (self.profile.geometry.line_bytes * 3 / 4 / bytes).min(distribution.run(strides));
        let needed = beside.is_none_or(|phase| phase.distribution.run(strides) < wanted);
        needed.then_some(Phase {
            distribution,
            round: None,
        })
    }

    fn padder<'a>(&self, from: &'a Phase, to: &'a Phase) -> Padder<'a> {
        let reserved = self.request.chain_units().map_or(0, |_| TICKET_BYTES);
        Padder {
            distributions: [&from.distribution, &to.distribution],
            digits: self.shape.digits.len() + 1,
            banks: self.profile.geometry.banks_bytes / self.request.value_bytes,
            budget: (self.profile.limits.shared_bytes - reserved) / self.request.value_bytes,
        }
    }

    fn mirror(&self, bins: &[LinearForm], from: &Phase, to: &Phase) -> Mirror {
        let axis_group = |bin: &LinearForm| {
            let mut digits: Vec<_> = bin.iter().copied().enumerate().collect();
            digits.retain(|&(_, weight)| weight > 0);
            let radix = |&(digit, _): &(usize, usize)| self.shape.digits[digit - 1].radix;
            let extent = digits.iter().map(radix).product();
            Group { digits, extent }
        };
        let mut groups: Vec<Group> = bins.iter().map(axis_group).collect();
        groups.push(Group {
            digits: vec![(COLUMN, 1)],
            extent: self.shape.columns,
        });
        let exchange = self.padder(from, to).exchange(&groups);
        let stride = |bin: &LinearForm| {
            let lowest = bin.iter().position(|&weight| weight == 1);
            lowest.map_or(0, |digit| exchange.addresses[digit])
        };
        Mirror {
            column_stride: exchange.addresses[COLUMN],
            axis_strides: bins.iter().map(stride).collect(),
            exchange,
        }
    }
}

impl fmt::Display for Tile {
    /// For example `radices 16·16, 8 columns`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let radices = Vec::from_iter(self.rounds().map(|round| round.radix.to_string()));
        match radices.is_empty() {
            true => write!(f, "no rounds")?,
            false => write!(f, "radices {}", radices.join("·"))?,
        }
        match self.columns {
            1 => Ok(()),
            columns => write!(f, ", {columns} columns"),
        }
    }
}
