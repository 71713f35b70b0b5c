//! The arguments of `staged` and `butterfly`.
//!
//! An axis of length 1 has no stage, and so no map: the call returns its input.

use butterfly_plan::op::StageMap;

use super::stages_axis;
use crate::arguments::StrideOrder;

/// The map of `staged`, and the shape that `matrices` must be broadcast to first.
#[track_caller]
pub(crate) fn staged_map(
    function: &str,
    x: &[usize],
    matrices: &[usize],
    dim: isize,
) -> Option<(StageMap, [usize; 3])> {
    let (dim, stages) = staged_axis(function, x, dim);
    assert!(
        matrices == [stages, 2, 2] || matrices == [1, 2, 2],
        "{function}: `matrices` has shape {matrices:?}; for length {} it must be [{stages}, 2, 2] \
         or [1, 2, 2]",
        x[dim],
    );
    let map = StageMap {
        dim,
        per_pair: false,
        decreasing: false,
        transposed: false,
    };
    (stages > 0).then_some((map, [stages, 2, 2]))
}

#[track_caller]
pub(crate) fn butterfly_map(
    function: &str,
    x: &[usize],
    twiddles: &[usize],
    dim: isize,
    order: StrideOrder,
) -> Option<StageMap> {
    let (dim, stages) = staged_axis(function, x, dim);
    let expected = [stages, x[dim] / 2, 2, 2];
    assert!(
        twiddles == expected,
        "{function}: `twiddles` has shape {twiddles:?}; for length {} it must be {expected:?}",
        x[dim],
    );
    (stages > 0).then_some(StageMap {
        dim,
        per_pair: true,
        decreasing: order == StrideOrder::Decreasing,
        transposed: false,
    })
}

/// The axis that `dim` names, and its number of stages.
#[track_caller]
fn staged_axis(function: &str, shape: &[usize], dim: isize) -> (usize, usize) {
    let dim = stages_axis(function, "`x`", shape, dim);
    (dim, shape[dim].ilog2() as usize)
}
