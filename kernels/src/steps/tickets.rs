//! How the cubes of a chain find their work, and wait for each other.
//!
//! A cube's position in the grid says nothing of when it runs, so each draws a **ticket** as it
//! starts, and tickets are dealt in the order of the [`Schedule`](butterfly_plan::recipe::Schedule). A cube
//! waits only for earlier tickets. The earliest unfinished one is then running and waits for nobody,
//! however few cubes the device holds and whatever other streams do, so every wait ends.
//!
//! CubeCL's atomics are relaxed, and its only fence is `sync_storage`, which is also a barrier. So
//! every unit of a cube reaches each of them: only the ticket, which they share, decides a branch
//! around one. A fence before a counter is raised releases, and a fence after it is read acquires.

#![allow(dead_code, reason = "a hand-built kernel calls only the expansions")]

use std::sync::Arc;

use butterfly_plan::recipe::Chain;
use butterfly_plan::tile::Pass;
use cubecl::prelude::*;

use super::{Step, StepExpand};
use crate::tile::{Algebra, Batch, Place, Staging};

const GROUP_COUNTERS: usize = Chain::GROUP_COUNTERS;

/// The device's side of a [`Schedule`](butterfly_plan::recipe::Schedule).
#[derive(CubeType, CubeLaunch)]
pub struct Tickets {
    /// All zero at the start.
    pub counters: Box<[Atomic<u32>]>,
    /// The tickets of one cycle.
    pub period: u32,
    pub groups: u32,
    pub lag: u32,
    pub ring: u32,
    pub shares: Sequence<Share>,
    /// Whether groups take turns in scratch memory.
    #[cube(comptime)]
    pub has_ring: bool,
}

/// One step's part of a cycle.
#[derive(CubeType, CubeLaunch)]
pub struct Share {
    pub first_ticket: u32,
    pub cubes: u32,
    /// The lines of a whole group.
    pub lines: u32,
}

#[derive(CubeType)]
pub struct Ticket {
    cycle: u32,
    /// Its place in the cycle.
    index: u32,
}

#[cube]
impl Tickets {
    pub fn draw(&self) -> Ticket {
        let mut drawn = Shared::<[u32]>::new_slice(2usize);
        if UNIT_POS_X == 0 {
            let number = self.counters[0].fetch_add(1u32);
            drawn[0] = number / self.period;
            drawn[1] = number % self.period;
        }
        sync_cube();
        // The broadcast tells the compiler that all units agree, which saves each of them registers.
        Ticket {
            cycle: plane_broadcast(drawn[0], 0u32),
            index: plane_broadcast(drawn[1], 0u32),
        }
    }

    /// How many cubes have finished a step of `group`. Only the first unit asks.
    fn finished(&self, group: u32, #[comptime] step: usize) -> u32 {
        let mut finished = 0u32;
        if UNIT_POS_X == 0 {
            finished = self.counters[counter(group, step)].load();
        }
        finished
    }

    /// Waits until every cube has finished a step of `group`, of which `seen` are known to have. No
    /// later access moves above this, or is served by an older line of L1.
    fn acquire(&self, group: u32, #[comptime] step: usize, seen: u32) {
        if UNIT_POS_X == 0 {
            let mut finished = seen;
            while finished < self.shares.index(step).cubes {
                finished = self.counters[counter(group, step)].load();
            }
        }
        sync_storage();
    }

    /// Counts this cube as finished, once every unit's earlier accesses are complete for the whole device.
    fn release(&self, group: u32, #[comptime] step: usize) {
        sync_storage();
        if UNIT_POS_X == 0 {
            self.counters[counter(group, step)].fetch_add(1u32);
        }
    }
}

#[cube]
fn counter(group: u32, #[comptime] step: usize) -> usize {
    (group as usize + 1) * GROUP_COUNTERS + step
}

/// Runs step number `index` of the chain, if `ticket` is for it.
#[cube]
#[allow(
    clippy::collapsible_if,
    reason = "one condition is settled before the kernel runs"
)]
pub fn take_turn<A: Algebra, O: CubeType, S: Step<A, O>>(
    step: &S,
    sink: &mut O,
    staging: &Staging<A>,
    whole: &Batch,
    tickets: &Tickets,
    ticket: &Ticket,
    #[comptime] index: usize,
    #[comptime] pass: Arc<Pass>,
) {
    let share = tickets.shares.index(index);
    let steps = tickets.shares.len().comptime();
    let last = comptime![steps - 1];
    // Below zero these wrap, and fail the test.
    let cube = ticket.index - share.first_ticket;
    let group = ticket.cycle - tickets.lag * index as u32;
    if cube < share.cubes && group < tickets.groups {
        let first_line = group * share.lines;
        let batch = Batch {
            first: ComptimeOption::new_None(),
            place: ComptimeOption::new_Some(Place {
                first_line: first_line + cube * comptime![pass.tile.columns as u32],
                lap: group / tickets.ring,
            }),
            lines: min(whole.lines, first_line + share.lines),
            extents: whole.extents.clone(),
        };
        if comptime![index > 0] {
            tickets.acquire(group, comptime![index - 1], 0u32);
        }
        // This group takes over an earlier one's place in the ring, whose last readers have nearly
        // always finished. Asking before the tile's work hides the wait for the answer.
        let reuses_ring = comptime![tickets.has_ring && index == 0];
        let earlier = max(group, tickets.ring) - tickets.ring;
        let mut readers = 0u32;
        if comptime![reuses_ring] {
            readers = tickets.finished(earlier, last);
        }
        let mut staging = staging.branch();
        let results = step.compute(&mut staging, &batch, pass.clone());
        // The last step has read its part of the ring by now, and does not write to it.
        if comptime![tickets.has_ring && index == last] {
            tickets.release(group, last);
        }
        if comptime![reuses_ring] {
            if group >= tickets.ring {
                tickets.acquire(earlier, last, readers);
            }
        }
        step.store(sink, &results, &staging, &batch, pass.clone());
        if comptime![index < last] {
            tickets.release(group, index);
        }
    }
}
