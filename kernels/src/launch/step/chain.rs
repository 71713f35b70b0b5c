//! Several passes in one launch, so that only the first reads the device's memory.

use std::cell::RefCell;

use cubecl::{prelude::*, server::Handle};

use super::{
    kernel::{Arguments, Program},
    tickets::{GROUP_COUNTERS, ShareLaunch, TicketsLaunch, clear_counters},
};
use crate::{
    launch::{
        grid::{Grid, cube_count},
        rows::Rows,
        view::{View, table_arg},
    },
    plan::{Plan, Schedule},
    tile::Algebra,
};

const CLEARING_UNITS: usize = 256;
/// Counters that follow other memory in one buffer start at a multiple of this.
const COUNTERS_ALIGNMENT: usize = 256;

/// Collects the steps of one launch.
pub struct Chain<A: Algebra> {
    client: Client,
    schedule: Schedule,
    /// Every step has the same number of lines for each.
    items: usize,
    counters: Handle,
    shared: Vec<View>,
    has_ring: bool,
    /// Each with its lines and its address type.
    steps: RefCell<Vec<(Arguments<A>, usize, AddressType)>>,
}

/// The memory that the rows of a plan need between its passes.
pub struct Scratch<'a> {
    pub rows: &'a Rows,
    pub plan: &'a Plan,
    /// The type of a value's numbers, and how many it has.
    pub value: (ElemType, usize),
    /// How many passes run: more than the plan has, if it turns back.
    pub steps: usize,
}

fn counter_bytes(schedule: &Schedule) -> usize {
    (schedule.groups + 1) * GROUP_COUNTERS * size_of::<u32>()
}

impl Scratch<'_> {
    fn row_bytes(&self) -> usize {
        self.plan.scratch_len() * self.value.0.size() * self.value.1
    }

    fn schedule(&self) -> Schedule {
        Schedule::new(self.rows.count(), self.row_bytes(), self.steps)
    }

    fn ring_rows(&self) -> usize {
        let schedule = self.schedule();
        self.rows.count().min(schedule.ring * schedule.group_items)
    }

    fn ring_bytes(&self) -> usize {
        (self.ring_rows() * self.row_bytes()).next_multiple_of(COUNTERS_ALIGNMENT)
    }

    pub fn bytes(&self) -> usize {
        match self.rows.count() {
            0 => 0,
            _ if self.plan.passes.len() == 1 => 0,
            _ if self.plan.is_chained => self.ring_bytes() + counter_bytes(&self.schedule()),
            rows => rows * self.row_bytes(),
        }
    }

    /// Lays out `memory`, which has [`bytes`](Self::bytes), for a plan of several passes. The
    /// chain's first step reads `sources`, and its last writes `sinks`.
    pub fn place<A: Algebra>(
        &self,
        client: &Client,
        memory: Handle,
        ends: [&[View]; 2],
    ) -> (View, Option<Chain<A>>) {
        let (len, (element, width)) = (self.plan.scratch_len(), self.value);
        let mut view = self.rows.scratch_in(memory.clone(), len, element, width);
        if !self.plan.is_chained {
            return (view, None);
        }
        view.ring_len = Some(self.ring_rows() * len);
        let mut chain = Chain::with_counters(
            client,
            self.schedule(),
            self.rows.count(),
            memory.offset_start(self.ring_bytes() as u64),
            shared(std::slice::from_ref(&view), ends),
        );
        chain.has_ring = true;
        (view, Some(chain))
    }

    /// The plan's chain, if it has one, where partial results wait in an array of all the rows.
    pub fn chain_through<A: Algebra>(
        &self,
        client: &Client,
        between: &[View],
        ends: [&[View]; 2],
    ) -> Option<Chain<A>> {
        let chain = || Chain::new(client, self.schedule(), self.rows.count(), between, ends);
        self.plan.is_chained.then(chain)
    }
}

/// The memory that a chain both reads and writes.
fn shared(between: &[View], [sources, sinks]: [&[View]; 2]) -> Vec<View> {
    let is_among = |view: &View, views: &[View]| views.iter().any(|other| other.binds_like(view));
    let in_place = sources
        .iter()
        .filter(|view| is_among(view, sinks) && !is_among(view, between));
    between.iter().chain(in_place).cloned().collect()
}

impl<A: Algebra> Chain<A> {
    /// For steps that pass `items` on through `between`, from the first of `ends` to the second.
    pub fn new(
        client: &Client,
        schedule: Schedule,
        items: usize,
        between: &[View],
        ends: [&[View]; 2],
    ) -> Self {
        let counters = client.empty(counter_bytes(&schedule));
        Self::with_counters(client, schedule, items, counters, shared(between, ends))
    }

    fn with_counters(
        client: &Client,
        schedule: Schedule,
        items: usize,
        counters: Handle,
        shared: Vec<View>,
    ) -> Self {
        Self {
            client: client.clone(),
            schedule,
            items,
            counters,
            shared,
            has_ring: false,
            steps: RefCell::default(),
        }
    }

    pub(super) fn shared(&self) -> &[View] {
        &self.shared
    }

    pub(super) fn push(&self, step: Arguments<A>, grid: Grid) {
        let lines = grid.lines(&step.pass);
        self.steps
            .borrow_mut()
            .push((step, lines, grid.address_type));
    }
}

impl<A: Algebra + 'static> Chain<A> {
    /// Launches the steps that were pushed, which the schedule was made for.
    pub fn launch(self) {
        let (client, schedule, steps) = (&self.client, self.schedule, self.steps.into_inner());
        let (units, address_type) = (steps[0].0.pass.tile.units, steps[0].2);
        let mut period = 0;
        let share = |(step, lines, _): &(Arguments<A>, usize, _)| {
            assert!(step.pass.tile.units == units && lines.is_multiple_of(self.items));
            let lines = lines / self.items * schedule.group_items;
            let cubes = lines.div_ceil(step.pass.tile.columns);
            period += cubes;
            ShareLaunch::new((period - cubes) as u32, cubes as u32, lines as u32)
        };
        let shares = steps.iter().map(share).collect();
        assert!(steps.len() <= GROUP_COUNTERS);

        let counters = || table_arg(&self.counters, u32::elem_type_native(), 1);
        let tickets = TicketsLaunch::new(
            counters(),
            period as u32,
            schedule.groups as u32,
            schedule.lag as u32,
            schedule.ring as u32,
            shares,
            self.has_ring,
        );
        let words = counter_bytes(&schedule) / size_of::<u32>();
        // SAFETY: the counters have `words` words, with some for every group. Whoever pushed a step
        // vouched for it on every line, and the tickets name no other. Every wait ends; see `tickets`.
        unsafe {
            clear_counters::launch_unchecked(
                client,
                cube_count(client, words.div_ceil(CLEARING_UNITS)),
                CubeDim::new_1d(CLEARING_UNITS as u32),
                counters(),
                words as u32,
            );
            Program::launch(
                client,
                cube_count(client, schedule.rounds(steps.len()) * period),
                address_type,
                steps.into_iter().map(|(step, ..)| step).collect(),
                &self.shared,
                Some(tickets),
            );
        }
    }
}
