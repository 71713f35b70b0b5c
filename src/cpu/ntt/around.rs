//! The public arithmetic around a transform modulo one prime.

use ndarray::{Array, AsArray, Dimension};

use super::views::word_type;
use crate::Error;
use crate::check::{self, residues::Unary};
use crate::cpu::Word;
use crate::ntt::{Domain, Ntt, Words};

/// `-x mod p` for each element.
///
/// It is [`Ntt::neg_mod`] on a view, with the same panics.
#[track_caller]
pub fn neg_mod<'a, I: Word, D: Dimension>(ntt: &Ntt, x: impl AsArray<'a, I, D>) -> Array<I, D> {
    ntt.call("cpu::ntt::neg_mod").each(Unary::Negate, x.into())
}

/// `(scalar·x) mod p` for each element.
///
/// It is [`Ntt::scale_mod`] on a view, with the same panics.
#[track_caller]
pub fn scale_mod<'a, I: Word, D: Dimension>(
    ntt: &Ntt,
    x: impl AsArray<'a, I, D>,
    scalar: impl Into<i128>,
) -> Array<I, D> {
    ntt.call("cpu::ntt::scale_mod")
        .each(Unary::Scale(vec![scalar.into()]), x.into())
}

/// `x^exponent mod p` for each element.
///
/// It is [`Ntt::pow_mod`] on a view, with the same panics.
#[track_caller]
pub fn pow_mod<'a, I: Word, D: Dimension>(
    ntt: &Ntt,
    x: impl AsArray<'a, I, D>,
    exponent: u64,
) -> Array<I, D> {
    ntt.call("cpu::ntt::pow_mod")
        .each(Unary::Power(exponent), x.into())
}

/// `1/x mod p` for each element, or 0 for a multiple of p.
///
/// It is [`Ntt::inv_mod`] on a view, with the same panics.
#[track_caller]
pub fn inv_mod<'a, I: Word, D: Dimension>(ntt: &Ntt, x: impl AsArray<'a, I, D>) -> Array<I, D> {
    ntt.call("cpu::ntt::inv_mod").each(Unary::Invert, x.into())
}

/// `Σ x mod p` along `dim`, which has length 1 in the result.
///
/// It is [`Ntt::sum_mod`] on a view, with the same panics.
#[track_caller]
pub fn sum_mod<'a, I: Word, D: Dimension>(
    ntt: &Ntt,
    x: impl AsArray<'a, I, D>,
    dim: isize,
) -> Array<I, D> {
    ntt.call("cpu::ntt::sum_mod").sum(x.into(), dim)
}

/// `Σ a·b mod p` along `dim`, which has length 1 in the result.
///
/// It is [`Ntt::dot_mod`] on views, with the same panics.
#[track_caller]
pub fn dot_mod<'a, 'b, I: Word, D: Dimension>(
    ntt: &Ntt,
    a: impl AsArray<'a, I, D>,
    b: impl AsArray<'b, I, D>,
    dim: isize,
) -> Array<I, D> {
    ntt.call("cpu::ntt::dot_mod")
        .dot([a.into().view(), b.into().view()], dim)
}

/// From each polynomial f(x) along `dim` to f(xᵏ).
///
/// It is [`Ntt::automorphism`] on a view, with the same errors and panics.
#[track_caller]
pub fn automorphism<'a, I: Word, D: Dimension>(
    ntt: &Ntt,
    x: impl AsArray<'a, I, D>,
    k: i64,
    domain: Domain,
    dim: isize,
) -> Result<Array<I, D>, Error> {
    ntt.call("cpu::ntt::automorphism")
        .automorphism(x.into(), k, domain, dim)
}

/// The product of two polynomials modulo xⁿ + 1, which wraps in the integer type.
///
/// It is [`ntt::negacyclic_multiply`](crate::ntt::negacyclic_multiply) on views, with the same panics.
#[track_caller]
pub fn negacyclic_multiply<'a, 'b, I: Word, D: Dimension>(
    a: impl AsArray<'a, I, D>,
    b: impl AsArray<'b, I, D>,
    dim: isize,
) -> Array<I, D> {
    let (a, b) = (a.into(), b.into());
    let (function, shapes) = ("cpu::ntt::negacyclic_multiply", [a.shape(), b.shape()]);
    let (map, shape) = check::negacyclic_product(function, shapes, word_type::<I>(), dim);
    a.view().binary(b.view(), &map, &shape)
}
