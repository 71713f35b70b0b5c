//! Float data on the host, and its way to and from a device.

use std::iter::zip;

use burn::tensor::{DType, Device, Tensor, TensorData};
use burn_butterfly::ComplexTensor;
use ndarray::{ArrayD, Zip};
use num_complex::Complex64;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// The largest relative L2 error of an f32 transform, at any length.
pub const TOLERANCE: f64 = 5e-7;

/// The same in f64.
pub const F64_TOLERANCE: f64 = 1e-15;

/// A real array, or the real and the imaginary part of a complex one.
pub type Parts = Vec<ArrayD<f64>>;

pub fn generator(seed: u64) -> Xoshiro256PlusPlus {
    Xoshiro256PlusPlus::seed_from_u64(seed)
}

/// Uniform in [-1, 1), and exact in f32.
pub fn random(shape: &[usize], seed: u64) -> ArrayD<f64> {
    let mut generator = generator(seed);
    let draw = || f64::from(generator.random::<f32>() * 2.0 - 1.0);
    ArrayD::from_shape_simple_fn(shape, draw)
}

pub fn random_parts(count: usize, shape: &[usize], seed: u64) -> Parts {
    let part = |index| random(shape, 2 * seed + index as u64);
    (0..count).map(part).collect()
}

pub fn upload<const D: usize>(array: &ArrayD<f64>, device: &Device) -> Tensor<D> {
    let array = array.as_standard_layout();
    let values = array.as_slice().unwrap().iter().map(|&x| x as f32);
    Tensor::from_data(TensorData::new(values.collect(), array.shape()), device)
}

pub fn upload_as<const D: usize>(array: &ArrayD<f64>, device: &Device, dtype: DType) -> Tensor<D> {
    let data = TensorData::new(array.iter().copied().collect(), array.shape());
    Tensor::from_data(data, (device, dtype))
}

pub fn upload_parts<const D: usize>(parts: &[ArrayD<f64>], device: &Device) -> Vec<Tensor<D>> {
    parts.iter().map(|part| upload(part, device)).collect()
}

pub fn upload_parts_as<const D: usize>(
    parts: &[ArrayD<f64>],
    device: &Device,
    dtype: DType,
) -> Vec<Tensor<D>> {
    Vec::from_iter(parts.iter().map(|part| upload_as(part, device, dtype)))
}

pub fn download<const D: usize>(tensor: Tensor<D>) -> ArrayD<f64> {
    let shape = tensor.dims();
    ArrayD::from_shape_vec(&shape[..], tensor.try_into_vec_as().unwrap()).unwrap()
}

pub fn download_parts<const D: usize>(tensors: impl IntoIterator<Item = Tensor<D>>) -> Parts {
    tensors.into_iter().map(download).collect()
}

pub fn pair<const D: usize>(parts: Vec<Tensor<D>>) -> ComplexTensor<D> {
    let [re, im] = parts.try_into().unwrap();
    ComplexTensor::from_parts(re, im)
}

pub fn unpair<const D: usize>(z: ComplexTensor<D>) -> Vec<Tensor<D>> {
    <[_; 2]>::from(z.into_parts()).into()
}

/// One part is taken as real.
pub fn join(parts: &[ArrayD<f64>]) -> ArrayD<Complex64> {
    match parts {
        [re, im] => Zip::from(re)
            .and(im)
            .map_collect(|&re, &im| Complex64::new(re, im)),
        _ => parts[0].mapv(Complex64::from),
    }
}

pub fn split(z: &ArrayD<Complex64>) -> Parts {
    vec![z.mapv(|z| z.re), z.mapv(|z| z.im)]
}

/// The inner product of all parts together.
pub fn dot(a: &[ArrayD<f64>], b: &[ArrayD<f64>]) -> f64 {
    zip(a, b).map(|(a, b)| (a * b).sum()).sum()
}

/// Holds the relative L2 error of all parts together to `tolerance`. A NaN fails.
#[track_caller]
pub fn assert_close(actual: &[ArrayD<f64>], expected: &[ArrayD<f64>], tolerance: f64, what: &str) {
    assert_eq!(actual.len(), expected.len(), "{what}: number of parts");
    let (mut error, mut size) = (0.0, 0.0);
    for (actual, expected) in zip(actual, expected) {
        assert_eq!(actual.shape(), expected.shape(), "{what}: shape");
        Zip::from(actual).and(expected).for_each(|a, e| {
            error += (a - e) * (a - e);
            size += e * e;
        });
    }
    assert!(
        f64::sqrt(error) <= tolerance * f64::sqrt(size),
        "{what}: the relative L2 error is {:.2e}, above {tolerance:.0e}",
        f64::sqrt(error / size),
    );
}

/// Holds a transform to what its dtype allows: an L2 bound in f32 and f64, and in half precision
/// one rounding of each value of an f32 result.
#[track_caller]
pub fn assert_accurate(actual: &[ArrayD<f64>], expected: &[ArrayD<f64>], dtype: DType, what: &str) {
    // The relative error of a rounding, and its absolute error among subnormal numbers.
    let (relative, absolute) = match dtype {
        DType::F64 => return assert_close(actual, expected, F64_TOLERANCE, what),
        DType::F32 => return assert_close(actual, expected, TOLERANCE, what),
        DType::F16 => (2f64.powi(-11), 2f64.powi(-25)),
        DType::BF16 => (2f64.powi(-8), 2f64.powi(-134)),
        _ => unreachable!("{dtype:?} is no float type of a transform"),
    };
    assert_eq!(actual.len(), expected.len(), "{what}: number of parts");
    let largest = expected
        .iter()
        .flatten()
        .fold(0.0, |max, x| x.abs().max(max));
    let f32_error = 2.0 * TOLERANCE * largest;
    for (actual, expected) in zip(actual, expected) {
        assert_eq!(actual.shape(), expected.shape(), "{what}: shape");
        for (a, e) in zip(actual, expected) {
            assert!(
                (a - e).abs() <= relative * e.abs() + absolute + f32_error,
                "{what}: {a} is more than one {dtype:?} rounding from {e}"
            );
        }
    }
}
