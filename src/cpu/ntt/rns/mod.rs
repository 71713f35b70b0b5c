//! The methods of [`Rns`], as functions on [`ndarray`] views.
//!
//! One that has a namesake in [`cpu::ntt`](super) does the same, with the transform and the prime that
//! the index along `limb_dim` picks.
//!
//! # Example
//!
//! ```
//! use burn_butterfly::cpu;
//! use burn_butterfly::ntt::{NttConfig, Rns};
//! use ndarray::array;
//!
//! let rns = Rns::new(&[NttConfig::new(2, 17).init()?, NttConfig::new(2, 97).init()?])?;
//! // (5 + 2x)² is 29 + 20x modulo x² - 1.
//! let x = array![[5, 2], [5, 2]];
//! assert_eq!(cpu::ntt::rns::multiply(&rns, &x, &x, 1, 0), array![[12, 3], [29, 20]]);
//! # Ok::<(), burn_butterfly::Error>(())
//! ```

mod around;

use butterfly_plan::op::{ElementOp, ExactOp};
use ndarray::{Array, AsArray, Dimension};

pub use self::around::{
    automorphism, convert, convert_digits, dot_mod, inv_mod, mod_down, neg_mod, pow_mod, rescale,
    scale_mod, sum_mod,
};
use crate::cpu::Word;
use crate::ntt::Rns;

/// The spectrum of each limb along `dim`.
///
/// # Panics
///
/// As [`cpu::ntt::forward`](super::forward) does, or if `limb_dim` is not an axis other than `dim`
/// with one index for each limb.
///
/// # Example
///
/// ```
/// use burn_butterfly::cpu;
/// use burn_butterfly::ntt::{NttConfig, Rns};
/// use ndarray::array;
///
/// let rns = Rns::new(&[NttConfig::new(2, 17).init()?, NttConfig::new(2, 97).init()?])?;
/// let x = array![[2, 5], [2, 5]];
/// assert_eq!(cpu::ntt::rns::forward(&rns, &x, 1, 0), array![[7, 14], [7, 94]]);
/// # Ok::<(), burn_butterfly::Error>(())
/// ```
#[track_caller]
pub fn forward<'a, I: Word, D: Dimension>(
    rns: &Rns,
    x: impl AsArray<'a, I, D>,
    dim: isize,
    limb_dim: isize,
) -> Array<I, D> {
    rns.call("cpu::ntt::rns::forward", limb_dim)
        .transform(ExactOp::Forward, x.into(), dim)
}

/// The coefficients of each limb along `dim`: the inverse of [`forward`], 1/n included.
///
/// # Panics
///
/// As [`cpu::ntt::inverse`](super::inverse) does, or if `limb_dim` is not an axis other than `dim`
/// with one index for each limb.
///
/// # Example
///
/// ```
/// use burn_butterfly::cpu;
/// use burn_butterfly::ntt::{NttConfig, Rns};
/// use ndarray::array;
///
/// let rns = Rns::new(&[NttConfig::new(2, 17).init()?, NttConfig::new(2, 97).init()?])?;
/// let x = array![[7, 14], [7, 94]];
/// assert_eq!(cpu::ntt::rns::inverse(&rns, &x, 1, 0), array![[2, 5], [2, 5]]);
/// # Ok::<(), burn_butterfly::Error>(())
/// ```
#[track_caller]
pub fn inverse<'a, I: Word, D: Dimension>(
    rns: &Rns,
    x: impl AsArray<'a, I, D>,
    dim: isize,
    limb_dim: isize,
) -> Array<I, D> {
    rns.call("cpu::ntt::rns::inverse", limb_dim)
        .transform(ExactOp::Inverse, x.into(), dim)
}

/// The product of two spectra along `dim`, limb by limb. The other axes broadcast.
///
/// # Panics
///
/// As [`cpu::ntt::pointwise`](super::pointwise) does, or if `limb_dim` is not an axis other than
/// `dim` with one index for each limb.
///
/// # Example
///
/// ```
/// use burn_butterfly::cpu;
/// use burn_butterfly::ntt::{NttConfig, Rns};
/// use ndarray::array;
///
/// let rns = Rns::new(&[NttConfig::new(2, 17).init()?, NttConfig::new(2, 97).init()?])?;
/// let (a, b) = (array![[2, 5], [2, 5]], array![[10, 20]]);
/// assert_eq!(cpu::ntt::rns::pointwise(&rns, &a, &b, 1, 0), array![[3, 15], [20, 3]]);
/// # Ok::<(), burn_butterfly::Error>(())
/// ```
#[track_caller]
pub fn pointwise<'a, 'b, I: Word, D: Dimension>(
    rns: &Rns,
    a: impl AsArray<'a, I, D>,
    b: impl AsArray<'b, I, D>,
    dim: isize,
    limb_dim: isize,
) -> Array<I, D> {
    rns.call("cpu::ntt::rns::pointwise", limb_dim).product(
        ExactOp::Pointwise,
        [a.into().view(), b.into().view()],
        dim,
    )
}

/// The product of two polynomials along `dim`, limb by limb. The other axes broadcast.
///
/// # Panics
///
/// As [`cpu::ntt::multiply`](super::multiply) does, or if `limb_dim` is not an axis other than
/// `dim` with one index for each limb.
///
/// # Example
///
/// ```
/// use burn_butterfly::cpu;
/// use burn_butterfly::ntt::{NttConfig, Rns};
/// use ndarray::array;
///
/// let rns = Rns::new(&[NttConfig::new(2, 17).init()?, NttConfig::new(2, 97).init()?])?;
/// let (a, b) = (array![[2, 5], [2, 5]], array![[0, 10]]);
/// assert_eq!(cpu::ntt::rns::multiply(&rns, &a, &b, 1, 0), array![[16, 3], [50, 20]]);
/// # Ok::<(), burn_butterfly::Error>(())
/// ```
#[track_caller]
pub fn multiply<'a, 'b, I: Word, D: Dimension>(
    rns: &Rns,
    a: impl AsArray<'a, I, D>,
    b: impl AsArray<'b, I, D>,
    dim: isize,
    limb_dim: isize,
) -> Array<I, D> {
    rns.call("cpu::ntt::rns::multiply", limb_dim).product(
        ExactOp::Multiply,
        [a.into().view(), b.into().view()],
        dim,
    )
}

/// `a + b` modulo each limb's prime, for each element. The shapes broadcast.
///
/// # Panics
///
/// As [`cpu::ntt::add_mod`](super::add_mod) does, or if `limb_dim` is not an axis with one index
/// for each limb.
///
/// # Example
///
/// ```
/// use burn_butterfly::cpu;
/// use burn_butterfly::ntt::{NttConfig, Rns};
/// use ndarray::array;
///
/// let rns = Rns::new(&[NttConfig::new(2, 17).init()?, NttConfig::new(2, 97).init()?])?;
/// let (a, b) = (array![[2, 5], [2, 5]], array![[95]]);
/// assert_eq!(cpu::ntt::rns::add_mod(&rns, &a, &b, 0), array![[12, 15], [0, 3]]);
/// # Ok::<(), burn_butterfly::Error>(())
/// ```
#[track_caller]
pub fn add_mod<'a, 'b, I: Word, D: Dimension>(
    rns: &Rns,
    a: impl AsArray<'a, I, D>,
    b: impl AsArray<'b, I, D>,
    limb_dim: isize,
) -> Array<I, D> {
    rns.call("cpu::ntt::rns::add_mod", limb_dim)
        .elementwise(ElementOp::Add, [a.into().view(), b.into().view()])
}

/// `a - b` modulo each limb's prime, for each element. The shapes broadcast.
///
/// # Panics
///
/// As [`cpu::ntt::sub_mod`](super::sub_mod) does, or if `limb_dim` is not an axis with one index
/// for each limb.
///
/// # Example
///
/// ```
/// use burn_butterfly::cpu;
/// use burn_butterfly::ntt::{NttConfig, Rns};
/// use ndarray::array;
///
/// let rns = Rns::new(&[NttConfig::new(2, 17).init()?, NttConfig::new(2, 97).init()?])?;
/// let (a, b) = (array![[2, 5], [2, 5]], array![[3]]);
/// assert_eq!(cpu::ntt::rns::sub_mod(&rns, &a, &b, 0), array![[16, 2], [96, 2]]);
/// # Ok::<(), burn_butterfly::Error>(())
/// ```
#[track_caller]
pub fn sub_mod<'a, 'b, I: Word, D: Dimension>(
    rns: &Rns,
    a: impl AsArray<'a, I, D>,
    b: impl AsArray<'b, I, D>,
    limb_dim: isize,
) -> Array<I, D> {
    rns.call("cpu::ntt::rns::sub_mod", limb_dim)
        .elementwise(ElementOp::Subtract, [a.into().view(), b.into().view()])
}

/// `a·b` modulo each limb's prime, for each element. The shapes broadcast.
///
/// # Panics
///
/// As [`cpu::ntt::mul_mod`](super::mul_mod) does, or if `limb_dim` is not an axis with one index
/// for each limb.
///
/// # Example
///
/// ```
/// use burn_butterfly::cpu;
/// use burn_butterfly::ntt::{NttConfig, Rns};
/// use ndarray::array;
///
/// let rns = Rns::new(&[NttConfig::new(2, 17).init()?, NttConfig::new(2, 97).init()?])?;
/// let (a, b) = (array![[2, 5], [2, 5]], array![[20]]);
/// assert_eq!(cpu::ntt::rns::mul_mod(&rns, &a, &b, 0), array![[6, 15], [40, 3]]);
/// # Ok::<(), burn_butterfly::Error>(())
/// ```
#[track_caller]
pub fn mul_mod<'a, 'b, I: Word, D: Dimension>(
    rns: &Rns,
    a: impl AsArray<'a, I, D>,
    b: impl AsArray<'b, I, D>,
    limb_dim: isize,
) -> Array<I, D> {
    rns.call("cpu::ntt::rns::mul_mod", limb_dim)
        .elementwise(ElementOp::Multiply, [a.into().view(), b.into().view()])
}
