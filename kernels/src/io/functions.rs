//! The functions of an [`Expression`](butterfly_plan::expression::Expression), as Burn's kernels define them.

use butterfly_plan::expression::{Binary, Unary};
use cubecl::prelude::*;

#[cube]
pub fn unary<F: Float, N: Size>(#[comptime] function: Unary, x: Vector<F, N>) -> Vector<F, N> {
    match function {
        Unary::Abs => Vector::abs(x),
        Unary::Acos => Vector::acos(x),
        Unary::Acosh => Vector::acosh(x),
        Unary::Asin => Vector::asin(x),
        Unary::Asinh => Vector::asinh(x),
        Unary::Atan => Vector::atan(x),
        Unary::Atanh => Vector::atanh(x),
        Unary::Ceil => Vector::ceil(x),
        Unary::Cos => Vector::cos(x),
        Unary::Cosh => Vector::cosh(x),
        Unary::Erf => Vector::erf(x),
        Unary::Exp => Vector::exp(x),
        Unary::Floor => Vector::floor(x),
        Unary::Ln => Vector::ln(x),
        Unary::Ln1p => Vector::log1p(x),
        Unary::Recip => Vector::recip(x),
        Unary::RoundTiesEven => Vector::round(x),
        Unary::Sin => Vector::sin(x),
        Unary::Sinh => Vector::sinh(x),
        Unary::Sqrt => Vector::sqrt(x),
        Unary::Tan => Vector::tan(x),
        Unary::Tanh => Vector::tanh(x),
        Unary::Trunc => Vector::trunc(x),
        Unary::IsInfinite => number::<F, N>(Vector::is_inf(x)),
        Unary::IsNan => number::<F, N>(Vector::is_nan(x)),
    }
}

#[cube]
pub fn binary<F: Float, N: Size>(
    #[comptime] function: Binary,
    a: Vector<F, N>,
    b: Vector<F, N>,
) -> Vector<F, N> {
    match function {
        Binary::Add => a + b,
        Binary::Atan2 => Vector::atan2(a, b),
        Binary::Div => a / b,
        // CubeCL's takes a maximum, which drops a NaN.
        Binary::Hypot => select_many(
            Vector::is_nan(a).or(Vector::is_nan(b)),
            a + b,
            Vector::hypot(a, b),
        ),
        Binary::Mul => a * b,
        Binary::Pow => Vector::powf(a, b),
        Binary::Rem => Vector::mod_floor(a, b),
        Binary::Sub => a - b,
        Binary::Equal => number::<F, N>(a.equal(&b)),
        Binary::Less => number::<F, N>(a.less_than(&b)),
        Binary::LessEqual => number::<F, N>(a.less_equal(&b)),
        Binary::NotEqual => number::<F, N>(a.not_equal(&b)),
        Binary::And => number::<F, N>(is_true::<F, N>(a).vec_and(is_true::<F, N>(b))),
        Binary::Or => number::<F, N>(is_true::<F, N>(a).or(is_true::<F, N>(b))),
    }
}

#[cube]
pub fn is_true<F: Float, N: Size>(x: Vector<F, N>) -> Vector<bool, N> {
    x.not_equal(&Vector::new(F::new(0.0f32)))
}

/// 1 or 0. The compiler folds this with the test that follows it.
#[cube]
fn number<F: Float, N: Size>(truth: Vector<bool, N>) -> Vector<F, N> {
    select_many(
        truth,
        Vector::new(F::new(1.0f32)),
        Vector::new(F::new(0.0f32)),
    )
}
