//! Where partial results wait between passes, and whether the passes share a launch.

use super::{Builder, rows::Rows};
use crate::Element;
use crate::recipe::{Buffer, Chain, Launch, Schedule, Step, Steps, View};
use crate::tile::Plan;

/// The partial results of a plan of several passes.
pub struct Between {
    pub view: View,
    /// `None` if each pass is a launch.
    pub chain: Option<Chain>,
}

impl Between {
    /// In scratch memory, for so many `steps`. A value is `width` numbers. A chain's scratch memory
    /// is a ring that holds only some of the rows.
    pub fn scratch(
        builder: &mut Builder,
        (plan, steps): (&Plan, usize),
        rows: &Rows,
        (element, width): (Element, usize),
    ) -> Self {
        let len = plan.scratch_len();
        if !plan.is_chained {
            let view = rows.scratch(builder, len, element, width);
            return Self { view, chain: None };
        }
        let (items, row_bytes) = (rows.count(), len * width * element.size());
        let schedule = schedule(builder, items, row_bytes, steps);
        let ring_rows = items.min(schedule.ring * schedule.group_items);
        let ring = builder.buffer(Buffer::Scratch(ring_rows * row_bytes));
        let view = View {
            ring_len: Some(ring_rows * len),
            ..rows.dense_view(ring, len, element, width)
        };
        let chain = Chain {
            has_ring: true,
            ..with_counters(builder, schedule, items)
        };
        Self {
            view,
            chain: Some(chain),
        }
    }

    /// In `view`, which holds all of the rows, and may be an end of the transform too.
    pub fn array(
        builder: &mut Builder,
        (plan, steps): (&Plan, usize),
        rows: &Rows,
        view: &View,
    ) -> Self {
        let row_bytes = plan.scratch_len() * view.binding.vector_bytes();
        let chain = || chain(builder, rows.count(), row_bytes, steps);
        Self {
            view: view.clone(),
            chain: plan.is_chained.then(chain),
        }
    }
}

/// A chain of so many `steps` on `items` that each take `item_bytes` between two of them.
pub fn chain(builder: &mut Builder, items: usize, item_bytes: usize, steps: usize) -> Chain {
    let schedule = schedule(builder, items, item_bytes, steps);
    with_counters(builder, schedule, items)
}

fn schedule(builder: &Builder, items: usize, item_bytes: usize, steps: usize) -> Schedule {
    let rules = builder.profile.chains.as_ref();
    let rules = rules.expect("only a profile with rules for chains has any");
    Schedule::new(rules, items, item_bytes, steps)
}

fn with_counters(builder: &mut Builder, schedule: Schedule, items: usize) -> Chain {
    let bytes = Chain::counter_count(&schedule) * Element::U32.size();
    Chain {
        schedule,
        items,
        counters: builder.buffer(Buffer::Scratch(bytes)),
        has_ring: false,
    }
}

/// Launches `steps` as `chain`, or else one by one.
pub fn launch<W>(builder: &mut Builder, steps: Vec<Step<W>>, chain: Option<Chain>)
where
    Launch: From<Steps<W>>,
{
    if let Some(Chain { counters, .. }) = chain {
        builder.clear(counters);
        return builder.push(Steps { steps, chain });
    }
    for step in steps {
        let steps = vec![step];
        builder.push(Steps { steps, chain });
    }
}
