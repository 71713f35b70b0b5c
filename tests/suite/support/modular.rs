//! Integer data, and schoolbook arithmetic modulo a prime.

use std::iter::zip;
use std::ops::RangeInclusive;

use burn::tensor::{DType, Device, Int, Tensor, TensorData};
use burn_butterfly::ntt::{GOLDILOCKS, Kind};
use ndarray::{ArrayD, ArrayView1, Axis};
use rand::RngExt;

use super::generator;

pub fn residues(shape: &[usize], p: u64, seed: u64) -> ArrayD<u64> {
    let mut generator = generator(seed);
    ArrayD::from_shape_simple_fn(shape, || generator.random_range(0..p))
}

/// The values of a dtype.
pub fn word_range(dtype: DType) -> RangeInclusive<i128> {
    let count = 1i128 << (8 * dtype.size());
    match dtype {
        DType::I32 | DType::I64 => -count / 2..=count / 2 - 1,
        _ => 0..=count - 1,
    }
}

/// The value of a dtype that has the low bits of `x`.
pub fn wrapped(x: i128, dtype: DType) -> i128 {
    let (min, max) = word_range(dtype).into_inner();
    (x.wrapping_sub(min) & (max - min)) + min
}

/// Any values of a dtype. About half lie at the ends of its range or beside a multiple of `p`.
pub fn words(shape: &[usize], p: u64, dtype: DType, seed: u64) -> ArrayD<i128> {
    let (range, p, mut generator) = (word_range(dtype), i128::from(p), generator(seed));
    let (min, max) = (*range.start(), *range.end());
    let multiples = [0, p, -p, 2 * p, min / p * p, max / p * p];
    let edges = multiples.into_iter().flat_map(|x| [x - 1, x, x + 1]);
    let edges = edges.chain([min, max, max / 2, max / 2 + 1, 1 << 32, -(1 << 32)]);
    let edges = Vec::from_iter(edges.filter(|x| range.contains(x)));
    ArrayD::from_shape_simple_fn(shape, || match generator.random() {
        true => edges[generator.random_range(0..edges.len())],
        false => generator.random_range(range.clone()),
    })
}

pub fn reduced(words: &ArrayD<i128>, p: u64) -> ArrayD<u64> {
    words.mapv(|x| x.rem_euclid(p.into()) as u64)
}

/// As I32, Burn's usual integer type.
pub fn upload<const D: usize>(array: &ArrayD<u64>, device: &Device) -> Tensor<D, Int> {
    upload_as(array, device, DType::I32)
}

pub fn upload_as<const D: usize>(
    array: &ArrayD<u64>,
    device: &Device,
    dtype: DType,
) -> Tensor<D, Int> {
    let (shape, array) = (array.shape(), array.as_standard_layout());
    let values = array.as_slice().unwrap().iter();
    let data = match dtype {
        DType::I32 => TensorData::new(values.map(|&x| x as i32).collect(), shape),
        DType::U32 => TensorData::new(values.map(|&x| x as u32).collect(), shape),
        DType::I64 => TensorData::new(values.map(|&x| x as i64).collect(), shape),
        _ => TensorData::new(values.copied().collect(), shape),
    };
    Tensor::from_data(data, (device, dtype))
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

pub fn plus(a: u64, b: u64, p: u64) -> u64 {
    ((u128::from(a) + u128::from(b)) % u128::from(p)) as u64
}

pub fn times(a: u64, b: u64, p: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(p)) as u64
}

pub fn power(base: u64, exponent: u64, p: u64) -> u64 {
    (0..u64::BITS).rev().fold(1, |result, bit| {
        let square = times(result, result, p);
        if exponent >> bit & 1 == 1 {
            times(square, base, p)
        } else {
            square
        }
    })
}

/// The value of a polynomial at `point`.
pub fn evaluate(coefficients: ArrayView1<u64>, point: u64, p: u64) -> u64 {
    let horner =
        |sum, &coefficient| (sum * u128::from(point) + u128::from(coefficient)) % u128::from(p);
    coefficients.iter().rev().fold(0, horner) as u64
}

/// Where bin `k` evaluates the polynomial.
pub fn point_of_bin(k: usize, n: usize, kind: Kind, (p, primitive_root): Field) -> u64 {
    let (k, n) = (k as u64, n as u64);
    let cyclic = power(primitive_root, (p - 1) / n * k, p);
    match kind {
        Kind::Cyclic => cyclic,
        Kind::Coset(shift) => times(shift, cyclic, p),
        _ => power(primitive_root, (p - 1) / (2 * n) * (2 * k + 1), p),
    }
}

/// The O(n²) transform, in natural order.
pub fn transform(x: &ArrayD<u64>, axis: Axis, kind: Kind, field: Field) -> ArrayD<u64> {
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
    let x_to_the_n = match kind {
        Kind::Cyclic => 1,
        Kind::Coset(shift) => power(shift, n as u64, p),
        _ => p - 1,
    };
    let mut product = ArrayD::zeros(a.shape());
    for ((a, b), mut sums) in zip(zip(a.lanes(axis), b.lanes(axis)), product.lanes_mut(axis)) {
        for (i, j) in ndarray::indices((n, n)) {
            let term = times(
                times(a[i], b[j], p),
                if i + j < n { 1 } else { x_to_the_n },
                p,
            );
            sums[(i + j) % n] = plus(sums[(i + j) % n], term, p);
        }
    }
    product
}

/// Reverses the bits of an index below `n`.
pub fn reverse_bits(k: usize, n: usize) -> usize {
    k.reverse_bits().unbounded_shr(usize::BITS - n.ilog2())
}

pub fn bit_reversed(x: &ArrayD<u64>, axis: Axis) -> ArrayD<u64> {
    let n = x.len_of(axis);
    let mut permuted = x.clone();
    for (row, mut bins) in zip(x.lanes(axis), permuted.lanes_mut(axis)) {
        (0..n).for_each(|k| bins[reverse_bits(k, n)] = row[k]);
    }
    permuted
}

/// A prime and its smallest primitive root.
pub type Field = (u64, u64);

pub const BABY_BEAR_FIELD: Field = (2_013_265_921, 31);
pub const GOLDILOCKS_FIELD: Field = (GOLDILOCKS, 7);
