//! The layers as a user would write them, on whole spectra.

use std::f64::consts::TAU;

use burn::tensor::{Int, Tensor, TensorData};
use burn_butterfly::{ComplexTensor, Norm, fft};
use ndarray::ArrayD;

use super::Weights;

pub fn spectral_conv<const D: usize>(x: Tensor<D>, weights: Weights<D>) -> Tensor<D> {
    let (shape, dims) = (x.dims(), Vec::from_iter(2..D));
    let spectrum = fft::rfftn(x, &dims, None, Norm::Backward).into_parts();
    let [re, im] = weights.map(|part| on_every_bin(part.val(), shape));
    let term = |channel| {
        let pick = |re: &Tensor<D>, im: &Tensor<D>, dim: usize| {
            let [re, im] = [re, im].map(|part| part.clone().narrow(dim, channel, 1));
            ComplexTensor::from_parts(re, im)
        };
        pick(&spectrum.0, &spectrum.1, 1) * pick(&re, &im, 0)
    };
    let sum = (0..shape[1]).map(term).reduce(|a, b| a + b).unwrap();
    fft::irfftn(sum, &dims, Some(&shape[2..]), Norm::Backward)
}

/// The weight of each bin of the spectrum of an input of `shape`: zero where the layer has none.
fn on_every_bin<const D: usize>(mut weights: Tensor<D>, shape: [usize; D]) -> Tensor<D> {
    let device = weights.device();
    for (dim, &len) in shape.iter().enumerate().skip(2) {
        let (n, modes) = (len as i32, weights.dims()[dim] as i32);
        let (frequencies, first) = match dim == D - 1 {
            true => (Vec::from_iter(0..=n / 2), 0),
            false => ((0..n - n / 2).chain(-(n / 2)..0).collect(), -(modes / 2)),
        };
        let index = |frequency| (0..modes).find(|index| first + index == frequency);
        let indices = Vec::from_iter(frequencies.iter().map(|&k| index(k).unwrap_or(modes)));
        let indices = TensorData::new(indices, [frequencies.len()]);
        let zeros = weights.clone().narrow(dim, 0, 1) * 0.0;
        weights = Tensor::cat(vec![weights, zeros], dim)
            .select(dim, Tensor::<1, Int>::from_data(indices, &device));
    }
    weights
}

pub fn global_filter(x: Tensor<4>, weights: Weights<3>) -> Tensor<4> {
    let [_, height, width, _] = x.dims();
    let [re, im] = weights.map(|part| part.val().unsqueeze());
    let product = fft::rfftn(x, &[1, 2], None, Norm::Ortho) * ComplexTensor::from_parts(re, im);
    fft::irfftn(product, &[1, 2], Some(&[height, width]), Norm::Ortho)
}

pub fn fourier_mix(x: &ArrayD<f64>) -> ArrayD<f64> {
    let (tokens, hidden) = (x.shape()[1], x.shape()[2]);
    ArrayD::from_shape_fn(x.shape(), |at| {
        let term = |(t, h): (usize, usize)| {
            let turns = (t * at[1]) as f64 / tokens as f64 + (h * at[2]) as f64 / hidden as f64;
            x[[at[0], t, h]] * (TAU * turns).cos()
        };
        let places = ndarray::indices((tokens, hidden));
        places.into_iter().map(term).sum()
    })
}
