//! Launching passes: each by itself, or several as a chain in one launch.

mod chain;
mod kernel;
mod tickets;

use std::sync::Arc;

use cubecl::prelude::*;

pub use chain::{Chain, Scratch};

use super::{grid::Grid, view::View};
use crate::{
    plan::Pass,
    tile::{Algebra, Batch, Blocks, Staging},
};
use kernel::{Arguments, Program};

/// What a cube does in one pass, which ends in an `O`.
#[cube]
pub trait Step<A: Algebra, O: CubeType>: LaunchArg + Send + Sync {
    /// Makes every load of the tile.
    fn compute(
        &self,
        staging: &mut Staging<A>,
        batch: &Batch,
        #[comptime] pass: Arc<Pass>,
    ) -> Blocks<A::Value>;

    /// Makes every store of the tile.
    fn store(
        &self,
        sink: &mut O,
        results: &Blocks<A::Value>,
        staging: &Staging<A>,
        batch: &Batch,
        #[comptime] pass: Arc<Pass>,
    );
}

/// Where the steps of a transform go.
pub enum Queue<'a, A: Algebra> {
    /// To the device, one launch each.
    Direct,
    /// The same, with these buffers bound first. However many arguments name one, it is bound once.
    Sharing(&'a [View]),
    Chain(&'a Chain<A>),
}

impl<A: Algebra> Clone for Queue<'_, A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A: Algebra> Copy for Queue<'_, A> {}

impl<'a, A: Algebra + 'static> Queue<'a, A> {
    /// The kernel's first buffers, when a step has bound `own` before the argument that asks.
    /// Memory that the kernel both reads and writes is among them.
    pub fn first<'v>(self, own: &'v [View]) -> &'v [View]
    where
        'a: 'v,
    {
        match self {
            Self::Direct => own,
            Self::Sharing(shared) => shared,
            Self::Chain(chain) => chain.shared(),
        }
    }

    /// # Safety
    ///
    /// The step stays inside its buffers for every line of `pass` in `grid`, and its arguments were
    /// made with [`first`](Self::first).
    pub unsafe fn push<S: Step<A, O>, O: LaunchArg>(
        self,
        grid: Grid,
        pass: &Arc<Pass>,
        step: S::RuntimeArg,
        sink: O::RuntimeArg,
    ) {
        let arguments = Arguments::new::<S, O>(step, sink, grid.batch(pass), pass.clone());
        match self {
            // SAFETY: the caller vouches for the step.
            Self::Direct | Self::Sharing(_) => unsafe {
                Program::launch(
                    grid.client(),
                    grid.cube_count(pass),
                    grid.address_type,
                    vec![arguments],
                    self.first(&[]),
                    None,
                )
            },
            Self::Chain(chain) => chain.push(arguments, grid),
        }
    }
}
