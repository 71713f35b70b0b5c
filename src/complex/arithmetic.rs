//! Element-wise arithmetic, written in Burn's own operations so that it fuses and differentiates.

use std::ops::Mul;

use burn::tensor::{FloatDType, Tensor};

use super::ComplexTensor;
use crate::operand;
use crate::precision::widen;

impl<const D: usize> ComplexTensor<D> {
    /// The conjugate, `re - i·im`.
    #[must_use]
    pub fn conj(self) -> Self {
        Self::from_like_parts((self.re, -self.im))
    }

    /// The magnitude, `√(re² + im²)`, with no overflow or underflow in the squares.
    ///
    /// Its gradient at zero is zero, as in PyTorch, so silence does not turn a loss into NaN.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Tensor};
    /// use burn_butterfly::ComplexTensor;
    ///
    /// let device = Device::flex();
    /// let re = Tensor::<1>::from_floats([3e30], &device);
    /// let im = Tensor::<1>::from_floats([-4e30], &device);
    /// let magnitude: f32 = ComplexTensor::from_parts(re, im).abs().into_scalar();
    /// assert!((magnitude / 5e30 - 1.0).abs() < 1e-6);
    /// ```
    pub fn abs(self) -> Tensor<D> {
        let dtype = self.dtype();
        let (re, im) = (widen(self.re), widen(self.im));
        // |z| is z's projection on its own direction, and that direction is also its gradient. So
        // the direction is a constant here, and no square root or quotient is differentiated.
        let (cos, sin) = direction(re.clone().without_autodiff(), im.clone().without_autodiff());
        (re * cos + im * sin).cast(dtype)
    }
}

/// `z / |z|`, or zero where z is zero.
fn direction<const D: usize>(re: Tensor<D>, im: Tensor<D>) -> (Tensor<D>, Tensor<D>) {
    // An infinite part would give inf / inf.
    let largest = FloatDType::from(re.dtype()).finfo().max;
    let (re, im) = (re.clamp(-largest, largest), im.clamp(-largest, largest));
    let scale = re.clone().abs().max_pair(im.clone().abs());
    let scale = scale.clone().mask_fill(scale.equal_scalar(0), 1);
    let (x, y) = (re / scale.clone(), im / scale);
    // One of x and y is ±1 unless z is zero, so the floor acts only there.
    let norm = (x.clone().square() + y.clone().square())
        .sqrt()
        .clamp_min(0.5);
    (x / norm.clone(), y / norm)
}

/// The element-wise product. Axes of length 1 broadcast.
///
/// # Panics
///
/// If the shapes do not broadcast, or the dtypes or devices differ.
impl<const D: usize> Mul for ComplexTensor<D> {
    type Output = Self;

    #[track_caller]
    fn mul(self, rhs: Self) -> Self {
        check_factors(&self.re, &rhs.re);
        let dtype = self.dtype();
        let [a, b, c, d] = [self.re, self.im, rhs.re, rhs.im].map(widen);
        let re = a.clone() * c.clone() - b.clone() * d.clone();
        let im = a * d + b * c;
        Self::from_like_parts((re.cast(dtype), im.cast(dtype)))
    }
}

/// Scales both parts by a real tensor. Axes of length 1 broadcast.
///
/// # Panics
///
/// If the shapes do not broadcast, or the dtypes or devices differ.
impl<const D: usize> Mul<Tensor<D>> for ComplexTensor<D> {
    type Output = Self;

    #[track_caller]
    fn mul(self, rhs: Tensor<D>) -> Self {
        check_factors(&self.re, &rhs);
        Self::from_like_parts((self.re * rhs.clone(), self.im * rhs))
    }
}

#[track_caller]
fn check_factors<const D: usize>(lhs: &Tensor<D>, rhs: &Tensor<D>) {
    const FUNCTION: &str = "ComplexTensor::mul";
    operand::alike(FUNCTION, ("self", lhs), ("rhs", rhs));
    let (lhs, rhs) = (lhs.dims(), rhs.dims());
    assert!(
        std::iter::zip(lhs, rhs).all(|(a, b)| a == b || a == 1 || b == 1),
        "{FUNCTION}: `self` with shape {lhs:?} and `rhs` with shape {rhs:?} do not broadcast; \
         along each axis their lengths must be equal, or one must be 1"
    );
}
