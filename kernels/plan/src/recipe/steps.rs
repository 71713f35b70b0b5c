//! The kernel that runs passes: one by itself, or several as a chain.

use std::fmt;
use std::sync::Arc;

use super::{Accesses, Binding, BufferId, Grid, Kernel, Schedule};
use crate::Element;
use crate::tile::{Pass, TICKET_BYTES};

/// What a pass loads, computes and stores, for one algebra. It prints as what it computes.
pub trait Work: fmt::Display {
    /// The size of a value in shared memory.
    fn value_bytes(&self) -> usize;

    /// The layers of the grid.
    fn layers(&self) -> usize {
        1
    }

    /// Lists every use of memory by `pass` in a batch of these extents.
    fn list_accesses(&self, accesses: &mut Accesses, pass: &Pass, rows: &[usize]);
}

/// A pass, with its batch, its loads and its stores.
#[derive(Clone, Debug)]
pub struct Step<W> {
    /// The pass.
    pub pass: Arc<Pass>,
    /// The extent of each batch axis, the fastest first.
    pub rows: Vec<usize>,
    /// The loads, the arithmetic and the stores.
    pub work: W,
}

impl<W> Step<W> {
    /// The lines of the whole batch.
    pub fn lines(&self) -> usize {
        self.pass.lines(&self.rows)
    }
}

/// How the steps of one launch take turns, so that partial results stay in the L2 cache.
#[derive(Clone, Copy, Debug)]
pub struct Chain {
    /// The order of the work.
    pub schedule: Schedule,
    /// The parts of the batch that depend on no other. Each has the same number of a step's lines.
    pub items: usize,
    /// Zeros, in which cubes draw their tickets and count the finished ones.
    pub counters: BufferId,
    /// Whether the groups take turns in scratch memory.
    pub has_ring: bool,
}

impl Chain {
    /// The counters of one group, of which each step has one. They fill a sector. As many come
    /// before the first group's, and the first of those counts the tickets.
    pub const GROUP_COUNTERS: usize = 8;

    /// The number of counters that `schedule` takes.
    pub(crate) fn counter_count(schedule: &Schedule) -> usize {
        (schedule.groups + 1) * Self::GROUP_COUNTERS
    }

    /// The buffer of counters and its type.
    pub fn counters_binding(&self) -> Binding {
        Binding::new(self.counters, Element::U32, 1)
    }

    /// The lines that `step` has in a whole group, and the cubes that they take.
    pub fn share<W>(&self, step: &Step<W>) -> (usize, usize) {
        let lines = step.lines() / self.items * self.schedule.group_items;
        (lines, lines.div_ceil(step.pass.tile.columns))
    }

    /// Whether a ring of `ring_len` holds just what the schedule keeps of an array of `len`.
    fn suits_ring(&self, ring_len: usize, len: u128) -> bool {
        let kept_items = self
            .items
            .min(self.schedule.ring * self.schedule.group_items);
        let (items, ring_len) = (self.items as u128, ring_len as u128);
        self.has_ring && len.saturating_mul(kept_items as u128) == ring_len * items
    }
}

/// One step, or a chain of several.
#[derive(Clone, Debug)]
pub struct Steps<W> {
    /// In running order.
    pub steps: Vec<Step<W>>,
    /// `None` for one step.
    pub chain: Option<Chain>,
}

impl<W> Steps<W> {
    /// Whether the steps can share a kernel. A step that a wrong chain left out would go unnoticed.
    fn are_consistent(&self) -> bool {
        let units = self.steps[0].pass.tile.units;
        let Some(chain) = &self.chain else {
            return self.steps.len() == 1;
        };
        let suits = |step: &Step<W>| {
            step.pass.tile.units == units && step.lines().is_multiple_of(chain.items)
        };
        self.steps.len() <= Chain::GROUP_COUNTERS && self.steps.iter().all(suits)
    }
}

impl<W: Work> Kernel for Steps<W> {
    /// It has no cubes if the steps cannot share a kernel.
    fn grid(&self) -> Grid {
        let (first, steps) = (&self.steps[0], self.steps.iter());
        let cubes = match &self.chain {
            _ if !self.are_consistent() => 0,
            None => first.lines().div_ceil(first.pass.tile.columns),
            Some(chain) => {
                let period: usize = steps.clone().map(|step| chain.share(step).1).sum();
                chain.schedule.cycles(self.steps.len()) * period
            }
        };
        let shared_lens = steps.clone().map(|step| step.pass.tile.shared_len());
        let ticket_bytes = self.chain.map_or(0, |_| TICKET_BYTES);
        Grid {
            cubes,
            layers: first.work.layers(),
            units: [first.pass.tile.units, 1],
            shared_bytes: shared_lens.fold(0, usize::max) * first.work.value_bytes() + ticket_bytes,
            lines: steps.map(Step::lines).fold(0, usize::max),
            outputs: 0,
        }
    }

    fn list_accesses(&self, accesses: &mut Accesses) {
        for step in &self.steps {
            step.work.list_accesses(accesses, &step.pass, &step.rows);
        }
        for access in &mut accesses.0 {
            if let Some(ring_len) = access.ring_len {
                let is_kept = |chain: Chain| chain.suits_ring(ring_len, access.end);
                access.end = match self.chain.is_some_and(is_kept) {
                    true => ring_len as u128,
                    false => u128::MAX,
                };
            }
        }
        if let Some(chain) = &self.chain {
            let count = Chain::counter_count(&chain.schedule);
            accesses.prefix(chain.counters_binding(), count, true);
        }
    }

    fn shares_bindings(&self) -> bool {
        true
    }
}

impl<W: Work> fmt::Display for Steps<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |step: &Step<W>| format!("{} ({})", step.work, step.pass.tile);
        let steps = Vec::from_iter(self.steps.iter().map(describe)).join(", then ");
        match self.chain {
            Some(_) => write!(f, "a chain of {steps}"),
            None => f.write_str(&steps),
        }
    }
}
