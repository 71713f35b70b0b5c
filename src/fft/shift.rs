//! Moving the zero frequency to the middle of a spectrum, and back.

use burn::tensor::{AsIndex, Tensor};

use super::indices;
use crate::{ComplexTensor, check};

/// What [`fftshift`] and [`ifftshift`] take: a float [`Tensor`] or a [`ComplexTensor`]. The trait is
/// sealed.
#[expect(private_bounds, reason = "it seals the trait and hides its methods")]
pub trait Shiftable: Rotate {}

impl<const D: usize> Shiftable for Tensor<D> {}
impl<const D: usize> Shiftable for ComplexTensor<D> {}

/// Moves the zero frequency to the middle of each of `dims`: `y[(k + n/2) mod n] = x[k]`, with `n/2`
/// rounded down.
///
/// # Shapes
///
/// The result has the shape of `x`.
///
/// # Panics
///
/// If `dims` is empty, or names an axis twice or one that `x` lacks.
///
/// # Example
///
/// ```
/// use burn::tensor::Device;
/// use burn_butterfly::fft;
///
/// let frequencies = fft::fftfreq(5, 0.2, &Device::flex());
/// let rising = fft::fftshift(frequencies.clone(), &[0]);
/// assert_eq!(rising.clone().try_into_vec_as::<f32>().unwrap(), [-2.0, -1.0, 0.0, 1.0, 2.0]);
/// assert_eq!(fft::ifftshift(rising, &[0]).into_data(), frequencies.into_data());
/// ```
#[track_caller]
pub fn fftshift<T: Shiftable>(x: T, dims: &[impl AsIndex]) -> T {
    shift("fftshift", x, &indices(dims), |n| n.div_ceil(2))
}

/// The inverse of [`fftshift`]: `y[k] = x[(k + n/2) mod n]`. The two differ only for odd `n`.
///
/// Its shapes and panics are those of [`fftshift`].
///
/// # Example
///
/// ```
/// use burn::tensor::{Device, Tensor};
/// use burn_butterfly::fft;
///
/// let centred = Tensor::<1>::from_floats([-1.0, 0.0, 1.0], &Device::flex());
/// let zero_first = fft::ifftshift(centred, &[0]);
/// assert_eq!(zero_first.try_into_vec_as::<f32>().unwrap(), [0.0, 1.0, -1.0]);
/// ```
#[track_caller]
pub fn ifftshift<T: Shiftable>(x: T, dims: &[impl AsIndex]) -> T {
    shift("ifftshift", x, &indices(dims), |n| n / 2)
}

/// `new_first` takes an axis's length to the index of the value that moves to its front.
#[track_caller]
fn shift<T: Rotate>(function: &str, x: T, dims: &[isize], new_first: fn(usize) -> usize) -> T {
    let shape = x.lens();
    let axes = check::axes(function, &shape, dims);
    check::elements(function, "`x`", &shape);
    if shape.contains(&0) {
        return x;
    }
    let moving = axes.into_iter().filter(|&dim| shape[dim] > 1);
    moving.fold(x, |x, dim| x.rotate_left(dim, new_first(shape[dim])))
}

trait Rotate {
    fn lens(&self) -> Vec<usize>;

    /// `count` is above 0 and below the length of the axis.
    fn rotate_left(self, dim: usize, count: usize) -> Self;
}

impl<const D: usize> Rotate for Tensor<D> {
    fn lens(&self) -> Vec<usize> {
        self.dims().to_vec()
    }

    fn rotate_left(self, dim: usize, count: usize) -> Self {
        let tail = self.clone().narrow(dim, count, self.dims()[dim] - count);
        Tensor::cat(vec![tail, self.narrow(dim, 0, count)], dim)
    }
}

impl<const D: usize> Rotate for ComplexTensor<D> {
    fn lens(&self) -> Vec<usize> {
        self.dims().to_vec()
    }

    fn rotate_left(self, dim: usize, count: usize) -> Self {
        self.map_parts(|part| part.rotate_left(dim, count))
    }
}
