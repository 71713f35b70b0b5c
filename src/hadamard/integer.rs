//! The Walsh-Hadamard transform of integers.

use burn::tensor::{AsIndex, Int, Tensor};
use butterfly_plan::field;
use butterfly_plan::op::Rule::Hadamard;

use crate::check;
use crate::zeta::{Integers, Modular, transform};

/// The unscaled Walsh-Hadamard transform of integers along `dim`, wrapping in the width of their
/// dtype: `y[k] = Σ (-1)^popcount(j & k)·x[j]`. Twice over, it multiplies by n.
///
/// # Shapes
///
/// The result has the shape of `x`.
///
/// # Panics
///
/// If `dim` is not an axis of `x`, its length is not a power of two from 1 to 2^27, `x` has more than
/// 2^31 rows or 2^36 elements, or it is not I32, U32, I64 or U64.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Int, Tensor};
/// use burn_butterfly::hadamard;
///
/// let x = Tensor::<1, Int>::from_ints([1, 2, 3, 4], &Device::flex());
/// let y = hadamard::fwht_int(x, 0);
/// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [10, -2, -4, 0]);
/// ```
#[track_caller]
pub fn fwht_int<const D: usize>(x: Tensor<D, Int>, dim: impl AsIndex) -> Tensor<D, Int> {
    transform("fwht_int", Integers::WRAPPING, x, dim.as_index(), Hadamard)
}

/// [`fwht_int`] modulo a prime p. Inputs of any value are taken modulo p, and outputs lie in
/// `[0, p)`.
///
/// # Shapes
///
/// The result has the shape of `x`.
///
/// # Panics
///
/// As [`fwht_int`] does, and if the dtype cannot hold p - 1.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Int, Tensor};
/// use burn_butterfly::{hadamard, zeta::Modular};
///
/// let x = Tensor::<1, Int>::from_ints([1, 2, 3, 4], &Device::flex());
/// let y = hadamard::fwht_mod(x, 0, Modular::new(7)?);
/// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [3, 5, 3, 0]);
/// # Ok::<(), burn_butterfly::Error>(())
/// ```
#[track_caller]
pub fn fwht_mod<const D: usize>(
    x: Tensor<D, Int>,
    dim: impl AsIndex,
    modulus: Modular,
) -> Tensor<D, Int> {
    transform("fwht_mod", modulus.algebra(), x, dim.as_index(), Hadamard)
}

/// The inverse of [`fwht_mod`]: the same sums, times 1/n modulo p.
///
/// # Shapes
///
/// The result has the shape of `x`.
///
/// # Panics
///
/// As [`fwht_mod`] does, and if `x` has more than 2^31 elements.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Int, Tensor};
/// use burn_butterfly::{hadamard, zeta::Modular};
///
/// let x = Tensor::<1, Int>::from_ints([3, 5, 3, 0], &Device::flex());
/// let y = hadamard::ifwht_mod(x, 0, Modular::new(7)?);
/// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [1, 2, 3, 4]);
/// # Ok::<(), burn_butterfly::Error>(())
/// ```
#[track_caller]
pub fn ifwht_mod<const D: usize>(
    x: Tensor<D, Int>,
    dim: impl AsIndex,
    modulus: Modular,
) -> Tensor<D, Int> {
    let (shape, dim, algebra) = (x.dims(), dim.as_index(), modulus.algebra());
    // The scale is a product, which takes fewer elements than the stages do.
    let n = shape[check::stages_axis("ifwht_mod", "`x`", &shape, dim)];
    check::set_product("ifwht_mod", "`x`", &shape, &shape, dim, false);
    let sums = transform("ifwht_mod", algebra, x, dim, Hadamard);
    algebra.times(sums, field::inverse(n as u64, modulus.modulus()))
}
