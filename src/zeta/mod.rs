//! Sums over subsets and supersets, and the convolutions that they make fast.
//!
//! An axis of length n = 2^k holds one value for each subset of k things: bit i of an index says
//! whether thing i is in the set.
//!
//! | Tensors | Arithmetic |
//! |---|---|
//! | F16, BF16, F32, F64 | Differentiable. Half precision is f32 until the result is stored |
//! | I32, U32, I64, U64 | Exact, wrapping in the width of the dtype |
//! | The same, through [`Modular`] | Exact, modulo a prime |

mod algebra;
mod compose;
mod modular;
mod wrapping;

use burn::tensor::kind::Basic;
use burn::tensor::{AsIndex, Float, Int, Tensor};
use butterfly_plan::op::{Rule, Zeta};

pub(crate) use self::algebra::Integers;
use self::algebra::{Algebra, Floats};
pub(crate) use self::compose::transform;
use self::compose::{Join, convolve};
pub use self::modular::Modular;

/// A kind of tensor that this module accepts: [`Float`] or [`Int`]. The trait is sealed.
#[expect(private_bounds, reason = "it seals the trait and hides its arithmetic")]
pub trait Kind: Basic + Arithmetic {}

impl Kind for Float {}
impl Kind for Int {}

trait Arithmetic: Basic {
    fn algebra() -> impl Algebra<Self>;
}

impl Arithmetic for Float {
    fn algebra() -> impl Algebra<Self> {
        Floats
    }
}

impl Arithmetic for Int {
    fn algebra() -> impl Algebra<Self> {
        Integers::WRAPPING
    }
}

/// Sums over subsets along `dim`: `y[s] = Σ x[t]` over t ⊆ s.
///
/// # Shapes
///
/// The result has the shape of `x`.
///
/// # Panics
///
/// If `dim` is not an axis of `x`, its length is not a power of two from 1 to 2^27, `x` has more than
/// 2^31 rows or 2^36 elements, or the dtype is not one that [this module](self) lists.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Int, Tensor};
/// use burn_butterfly::zeta;
///
/// let x = Tensor::<1, Int>::from_ints([1, 2, 3, 4], &Device::flex());
/// let y = zeta::subset_zeta(x, 0);
/// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [1, 3, 4, 10]);
/// ```
#[track_caller]
pub fn subset_zeta<const D: usize, K: Kind>(x: Tensor<D, K>, dim: impl AsIndex) -> Tensor<D, K> {
    let stage = Rule::Zeta(Zeta::SUBSET);
    transform("subset_zeta", K::algebra(), x, dim.as_index(), stage)
}

/// The inverse of [`subset_zeta`] along `dim`: `y[s] = Σ (-1)^|s - t|·x[t]` over t ⊆ s.
///
/// # Shapes
///
/// The result has the shape of `x`.
///
/// # Panics
///
/// As [`subset_zeta`] does.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Int, Tensor};
/// use burn_butterfly::zeta;
///
/// let x = Tensor::<1, Int>::from_ints([1, 2, 3, 4], &Device::flex());
/// let y = zeta::subset_mobius(x, 0);
/// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [1, 1, 2, 0]);
/// ```
#[track_caller]
pub fn subset_mobius<const D: usize, K: Kind>(x: Tensor<D, K>, dim: impl AsIndex) -> Tensor<D, K> {
    let stage = Rule::Zeta(Zeta::SUBSET.inverted());
    transform("subset_mobius", K::algebra(), x, dim.as_index(), stage)
}

/// Sums over supersets along `dim`: `y[s] = Σ x[t]` over t ⊇ s.
///
/// # Shapes
///
/// The result has the shape of `x`.
///
/// # Panics
///
/// As [`subset_zeta`] does.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Int, Tensor};
/// use burn_butterfly::zeta;
///
/// let x = Tensor::<1, Int>::from_ints([1, 2, 3, 4], &Device::flex());
/// let y = zeta::superset_zeta(x, 0);
/// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [10, 6, 7, 4]);
/// ```
#[track_caller]
pub fn superset_zeta<const D: usize, K: Kind>(x: Tensor<D, K>, dim: impl AsIndex) -> Tensor<D, K> {
    let stage = Rule::Zeta(Zeta::SUPERSET);
    transform("superset_zeta", K::algebra(), x, dim.as_index(), stage)
}

/// The inverse of [`superset_zeta`] along `dim`: `y[s] = Σ (-1)^|t - s|·x[t]` over t ⊇ s.
///
/// # Shapes
///
/// The result has the shape of `x`.
///
/// # Panics
///
/// As [`subset_zeta`] does.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Int, Tensor};
/// use burn_butterfly::zeta;
///
/// let x = Tensor::<1, Int>::from_ints([1, 2, 3, 4], &Device::flex());
/// let y = zeta::superset_mobius(x, 0);
/// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [0, -2, -1, 4]);
/// ```
#[track_caller]
pub fn superset_mobius<const D: usize, K: Kind>(
    x: Tensor<D, K>,
    dim: impl AsIndex,
) -> Tensor<D, K> {
    let stage = Rule::Zeta(Zeta::SUPERSET.inverted());
    transform("superset_mobius", K::algebra(), x, dim.as_index(), stage)
}

/// OR convolution along `dim`: `y[s] = Σ a[i]·b[j]` over `i | j = s`.
///
/// # Shapes
///
/// Axis `dim` has one length in both. The other axes broadcast.
///
/// # Panics
///
/// If `dim` is not an axis with one length in both, a power of two from 1 to 2^27; the shapes do
/// not broadcast; the result has more than 2^31 elements; the dtypes or devices differ; or the
/// dtype is not one that [this module](self) lists.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Int, Tensor};
/// use burn_butterfly::zeta;
///
/// let a = Tensor::<1, Int>::from_ints([1, 2, 3, 4], &Device::flex());
/// let b = Tensor::<1, Int>::from_ints([5, 6, 7, 8], &Device::flex());
/// let y = zeta::or_convolve(a, b, 0);
/// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [5, 28, 43, 184]);
/// ```
#[track_caller]
pub fn or_convolve<const D: usize, K: Kind>(
    a: Tensor<D, K>,
    b: Tensor<D, K>,
    dim: impl AsIndex,
) -> Tensor<D, K> {
    let dim = dim.as_index();
    convolve("or_convolve", K::algebra(), [a, b], dim, Join::Or)
}

/// AND convolution along `dim`: `y[s] = Σ a[i]·b[j]` over `i & j = s`.
///
/// # Shapes
///
/// Axis `dim` has one length in both. The other axes broadcast.
///
/// # Panics
///
/// As [`or_convolve`] does.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Int, Tensor};
/// use burn_butterfly::zeta;
///
/// let a = Tensor::<1, Int>::from_ints([1, 2, 3, 4], &Device::flex());
/// let b = Tensor::<1, Int>::from_ints([5, 6, 7, 8], &Device::flex());
/// let y = zeta::and_convolve(a, b, 0);
/// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [103, 52, 73, 32]);
/// ```
#[track_caller]
pub fn and_convolve<const D: usize, K: Kind>(
    a: Tensor<D, K>,
    b: Tensor<D, K>,
    dim: impl AsIndex,
) -> Tensor<D, K> {
    let dim = dim.as_index();
    convolve("and_convolve", K::algebra(), [a, b], dim, Join::And)
}

/// XOR convolution along `dim`: `y[s] = Σ a[i]·b[j]` over `i ^ j = s`.
///
/// Integers are exact in the whole width of their dtype, although the inverse transform divides by
/// n. That takes 64-bit integers on the device, and about four times the work for I64 and U64.
///
/// # Shapes
///
/// Axis `dim` has one length in both. The other axes broadcast.
///
/// # Panics
///
/// As [`or_convolve`] does.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Int, Tensor};
/// use burn_butterfly::zeta;
///
/// let a = Tensor::<1, Int>::from_ints([1, 2, 3, 4], &Device::flex());
/// let b = Tensor::<1, Int>::from_ints([5, 6, 7, 8], &Device::flex());
/// let y = zeta::xor_convolve(a, b, 0);
/// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [70, 68, 62, 60]);
/// ```
#[track_caller]
pub fn xor_convolve<const D: usize, K: Kind>(
    a: Tensor<D, K>,
    b: Tensor<D, K>,
    dim: impl AsIndex,
) -> Tensor<D, K> {
    let dim = dim.as_index();
    convolve("xor_convolve", K::algebra(), [a, b], dim, Join::Xor)
}

/// Subset convolution along `dim`: `y[s] = Σ a[i]·b[j]` over `i | j = s and i & j = 0`.
///
/// It takes O(n log² n) time, and memory for a few times log n + 1 copies of the result. With
/// floats its sums cancel more as n grows, so prefer F64 or integers for long rows.
///
/// # Shapes
///
/// Axis `dim` has one length in both. The other axes broadcast.
///
/// # Panics
///
/// As [`or_convolve`] does, but the limit is 2^31 / (log n + 1) elements.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Int, Tensor};
/// use burn_butterfly::zeta;
///
/// let a = Tensor::<1, Int>::from_ints([1, 2, 3, 4], &Device::flex());
/// let b = Tensor::<1, Int>::from_ints([5, 6, 7, 8], &Device::flex());
/// let y = zeta::subset_convolve(a, b, 0);
/// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [5, 16, 22, 60]);
/// ```
#[track_caller]
pub fn subset_convolve<const D: usize, K: Kind>(
    a: Tensor<D, K>,
    b: Tensor<D, K>,
    dim: impl AsIndex,
) -> Tensor<D, K> {
    let dim = dim.as_index();
    convolve(
        "subset_convolve",
        K::algebra(),
        [a, b],
        dim,
        Join::DisjointUnion,
    )
}
