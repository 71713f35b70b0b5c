//! Complex numbers in registers.

#![allow(
    missing_docs,
    reason = "CubeCL's macros write public items with no docs"
)]

use cubecl::{ir::ConstantValue, prelude::*};

use crate::tables::unit_root;

/// A complex number as memory holds it, moved in one access.
pub type Pair<F> = Vector<F, Const<2>>;

/// A complex number in a kernel.
///
/// # Example
///
/// ```
/// # use cubecl::prelude::*;
/// # use cubecl_butterfly::Complex;
/// #[cube]
/// fn correlated(a: Complex<f32>, b: Complex<f32>, len: f32) -> Complex<f32> {
///     a.times(b.conj()).scaled(1.0f32 / len)
/// }
/// # fn main() {}
/// ```
#[derive(CubeType, Clone, Copy, Debug, PartialEq)]
#[expand(derive(Clone, Copy))]
pub struct Complex<F: Float> {
    /// The real part.
    pub re: F,
    /// The imaginary part.
    pub im: F,
}

// Lets a kernel copy a complex number out of a sequence or a reference.
impl<F: Float> DerefExpand for ComplexExpand<F> {
    type Target = Self;

    fn __expand_deref_method(&self, _scope: &Scope) -> Self {
        *self
    }
}

/// `value` at the full precision of `F`, which `F::new` would cut to f32.
#[cube]
#[allow(unused_variables, reason = "only the expansion uses it")]
pub fn constant<F: Float>(#[comptime] value: f64) -> F {
    intrinsic!(|scope| F::elem_type(scope)
        .constant(ConstantValue::Float(value))
        .into())
}

/// A negative zero: adding it changes nothing, so the compiler may drop the addition.
#[cube]
pub fn nothing<F: Float>() -> F {
    F::new(-0.0f32)
}

#[cube]
impl<F: Float> Complex<F> {
    /// `re` + i·`im`.
    pub fn new(re: F, im: F) -> Complex<F> {
        Complex::<F> { re, im }
    }

    pub(crate) fn from_pair(pair: Pair<F>) -> Complex<F> {
        Complex::<F>::new(pair.extract(0usize), pair.extract(1usize))
    }

    pub(crate) fn to_pair(self) -> Pair<F> {
        let mut pair = Vector::new(self.re);
        pair.insert(1usize, self.im);
        pair
    }

    /// `then` if `condition` holds, without a branch.
    pub fn select(condition: bool, then: Complex<F>, otherwise: Complex<F>) -> Complex<F> {
        Complex::<F>::new(
            select(condition, then.re, otherwise.re),
            select(condition, then.im, otherwise.im),
        )
    }

    /// Selects rather than multiplies, so that not even a NaN survives in the imaginary part.
    pub(crate) fn real_if(self, is_real: bool) -> Complex<F> {
        Complex::<F>::new(self.re, select(is_real, F::new(0.0f32), self.im))
    }

    /// The sum.
    pub fn plus(self, other: Complex<F>) -> Complex<F> {
        Complex::<F>::new(self.re + other.re, self.im + other.im)
    }

    /// The difference.
    pub fn minus(self, other: Complex<F>) -> Complex<F> {
        Complex::<F>::new(self.re - other.re, self.im - other.im)
    }

    /// The product.
    pub fn times(self, other: Complex<F>) -> Complex<F> {
        Complex::<F>::new(
            fma(self.re, other.re, -(self.im * other.im)),
            fma(self.re, other.im, self.im * other.re),
        )
    }

    /// The product with a real number.
    pub fn scaled(self, factor: F) -> Complex<F> {
        Complex::<F>::new(self.re * factor, self.im * factor)
    }

    /// This number plus `other`·`factor`.
    pub(crate) fn plus_scaled(self, other: Complex<F>, factor: F) -> Complex<F> {
        Complex::<F>::new(
            fma(other.re, factor, self.re),
            fma(other.im, factor, self.im),
        )
    }

    /// This number plus `a`·`b`.
    pub(crate) fn plus_times(self, a: Complex<F>, b: Complex<F>) -> Complex<F> {
        self.plus_scaled(b, a.re)
            .plus_scaled(b.times_minus_i(), -a.im)
    }

    /// The conjugate.
    pub fn conj(self) -> Complex<F> {
        Complex::<F>::new(self.re, -self.im)
    }

    /// i times the conjugate. Swapping before and after a linear map conjugates the map for free.
    pub(crate) fn swapped(self) -> Complex<F> {
        Complex::<F>::new(self.im, self.re)
    }

    pub(crate) fn times_minus_i(self) -> Complex<F> {
        Complex::<F>::new(self.im, -self.re)
    }

    /// This number times exp(-2πi·`power`/`order`).
    pub(crate) fn rotated(self, #[comptime] power: usize, #[comptime] order: usize) -> Complex<F> {
        let quarters = comptime![
            (4 * power)
                .is_multiple_of(order)
                .then_some(4 * power / order % 4)
        ];
        if comptime![quarters == Some(0)] {
            self
        } else if comptime![quarters == Some(1)] {
            self.times_minus_i()
        } else if comptime![quarters == Some(2)] {
            Complex::<F>::new(-self.re, -self.im)
        } else if comptime![quarters == Some(3)] {
            Complex::<F>::new(-self.im, self.re)
        } else {
            let root = comptime![unit_root(power, order)];
            self.times(Complex::<F>::new(
                constant::<F>(root.re),
                constant::<F>(root.im),
            ))
        }
    }
}
