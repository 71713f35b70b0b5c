//! Half precision is storage: each result is one rounding from that of f32 arithmetic.

use burn::tensor::DType::{self, BF16, F16, F32};
use burn_butterfly::nn::FourierMixConfig;
use rstest::rstest;

use super::{Layer, Shapes, conv1d, conv2d, conv3d, filter2d, plain, values};
use crate::support::*;

#[track_caller]
fn compare<const D: usize, const W: usize>(
    shapes: Shapes<D, W>,
    [layer, plain]: [Layer<D, W>; 2],
    dtypes @ [input, weights]: [DType; 2],
) {
    let actual = shapes.run(layer, &flex_or_gpu().autodiff(), dtypes);
    let expected = shapes.expected(plain);
    assert_accurate(&actual[..1], &expected[..1], input, "output");
    assert_accurate(&actual[1..2], &expected[1..2], input, "input gradient");
    assert_accurate(&actual[2..], &expected[2..], weights, "weight gradient");
}

#[rstest]
fn layers_with_weights(#[values([BF16, F32], [BF16, BF16], [F16, F32])] dtypes: [DType; 2]) {
    let signals = Shapes([2, 3, 8], [3, 2, 3]);
    compare(signals, [conv1d, plain::spectral_conv], dtypes);
    let images = Shapes([2, 3, 8, 8], [3, 2, 4, 3]);
    compare(images, [conv2d, plain::spectral_conv], dtypes);
    let volumes = Shapes([2, 3, 5, 8, 8], [3, 2, 3, 4, 2]);
    compare(volumes, [conv3d, plain::spectral_conv], dtypes);
    let patches = Shapes([2, 8, 8, 3], [8, 5, 3]);
    compare(patches, [filter2d, plain::global_filter], dtypes);
}

#[rstest]
fn fourier_mix(#[values(BF16, F16)] dtype: DType) {
    let (x, layer) = (values(&[2, 8, 8], 1), FourierMixConfig::new().init());
    let output = layer.forward(upload_as(&x, &flex_or_gpu(), dtype));
    assert_eq!(output.dtype(), dtype);
    let expected = plain::fourier_mix(&x);
    assert_accurate(&[download(output)], &[expected], dtype, "output");
}
