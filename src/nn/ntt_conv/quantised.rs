//! Rounding to evenly spaced levels, with a straight-through gradient.

use burn::tensor::{Bool, DType, FloatDType, Int, IntDType, Tensor};

use crate::ops;

/// Rows rounded to `levels · spacing`. Only `source` carries a gradient.
pub struct Quantised {
    /// The values within the range, and zeros for the others.
    source: Tensor<3>,
    /// Whole numbers, as floats.
    pub levels: Tensor<3>,
    pub spacing: Tensor<3>,
}

impl Quantised {
    /// `range` lies on the last level, which also takes any value beyond it. A NaN becomes 0.
    pub fn new(original: Tensor<3>, range: Tensor<3>, bits: u32) -> Self {
        let values = original.clone().without_autodiff();
        let largest = f64::from(largest_level(bits));
        let is_nan = values.clone().is_nan();
        let is_beyond = (values.clone().abs() - range.clone()).greater_scalar(0);
        let spacing = range / largest;
        let is_silent = spacing.clone().equal_scalar(0);
        let levels = values.mask_fill(is_nan.clone(), 0) / spacing.clone().mask_fill(is_silent, 1);
        Self {
            source: original.mask_fill(is_beyond.bool_or(is_nan), 0),
            levels: levels.clamp(-largest, largest).round(),
            spacing,
        }
    }

    pub fn straight_through(self) -> Tensor<3> {
        with_gradient_of(self.levels * self.spacing, self.source)
    }
}

pub fn largest_level(bits: u32) -> u32 {
    (1 << (bits - 1)) - 1
}

/// Adds an exact zero to `value`, through which its gradient flows to `source`.
pub fn with_gradient_of(value: Tensor<3>, source: Tensor<3>) -> Tensor<3> {
    value + (source.clone() - source.without_autodiff())
}

/// True from each row's first NaN on. Integers hold no NaN, so the output is given its own.
pub fn from_first_nan(values: Tensor<3>) -> Tensor<3, Bool> {
    let (shape @ [.., length], device) = (values.dims(), values.device());
    // Burn's `arange` uploads, or takes length² steps on a GPU. Two short counts make a long one.
    let side = length.isqrt() + 1;
    let count = Tensor::<1, Int>::ones([side], (&device, DType::I32)).cumsum(0) - 1;
    let steps = count.clone().reshape([side, 1]) * side as i32 + count.reshape([1, side]);
    let steps = steps
        .reshape([1, 1, side * side])
        .narrow(2, 0, length)
        .expand(shape);
    let is_number = values.is_nan().bool_not();
    let nan_steps = steps.clone().mask_fill(is_number, length as i32);
    // An F32 holds every step of all but the longest rows, whose time dwarfs Burn's tuning.
    let first = match length <= 1 << f32::MANTISSA_DIGITS {
        true => ops::largest(nan_steps.cast(FloatDType::F32).neg(), 2)
            .neg()
            .cast(IntDType::I32),
        false => nan_steps.min_dim(2),
    };
    (steps - first).greater_equal_scalar(0)
}
