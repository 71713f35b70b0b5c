//! A recipe while it is being made.

use std::{cell::RefCell, sync::Arc};

use super::{Array, fused::is_stand_in};
use crate::recipe::{Buffer, BufferId, Clear, Decision, Launch, Table};
use crate::tile::{Choice, Plan, Request};
use crate::{Dims, Element, Layout, Planner, Profile, Recipe};

/// Collects buffers and launches.
pub struct Builder<'a> {
    planner: &'a Planner,
    pub profile: &'a Profile,
    recipe: Recipe,
    /// Each with its plan, which a lowering may ask for and then not use.
    planned: RefCell<Vec<(Decision, Arc<Plan>)>>,
}

impl<'a> Builder<'a> {
    pub fn new(planner: &'a Planner) -> Self {
        Self {
            planner,
            profile: planner.profile(),
            recipe: Recipe::default(),
            planned: RefCell::default(),
        }
    }

    pub fn plan(&self, request: &Request) -> Option<Arc<Plan>> {
        self.plan_rows(request, None)
    }

    pub fn has_plan(&self, request: &Request) -> bool {
        self.planner.plan(request).is_some()
    }

    /// As [`plan`](Self::plan). With the `rows` of an FFT, it heeds the profile's entries for few rows.
    pub fn plan_rows(&self, request: &Request, rows: Option<usize>) -> Option<Arc<Plan>> {
        let entry = rows.and_then(|rows| self.profile.entry_for_few(request, rows));
        let plan = self.planner.plan(&Request {
            max_rows: entry
                .filter(|entry| !entry.choice.is_general())
                .and_then(|entry| entry.subject.max_rows),
            ..request.clone()
        })?;
        let decision = Decision::new(
            (request, rows),
            self.profile,
            (plan.choice.clone(), plan.is_from_entry),
        );
        self.planned
            .borrow_mut()
            .extend(decision.map(|decision| (decision, plan.clone())));
        Some(plan)
    }

    /// Notes that the general kernel takes an FFT of so many `rows`.
    pub fn choose_general(&mut self, request: &Request, rows: usize) {
        let is_from_entry = self.profile.entry_for_few(request, rows).is_some();
        let decision = Decision::new(
            (request, Some(rows)),
            self.profile,
            (Choice::default(), is_from_entry),
        );
        self.recipe.decisions.extend(decision);
    }

    /// The plan of one axis whose length has no prime factor above 13, which always exists.
    pub fn smooth_plan(&self, request: &Request) -> Arc<Plan> {
        self.plan(request).expect("a smooth length has a plan")
    }

    pub fn buffer(&mut self, buffer: Buffer) -> BufferId {
        self.recipe.buffers.push(buffer);
        self.recipe.buffers.len() - 1
    }

    /// The buffer of `table`, which a recipe holds only once.
    pub fn table(&mut self, table: Table) -> BufferId {
        let table = Buffer::Table(table);
        let known = self.recipe.buffers.iter().position(|other| *other == table);
        known.unwrap_or_else(|| self.buffer(table))
    }

    pub fn input(&mut self, layout: &Layout) -> Array {
        let buffer = self.buffer(Buffer::Input(layout.bytes() as usize));
        Array::new(buffer, layout.clone())
    }

    /// An output in row-major order. On an H100, long rows of n/2 + 1 bins are written a tenth
    /// slower unless each starts a cache line.
    pub fn output(&mut self, element: Element, shape: &[usize]) -> Array {
        let line = self.profile.geometry.line_bytes / element.size();
        let mut padded = Dims::from(shape);
        if let [_, .., len] = &mut padded[..]
            && *len >= self.profile.geometry.padded_row_bytes / element.size()
        {
            *len = len.next_multiple_of(line);
        }
        self.padded_output(element, shape, &padded)
    }

    /// An output that lies as the first elements along each axis of a dense array.
    pub fn padded_output(&mut self, element: Element, shape: &[usize], padded: &[usize]) -> Array {
        let mut layout = Layout::contiguous(element, padded);
        let buffer = self.buffer(Buffer::Output(layout.bytes() as usize));
        layout.shape = shape.into();
        self.recipe.outputs.push(layout.clone());
        Array::new(buffer, layout)
    }

    /// A dense array in scratch memory.
    pub fn scratch(&mut self, element: Element, shape: &[usize]) -> Array {
        let layout = Layout::contiguous(element, shape);
        let buffer = self.buffer(Buffer::Scratch(layout.bytes() as usize));
        Array::new(buffer, layout)
    }

    /// The same for complex values, whose parts lie side by side.
    pub fn complex_scratch(&mut self, element: Element, shape: &[usize]) -> Array {
        let layout = Layout::contiguous(element, shape);
        let mut array = Array::new(
            self.buffer(Buffer::Scratch(2 * layout.bytes() as usize)),
            layout,
        );
        array.width = 2;
        array
    }

    /// Zeroes a buffer that the executor allocates, after rounding it up to whole vectors.
    pub fn clear(&mut self, buffer: BufferId) {
        if is_stand_in(buffer) {
            // No expression reaches these zeros, so the launch stays unbound and the call is refused.
            return self.push(Clear { buffer, len: 1 });
        }
        let (Buffer::Output(bytes) | Buffer::Scratch(bytes)) = &mut self.recipe.buffers[buffer]
        else {
            unreachable!("inputs and tables are read-only");
        };
        let len = bytes.div_ceil(Clear::VECTOR_BYTES);
        *bytes = len * Clear::VECTOR_BYTES;
        if len > 0 {
            self.push(Clear { buffer, len });
        }
    }

    /// Pushes the launch that `make` gives, if the device can run it. Otherwise nothing changes.
    pub fn try_push<L: Into<Launch>>(&mut self, make: impl FnOnce(&mut Self) -> Option<L>) -> bool {
        let (buffers, limits) = (self.recipe.buffers.len(), &self.profile.limits);
        let launch = make(self).map(L::into).filter(|launch| launch.fits(limits));
        let is_pushed = launch.is_some();
        match launch {
            Some(launch) => self.push(launch),
            None => self.recipe.buffers.truncate(buffers),
        }
        is_pushed
    }

    pub fn push(&mut self, launch: impl Into<Launch>) {
        self.recipe.launches.push(launch.into());
    }

    pub fn finish(mut self) -> Recipe {
        let Recipe {
            launches,
            decisions,
            ..
        } = &mut self.recipe;
        for (decision, plan) in self.planned.into_inner() {
            let is_new = decisions
                .iter()
                .all(|other| other.subject != decision.subject);
            if is_new && launches.iter().any(|launch| launch.runs(&plan.passes[0])) {
                decisions.push(decision);
            }
        }
        self.recipe
    }
}
