//! Integer data, and schoolbook arithmetic modulo a prime below 2^31.

use std::iter::zip;

use burn::tensor::{DType, Device, Int, Tensor, TensorData};
use burn_butterfly::ntt::Kind;
use ndarray::{ArrayD, ArrayView1, Axis};
use rand::RngExt;

use super::generator;

pub fn residues(shape: &[usize], p: u64, seed: u64) -> ArrayD<u64> {
    let mut generator = generator(seed);
    ArrayD::from_shape_simple_fn(shape, || generator.random_range(0..p))
}

/// As I32, Burn's usual integer type.
pub fn upload<const D: usize>(array: &ArrayD<u64>, device: &Device) -> Tensor<D, Int> {
    let array = array.as_standard_layout();
    let values = array.as_slice().unwrap().iter().map(|&x| x as i32);
    let data = TensorData::new(values.collect(), array.shape());
    Tensor::from_data(data, (device, DType::I32))
}

pub fn download<const D: usize>(tensor: Tensor<D, Int>) -> ArrayD<u64> {
    let shape = tensor.dims();
    ArrayD::from_shape_vec(&shape[..], tensor.try_into_vec_as().unwrap()).unwrap()
}

/// Names the first difference, where `assert_eq!` would print millions of values.
#[track_caller]
pub fn assert_same(actual: &ArrayD<u64>, expected: &ArrayD<u64>, what: &str) {
    assert_eq!(actual.shape(), expected.shape(), "{what}: shape");
    if actual != expected {
        let differences = || zip(actual.indexed_iter(), expected).filter(|((_, a), e)| a != e);
        let ((index, actual), expected) = differences().next().unwrap();
        let count = differences().count();
        panic!("{what}: {count} values differ; at {index:?}, {actual} should be {expected}");
    }
}

pub fn power(base: u64, exponent: u64, p: u64) -> u64 {
    (0..u64::BITS).rev().fold(1, |result, bit| {
        let square = result * result % p;
        if exponent >> bit & 1 == 1 {
            square * base % p
        } else {
            square
        }
    })
}

/// The value of a polynomial at `point`.
pub fn evaluate(coefficients: ArrayView1<u64>, point: u64, p: u64) -> u64 {
    let horner = |sum, coefficient| (sum * point + coefficient) % p;
    coefficients.iter().rev().fold(0, horner)
}

/// Where bin `k` evaluates the polynomial, given the smallest primitive root of `p`.
pub fn point_of_bin(k: usize, n: usize, kind: Kind, (p, primitive_root): (u64, u64)) -> u64 {
    let (k, n) = (k as u64, n as u64);
    match kind {
        Kind::Cyclic => power(primitive_root, (p - 1) / n * k, p),
        _ => power(primitive_root, (p - 1) / (2 * n) * (2 * k + 1), p),
    }
}

/// The O(n²) transform, in natural order.
pub fn transform(x: &ArrayD<u64>, axis: Axis, kind: Kind, field: (u64, u64)) -> ArrayD<u64> {
    let mut spectrum = x.clone();
    for (row, mut bins) in zip(x.lanes(axis), spectrum.lanes_mut(axis)) {
        for (k, bin) in bins.iter_mut().enumerate() {
            *bin = evaluate(row, point_of_bin(k, row.len(), kind, field), field.0);
        }
    }
    spectrum
}

/// The O(n²) product of polynomials of one shape.
pub fn product(a: &ArrayD<u64>, b: &ArrayD<u64>, axis: Axis, kind: Kind, p: u64) -> ArrayD<u64> {
    let n = a.len_of(axis);
    let mut product = ArrayD::zeros(a.shape());
    for ((a, b), mut sums) in zip(zip(a.lanes(axis), b.lanes(axis)), product.lanes_mut(axis)) {
        for (i, j) in ndarray::indices((n, n)) {
            let term = a[i] * b[j] % p;
            let is_negated = i + j >= n && kind == Kind::Negacyclic;
            let sum = &mut sums[(i + j) % n];
            *sum = (*sum + if is_negated { p - term } else { term }) % p;
        }
    }
    product
}

pub fn bit_reversed(x: &ArrayD<u64>, axis: Axis) -> ArrayD<u64> {
    let n = x.len_of(axis);
    let reverse = |k: usize| k.reverse_bits().unbounded_shr(usize::BITS - n.ilog2());
    let mut permuted = x.clone();
    for (row, mut bins) in zip(x.lanes(axis), permuted.lanes_mut(axis)) {
        (0..n).for_each(|k| bins[reverse(k)] = row[k]);
    }
    permuted
}

/// BabyBear and its smallest primitive root.
pub const BABY_BEAR_FIELD: (u64, u64) = (2_013_265_921, 31);
