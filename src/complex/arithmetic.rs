//! Arithmetic, written in Burn's own operations so that it fuses and differentiates.

use std::ops::{Add, Div, Mul, Neg, Sub};

use burn::tensor::Tensor;

use super::ComplexTensor;
use super::polar::{is_infinite, is_zero, magnitude_scale};
use crate::precision::widen;
use crate::{check, operand};

impl<const D: usize> ComplexTensor<D> {
    /// The conjugate, `re - i·im`.
    ///
    /// # Example
    ///
    /// ```
    /// use burn::tensor::{Device, Tensor};
    /// use burn_butterfly::ComplexTensor;
    ///
    /// let part = |value: f32| Tensor::<1>::from_floats([value], &Device::flex());
    /// let z = ComplexTensor::from_parts(part(3.0), part(4.0));
    /// assert_eq!(z.conj().im().into_scalar::<f32>(), -4.0);
    /// ```
    #[must_use]
    #[track_caller]
    pub fn conj(self) -> Self {
        self.check_size("ComplexTensor::conj");
        Self::from_like_parts((self.re, -self.im))
    }

    /// The product of each pair of values, rounded once.
    fn product(self, rhs: Self) -> Self {
        let dtype = self.dtype();
        let [a, b, c, d] = [self.re, self.im, rhs.re, rhs.im].map(widen);
        let re = a.clone() * c.clone() - b.clone() * d.clone();
        let im = a * d + b * c;
        Self::from_like_parts((re.cast(dtype), im.cast(dtype)))
    }

    /// `re + i·im`, where `im` may still have to be broadcast.
    fn with_broadcast_im(re: Tensor<D>, im: Tensor<D>) -> Self {
        let im = im.expand(re.shape());
        Self { re, im }
    }
}

impl<const D: usize> Neg for ComplexTensor<D> {
    type Output = Self;

    #[track_caller]
    fn neg(self) -> Self {
        self.check_size("ComplexTensor::neg");
        self.map_parts(Tensor::neg)
    }
}

impl<const D: usize> Add for ComplexTensor<D> {
    type Output = Self;

    #[track_caller]
    fn add(self, rhs: Self) -> Self {
        check_operands("ComplexTensor::add", ("self", &self.re), ("rhs", &rhs.re));
        Self::from_like_parts((self.re + rhs.re, self.im + rhs.im))
    }
}

impl<const D: usize> Add<Tensor<D>> for ComplexTensor<D> {
    type Output = Self;

    #[track_caller]
    fn add(self, rhs: Tensor<D>) -> Self {
        check_operands("ComplexTensor::add", ("self", &self.re), ("rhs", &rhs));
        Self::with_broadcast_im(self.re + rhs, self.im)
    }
}

impl<const D: usize> Sub for ComplexTensor<D> {
    type Output = Self;

    #[track_caller]
    fn sub(self, rhs: Self) -> Self {
        check_operands("ComplexTensor::sub", ("self", &self.re), ("rhs", &rhs.re));
        Self::from_like_parts((self.re - rhs.re, self.im - rhs.im))
    }
}

impl<const D: usize> Sub<Tensor<D>> for ComplexTensor<D> {
    type Output = Self;

    #[track_caller]
    fn sub(self, rhs: Tensor<D>) -> Self {
        check_operands("ComplexTensor::sub", ("self", &self.re), ("rhs", &rhs));
        Self::with_broadcast_im(self.re - rhs, self.im)
    }
}

impl<const D: usize> Mul for ComplexTensor<D> {
    type Output = Self;

    #[track_caller]
    fn mul(self, rhs: Self) -> Self {
        check_operands("ComplexTensor::mul", ("self", &self.re), ("rhs", &rhs.re));
        self.product(rhs)
    }
}

impl<const D: usize> Mul<Tensor<D>> for ComplexTensor<D> {
    type Output = Self;

    #[track_caller]
    fn mul(self, rhs: Tensor<D>) -> Self {
        check_operands("ComplexTensor::mul", ("self", &self.re), ("rhs", &rhs));
        self.map_parts(|part| part * rhs.clone())
    }
}

impl<const D: usize> Mul<f64> for ComplexTensor<D> {
    type Output = Self;

    #[track_caller]
    fn mul(self, rhs: f64) -> Self {
        self.check_size("ComplexTensor::mul");
        // Burn rounds a scalar to the dtype of its tensor, which f16 cannot bear.
        let dtype = self.dtype();
        self.map_parts(|part| (widen(part) * rhs).cast(dtype))
    }
}

/// The divisor is scaled first, so its squared magnitude neither overflows nor underflows.
///
/// A finite value over one with an infinite part is zero. Over zero, each part is divided by zero.
impl<const D: usize> Div for ComplexTensor<D> {
    type Output = Self;

    #[track_caller]
    fn div(self, rhs: Self) -> Self {
        check_operands("ComplexTensor::div", ("self", &self.re), ("rhs", &rhs.re));
        let dtype = self.dtype();
        let (re, im) = (widen(rhs.re), widen(rhs.im));
        // Zero and infinity have no direction. They go through as 1, and are put back afterwards.
        let (is_zero, is_infinite) = (is_zero(&re, &im), is_infinite(&re, &im));
        let is_extreme = is_zero.clone().bool_or(is_infinite.clone());
        let rhs = Self::from_like_parts((
            re.mask_fill(is_extreme.clone(), 1),
            im.mask_fill(is_extreme, 0),
        ));
        let scale = magnitude_scale(&rhs.re, &rhs.im);
        let scaled = rhs.map_parts(|part| part / scale.clone());
        // 1/w = conj(w)/|w|², with the scale taken out last.
        let norm_sqr = scaled.clone().norm_sqr();
        let reciprocal = scaled.conj().map_parts(|part| part / norm_sqr.clone());
        let reciprocal = reciprocal.map_parts(|part| part.mask_fill(is_infinite.clone(), 0));
        let quotient = self.map_parts(widen).product(reciprocal);
        let scale = scale.mask_fill(is_zero, 0);
        quotient.map_parts(|part| (part / scale.clone()).cast(dtype))
    }
}

impl<const D: usize> Div<Tensor<D>> for ComplexTensor<D> {
    type Output = Self;

    #[track_caller]
    fn div(self, rhs: Tensor<D>) -> Self {
        check_operands("ComplexTensor::div", ("self", &self.re), ("rhs", &rhs));
        self.map_parts(|part| part / rhs.clone())
    }
}

impl<const D: usize> Div<f64> for ComplexTensor<D> {
    type Output = Self;

    #[track_caller]
    fn div(self, rhs: f64) -> Self {
        self.check_size("ComplexTensor::div");
        let dtype = self.dtype();
        self.map_parts(|part| (widen(part) / rhs).cast(dtype))
    }
}

/// Two named float arguments must share a dtype and a device, and broadcast to a usable size.
#[track_caller]
pub(super) fn check_operands<const D: usize>(
    function: &str,
    a: (&str, &Tensor<D>),
    b: (&str, &Tensor<D>),
) {
    operand::float(function, a.0, a.1);
    operand::alike(function, a, b);
    let shape = check::broadcast(function, (a.0, &a.1.dims()), (b.0, &b.1.dims()));
    check::elements(function, &format!("`{}` and `{}`", a.0, b.0), &shape);
}
