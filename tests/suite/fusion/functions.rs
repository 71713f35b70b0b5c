//! Each function of an expression gives what Burn's own does.

use std::iter::zip;

use burn::tensor::{Bool, DType, Tensor};
use burn_butterfly::{Norm, hadamard};
use ndarray::ArrayD;

use super::around::{Real, check};
use super::expressions::Inputs;
use crate::support::{device, download, fuse_from, fuse_small_calls, upload};

const UNARY: [fn(Real) -> Real; 24] = [
    Real::abs,
    Real::acos,
    |x| (x + 2.5).acosh(),
    Real::asin,
    Real::asinh,
    Real::atan,
    Real::atanh,
    Real::cos,
    Real::cosh,
    Real::erf,
    Real::exp,
    |x| (x + 2.0).log(),
    Real::log1p,
    |x| (x + 2.0).recip(),
    Real::sin,
    Real::sinh,
    |x| (x + 2.0).sqrt(),
    Real::tan,
    Real::tanh,
    Real::sign,
    |x| (x * 8.0).ceil(),
    |x| (x * 8.0).floor(),
    |x| (x * 8.0).round(),
    |x| (x * 8.0).trunc(),
];

const BINARY: [fn(Real, Real) -> Real; 8] = [
    Real::atan2,
    Real::hypot,
    Real::max_pair,
    |x, y| (x + 2.0).powf(y),
    |x, y| (x + 2.0).powf_scalar(1.5) / (y + 2.0),
    |x, y| x.remainder(y + 2.0),
    |x, y| x.remainder_scalar(0.3) - y,
    |x, y| (x * 8.0).int().float() * y.full_like(0.1),
];

const TESTS: [fn(Real, Real) -> Tensor<3, Bool>; 8] = [
    Real::lower_equal,
    Real::greater_equal,
    |x, y| x.round().equal(y.round()),
    |x, y| x.lower_elem(0.1).bool_and(y.greater_equal_elem(0.1)),
    |x, y| x.lower_equal_elem(0.1).bool_or(y.greater_elem(0.1)),
    |x, y| x.clone().greater(y).bool_xor(x.lower_elem(0.0).bool_not()),
    |x, _| x.clone().mask_fill(x.lower_elem(0.0), f32::NAN).is_nan(),
    |x, _| {
        x.clone()
            .mask_fill(x.lower_elem(0.0), f32::INFINITY)
            .is_inf()
    },
];

#[test]
fn inside_its_domain() {
    fuse_small_calls();
    // A transform of one point changes no bit, so no rounding tips a comparison.
    let fused = |functions: &dyn Fn(Real, Real) -> Vec<Real>| {
        let expression = |inputs: &mut Inputs| {
            let (x, y) = (inputs.real([8, 9, 1]), inputs.real([8, 9, 1]));
            functions(hadamard::fwht(x * 0.9, -1, Norm::Ortho), y)
        };
        let launches = check(expression, 1, DType::F32);
        assert!(
            launches
                .as_ref()
                .is_none_or(|launches| launches.burns.is_empty()),
            "{launches:?}"
        );
    };
    for some in UNARY.chunks(4) {
        fused(&|x, _| some.iter().map(|function| function(x.clone())).collect());
    }
    for some in BINARY.chunks(4) {
        fused(&|x, y| {
            some.iter()
                .map(|function| function(x.clone(), y.clone()))
                .collect()
        });
    }
    for some in TESTS.chunks(4) {
        fused(&|x, y| {
            some.iter()
                .map(|test| test(x.clone(), y.clone()).float())
                .collect()
        });
    }
}

#[test]
fn on_a_nan_and_outside_its_domain() {
    const VALUES: [f64; 8] = [f64::NAN, 0.0, -0.0, 0.5, -2.0, -2.5, 3.0, -5.0];
    let results = |least_fused: usize| {
        fuse_from(least_fused);
        let operand = |axis: usize| {
            upload(
                &ArrayD::from_shape_fn(vec![8, 8, 1], |at| VALUES[at[axis]]),
                &device(),
            )
        };
        let x = || hadamard::fwht(operand(0), -1, Norm::Ortho);
        let unary = UNARY.map(|function| download(function(x())));
        // The last converts to integers, which hold no NaN.
        let binary = BINARY[..7]
            .iter()
            .map(|function| download(function(x(), operand(1))));
        Vec::from_iter(unary.into_iter().chain(binary))
    };
    for (index, (fused, unfused)) in zip(results(0), results(usize::MAX)).enumerate() {
        let agree = |(a, b): (&f64, &f64)| {
            a == b || (a - b).abs() <= 1e-5 * b.abs().clamp(1.0, 1e30) || (a.is_nan() && b.is_nan())
        };
        assert!(
            zip(&fused, &unfused).all(agree),
            "function {index}: {fused} for {unfused}"
        );
    }
}
