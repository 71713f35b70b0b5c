//! A transform that the units of one cube share.

use std::sync::Arc;

use butterfly_plan::tile::Pass;
use cubecl::prelude::*;

use super::{
    kinds::{ArithmeticExpand, Kind, Ntt},
    units::Units,
};
use crate::tile::{self, Algebra, Batch, Blocks, End, Staging, evaluate, has_block};

/// A kernel argument that transforms the rows of one cube, from [`CubePlan::arg`](super::CubePlan::arg).
///
/// The kernel fails to compile unless it is launched with the plan's
/// [`cube_dim`](super::CubePlan::cube_dim). Every unit of a cube must reach each call of
/// [`forward`](Self::forward) or [`inverse`](Self::inverse).
///
/// The [module](super) has a whole kernel, with its launch.
///
/// # Example
///
/// ```
/// # use cubecl::prelude::*;
/// # use cubecl_butterfly::in_kernel::{CubeTransform, Ntt};
/// /// The product of a polynomial with itself, from and to the signal's places.
/// #[cube]
/// fn square(ntt: &CubeTransform<Ntt<u32>>, coefficients: Sequence<u32>) -> Sequence<u32> {
///     let mut workspace = ntt.workspace();
///     let bins = ntt.forward(coefficients, &mut workspace);
///     let mut squares = Sequence::new();
///     #[unroll]
///     for slot in 0..bins.len() {
///         squares.push(ntt.multiply(bins[slot], bins[slot]));
///     }
///     ntt.inverse(squares, &mut workspace)
/// }
/// # fn main() {}
/// ```
#[derive(CubeType, CubeLaunch)]
pub struct CubeTransform<K: Kind> {
    pub(super) kind: K,
    pub(super) there: K::Algebra,
    pub(super) back: K::Algebra,
    pub(super) _units: Units,
    #[cube(comptime)]
    pub(super) pass: Arc<Pass>,
}

/// Which element one of a unit's values is.
#[derive(CubeType, Clone, Copy)]
#[expand(derive(Clone, Copy))]
#[non_exhaustive]
pub struct Place {
    /// Which of the cube's rows it is in.
    pub row: u32,
    /// Its index in the signal, or its bin in the spectrum.
    pub index: u32,
    /// False for a spare value, where the elements do not divide evenly among the units. `row` and
    /// `index` then name another unit's element: it may be read, and must not be written.
    pub is_held: bool,
}

impl DerefExpand for PlaceExpand {
    type Target = Self;

    fn __expand_deref_method(&self, _scope: &Scope) -> Self {
        *self
    }
}

/// The shared memory through which a cube's units exchange values. One serves any number of calls.
#[derive(CubeType)]
pub struct Workspace<K: Kind> {
    staging: Staging<K::Algebra>,
    #[cube(comptime)]
    len: usize,
}

#[cube]
impl<K: Kind> CubeTransform<K> {
    /// The places of this unit's values before [`forward`](Self::forward), and after
    /// [`inverse`](Self::inverse).
    pub fn signal_places(&self) -> Sequence<Place> {
        let pass = comptime![self.pass.clone()];
        places(comptime![End::signal(&pass)])
    }

    /// The places of this unit's values after [`forward`](Self::forward), and before
    /// [`inverse`](Self::inverse).
    pub fn spectrum_places(&self) -> Sequence<Place> {
        let pass = comptime![self.pass.clone()];
        places(comptime![End::spectrum(&pass)])
    }

    /// Declares [`shared_bytes`](super::CubePlan::shared_bytes) of shared memory. It also serves
    /// another transform of this kind that needs no more.
    pub fn workspace(&self) -> Workspace<K> {
        let pass = comptime![self.pass.clone()];
        Workspace::<K> {
            staging: Staging::<K::Algebra>::repeated(&pass.tile),
            len: comptime![pass.tile.shared_len()],
        }
    }

    /// From a value for each of the [`signal_places`](Self::signal_places) to one for each of the
    /// [`spectrum_places`](Self::spectrum_places).
    ///
    /// # Panics
    ///
    /// The kernel fails to compile if the number of values is wrong, or the workspace too small.
    pub fn forward(
        &self,
        signal: Sequence<K::Value>,
        workspace: &mut Workspace<K>,
    ) -> Sequence<K::Value> {
        let pass = comptime![self.pass.clone()];
        let blocks = self.blocks(&signal, workspace.len, comptime![End::signal(&pass)]);
        let staging = &mut workspace.staging;
        let results = tile::forward::<K::Algebra>(
            &self.there,
            staging,
            blocks,
            &no_batch(),
            pass.as_ref(),
            pass.tile.last(),
        );
        self.values(&results, true)
    }

    /// The way back from [`forward`](Self::forward). Each [`Kind`] says whether it is scaled.
    ///
    /// # Panics
    ///
    /// As for [`forward`](Self::forward).
    pub fn inverse(
        &self,
        spectrum: Sequence<K::Value>,
        workspace: &mut Workspace<K>,
    ) -> Sequence<K::Value> {
        let pass = comptime![self.pass.clone()];
        let blocks = self.blocks(&spectrum, workspace.len, comptime![End::spectrum(&pass)]);
        let staging = &mut workspace.staging;
        let results = tile::backward::<K::Algebra>(
            &self.back,
            staging,
            blocks,
            &no_batch(),
            pass.as_ref(),
            pass.tile.last(),
        );
        self.values(&results, false)
    }

    fn blocks(
        &self,
        values: &Sequence<K::Value>,
        #[comptime] workspace: usize,
        #[comptime] end: End<'_>,
    ) -> Blocks<<K::Algebra as Algebra>::Value> {
        let count = values.len().comptime();
        comptime![check(count, workspace, end)];
        let mut blocks = Sequence::new();
        #[unroll]
        for turn in 0..end.distribution.turns() {
            let mut block = Sequence::new();
            #[unroll]
            for slot in 0..end.block_len {
                block.push(
                    self.kind
                        .enter(values.index(turn * end.block_len + slot).clone()),
                );
            }
            blocks.push(block);
        }
        blocks
    }

    pub(super) fn values(
        &self,
        blocks: &Blocks<<K::Algebra as Algebra>::Value>,
        #[comptime] is_forward: bool,
    ) -> Sequence<K::Value> {
        let mut values = Sequence::new();
        #[unroll]
        for turn in 0..blocks.len() {
            let block = blocks.index(turn);
            #[unroll]
            for slot in 0..block.len() {
                values.push(self.kind.leave(block.index(slot).clone(), is_forward));
            }
        }
        values
    }
}

#[cube]
impl CubeTransform<Ntt<u32>> {
    /// a·b modulo the prime, for any two words: the product of two bins.
    pub fn multiply(&self, a: u32, b: u32) -> u32 {
        self.kind.product(a, b)
    }
}

fn check(count: usize, workspace: usize, end: End) {
    let (places, shared) = (
        end.distribution.turns() * end.block_len,
        end.pass.tile.shared_len(),
    );
    assert!(
        count == places,
        "CubeTransform: a unit passed {count} values; it must pass one for each of its {places} places"
    );
    assert!(
        workspace >= shared,
        "CubeTransform: the workspace holds {workspace} values; this transform needs {shared}"
    );
}

#[cube]
fn places(#[comptime] end: End<'_>) -> Sequence<Place> {
    let form = comptime![&end.side.local[0]];
    let mut places = Sequence::new();
    #[unroll]
    for turn in 0..end.distribution.turns() {
        let row = evaluate(end.distribution, &end.pass.column(), turn);
        let first = evaluate(end.distribution, form, turn);
        let is_held = has_block(end.distribution, turn);
        #[unroll]
        for slot in 0..end.block_len {
            let index = first + comptime![(slot * end.distribution.stride(form)) as u32];
            places.push(Place {
                row,
                index,
                is_held,
            });
        }
    }
    places
}

/// A plan of one pass asks nothing of its batch.
#[cube]
fn no_batch() -> Batch {
    Batch {
        first: ComptimeOption::new_None(),
        place: ComptimeOption::new_None(),
        lines: 1u32,
        extents: Sequence::new(),
    }
}
