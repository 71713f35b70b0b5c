//! Stages of real 2×2 matrices.

mod gradients;
mod network;
mod stacks;

use butterfly_plan::op::StageMap;
use ndarray::{Array, ArrayD, ArrayViewD, AsArray, Dimension, Ix3, Ix4};

pub(crate) use self::gradients::stage_gradients;
use self::network::Network;
use super::rows::{Pass, map_rows};
use super::{Float, Real, vectorized, with_rank};
use crate::arguments::StrideOrder;
use crate::check::{butterfly_map, staged_map};

/// Stage s replaces each pair (x\[i\], x\[i + 2^s\]) along `dim`, where bit s of i is clear, with
/// `matrices[s]` times that pair.
///
/// For length n, `matrices` has shape `[log2 n, 2, 2]`, or `[1, 2, 2]` to serve every stage.
///
/// # Panics
///
/// If `dim` is not an axis of `x`, its length is not a power of two from 1 to 2^27, or `matrices`
/// has another shape. Also if `x` has more than 2^31 rows or 2^36 elements.
///
/// # Example
///
/// ```
/// use burn_butterfly::cpu;
/// use ndarray::array;
///
/// let subset_sums = array![[[1.0, 0.0], [1.0, 1.0]]];
/// let y = cpu::staged(&array![1.0, 2.0, 3.0, 4.0], &subset_sums, 0);
/// assert_eq!(y, array![1.0, 3.0, 4.0, 10.0]);
/// ```
#[track_caller]
pub fn staged<'a, 'b, F: Real, D: Dimension>(
    x: impl AsArray<'a, F, D>,
    matrices: impl AsArray<'b, F, Ix3>,
    dim: isize,
) -> Array<F, D> {
    let (x, matrices) = (x.into(), matrices.into());
    let Some((map, shape)) = staged_map("cpu::staged", x.shape(), matrices.shape(), dim) else {
        return x.as_standard_layout().into_owned();
    };
    let matrices = matrices.broadcast(shape).expect("the shape is checked");
    with_rank(F::stages(&map, x.into_dyn(), matrices.into_dyn()))
}

/// Step t multiplies pair p of its stage along `dim` by `twiddles[t, p]`. `order` gives each step's
/// stage, and a stage's pairs are numbered by their lower index.
///
/// For length n, `twiddles` has shape `[log2 n, n/2, 2, 2]`.
///
/// # Panics
///
/// If `dim` is not an axis of `x`, its length is not a power of two from 1 to 2^27, or `twiddles`
/// has another shape. Also if `x` has more than 2^31 rows or 2^36 elements.
///
/// # Example
///
/// ```
/// use burn_butterfly::{butterfly::StrideOrder, cpu};
/// use ndarray::array;
///
/// let twiddles = array![[[[1.0, 2.0], [3.0, 4.0]]]];
/// let y = cpu::butterfly(&array![1.0, 10.0], &twiddles, 0, StrideOrder::Increasing);
/// assert_eq!(y, array![21.0, 43.0]);
/// ```
#[track_caller]
pub fn butterfly<'a, 'b, F: Real, D: Dimension>(
    x: impl AsArray<'a, F, D>,
    twiddles: impl AsArray<'b, F, Ix4>,
    dim: isize,
    order: StrideOrder,
) -> Array<F, D> {
    let (x, twiddles) = (x.into(), twiddles.into());
    match butterfly_map("cpu::butterfly", x.shape(), twiddles.shape(), dim, order) {
        Some(map) => with_rank(F::stages(&map, x.into_dyn(), twiddles.into_dyn())),
        None => x.as_standard_layout().into_owned(),
    }
}

/// Runs the map on every row of `x`.
pub(crate) fn stages<F: Float>(
    map: &StageMap,
    x: ArrayViewD<F>,
    weights: ArrayViewD<F>,
) -> ArrayD<F> {
    // An empty batch must not pay for a copy of the weights.
    if x.is_empty() {
        return ArrayD::zeros(x.shape());
    }
    if stacks::has_stacks(&weights) {
        return stacks::stages(map, x, weights);
    }
    let (network, len) = (&Network::new(map, weights), x.shape()[map.dim]);
    let mut outputs = map_rows(&[x], Pass::whole(map.dim, len), &|| {
        let mut scratch = vec![F::zero(); len];
        Box::new(move |[input, _], [output, _]| {
            vectorized(
                #[inline(always)]
                || network.run(0..network.steps(), input, output, &mut scratch),
            );
        })
    });
    outputs.remove(0)
}
