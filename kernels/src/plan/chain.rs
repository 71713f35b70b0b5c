//! The order in which the cubes of one launch run several passes.
//!
//! The batch is cut into **groups** of items that depend on no other. A **round** of the schedule
//! runs the first pass on one group, the second on the group `lag` before it, and so on. What a pass
//! wrote is then still in the L2 cache when the next one reads it.

/// The largest item that stays in the cache from one pass to the next.
pub const MAX_ITEM_BYTES: usize = 8 << 20;
/// The same for passes that go there and back. They compute more, and so gain less from the cache.
pub(super) const MAX_TURNING_ITEM_BYTES: usize = 3 << 19;
/// Smaller items share their counters.
const GROUP_BYTES: usize = 256 << 10;
/// What all passes work through while a group waits for its next one. With less, cubes wait for
/// each other, and with more the group leaves the cache.
const LAG_BYTES: usize = 15 << 20;
/// The part of the ring that no group needs, so that its writers rarely wait for its readers.
const SPARE_BYTES: usize = 4 << 20;

/// Which group each pass works on in a round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Schedule {
    pub groups: usize,
    /// The last group may have fewer.
    pub group_items: usize,
    pub lag: usize,
    /// Scratch memory holds this many groups. Used again while still in the cache, it need never
    /// reach the device's memory.
    pub ring: usize,
}

impl Schedule {
    /// For `items` ≥ 1 of `item_bytes` each between passes.
    pub fn new(items: usize, item_bytes: usize, passes: usize) -> Self {
        let group_items = (GROUP_BYTES / item_bytes).clamp(1, items);
        let (groups, group_bytes) = (items.div_ceil(group_items), group_items * item_bytes);
        let round_bytes = passes * group_bytes;
        let lag = (LAG_BYTES + round_bytes / 2) / round_bytes;
        let lag = lag.max(1).min(groups - 1);
        // A cube may wait only for earlier rounds, so the ring is longer than a group's lifetime.
        let spare = SPARE_BYTES.div_ceil(group_bytes);
        Self {
            groups,
            group_items,
            lag,
            ring: ((passes - 1) * lag + spare).min(groups),
        }
    }

    pub fn rounds(&self, passes: usize) -> usize {
        self.groups + (passes - 1) * self.lag
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::{MAX_ITEM_BYTES, Schedule};

    /// A cube that waited for a later round could wait for ever.
    #[rstest]
    fn a_group_takes_over_scratch_only_from_an_earlier_round(
        #[values(1, 2, 3, 31, 1000, 1 << 20)] items: usize,
        #[values(8, 40_000, 1 << 18, 3 << 20, MAX_ITEM_BYTES)] item_bytes: usize,
        #[values(2, 3, 5)] passes: usize,
    ) {
        let schedule = Schedule::new(items, item_bytes, passes);
        let Schedule {
            groups,
            group_items,
            lag,
            ring,
        } = schedule;
        assert!(((groups - 1) * group_items..groups * group_items).contains(&(items - 1)));
        let last_pass_of = |group| group + (passes - 1) * lag;
        assert_eq!(last_pass_of(groups - 1) + 1, schedule.rounds(passes));
        assert!((ring..groups).all(|group| last_pass_of(group - ring) < group));
        assert!(ring * group_items * item_bytes <= 40 << 20, "{schedule:?}");
    }
}
