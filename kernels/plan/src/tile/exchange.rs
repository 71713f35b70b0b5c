//! Addresses in shared memory, padded against bank conflicts.

use super::{Distribution, LinearForm};

/// Conflicts are counted over this many waves of units, which shows their pattern.
pub(super) const SAMPLED_WAVES: usize = 4;

/// Where each value of a tile waits in shared memory between two distributions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Exchange {
    /// The address of a value, from its digits.
    pub addresses: LinearForm,
    /// The values that the addresses span.
    pub len: usize,
}

/// Digits that stay dense among themselves. Padding goes between groups.
#[derive(Clone, Debug)]
pub(super) struct Group {
    /// Each digit with its weight inside the group.
    pub digits: Vec<(usize, usize)>,
    pub extent: usize,
}

pub(super) struct Padder<'a> {
    pub distributions: [&'a Distribution; 2],
    pub digits: usize,
    /// The values that shared memory serves at once, to a wave of as many units.
    pub banks: usize,
    /// The most values that shared memory holds.
    pub budget: usize,
}

impl Padder<'_> {
    /// The best exchange that lays `groups` out in the order of either distribution's units.
    pub fn exchange(&self, groups: &[Group]) -> Exchange {
        let in_order_of = |distribution: &Distribution| {
            let rank = |&(digit, _): &(usize, usize)| {
                let spread = distribution
                    .spread
                    .iter()
                    .position(|&(other, _)| other == digit);
                spread.unwrap_or(usize::MAX)
            };
            let mut groups = groups.to_vec();
            groups.retain(|group| group.extent > 1);
            groups.sort_by_key(|group| group.digits.iter().map(rank).min());
            self.pad(&groups)
        };
        let [first, second] = self.distributions.map(in_order_of);
        std::cmp::min_by_key(first, second, |exchange| {
            (self.conflicts(&exchange.addresses), exchange.len)
        })
    }

    /// Gives each group in turn the least padding with the fewest conflicts.
    fn pad(&self, groups: &[Group]) -> Exchange {
        let mut addresses = vec![0; self.digits];
        let mut len = 1;
        for (index, group) in groups.iter().enumerate() {
            let copies: usize = groups[index..].iter().map(|group| group.extent).product();
            let widest = (len + (len / 4).min(self.banks - 1)).min(self.budget / copies);
            let with_stride = |stride: usize| {
                let mut addresses = addresses.clone();
                for &(digit, weight) in &group.digits {
                    addresses[digit] = weight * stride;
                }
                addresses
            };
            let stride = (len..=widest)
                .min_by_key(|&stride| self.conflicts(&with_stride(stride)))
                .unwrap_or(len);
            addresses = with_stride(stride);
            len = stride * group.extent;
        }
        Exchange { addresses, len }
    }

    /// The accesses that both distributions must repeat. Units that share an address cost nothing, so
    /// digits that have no weight yet do not count.
    pub fn conflicts(&self, addresses: &LinearForm) -> usize {
        let banks = self.banks;
        let mut extra = 0;
        for distribution in self.distributions {
            let terms = distribution.terms(addresses);
            let address = |block: usize| -> usize { terms.iter().map(|term| term.at(block)).sum() };
            let sampled = distribution.blocks().min(SAMPLED_WAVES * banks);
            for first in (0..sampled).step_by(banks) {
                let mut wave: Vec<usize> =
                    (first..sampled.min(first + banks)).map(address).collect();
                wave.sort_unstable();
                wave.dedup();
                let mut hits = vec![0; banks];
                wave.iter().for_each(|address| hits[address % banks] += 1);
                extra += hits.iter().max().map_or(0, |most| most - 1);
            }
        }
        extra
    }
}
