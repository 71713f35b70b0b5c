//! Butterfly networks of real 2×2 matrices, which may be learned.
//!
//! An axis of length n = 2^m has m stages. Stage s pairs `a = x[i]` with `b = x[i + 2^s]` wherever
//! bit s of i is clear, and replaces them with `M·(a, b)`:
//!
//! ```text
//! x[i]       = M[0][0]·a + M[0][1]·b
//! x[i + 2^s] = M[1][0]·a + M[1][1]·b
//! ```
//!
//! [`staged`] has one M for each stage, and [`butterfly`] one for each pair. For n = 1 there is no
//! stage: the result is `x`, and the matrices stay out of the graph.
//!
//! The forward pass saves no activation. The backward pass computes them again, so it inverts no
//! matrix, and it sums the matrices' gradients in a fixed order.

mod inverse;

use burn::tensor::{AsIndex, Tensor};
use butterfly_plan::op::StageMap;

pub use crate::arguments::StrideOrder;
use crate::precision::widen;
use crate::{check, operand, ops};

/// Multiplies every pair of stage s along `dim` by `matrices[s]`. That is the Kronecker product
/// `y = (M[m-1] ⊗ … ⊗ M[1] ⊗ M[0])·x`, so the order of the stages does not matter.
///
/// # Shapes
///
/// - `x` and the result: any shape with length n = 2^m along `dim`
/// - `matrices`: `[m, 2, 2]`, or `[1, 2, 2]` to serve every stage
///
/// # Panics
///
/// If `dim` is not an axis of `x`, n is not a power of two from 1 to 2^27, `matrices` has another
/// shape, or the two do not share a device and a dtype of F16, BF16, F32 or F64. Also if `x` has
/// more than 2^31 rows or 2^36 elements.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::butterfly;
///
/// let device = Device::flex();
/// let x = Tensor::<1>::from_floats([1.0, 2.0, 3.0, 4.0], &device);
/// let hadamard = Tensor::from_floats([[[1.0, 1.0], [1.0, -1.0]]], &device);
/// let y = butterfly::staged(x, hadamard, 0);
/// assert_eq!(y.try_into_vec_as::<f32>().unwrap(), [10.0, -2.0, -4.0, 0.0]);
/// ```
#[track_caller]
pub fn staged<const D: usize>(x: Tensor<D>, matrices: Tensor<3>, dim: impl AsIndex) -> Tensor<D> {
    match staged_map("staged", &x, &matrices, dim.as_index()) {
        Some((map, shape)) => ops::real(&map, (x, broadcast(matrices, shape))),
        None => x,
    }
}

/// The inverse of [`staged`] with the same matrices: `x = (M[m-1]⁻¹ ⊗ … ⊗ M[0]⁻¹)·y`.
///
/// It reads the matrices back to the host to check them, and so waits for the device. They are
/// inverted in f32, or in f64 if they are F64. Where they do not change, it is faster to invert
/// them once and call [`staged`].
///
/// # Shapes
///
/// As for [`staged`].
///
/// # Panics
///
/// As [`staged`] does, and, naming the stage, if a matrix is not finite or is singular.
/// `[[a, b], [c, d]]` counts as singular if |ad - bc| ≤ 4ε·(|ad| + |bc|), where ε is the machine
/// epsilon of the type it is inverted in. Scaling a row or a column does not change that test. A
/// matrix whose inverse overflows that type is refused too.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::butterfly;
///
/// let device = Device::flex();
/// let y = Tensor::<1>::from_floats([1.0, 3.0, 4.0, 10.0], &device);
/// let subset_sums = Tensor::from_floats([[[1.0, 0.0], [1.0, 1.0]]], &device);
/// let x = butterfly::staged_inverse(y, subset_sums, 0);
/// assert_eq!(x.try_into_vec_as::<f32>().unwrap(), [1.0, 2.0, 3.0, 4.0]);
/// ```
#[track_caller]
pub fn staged_inverse<const D: usize>(
    x: Tensor<D>,
    matrices: Tensor<3>,
    dim: impl AsIndex,
) -> Tensor<D> {
    let function = "staged_inverse";
    let Some((map, shape)) = staged_map(function, &x, &matrices, dim.as_index()) else {
        return x;
    };
    // Inverses rounded to half precision would add an error at every stage, so `x` is widened.
    let (dtype, inverses) = (x.dtype(), inverse::invert(function, widen(matrices)));
    ops::real(&map, (widen(x), broadcast(inverses, shape))).cast(dtype)
}

/// Multiplies `x` along `dim` by a butterfly matrix: `y = B[m-1]·…·B[1]·B[0]·x`, where step
/// `B[t]` multiplies pair p of its stage by `twiddles[t, p]`.
///
/// `order` gives each step's stage, and a stage's pairs are numbered by their lower index. This is
/// the parameter layout of HazyResearch/butterfly.
///
/// # Shapes
///
/// - `x` and the result: any shape with length n = 2^m along `dim`
/// - `twiddles`: `[m, n/2, 2, 2]`
///
/// # Panics
///
/// If `dim` is not an axis of `x`, n is not a power of two from 1 to 2^27, `twiddles` has another
/// shape, or the two do not share a device and a dtype of F16, BF16, F32 or F64. Also if `x` has
/// more than 2^31 rows or 2^36 elements.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::butterfly::{StrideOrder, butterfly};
///
/// let device = Device::flex();
/// let (keep, swap) = ([[1.0, 0.0], [0.0, 1.0]], [[0.0, 1.0], [1.0, 0.0]]);
/// let twiddles = Tensor::from_floats([[swap, keep], [keep, swap]], &device);
/// let x = Tensor::<1>::from_floats([1.0, 2.0, 3.0, 4.0], &device);
/// let y = butterfly(x, twiddles, 0, StrideOrder::Increasing);
/// assert_eq!(y.try_into_vec_as::<f32>().unwrap(), [2.0, 4.0, 3.0, 1.0]);
/// ```
#[track_caller]
pub fn butterfly<const D: usize>(
    x: Tensor<D>,
    twiddles: Tensor<4>,
    dim: impl AsIndex,
    order: StrideOrder,
) -> Tensor<D> {
    match butterfly_map("butterfly", &x, &twiddles, dim.as_index(), order) {
        Some(map) => ops::real(&map, (x, twiddles)),
        None => x,
    }
}

/// Multiplies `x` along `dim` by the transpose of the matrix that [`butterfly`] makes of the same
/// `twiddles` and `order`: `y = B[0]ᵀ·B[1]ᵀ·…·B[m-1]ᵀ·x`.
///
/// If every 2×2 matrix is orthogonal, this is the inverse.
///
/// # Shapes
///
/// As for [`butterfly`].
///
/// # Panics
///
/// As [`butterfly`] does.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::butterfly::{StrideOrder, butterfly_transposed};
///
/// let device = Device::flex();
/// let (keep, swap) = ([[1.0, 0.0], [0.0, 1.0]], [[0.0, 1.0], [1.0, 0.0]]);
/// let twiddles = Tensor::from_floats([[swap, keep], [keep, swap]], &device);
/// let y = Tensor::<1>::from_floats([2.0, 4.0, 3.0, 1.0], &device);
/// let x = butterfly_transposed(y, twiddles, 0, StrideOrder::Increasing);
/// assert_eq!(x.try_into_vec_as::<f32>().unwrap(), [1.0, 2.0, 3.0, 4.0]);
/// ```
#[track_caller]
pub fn butterfly_transposed<const D: usize>(
    x: Tensor<D>,
    twiddles: Tensor<4>,
    dim: impl AsIndex,
    order: StrideOrder,
) -> Tensor<D> {
    match butterfly_map("butterfly_transposed", &x, &twiddles, dim.as_index(), order) {
        Some(map) => ops::real(&map.adjoint(), (x, twiddles)),
        None => x,
    }
}

#[track_caller]
fn staged_map<const D: usize>(
    function: &str,
    x: &Tensor<D>,
    matrices: &Tensor<3>,
    dim: isize,
) -> Option<(StageMap, [usize; 3])> {
    operand::float(function, "x", x);
    operand::alike(function, ("x", x), ("matrices", matrices));
    check::staged_map(function, &x.dims(), &matrices.dims(), dim)
}

#[track_caller]
fn butterfly_map<const D: usize>(
    function: &str,
    x: &Tensor<D>,
    twiddles: &Tensor<4>,
    dim: isize,
    order: StrideOrder,
) -> Option<StageMap> {
    operand::float(function, "x", x);
    operand::alike(function, ("x", x), ("twiddles", twiddles));
    check::butterfly_map(function, &x.dims(), &twiddles.dims(), dim, order)
}

fn broadcast(matrices: Tensor<3>, shape: [usize; 3]) -> Tensor<3> {
    match matrices.dims() == shape {
        true => matrices,
        false => matrices.expand(shape),
    }
}
