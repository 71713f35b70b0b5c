//! Float data on the host, and its way to and from a device.

use std::iter::zip;

use burn::tensor::{DType, Device, Tensor, TensorData};
use ndarray::ArrayD;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// The largest relative L2 error of an f32 transform, at any length.
pub const TOLERANCE: f64 = 5e-7;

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

pub fn download<const D: usize>(tensor: Tensor<D>) -> ArrayD<f64> {
    let shape = tensor.dims();
    ArrayD::from_shape_vec(&shape[..], tensor.try_into_vec_as().unwrap()).unwrap()
}

pub fn download_parts<const D: usize>(tensors: impl IntoIterator<Item = Tensor<D>>) -> Parts {
    tensors.into_iter().map(download).collect()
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
        ndarray::Zip::from(actual).and(expected).for_each(|a, e| {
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
