//! Convolutions and polynomial products of integers, without rounding.

use burn::tensor::{AsIndex, DType, Device, Int, Tensor};
use butterfly_plan::op::ExactMap;

use super::NttConfig;
use super::call::{Words, expanded};
use crate::arguments::Mode;
use crate::check::{self, IntegerConvolution};
use crate::{Error, operand, ops};

/// The convolution of integers along `dim`: `y[t] = Σ x[t - j]·kernel[j]`, of which `mode` picks a
/// part, in O(n log n).
///
/// The result is that of schoolbook arithmetic that wraps in the dtype, so every value that fits
/// the dtype is exact. The caller picks no modulus: the sums are found modulo up to three primes.
/// Those have 30 bits for I32 and U32 while the padded length is at most 2^22, and otherwise 62.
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
/// elements once the rows are padded to a power of two, or the primes need 64-bit integers and the
/// device has none.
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
    let shapes = [&x.dims()[..], &kernel.dims()[..]];
    let checked = check::integer_convolution(FUNCTION, shapes, word, dim.as_index(), mode);
    has_words(FUNCTION, ("x", x.device()), &checked.map);
    run(checked, x, kernel)
}

/// The product of two polynomials along `dim`, modulo xⁿ + 1 and modulo 2^32 or 2^64, as TFHE
/// uses it.
///
/// The result is that of schoolbook arithmetic that wraps in the dtype, for inputs of any value. It
/// takes the primes of [`convolve`], so no bit is lost to rounding.
///
/// # Shapes
///
/// Axis `dim` of both has length n, a power of two up to 2^27. The other axes broadcast.
///
/// # Panics
///
/// If the shapes are not as above, there are more than 2^31 rows or 2^36 elements, or the arguments
/// differ in dtype or device or are not I32, U32, I64 or U64. Also if the primes need 64-bit integers
/// and the device has none.
///
/// # Example
///
/// ```
/// use burn::tensor::{DType, Device, Int, Tensor};
/// use burn_butterfly::ntt;
///
/// let words = |values: [u32; 2]| Tensor::<1, Int>::from_data(values, (&Device::flex(), DType::U32));
/// // (2^31 + 3x)(2 + x) is 2^32 - 3 + (2^31 + 6)x.
/// let product = ntt::negacyclic_multiply(words([1 << 31, 3]), words([2, 1]), 0);
/// assert_eq!(product.try_into_vec_as::<u32>().unwrap(), [u32::MAX - 2, (1 << 31) + 6]);
/// ```
#[track_caller]
pub fn negacyclic_multiply<const D: usize>(
    a: Tensor<D, Int>,
    b: Tensor<D, Int>,
    dim: impl AsIndex,
) -> Tensor<D, Int> {
    const FUNCTION: &str = "ntt::negacyclic_multiply";
    let word = operand::word(FUNCTION, "a", &a);
    operand::alike(FUNCTION, ("a", &a), ("b", &b));
    let (map, shape) =
        check::negacyclic_product(FUNCTION, [&a.dims(), &b.dims()], word, dim.as_index());
    has_words(FUNCTION, ("a", a.device()), &map);
    a.binary(b, &map, &shape)
}

/// Panics unless the device of the named argument has integers that hold the primes of `map`.
#[track_caller]
fn has_words(function: &str, (argument, device): (&str, Device), map: &ExactMap) {
    let is_narrow = matches!(map, ExactMap::Convolution(map) if map.limbs[0].modulus < 1 << 32);
    assert!(
        is_narrow || device.supports_dtype(DType::U64) || device.supports_dtype(DType::I64),
        "{function}: `{argument}` is on {device:?}; at this dtype and length it must be on a device \
         that has 64-bit integers"
    );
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
