//! Sums over subsets and supersets.

use butterfly_plan::op::{ExactMap, Rule, Zeta};
use ndarray::{Array, ArrayD, ArrayViewD, AsArray, Dimension};

use super::{Float, exact, sums, with_rank};
use crate::check::stages_axis;

/// What the zeta transforms accept: `f32` and `f64`, and `i32`, `u32`, `i64` and `u64`, which
/// wrap. The trait is sealed.
#[expect(private_bounds, reason = "it seals the trait and hides its methods")]
pub trait Summand: Copy + 'static + Sums {}

trait Sums: Sized {
    fn sums(x: ArrayViewD<Self>, dim: usize, zeta: Zeta) -> ArrayD<Self>;
}

macro_rules! summands {
    ($sums:expr => $($number:ty),*) => {$(
        impl Summand for $number {}

        impl Sums for $number {
            fn sums(x: ArrayViewD<Self>, dim: usize, zeta: Zeta) -> ArrayD<Self> {
                $sums(x, dim, zeta)
            }
        }
    )*};
}

summands!(float_sums => f32, f64);
summands!(wrapping_sums => i32, u32, i64, u64);

fn float_sums<F: Float>(x: ArrayViewD<F>, dim: usize, zeta: Zeta) -> ArrayD<F> {
    along_axis(&x, dim, zeta, 1.0)
}

fn wrapping_sums<I: super::Word>(x: ArrayViewD<I>, dim: usize, zeta: Zeta) -> ArrayD<I> {
    let (stage, modulus) = (Rule::Zeta(zeta), None);
    exact(
        &ExactMap::Stages {
            dim,
            stage,
            modulus,
        },
        &[x],
    )
}

/// [`Transform::Zeta`](butterfly_plan::op::Transform::Zeta) along one axis.
pub(super) fn along_axis<F: Float>(
    x: &ArrayViewD<F>,
    dim: usize,
    zeta: Zeta,
    scale: f64,
) -> ArrayD<F> {
    let (stage, scale) = (Rule::Zeta(zeta), F::rounded(scale));
    sums::along_axis(x, dim, stage, |x| x * scale, F::add, F::sub)
}

#[track_caller]
fn transform<T: Summand, D: Dimension>(
    function: &str,
    x: ArrayViewD<T>,
    dim: isize,
    zeta: Zeta,
) -> Array<T, D> {
    let dim = stages_axis(function, "`x`", x.shape(), dim);
    with_rank(T::sums(x, dim, zeta))
}

/// Sums over subsets along `dim`: `y[s] = Σ x[t]` over t ⊆ s.
///
/// # Panics
///
/// If `dim` is not an axis of `x`, its length is not a power of two from 1 to 2^27, or `x` has more
/// than 2^31 rows or 2^36 elements.
///
/// # Example
///
/// ```
/// use burn_butterfly::cpu;
/// use ndarray::array;
///
/// assert_eq!(cpu::subset_zeta(&array![1, 2, 3, 4], 0), array![1, 3, 4, 10]);
/// ```
#[track_caller]
pub fn subset_zeta<'a, T: Summand, D: Dimension>(
    x: impl AsArray<'a, T, D>,
    dim: isize,
) -> Array<T, D> {
    let x = x.into().into_dyn();
    transform("cpu::subset_zeta", x, dim, Zeta::SUBSET)
}

/// The inverse of [`subset_zeta`] along `dim`: `y[s] = Σ (-1)^|s - t|·x[t]` over t ⊆ s.
///
/// # Panics
///
/// As [`subset_zeta`] does.
///
/// # Example
///
/// ```
/// use burn_butterfly::cpu;
/// use ndarray::array;
///
/// assert_eq!(cpu::subset_mobius(&array![1, 2, 3, 4], 0), array![1, 1, 2, 0]);
/// ```
#[track_caller]
pub fn subset_mobius<'a, T: Summand, D: Dimension>(
    x: impl AsArray<'a, T, D>,
    dim: isize,
) -> Array<T, D> {
    let x = x.into().into_dyn();
    transform("cpu::subset_mobius", x, dim, Zeta::SUBSET.inverted())
}

/// Sums over supersets along `dim`: `y[s] = Σ x[t]` over t ⊇ s.
///
/// # Panics
///
/// As [`subset_zeta`] does.
///
/// # Example
///
/// ```
/// use burn_butterfly::cpu;
/// use ndarray::array;
///
/// assert_eq!(cpu::superset_zeta(&array![1, 2, 3, 4], 0), array![10, 6, 7, 4]);
/// ```
#[track_caller]
pub fn superset_zeta<'a, T: Summand, D: Dimension>(
    x: impl AsArray<'a, T, D>,
    dim: isize,
) -> Array<T, D> {
    let x = x.into().into_dyn();
    transform("cpu::superset_zeta", x, dim, Zeta::SUPERSET)
}

/// The inverse of [`superset_zeta`] along `dim`: `y[s] = Σ (-1)^|t - s|·x[t]` over t ⊇ s.
///
/// # Panics
///
/// As [`subset_zeta`] does.
///
/// # Example
///
/// ```
/// use burn_butterfly::cpu;
/// use ndarray::array;
///
/// assert_eq!(cpu::superset_mobius(&array![1, 2, 3, 4], 0), array![0, -2, -1, 4]);
/// ```
#[track_caller]
pub fn superset_mobius<'a, T: Summand, D: Dimension>(
    x: impl AsArray<'a, T, D>,
    dim: isize,
) -> Array<T, D> {
    let x = x.into().into_dyn();
    transform("cpu::superset_mobius", x, dim, Zeta::SUPERSET.inverted())
}
