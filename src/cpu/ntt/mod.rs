//! Number-theoretic transforms on [`ndarray`] views: the methods of [`Ntt`], as functions.
//!
//! Inputs of any value, negative too, are taken modulo the prime p. Outputs lie in \[0, p).
//!
//! # Example
//!
//! ```
//! use burn_butterfly::cpu;
//! use burn_butterfly::ntt::NttConfig;
//! use ndarray::array;
//!
//! let ntt = NttConfig::new(4, 17).init()?;
//! let (a, b) = (array![1, 2, 0, 0], array![3, -1, 0, 0]);
//!
//! let spectra = (cpu::ntt::forward(&ntt, &a, 0), cpu::ntt::forward(&ntt, &b, 0));
//! let product = cpu::ntt::pointwise(&ntt, &spectra.0, &spectra.1, 0);
//! assert_eq!(cpu::ntt::inverse(&ntt, &product, 0), array![3, 5, 15, 0]);
//! # Ok::<(), burn_butterfly::Error>(())
//! ```

#[cfg(target_arch = "x86_64")]
mod avx2;
mod butterflies;
mod exact;
mod modulus;
mod twiddles;

use ndarray::{Array, ArrayView, AsArray, Dimension};

pub(super) use self::exact::run;
use super::{Word, with_rank};
use crate::check::{ntt_map, ntt_product_map};
use crate::map::ExactOp;
use crate::ntt::Ntt;

/// The spectrum of the coefficients along `dim`, in the order that `ntt` was given.
///
/// # Panics
///
/// If `dim` is not an axis of `x`, or its length is not the transform's.
#[track_caller]
pub fn forward<'a, I: Word, D: Dimension>(
    ntt: &Ntt,
    x: impl AsArray<'a, I, D>,
    dim: isize,
) -> Array<I, D> {
    transform("cpu::ntt::forward", ntt, ExactOp::Forward, x.into(), dim)
}

/// The coefficients of the spectrum along `dim`: the inverse of [`forward`], 1/n included.
///
/// # Panics
///
/// If `dim` is not an axis of `x`, or its length is not the transform's.
#[track_caller]
pub fn inverse<'a, I: Word, D: Dimension>(
    ntt: &Ntt,
    x: impl AsArray<'a, I, D>,
    dim: isize,
) -> Array<I, D> {
    transform("cpu::ntt::inverse", ntt, ExactOp::Inverse, x.into(), dim)
}

/// The product of two spectra along `dim`. The other axes broadcast.
///
/// # Panics
///
/// If `dim` is not an axis, a length along it is not the transform's, or the shapes do not
/// broadcast.
#[track_caller]
pub fn pointwise<'a, 'b, I: Word, D: Dimension>(
    ntt: &Ntt,
    a: impl AsArray<'a, I, D>,
    b: impl AsArray<'b, I, D>,
    dim: isize,
) -> Array<I, D> {
    let op = ExactOp::Pointwise;
    product("cpu::ntt::pointwise", ntt, op, a.into(), b.into(), dim)
}

/// The product of the polynomials whose coefficients lie along `dim`, modulo xⁿ - 1, or xⁿ + 1 when
/// `ntt` is negacyclic. The other axes broadcast.
///
/// # Panics
///
/// If `dim` is not an axis, a length along it is not the transform's, or the shapes do not
/// broadcast.
///
/// # Example
///
/// ```
/// use burn_butterfly::cpu;
/// use burn_butterfly::ntt::{Kind, NttConfig};
/// use ndarray::array;
///
/// let ntt = NttConfig::new(4, 17).with_kind(Kind::Negacyclic).init()?;
/// let polynomials = array![[1, 2, 3, 4], [0, 0, 0, 1]];
/// let times_x = cpu::ntt::multiply(&ntt, &polynomials, &array![[0, 1, 0, 0]], -1);
/// assert_eq!(times_x, array![[13, 1, 2, 3], [16, 0, 0, 0]]);
/// # Ok::<(), burn_butterfly::Error>(())
/// ```
#[track_caller]
pub fn multiply<'a, 'b, I: Word, D: Dimension>(
    ntt: &Ntt,
    a: impl AsArray<'a, I, D>,
    b: impl AsArray<'b, I, D>,
    dim: isize,
) -> Array<I, D> {
    let op = ExactOp::Multiply;
    product("cpu::ntt::multiply", ntt, op, a.into(), b.into(), dim)
}

#[track_caller]
fn transform<I: Word, D: Dimension>(
    function: &str,
    ntt: &Ntt,
    op: ExactOp,
    x: ArrayView<I, D>,
    dim: isize,
) -> Array<I, D> {
    let map = ntt_map(function, x.shape(), dim, ntt.parameters(), op);
    with_rank(super::exact(&map, &[x.into_dyn()]))
}

#[track_caller]
fn product<I: Word, D: Dimension>(
    function: &str,
    ntt: &Ntt,
    op: ExactOp,
    a: ArrayView<I, D>,
    b: ArrayView<I, D>,
    dim: isize,
) -> Array<I, D> {
    let (map, shape) = ntt_product_map(function, a.shape(), b.shape(), dim, ntt.parameters(), op);
    let operands = [a.broadcast(&*shape), b.broadcast(&*shape)];
    let operands = operands.map(|operand| operand.expect("the shapes were checked"));
    with_rank(super::exact(&map, &operands))
}
