//! Transforms of radix-2 stages that leave each value where it was: Hadamard, zeta and learned.

mod exact;
mod fixed;
mod gradients;
mod learned;
mod rotation;

use std::sync::Arc;

pub use exact::{exact, ranked_product};
pub use fixed::Blocks;
pub use gradients::gradients;
pub use learned::learned;
pub use rotation::rotation;

use super::chains::{self, Between};
use super::{Builder, rows::Rows};
use crate::Element;
use crate::recipe::{Launch, Reals, StagesWork, Step, Steps, View};
use crate::tile::{Algebra, Pass, Plan, Request};

/// For rows like those of `input`, with arithmetic in `compute`.
fn request(algebra: Algebra, rows: &Rows, input: &View, compute: Element) -> Request {
    let lens = Vec::from_iter(input.axes.iter().map(|axis| axis.len));
    let sizes = [
        compute.size() * input.binding.width,
        input.binding.vector_bytes(),
    ];
    Request {
        neighbours: rows.neighbours,
        ..Request::new(algebra, &lens, sizes)
    }
}

/// A plan of stages with the algebra `A`, on some rows.
struct StagePasses<'a, A> {
    plan: Arc<Plan>,
    rows: &'a Rows,
    algebra: A,
    compute: Element,
    /// Whether the stages run from the lowest bit up.
    ascending: bool,
}

impl<A: Clone> StagePasses<'_, A>
where
    Launch: From<Steps<StagesWork<A>>>,
{
    /// The passes, as they run.
    fn in_order(&self) -> Vec<Arc<Pass>> {
        let mut passes = self.plan.passes.clone();
        if self.ascending {
            passes.reverse();
        }
        passes
    }

    fn launch(&self, builder: &mut Builder, input: Reals, output: Reals) {
        let passes = self.in_order();
        let (work, last) = ((&*self.plan, passes.len()), passes.len() - 1);
        // Partial results wait in the output, unless its type would round them.
        let Between { view, chain } = match last > 0 && output.view.binding.element != self.compute
        {
            true => Between::scratch(
                builder,
                work,
                self.rows,
                (self.compute, input.view.binding.width),
            ),
            false => Between::array(builder, work, self.rows, &output.view),
        };
        let step = |(index, pass)| {
            let end = |is_own: bool, own: &Reals| {
                if is_own {
                    own.clone()
                } else {
                    Reals::plain(&view)
                }
            };
            self.step(
                pass,
                [end(index == 0, &input), end(index == last, &output)],
                index == 0,
            )
        };
        chains::launch(
            builder,
            passes.into_iter().enumerate().map(step).collect(),
            chain,
        );
    }

    fn step(
        &self,
        pass: Arc<Pass>,
        [input, output]: [Reals; 2],
        is_first: bool,
    ) -> Step<StagesWork<A>> {
        Step {
            pass,
            rows: self.rows.extents(),
            work: StagesWork {
                algebra: self.algebra.clone(),
                compute: self.compute,
                input,
                output,
                is_first,
                ascending: self.ascending,
            },
        }
    }
}
