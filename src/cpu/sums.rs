//! Runs one 2×2 stage on every bit of an axis, for any type of value.

use std::iter::zip;

use butterfly_plan::op::{Rule, Zeta};
use ndarray::{ArrayD, ArrayViewD};

use super::rows::{Pass, Value, map_rows};
use super::vectorized;

/// The stages within this many values run together, while those are in the L1 cache.
const TILE: usize = 2048;

/// Maps each value by `load`, and then runs every stage along `dim`.
pub(super) fn along_axis<T: Value>(
    x: &ArrayViewD<T>,
    dim: usize,
    stage: Rule,
    load: impl Fn(T) -> T + Sync,
    add: impl Fn(T, T) -> T + Sync,
    sub: impl Fn(T, T) -> T + Sync,
) -> ArrayD<T> {
    let mut outputs = map_rows(&[x.view()], Pass::whole(dim, x.shape()[dim]), &|| {
        Box::new(|[input, _], [row, _]| {
            for (value, &given) in zip(&mut *row, input) {
                *value = load(given);
            }
            match stage {
                Rule::Hadamard => stages(row, &|a, b| (add(a, b), sub(a, b))),
                Rule::Zeta(Zeta { superset, inverse }) => match (superset, inverse) {
                    (false, false) => stages(row, &|a, b| (a, add(b, a))),
                    (false, true) => stages(row, &|a, b| (a, sub(b, a))),
                    (true, false) => stages(row, &|a, b| (add(a, b), b)),
                    (true, true) => stages(row, &|a, b| (sub(a, b), b)),
                },
            }
        })
    });
    outputs.swap_remove(0)
}

/// From the shortest stride up, depth first.
fn stages<T: Copy>(row: &mut [T], pair: &impl Fn(T, T) -> (T, T)) {
    let mut stride = 1;
    if row.len() > TILE {
        stride = row.len() / 2;
        row.chunks_mut(stride).for_each(|half| stages(half, pair));
    }
    vectorized(
        #[inline(always)]
        move || {
            while stride < row.len() {
                for span in row.chunks_mut(2 * stride) {
                    let (low, high) = span.split_at_mut(stride);
                    for (a, b) in zip(low, high) {
                        (*a, *b) = pair(*a, *b);
                    }
                }
                stride *= 2;
            }
        },
    );
}
