//! Logarithms and powers in either precision. SPIR-V defines none for f64, and drivers give garbage.

#![allow(clippy::needless_range_loop, reason = "only ranges unroll")]

use std::f64::consts::{LN_2, LOG2_E};

use cubecl::prelude::*;

/// Powers of two that add up to more than the exponent of any f64.
const SHIFTS: [i32; 11] = [512, 512, 256, 128, 64, 32, 16, 8, 4, 2, 1];
/// The terms of a series that leave less than the rounding of an f64.
const TERMS: usize = 18;

/// Of a positive `x`.
#[cube]
pub fn ln<F: Float>(x: F) -> F {
    let size = F::size().comptime();
    if comptime![size == 8] {
        F::cast_from(wide_ln(f64::cast_from(x)))
    } else {
        F::ln(x)
    }
}

/// Of a positive `x`.
#[cube]
pub fn powf<F: Float>(x: F, exponent: F) -> F {
    let size = F::size().comptime();
    if comptime![size == 8] {
        F::cast_from(wide_exp(
            f64::cast_from(exponent) * wide_ln(f64::cast_from(x)),
        ))
    } else {
        F::powf(x, exponent)
    }
}

#[cube]
fn constant(#[comptime] value: f64) -> f64 {
    f64::cast_from(value)
}

/// One of `SHIFTS`, two to that power, and the inverse of that.
#[cube]
fn shift(#[comptime] index: usize) -> (f64, f64, f64) {
    let bits = comptime![SHIFTS[index]];
    (
        constant(comptime![f64::from(bits)]),
        constant(comptime![2f64.powi(bits)]),
        constant(comptime![2f64.powi(-bits)]),
    )
}

/// Brings `x` between 1/2 and 2, where the series of 2·atanh((x - 1)/(x + 1)) converges quickly.
#[cube]
fn wide_ln(x: f64) -> f64 {
    let (mut near_one, mut exponent) = (x, constant(0.0f64));
    #[unroll]
    for index in 0..SHIFTS.len() {
        let (step, up, down) = shift(index);
        let (is_large, is_small) = (near_one >= up, near_one <= down);
        near_one *= select(is_large, down, select(is_small, up, constant(1.0f64)));
        exponent += select(is_large, step, select(is_small, -step, constant(0.0f64)));
    }
    let ratio = (near_one - constant(1.0f64)) / (near_one + constant(1.0f64));
    let mut series = constant(0.0f64);
    #[unroll]
    for index in 0..TERMS {
        series =
            series * ratio * ratio + constant(comptime![2.0 / (2 * (TERMS - index) - 1) as f64]);
    }
    select(
        x > constant(f64::MAX),
        x,
        series * ratio + exponent * constant(LN_2),
    )
}

#[cube]
fn wide_exp(x: f64) -> f64 {
    // Beyond these bounds the result is 0 or infinite anyway.
    let bounded = clamp_nan(x, constant(-800.0f64), constant(800.0f64));
    let mut exponent = f64::floor(bounded * constant(LOG2_E));
    let rest = bounded - exponent * constant(LN_2);
    let mut result = constant(1.0f64);
    #[unroll]
    for index in 0..TERMS {
        result =
            result * rest * constant(comptime![1.0 / (TERMS - index) as f64]) + constant(1.0f64);
    }
    #[unroll]
    for index in 0..SHIFTS.len() {
        let (step, up, down) = shift(index);
        let (is_large, is_small) = (exponent >= step, exponent <= -step);
        result *= select(is_large, up, select(is_small, down, constant(1.0f64)));
        exponent -= select(is_large, step, select(is_small, -step, constant(0.0f64)));
    }
    result
}
