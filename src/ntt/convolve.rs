//! Convolution of integers without rounding.

use burn::tensor::{AsIndex, DType, Int, Tensor};

use super::NttConfig;
use super::call::expanded;
use crate::arguments::Mode;
use crate::check::{self, IntegerConvolution};
use crate::{Error, operand, ops};

/// The convolution of integers along `dim`: `y[t] = Σ x[t - j]·kernel[j]`, of which `mode` picks a
/// part, in O(n log n).
///
/// The result is that of schoolbook arithmetic that wraps in the dtype, so every value that fits
/// the dtype is exact. The caller picks no modulus: the sums are found modulo two 62-bit primes
/// for I32 and U32, and three for I64 and U64.
///
/// # Shapes
///
/// [`Mode`] gives the length of the result along `dim`. The other axes broadcast.
///
/// # Panics
///
/// If `dim` is not an axis of `x`, a length along it is not from 1 to 2^27, the other axes do not
/// broadcast, the kernel of [`Mode::Circular`] is longer than `x`, or the arguments differ in dtype
/// or device or are not I32, U32, I64 or U64. Also if there are more than 2^31 rows, or 2^36
/// elements once the rows are padded to a power of two, or the device has no 64-bit integers.
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Int, Tensor};
/// use burn_butterfly::filter::Mode;
/// use burn_butterfly::ntt;
///
/// let device = Device::flex();
/// let x = Tensor::<1, Int>::from_ints([1, -2, 3], &device);
/// let kernel = Tensor::<1, Int>::from_ints([100_000_001, 1], &device);
/// let y = ntt::convolve(x, kernel, 0, Mode::Full);
/// assert_eq!(y.try_into_vec_as::<i32>().unwrap(), [100_000_001, -200_000_001, 300_000_001, 3]);
/// ```
#[track_caller]
pub fn convolve<const D: usize>(
    x: Tensor<D, Int>,
    kernel: Tensor<D, Int>,
    dim: impl AsIndex,
    mode: Mode,
) -> Tensor<D, Int> {
    const FUNCTION: &str = "ntt::convolve";
    let word = operand::word(FUNCTION, "x", &x);
    operand::alike(FUNCTION, ("x", &x), ("kernel", &kernel));
    assert!(
        x.device().supports_dtype(DType::U64) || x.device().supports_dtype(DType::I64),
        "{FUNCTION}: `x` is on {:?}; it must be on a device that has 64-bit integers",
        x.device()
    );
    let shapes = [&x.dims()[..], &kernel.dims()[..]];
    let checked = check::integer_convolution(FUNCTION, shapes, word, dim.as_index(), mode);
    run(checked, x, kernel)
}

/// [`convolve`] by one prime, for sums that are at most (`modulus` - 1)/2 in magnitude. It fails if
/// the prime has no transform long enough.
#[track_caller]
pub(crate) fn convolve_bounded<const D: usize>(
    function: &str,
    [x, kernel]: [Tensor<D, Int>; 2],
    dim: isize,
    mode: Mode,
    modulus: u64,
) -> Result<Tensor<D, Int>, Error> {
    operand::alike(function, ("x", &x), ("kernel", &kernel));
    let shapes = [&x.dims()[..], &kernel.dims()[..]];
    let limb = |n| Ok(NttConfig::new(n, modulus).init()?.parameters.limbs[0]);
    let checked = check::bounded_convolution(function, shapes, dim, mode, limb)?;
    Ok(run(checked, x, kernel))
}

fn run<const D: usize>(
    IntegerConvolution {
        map,
        dim,
        wrap,
        taps,
        shapes,
    }: IntegerConvolution,
    mut x: Tensor<D, Int>,
    mut kernel: Tensor<D, Int>,
) -> Tensor<D, Int> {
    // Burn's `cat` does not keep the lengths of empty tensors.
    if shapes[0].contains(&0) {
        let shape: [usize; D] = std::array::from_fn(|axis| map.output_shape(&shapes[0])[axis]);
        return Tensor::empty(shape, (&x.device(), x.dtype()));
    }
    if taps.len() < kernel.dims()[dim] {
        kernel = kernel.slice_dim(dim, taps);
    }
    if wrap > 0 {
        let len = x.dims()[dim];
        x = Tensor::cat(vec![x.clone().slice_dim(dim, len - wrap..len), x], dim);
    }
    ops::exact(
        &map,
        (expanded(x, &shapes[0]), expanded(kernel, &shapes[1])),
    )
}
