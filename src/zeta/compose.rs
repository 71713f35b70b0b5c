//! The transforms and convolutions, in any [`Algebra`].

use burn::tensor::kind::Basic;
use burn::tensor::{DType, Int, Shape, Tensor};
use butterfly_plan::op::{Rule, Zeta};

use super::algebra::{Algebra, SETS, with_spare_axis};
use super::subset_zeta;
use crate::{check, operand};

/// How the sets of two terms make the set of their product.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Join {
    Or,
    And,
    Xor,
    DisjointUnion,
}

#[track_caller]
pub(crate) fn transform<const D: usize, K: Basic>(
    function: &str,
    algebra: impl Algebra<K>,
    x: Tensor<D, K>,
    dim: isize,
    stage: Rule,
) -> Tensor<D, K> {
    algebra.check(function, "x", &x);
    let dim = check::stages_axis(function, "`x`", &x.dims(), dim);
    algebra.stages(x, dim, stage)
}

#[track_caller]
pub(super) fn convolve<const D: usize, K: Basic>(
    function: &str,
    algebra: impl Algebra<K>,
    [a, b]: [Tensor<D, K>; 2],
    dim: isize,
    join: Join,
) -> Tensor<D, K> {
    algebra.check(function, "a", &a);
    operand::alike(function, ("a", &a), ("b", &b));
    let ranked = join == Join::DisjointUnion;
    let (dim, shape) =
        check::set_product(function, "`a` and `b`", &a.dims(), &b.dims(), dim, ranked);
    if shape.contains(&0) {
        return algebra.product(a, b);
    }
    let through = |zeta: Zeta, operands: [Tensor<D, K>; 2]| {
        let [a, b] = operands.map(|x| algebra.stages(x, dim, Rule::Zeta(zeta)));
        algebra.stages(algebra.product(a, b), dim, Rule::Zeta(zeta.inverted()))
    };
    algebra.composed([a, b], |[a, b]| match join {
        Join::Or => through(Zeta::SUBSET, [a, b]),
        Join::And => through(Zeta::SUPERSET, [a, b]),
        Join::Xor => algebra.xor(a, b, dim),
        Join::DisjointUnion => with_spare_axis([a, b], dim, |operands| by_ranks(algebra, operands)),
    })
}

/// Two sets are disjoint if their sizes add up to that of their union. So the terms are sorted by
/// size along the spare axis, and each set of an OR convolution keeps the rank of its own size.
fn by_ranks<K: Basic>(algebra: impl Algebra<K>, operands: [Tensor<4, K>; 2]) -> Tensor<4, K> {
    let (shape, device) = (operands[0].dims(), operands[0].device());
    let [_, before, n, after] = shape;
    let ranks = n.ilog2() as usize + 1;
    let ranked = || Shape::from([ranks, before, n, after]);

    // Made on the device, since a CUDA graph takes no upload. Only a singleton has two subsets.
    let ones = |shape: [usize; 4]| Tensor::<4, Int>::ones(shape, (&device, DType::I32));
    let singletons = subset_zeta(ones([1, 1, n, 1]), SETS).equal_elem(2);
    let sizes = subset_zeta(singletons.int().cast(DType::I32), SETS);
    let rank = ones([ranks, 1, 1, 1]).cumsum(0) - 1;
    let elsewhere = sizes
        .clone()
        .expand(ranked())
        .not_equal(rank.expand(ranked()));

    let [a, b] = operands.map(|x| {
        let sorted = x.expand(ranked()).mask_fill(elsewhere.clone(), 0);
        algebra.stages(sorted, SETS, Rule::Zeta(Zeta::SUBSET))
    });
    let mobius = Rule::Zeta(Zeta::SUBSET.inverted());
    let unions = algebra.stages(algebra.ranked_product(a, b), SETS, mobius);
    unions.gather(0, sizes.expand(Shape::from(shape)))
}
