//! The order in which the cubes of one launch run several passes.
//!
//! The batch is cut into **groups** of items that depend on no other. One **cycle** of the schedule
//! runs the first pass on one group, the second on the group `lag` before it, and so on. What a pass
//! wrote is then still in the L2 cache when the next one reads it.

use crate::profile::ChainRules;

/// Which group each pass works on in a cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Schedule {
    /// The number of groups.
    pub groups: usize,
    /// The items in a group. The last group may have fewer.
    pub group_items: usize,
    /// The cycles between two passes on one group.
    pub lag: usize,
    /// Scratch memory holds this many groups. It is used again while it is still in the cache, so
    /// it need never reach the device's memory.
    pub ring: usize,
}

impl Schedule {
    /// For `items` ≥ 1 of `item_bytes` each between passes.
    pub(crate) fn new(rules: &ChainRules, items: usize, item_bytes: usize, passes: usize) -> Self {
        let group_items = (rules.group_bytes / item_bytes).clamp(1, items);
        let (groups, group_bytes) = (items.div_ceil(group_items), group_items * item_bytes);
        let cycle_bytes = passes * group_bytes;
        let lag = (rules.lag_bytes + cycle_bytes / 2) / cycle_bytes;
        let lag = lag.max(1).min(groups - 1);
        // A cube may wait only for earlier cycles, so the ring is longer than a group's lifetime.
        let spare = rules.spare_bytes.div_ceil(group_bytes).max(1);
        Self {
            groups,
            group_items,
            lag,
            ring: ((passes - 1) * lag + spare).min(groups),
        }
    }

    /// The cycles that so many `passes` take.
    pub fn cycles(&self, passes: usize) -> usize {
        self.groups + (passes - 1) * self.lag
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::{ChainRules, Schedule};

    /// A cube that waited for a later cycle could wait for ever.
    #[rstest]
    fn a_group_takes_over_scratch_only_from_an_earlier_cycle(
        #[values(1, 2, 3, 31, 1000, 1 << 20)] items: usize,
        #[values(8, 40_000, 1 << 18, 3 << 20, 8 << 20)] item_bytes: usize,
        #[values(2, 3, 5)] passes: usize,
    ) {
        let rules = ChainRules::for_l2(50 << 20);
        let schedule = Schedule::new(&rules, items, item_bytes, passes);
        let Schedule {
            groups,
            group_items,
            lag,
            ring,
        } = schedule;
        assert!(((groups - 1) * group_items..groups * group_items).contains(&(items - 1)));
        let last_pass_of = |group| group + (passes - 1) * lag;
        assert_eq!(last_pass_of(groups - 1) + 1, schedule.cycles(passes));
        assert!((ring..groups).all(|group| last_pass_of(group - ring) < group));
        assert!(ring * group_items * item_bytes <= 40 << 20, "{schedule:?}");
    }
}
