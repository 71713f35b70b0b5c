//! The device code of every kernel. [`run`](crate::run) makes their arguments and launches them.

#![allow(
    clippy::too_many_arguments,
    reason = "a kernel's arguments are its bindings"
)]

pub mod conversion;
pub mod direct;
pub mod distances;
pub mod elementwise;
pub mod envelope;
pub mod flat;
pub mod fourier;
pub mod garner;
pub mod general;
pub mod gradient;
pub mod matmul;
pub mod matrix_table;
pub mod mix;
pub mod ntt;
pub mod overlap;
pub mod powers;
pub mod products;
pub mod ranked;
pub mod residues;
pub mod rotation;
pub mod splice;
pub mod stages;
pub mod sum;
pub mod synthesis;
pub mod tickets;
pub mod trip;

use std::sync::Arc;

use butterfly_plan::tile::Pass;
use cubecl::prelude::*;

use crate::io::Types;
use crate::tile::{Algebra, Batch, Blocks, Staging};

/// A name for the element type of a kernel's operand number `N`.
pub struct Operand<const N: usize>;

/// A buffer that a kernel binds ahead of its other arguments, which then name it by its position.
#[derive(CubeType, CubeLaunch)]
pub struct SharedBuffer {
    _types: Types<DynamicScalar<Leading>, DynamicSize<Leading>>,
    _data: Box<[Vector<DynamicScalar<Leading>, DynamicSize<Leading>>]>,
}

/// A name for the element type of a [`SharedBuffer`].
pub struct Leading;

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

/// Runs a step that has its launch to itself.
#[cube]
#[allow(dead_code, reason = "a hand-built kernel calls only its expansion")]
pub fn run_alone<A: Algebra, O: CubeType, S: Step<A, O>>(
    step: &S,
    sink: &mut O,
    staging: &mut Staging<A>,
    batch: &Batch,
    #[comptime] pass: Arc<Pass>,
) {
    let results = step.compute(staging, batch, pass.clone());
    step.store(sink, &results, &*staging, batch, pass);
}
