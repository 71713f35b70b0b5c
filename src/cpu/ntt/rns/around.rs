//! The public arithmetic around the transforms of a residue number system.

use ndarray::{Array, AsArray, Dimension};

use crate::Error;
use crate::check::bases::{Digits, Divisor};
use crate::check::residues::Unary;
use crate::cpu::Word;
use crate::ntt::{Domain, Rns};

/// `-x mod p` for each element.
///
/// It is [`Rns::neg_mod`] on a view, with the same panics.
#[track_caller]
pub fn neg_mod<'a, I: Word, D: Dimension>(
    rns: &Rns,
    x: impl AsArray<'a, I, D>,
    limb_dim: isize,
) -> Array<I, D> {
    rns.call("cpu::ntt::rns::neg_mod", limb_dim)
        .each(Unary::Negate, x.into())
}

/// `(scalars[i]·x) mod p` for each element of limb i.
///
/// It is [`Rns::scale_mod`] on a view, with the same panics.
#[track_caller]
pub fn scale_mod<'a, I: Word, D: Dimension>(
    rns: &Rns,
    x: impl AsArray<'a, I, D>,
    scalars: &[impl Copy + Into<i128>],
    limb_dim: isize,
) -> Array<I, D> {
    let scalars = scalars.iter().map(|&scalar| scalar.into()).collect();
    rns.call("cpu::ntt::rns::scale_mod", limb_dim)
        .each(Unary::Scale(scalars), x.into())
}

/// `x^exponent mod p` for each element.
///
/// It is [`Rns::pow_mod`] on a view, with the same panics.
#[track_caller]
pub fn pow_mod<'a, I: Word, D: Dimension>(
    rns: &Rns,
    x: impl AsArray<'a, I, D>,
    exponent: u64,
    limb_dim: isize,
) -> Array<I, D> {
    rns.call("cpu::ntt::rns::pow_mod", limb_dim)
        .each(Unary::Power(exponent), x.into())
}

/// `1/x mod p` for each element, or 0 for a multiple of p.
///
/// It is [`Rns::inv_mod`] on a view, with the same panics.
#[track_caller]
pub fn inv_mod<'a, I: Word, D: Dimension>(
    rns: &Rns,
    x: impl AsArray<'a, I, D>,
    limb_dim: isize,
) -> Array<I, D> {
    rns.call("cpu::ntt::rns::inv_mod", limb_dim)
        .each(Unary::Invert, x.into())
}

/// `Σ x mod p` along `dim`, which has length 1 in the result.
///
/// It is [`Rns::sum_mod`] on a view, with the same panics.
#[track_caller]
pub fn sum_mod<'a, I: Word, D: Dimension>(
    rns: &Rns,
    x: impl AsArray<'a, I, D>,
    dim: isize,
    limb_dim: isize,
) -> Array<I, D> {
    rns.call("cpu::ntt::rns::sum_mod", limb_dim)
        .sum(x.into(), dim)
}

/// `Σ a·b mod p` along `dim`, which has length 1 in the result.
///
/// It is [`Rns::dot_mod`] on views, with the same panics.
#[track_caller]
pub fn dot_mod<'a, 'b, I: Word, D: Dimension>(
    rns: &Rns,
    a: impl AsArray<'a, I, D>,
    b: impl AsArray<'b, I, D>,
    dim: isize,
    limb_dim: isize,
) -> Array<I, D> {
    rns.call("cpu::ntt::rns::dot_mod", limb_dim)
        .dot([a.into().view(), b.into().view()], dim)
}

/// From each polynomial f(x) along `dim` to f(xᵏ).
///
/// It is [`Rns::automorphism`] on a view, with the same errors and panics.
#[track_caller]
pub fn automorphism<'a, I: Word, D: Dimension>(
    rns: &Rns,
    x: impl AsArray<'a, I, D>,
    k: i64,
    domain: Domain,
    dim: isize,
    limb_dim: isize,
) -> Result<Array<I, D>, Error> {
    rns.call("cpu::ntt::rns::automorphism", limb_dim)
        .automorphism(x.into(), k, domain, dim)
}

/// Fast base conversion of coefficients to the primes of `onto`.
///
/// It is [`Rns::convert`] on a view, with the same errors and panics.
#[track_caller]
pub fn convert<'a, I: Word, D: Dimension>(
    rns: &Rns,
    x: impl AsArray<'a, I, D>,
    limb_dim: isize,
    onto: &Rns,
) -> Result<Array<I, D>, Error> {
    rns.call("cpu::ntt::rns::convert", limb_dim)
        .convert(x.into(), None, &onto.parameters)
}

/// [`convert`] of each run of `digit_len` limbs, with the results along `digit_dim`.
///
/// It is [`Rns::convert_digits`] on a view, with the same errors and panics.
#[track_caller]
pub fn convert_digits<'a, I: Word, D: Dimension>(
    rns: &Rns,
    x: impl AsArray<'a, I, D>,
    digit_len: usize,
    digit_dim: isize,
    limb_dim: isize,
    onto: &Rns,
) -> Result<Array<I, D>, Error> {
    let digits = Digits {
        len: digit_len,
        dim: digit_dim,
    };
    rns.call("cpu::ntt::rns::convert_digits", limb_dim).convert(
        x.into(),
        Some(digits),
        &onto.parameters,
    )
}

/// Divides each coefficient by the last prime, and rounds it to the nearest integer.
///
/// It is [`Rns::rescale`] on a view, with the same errors and panics.
#[track_caller]
pub fn rescale<'a, I: Word, D: Dimension>(
    rns: &Rns,
    x: impl AsArray<'a, I, D>,
    domain: Domain,
    dim: isize,
    limb_dim: isize,
) -> Result<Array<I, D>, Error> {
    rns.call("cpu::ntt::rns::rescale", limb_dim)
        .divide(x.into(), Divisor::RESCALING, domain, dim)
}

/// Divides each coefficient by the last `count` primes, as key switching does.
///
/// It is [`Rns::mod_down`] on a view, with the same errors and panics.
#[track_caller]
pub fn mod_down<'a, I: Word, D: Dimension>(
    rns: &Rns,
    x: impl AsArray<'a, I, D>,
    count: usize,
    domain: Domain,
    dim: isize,
    limb_dim: isize,
) -> Result<Array<I, D>, Error> {
    rns.call("cpu::ntt::rns::mod_down", limb_dim).divide(
        x.into(),
        Divisor::flooring(count),
        domain,
        dim,
    )
}
