//! Number-theoretic transforms on [`ndarray`] views: the methods of [`Ntt`], as functions.
//! Those of [`Rns`](crate::ntt::Rns) are in [`rns`].
//!
//! The integer type must hold p - 1. Inputs of any value, negative too, are taken modulo the prime
//! p. Outputs lie in \[0, p). Nothing here is constant-time.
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

mod arithmetic;
mod around;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod bases;
mod butterflies;
mod convolution;
mod dispatch;
mod lanes;
mod lazy;
mod maps;
mod modulus;
mod pairs;
mod plan;
mod residues;
mod reversal;
pub mod rns;
mod short;
mod sums;
#[cfg(test)]
mod tests;
mod transform;
mod twiddles;
mod views;

use butterfly_plan::op::{ElementOp, ExactOp};
use ndarray::{Array, AsArray, Axis, Dimension, Slice};

pub use self::around::{
    automorphism, dot_mod, inv_mod, neg_mod, negacyclic_multiply, pow_mod, scale_mod, sum_mod,
};
pub(super) use self::bases::{run_conversion, run_division};
pub(super) use self::convolution::run_convolution;
pub(super) use self::maps::{run_elementwise, run_transform, run_unary};
pub(super) use self::sums::run_sum;
use self::views::{expanded, word_type};
use super::{Word, exact, with_rank};
use crate::arguments::Mode;
use crate::check::{self, IntegerConvolution};
use crate::ntt::Ntt;

/// [`Ntt::forward`] on a view: `X[k] = Σ x[j]·ω^(jk) mod p` along `dim`, when `ntt` is cyclic. The
/// result has the shape of `x`, and the order that `ntt` was given.
///
/// # Panics
///
/// If `dim` is not an axis of `x`, its length is not the transform's, `x` has more than 2^31 rows or
/// 2^36 elements, or `I` cannot hold p - 1.
///
/// # Example
///
/// ```
/// use burn_butterfly::{cpu, ntt::NttConfig};
/// use ndarray::array;
///
/// let ntt = NttConfig::new(4, 17).init()?;
/// assert_eq!(cpu::ntt::forward(&ntt, &[0, 1, 0, 0], 0), array![1, 13, 16, 4]);
/// # Ok::<(), burn_butterfly::Error>(())
/// ```
#[track_caller]
pub fn forward<'a, I: Word, D: Dimension>(
    ntt: &Ntt,
    x: impl AsArray<'a, I, D>,
    dim: isize,
) -> Array<I, D> {
    ntt.call("cpu::ntt::forward")
        .transform(ExactOp::Forward, x.into(), dim)
}

/// The coefficients of the spectrum along `dim`: the inverse of [`forward`], 1/n included.
///
/// # Panics
///
/// As [`forward`] does.
///
/// # Example
///
/// ```
/// use burn_butterfly::{cpu, ntt::NttConfig};
/// use ndarray::array;
///
/// let ntt = NttConfig::new(4, 17).init()?;
/// assert_eq!(cpu::ntt::inverse(&ntt, &[1, 13, 16, 4], 0), array![0, 1, 0, 0]);
/// # Ok::<(), burn_butterfly::Error>(())
/// ```
#[track_caller]
pub fn inverse<'a, I: Word, D: Dimension>(
    ntt: &Ntt,
    x: impl AsArray<'a, I, D>,
    dim: isize,
) -> Array<I, D> {
    ntt.call("cpu::ntt::inverse")
        .transform(ExactOp::Inverse, x.into(), dim)
}

/// The product of two spectra along `dim`: `a[k]·b[k] mod p`, or that of each pair for ML-KEM. The
/// other axes broadcast.
///
/// # Panics
///
/// If `dim` is not an axis, a length along it is not the transform's, the shapes do not broadcast,
/// `I` cannot hold p - 1, or the result has more than 2^31 elements.
///
/// # Example
///
/// ```
/// use burn_butterfly::{cpu, ntt::NttConfig};
/// use ndarray::array;
///
/// let ntt = NttConfig::new(4, 17).init()?;
/// assert_eq!(cpu::ntt::pointwise(&ntt, &[1, 2, 3, 4], &[5, 6, 7, 8], 0), array![5, 12, 4, 15]);
/// # Ok::<(), burn_butterfly::Error>(())
/// ```
#[track_caller]
pub fn pointwise<'a, 'b, I: Word, D: Dimension>(
    ntt: &Ntt,
    a: impl AsArray<'a, I, D>,
    b: impl AsArray<'b, I, D>,
    dim: isize,
) -> Array<I, D> {
    ntt.call("cpu::ntt::pointwise").product(
        ExactOp::Pointwise,
        [a.into().view(), b.into().view()],
        dim,
    )
}

/// The product of the polynomials whose coefficients lie along `dim`, modulo xⁿ - 1, or xⁿ + 1 when
/// `ntt` is negacyclic, or xⁿ - sⁿ on the coset of s. The other axes broadcast.
///
/// # Panics
///
/// As [`pointwise`] does, but the result may have 2^31 rows and 2^36 elements.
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
    ntt.call("cpu::ntt::multiply").product(
        ExactOp::Multiply,
        [a.into().view(), b.into().view()],
        dim,
    )
}

/// The low-degree extension along `dim`: from a polynomial's values at the points of `ntt` to its
/// values at those of `onto`. See [`Ntt::extend`].
///
/// # Panics
///
/// As [`forward`] does; if the result has more than 2^36 elements; if `onto` is shorter or has
/// another modulus; or if either transform is [`Ntt::ml_kem`].
///
/// # Example
///
/// ```
/// use burn_butterfly::cpu;
/// use burn_butterfly::ntt::NttConfig;
/// use ndarray::array;
///
/// let (ntt, onto) = (NttConfig::new(2, 17).init()?, NttConfig::new(4, 17).init()?);
/// // 2 + x at 1 and -1, and then at 1, 13, -1 and 4.
/// assert_eq!(cpu::ntt::extend(&ntt, &[3, 1], 0, &onto), array![3, 15, 1, 6]);
/// # Ok::<(), burn_butterfly::Error>(())
/// ```
#[track_caller]
pub fn extend<'a, I: Word, D: Dimension>(
    ntt: &Ntt,
    x: impl AsArray<'a, I, D>,
    dim: isize,
    onto: &Ntt,
) -> Array<I, D> {
    let (x, word) = (x.into().into_dyn(), word_type::<I>());
    let (ntt, onto) = (ntt.parameters(), onto.parameters());
    let [inverse, forward] =
        check::extension_maps("cpu::ntt::extend", x.shape(), word, dim, ntt, onto);
    with_rank(exact(&forward, &[exact(&inverse, &[x]).view()]))
}

/// `(a + b) mod p` for each element, with no overflow. The shapes broadcast.
///
/// # Panics
///
/// If the shapes do not broadcast, the result has more than 2^31 elements, or `I` cannot hold
/// p - 1.
///
/// # Example
///
/// ```
/// use burn_butterfly::{cpu, ntt::NttConfig};
/// use ndarray::array;
///
/// let ntt = NttConfig::new(4, 17).init()?;
/// assert_eq!(cpu::ntt::add_mod(&ntt, &[1, 9, -1], &[10]), array![11, 2, 9]);
/// # Ok::<(), burn_butterfly::Error>(())
/// ```
#[track_caller]
pub fn add_mod<'a, 'b, I: Word, D: Dimension>(
    ntt: &Ntt,
    a: impl AsArray<'a, I, D>,
    b: impl AsArray<'b, I, D>,
) -> Array<I, D> {
    ntt.call("cpu::ntt::add_mod")
        .elementwise(ElementOp::Add, [a.into().view(), b.into().view()])
}

/// `(a - b) mod p` for each element, with no overflow. The shapes broadcast.
///
/// # Panics
///
/// As [`add_mod`] does.
///
/// # Example
///
/// ```
/// use burn_butterfly::{cpu, ntt::NttConfig};
/// use ndarray::array;
///
/// let ntt = NttConfig::new(4, 17).init()?;
/// assert_eq!(cpu::ntt::sub_mod(&ntt, &[1, 9, -1], &[10]), array![8, 16, 6]);
/// # Ok::<(), burn_butterfly::Error>(())
/// ```
#[track_caller]
pub fn sub_mod<'a, 'b, I: Word, D: Dimension>(
    ntt: &Ntt,
    a: impl AsArray<'a, I, D>,
    b: impl AsArray<'b, I, D>,
) -> Array<I, D> {
    ntt.call("cpu::ntt::sub_mod")
        .elementwise(ElementOp::Subtract, [a.into().view(), b.into().view()])
}

/// `a·b mod p` for each element, with no overflow. The shapes broadcast.
///
/// # Panics
///
/// As [`add_mod`] does.
///
/// # Example
///
/// ```
/// use burn_butterfly::{cpu, ntt::NttConfig};
/// use ndarray::array;
///
/// let ntt = NttConfig::new(4, 17).init()?;
/// assert_eq!(cpu::ntt::mul_mod(&ntt, &[1, 9, -1], &[10]), array![10, 5, 7]);
/// # Ok::<(), burn_butterfly::Error>(())
/// ```
#[track_caller]
pub fn mul_mod<'a, 'b, I: Word, D: Dimension>(
    ntt: &Ntt,
    a: impl AsArray<'a, I, D>,
    b: impl AsArray<'b, I, D>,
) -> Array<I, D> {
    ntt.call("cpu::ntt::mul_mod")
        .elementwise(ElementOp::Multiply, [a.into().view(), b.into().view()])
}

/// The convolution of integers along `dim`: `y[t] = Σ x[t - j]·kernel[j]`, of which `mode` picks a
/// part. Every value that fits `I` is exact, and the others wrap. The other axes broadcast. See
/// [`ntt::convolve`](crate::ntt::convolve).
///
/// # Panics
///
/// If `dim` is not an axis of `x`, a length along it is not from 1 to 2^27, the other axes do not
/// broadcast, or the kernel of [`Mode::Circular`] is longer than `x`. Also if there are more than
/// 2^31 rows, or 2^36 elements once the rows are padded to a power of two.
///
/// # Example
///
/// ```
/// use burn_butterfly::cpu;
/// use burn_butterfly::filter::Mode;
/// use ndarray::array;
///
/// let y = cpu::ntt::convolve(&[1, -2, 3], &[100_000_001, 1], 0, Mode::Full);
/// assert_eq!(y, array![100_000_001, -200_000_001, 300_000_001, 3]);
/// ```
#[track_caller]
pub fn convolve<'a, 'b, I: Word, D: Dimension>(
    x: impl AsArray<'a, I, D>,
    kernel: impl AsArray<'b, I, D>,
    dim: isize,
    mode: Mode,
) -> Array<I, D> {
    let (x, kernel) = (x.into().into_dyn(), kernel.into().into_dyn());
    let operands = [x.shape(), kernel.shape()];
    let IntegerConvolution {
        map,
        dim,
        wrap,
        taps,
        shapes,
    } = check::integer_convolution("cpu::ntt::convolve", operands, word_type::<I>(), dim, mode);
    // An empty result bounds the size of neither operand, so `x` must not be copied.
    if shapes[0].contains(&0) {
        return with_rank(Array::default(map.output_shape(&shapes[0])));
    }
    let lengthened = (wrap > 0).then(|| {
        let tail = x.slice_axis(Axis(dim), Slice::from(x.shape()[dim] - wrap..));
        ndarray::concatenate(Axis(dim), &[tail, x.view()]).expect("the other axes agree")
    });
    let x = lengthened.as_ref().map_or(x.view(), |x| x.view());
    let kernel = kernel.slice_axis(Axis(dim), Slice::from(taps));
    with_rank(exact(
        &map,
        &[expanded(&x, &shapes[0]), expanded(&kernel, &shapes[1])],
    ))
}
