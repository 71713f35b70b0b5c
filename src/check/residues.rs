//! Checks the arguments of a map of residues or of a modular sum, and describes it.

use std::iter::zip;
use std::sync::Arc;

use butterfly_plan::field;
use butterfly_plan::op::{ExactMap, NttParameters, Permutation, UnaryOp};

use super::ntt::{BOTH, has_length, holds_limbs, limb_axis, same_rank};
use super::sums::elementwise_extent;
use super::{MAX_ROWS, WordType, axis, broadcast, extent};
use crate::Error;
use crate::ntt::{Call, Domain};

/// What a public function does to each element.
pub(crate) enum Unary {
    Negate,
    /// With a scalar for each limb.
    Scale(Vec<i128>),
    Power(u64),
    Invert,
}

/// `op` of each element of the argument `x`.
#[track_caller]
pub(crate) fn unary_map(call: &Call, x: &[usize], word: WordType, op: Unary) -> ExactMap {
    let moduli = call.ntt.moduli();
    let each = |number: &dyn Fn(u64) -> u64| moduli.iter().map(|&prime| number(prime)).collect();
    let op = match op {
        Unary::Negate => UnaryOp::Scale(each(&|prime| prime - 1)),
        Unary::Scale(scalars) => {
            assert!(
                scalars.len() == moduli.len(),
                "{}: `scalars` has {} values; it must have one for each of the {} limbs",
                call.function,
                scalars.len(),
                moduli.len(),
            );
            let residue = |(scalar, &prime): (i128, &u64)| scalar.rem_euclid(prime.into()) as u64;
            UnaryOp::Scale(zip(scalars, &*moduli).map(residue).collect())
        }
        // Powers repeat after p - 1, but only the zeroth power of 0 is 1.
        Unary::Power(0) => UnaryOp::Power(each(&|_| 0)),
        Unary::Power(exponent) => UnaryOp::Power(each(&|prime| (exponent - 1) % (prime - 1) + 1)),
        Unary::Invert => UnaryOp::Power(each(&|prime| prime - 2)),
    };
    checked_unary(call, (x, word), None, op, moduli)
}

/// The automorphism x → xᵏ of the argument `x`. A spectrum in pairs is left to the caller.
#[track_caller]
pub(crate) fn automorphism_map(
    call: &Call,
    (x, word): (&[usize], WordType),
    k: i64,
    domain: Domain,
    dim: isize,
) -> Result<ExactMap, Error> {
    let is_negacyclic = has_signs(call.ntt, k)?;
    let dim = axis(call.function, x, dim);
    has_length(call.function, "x", x, dim, call.ntt.len);
    let permutation = match domain {
        // The coefficient of x^i comes from that of x^(i/k).
        Domain::Coefficients => Permutation {
            dim,
            step: field::word_inverse(k as u64) as u32,
            offset: 0,
            has_signs: is_negacyclic,
            bit_reversed: false,
        },
        // The value at a point is the input's at its kth power: ω^(jk), or ψ^((2j + 1)·k).
        Domain::Spectrum => Permutation {
            dim,
            step: k as u32,
            offset: if is_negacyclic { (k >> 1) as u32 } else { 0 },
            has_signs: false,
            bit_reversed: call.ntt.bit_reversed,
        },
    };
    let op = UnaryOp::Permute(permutation);
    Ok(checked_unary(
        call,
        (x, word),
        Some(dim),
        op,
        call.ntt.moduli(),
    ))
}

/// Whether the ring is modulo xⁿ + 1 rather than xⁿ - 1, if x → xᵏ is one of its automorphisms.
fn has_signs(ntt: &NttParameters, k: i64) -> Result<bool, Error> {
    let refuse = |reason| Err(Error::NoAutomorphism { k, reason });
    if k % 2 == 0 {
        return refuse("k must be odd".to_owned());
    }
    let is_negacyclic = ntt.limbs[0].is_negacyclic();
    for (index, limb) in ntt.limbs.iter().enumerate() {
        if limb.shift != 1 && !limb.is_negacyclic() {
            return refuse(format!(
                "the transform modulo {} is on a coset, and must be cyclic or negacyclic",
                limb.modulus
            ));
        }
        if limb.is_negacyclic() != is_negacyclic {
            return refuse(format!(
                "limbs 0 and {index} differ in `Kind`, and must both be cyclic or both negacyclic"
            ));
        }
    }
    Ok(is_negacyclic)
}

#[track_caller]
fn checked_unary(
    call: &Call,
    (x, word): (&[usize], WordType),
    dim: Option<usize>,
    op: UnaryOp,
    moduli: Arc<[u64]>,
) -> ExactMap {
    holds_limbs(call.function, "x", word, call.ntt);
    let limb_dim = limb_axis(call.function, "`x` has", x, dim, call.limb_dim, call.ntt);
    elementwise_extent(call.function, "`x`", x, 1);
    ExactMap::Unary {
        op,
        moduli,
        limb_dim,
    }
}

/// The sum of the argument `x` along `dim`.
#[track_caller]
pub(crate) fn sum_map(call: &Call, x: &[usize], word: WordType, dim: isize) -> ExactMap {
    holds_limbs(call.function, "x", word, call.ntt);
    checked_sum(call, ("`x`", "`x` has"), x, dim)
}

/// The sum of the products of the arguments `a` and `b`, and the shape that both must be broadcast to.
#[track_caller]
pub(crate) fn dot_map(
    call: &Call,
    [a, b]: [&[usize]; 2],
    word: WordType,
    dim: isize,
) -> (ExactMap, Vec<usize>) {
    holds_limbs(call.function, "a", word, call.ntt);
    same_rank(call.function, a, b);
    let shape = broadcast(call.function, ("a", a), ("b", b));
    (checked_sum(call, ("`a` and `b`", BOTH), &shape, dim), shape)
}

#[track_caller]
fn checked_sum(
    call: &Call,
    (origin, subject): (&str, &str),
    shape: &[usize],
    dim: isize,
) -> ExactMap {
    let (function, dim) = (call.function, axis(call.function, shape, dim));
    let limb_dim = limb_axis(function, subject, shape, Some(dim), call.limb_dim, call.ntt);
    assert!(
        shape[dim] <= MAX_ROWS,
        "{function}: {subject} shape {shape:?}; a sum along axis {dim} takes at most 2^31 \
         ({MAX_ROWS}) terms"
    );
    extent(function, origin, shape, [dim]);
    ExactMap::Sum {
        dim,
        moduli: call.ntt.moduli(),
        limb_dim,
    }
}
