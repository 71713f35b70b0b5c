//! Values with an infinite part, and division by zero.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI};
use std::iter::zip;

use burn::tensor::DType::{self, F32, F64};
use burn::tensor::Tensor;
use burn_butterfly::ComplexTensor;
use ndarray::arr1;
use rstest::rstest;

use super::{TRIGONOMETRIC_TOLERANCE, parts};
use crate::support::*;

const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

fn complex<const N: usize>(values: [(f64, f64); N], dtype: DType) -> ComplexTensor<1> {
    let parts = [values.map(|z| z.0), values.map(|z| z.1)].map(|part| arr1(&part).into_dyn());
    pair(upload_parts_as(&parts, &device(), dtype))
}

#[rstest]
fn a_finite_value_over_an_infinite_one_is_zero(#[values(F32, F64)] dtype: DType) {
    let divisors = [(INF, 0.0), (3e38, -INF), (-INF, INF), (NAN, INF)];
    for dividend in [(1.0, 0.0), (3e38, -3e38)] {
        let quotient = parts(complex([dividend], dtype) / complex(divisors, dtype));
        assert!(quotient.iter().flatten().all(|&x| x == 0.0), "{quotient:?}");
    }
}

#[test]
fn a_quotient_with_no_limit_is_nan() {
    let dividends = complex([(INF, 0.0), (0.0, 0.0), (NAN, 1.0), (1.0, 1.0)], F32);
    let divisors = complex([(INF, 0.0), (0.0, 0.0), (INF, 0.0), (NAN, 0.0)], F32);
    let quotient = parts(dividends / divisors);
    assert!(
        quotient.iter().flatten().all(|x| x.is_nan()),
        "{quotient:?}"
    );
}

#[test]
fn any_other_value_over_zero_is_infinite() {
    let quotient = parts(complex([(2.0, -3.0)], F32) / complex([(0.0, 0.0)], F32));
    assert_eq!([quotient[0][0], quotient[1][0]], [INF, -INF]);
}

#[rstest]
fn an_infinite_part_makes_an_infinite_magnitude(#[values(F32, F64)] dtype: DType) {
    let values = [(INF, NAN), (NAN, -INF), (-INF, 1.0), (INF, INF), (0.0, NAN)];
    let abs = download(complex(values, dtype).abs());
    assert!(
        abs.iter().take(4).all(|&x| x == INF) && abs[4].is_nan(),
        "{abs}"
    );
}

#[test]
fn the_angle_of_an_infinite_value_is_its_limit() {
    let values = [
        (INF, 3e38),
        (3e38, -INF),
        (-INF, 3e38),
        (INF, INF),
        (INF, NAN),
        (NAN, 1.0),
    ];
    let angles = download(complex(values, F32).angle());
    assert_eq!(angles[0], 0.0);
    for (angle, expected) in zip(&angles, [0.0, -FRAC_PI_2, PI, FRAC_PI_4]) {
        assert!(
            (angle - expected).abs() < TRIGONOMETRIC_TOLERANCE,
            "{angles}"
        );
    }
    assert!(angles[4].is_nan() && angles[5].is_nan(), "{angles}");
}

#[rstest]
#[case::abs(ComplexTensor::abs)]
#[case::angle(ComplexTensor::angle)]
#[case::reciprocal(|z: ComplexTensor<1>| (ComplexTensor::from(z.re().ones_like()) / z).re())]
fn an_infinite_value_has_a_zero_gradient(#[case] function: fn(ComplexTensor<1>) -> Tensor<1>) {
    let leaves = [[INF, 3e38, INF], [1.0, -INF, INF]]
        .map(|part| upload::<1>(&arr1(&part).into_dyn(), &device().autodiff()).require_grad());
    let gradients = function(pair(leaves.to_vec())).sum().backward();
    let gradients = download_parts(leaves.map(|leaf| leaf.grad(&gradients).unwrap()));
    assert!(
        gradients.iter().flatten().all(|&x| x == 0.0),
        "{gradients:?}"
    );
}
