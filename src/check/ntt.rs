//! Checks the arguments of a number-theoretic transform or of modular arithmetic, and describes it.
//!
//! `limb_dim` is the argument of that name in a method of `Rns`, and `None` in one of `Ntt`.

use butterfly_plan::op::{ElementOp, ExactMap, ExactOp, NttMap, NttParameters};

use super::sums::elementwise_extent;
use super::{WordType, axis, broadcast, extent, named_axis};

/// [`ExactOp::Forward`] or [`ExactOp::Inverse`] of the argument `x`.
#[track_caller]
pub(crate) fn ntt_map(
    function: &str,
    x: &[usize],
    word: WordType,
    dim: isize,
    limb_dim: Option<isize>,
    ntt: &NttParameters,
    op: ExactOp,
) -> ExactMap {
    holds_limbs(function, "x", word, ntt);
    let dim = axis(function, x, dim);
    let limb_dim = limb_axis(function, "`x` has", x, Some(dim), limb_dim, ntt);
    has_length(function, "x", x, dim, ntt.len);
    extent(function, "`x`", x, [dim]);
    ExactMap::Ntt(NttMap {
        op,
        ntt: ntt.clone(),
        dim,
        limb_dim,
    })
}

/// [`ExactOp::Pointwise`] or [`ExactOp::Multiply`] of the arguments `a` and `b`, and the shape that
/// both must be broadcast to first.
#[track_caller]
pub(crate) fn ntt_product_map(
    function: &str,
    [a, b]: [&[usize]; 2],
    word: WordType,
    dim: isize,
    limb_dim: Option<isize>,
    ntt: &NttParameters,
    op: ExactOp,
) -> (ExactMap, Vec<usize>) {
    holds_limbs(function, "a", word, ntt);
    same_rank(function, a, b);
    let dim = axis(function, a, dim);
    has_length(function, "a", a, dim, ntt.len);
    has_length(function, "b", b, dim, ntt.len);
    let shape = broadcast(function, ("a", a), ("b", b));
    let limb_dim = limb_axis(function, BOTH, &shape, Some(dim), limb_dim, ntt);
    extent(function, "`a` and `b`", &shape, [dim]);
    if op == ExactOp::Pointwise {
        elementwise_extent(function, "`a` and `b`", &shape, 1);
        if !ntt.in_pairs {
            return (elementwise(ElementOp::Multiply, ntt, limb_dim), shape);
        }
    }
    let map = NttMap {
        op,
        ntt: ntt.clone(),
        dim,
        limb_dim,
    };
    (ExactMap::Ntt(map), shape)
}

/// `op` of each element of the arguments `a` and `b`, modulo the primes of `ntt`, and the shape
/// that both must be broadcast to first.
#[track_caller]
pub(crate) fn elementwise_map(
    function: &str,
    [a, b]: [&[usize]; 2],
    word: WordType,
    limb_dim: Option<isize>,
    ntt: &NttParameters,
    op: ElementOp,
) -> (ExactMap, Vec<usize>) {
    holds_limbs(function, "a", word, ntt);
    same_rank(function, a, b);
    let shape = broadcast(function, ("a", a), ("b", b));
    let limb_dim = limb_axis(function, BOTH, &shape, None, limb_dim, ntt);
    elementwise_extent(function, "`a` and `b`", &shape, 1);
    (elementwise(op, ntt, limb_dim), shape)
}

/// The inverse of `ntt` on the argument `x`, and the forward transform of `onto` that follows it.
#[track_caller]
pub(crate) fn extension_maps(
    function: &str,
    x: &[usize],
    word: WordType,
    dim: isize,
    ntt: &NttParameters,
    onto: &NttParameters,
) -> [ExactMap; 2] {
    for (name, transform) in [("the transform", ntt), ("`onto`", onto)] {
        assert!(
            !transform.in_pairs,
            "{function}: {name} is `Ntt::ml_kem()`, whose spectrum is not a list of values; it \
             must be any other transform"
        );
    }
    let (modulus, other) = (ntt.limbs[0].modulus, onto.limbs[0].modulus);
    assert!(
        modulus == other,
        "{function}: `onto` has the modulus {other}; it must be the transform's, {modulus}"
    );
    assert!(
        onto.len >= ntt.len,
        "{function}: `onto` has n = {}; it must be at least the transform's n = {}",
        onto.len,
        ntt.len,
    );
    let inverse = ntt_map(function, x, word, dim, None, ntt, ExactOp::Inverse);
    let dim = axis(function, x, dim);
    let forward = ExactMap::Ntt(NttMap {
        op: ExactOp::Forward,
        ntt: onto.clone(),
        dim,
        limb_dim: None,
    });
    extent(function, "`x` and `onto`", &forward.output_shape(x), [dim]);
    [inverse, forward]
}

pub(super) const BOTH: &str = "`a` and `b` broadcast to";

fn elementwise(op: ElementOp, ntt: &NttParameters, limb_dim: Option<usize>) -> ExactMap {
    ExactMap::Elementwise {
        op,
        moduli: ntt.moduli(),
        limb_dim,
    }
}

/// The axis that `limb_dim` names. `subject` says whose shape it is, for the message.
#[track_caller]
pub(super) fn limb_axis(
    function: &str,
    subject: &str,
    shape: &[usize],
    dim: Option<usize>,
    limb_dim: Option<isize>,
    ntt: &NttParameters,
) -> Option<usize> {
    let limb_dim = limb_dim?;
    let axis = named_axis(function, format_args!("limb_dim"), shape, limb_dim);
    assert!(
        Some(axis) != dim,
        "{function}: `limb_dim` = {limb_dim} and `dim` both name axis {axis}; the axes must differ"
    );
    assert!(
        shape[axis] == ntt.limbs.len(),
        "{function}: {subject} shape {shape:?}, of length {} along `limb_dim` = {limb_dim}; it \
         must be the number of limbs, {}",
        shape[axis],
        ntt.limbs.len(),
    );
    Some(axis)
}

#[track_caller]
pub(super) fn holds_limbs(function: &str, argument: &str, word: WordType, ntt: &NttParameters) {
    for limb in ntt.limbs.iter() {
        word.holds(function, argument, limb.modulus);
    }
}

#[track_caller]
pub(super) fn same_rank(function: &str, a: &[usize], b: &[usize]) {
    assert!(
        a.len() == b.len(),
        "{function}: `a` with shape {a:?} and `b` with shape {b:?} must have the same rank"
    );
}

#[track_caller]
pub(super) fn has_length(function: &str, argument: &str, shape: &[usize], dim: usize, n: usize) {
    assert!(
        shape[dim] == n,
        "{function}: `{argument}` with shape {shape:?} has length {} along axis {dim}; it must be \
         the transform's n = {n}",
        shape[dim],
    );
}
