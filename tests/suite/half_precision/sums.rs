//! `Hadamard` and `zeta` in f16 and bf16.

use burn::module::Initializer;
use burn::tensor::DType::{self, BF16, F16};
use burn::tensor::Tensor;
use burn_butterfly::hadamard::Hadamard;
use burn_butterfly::nn::HadamardRotationConfig;
use rstest::rstest;

use crate::support::sets::*;
use crate::support::*;

#[rstest]
fn rows_of_odd_pitch(#[values(F16, BF16)] dtype: DType, #[values(96, 14336)] n: usize) {
    let (matrix, x) = (Hadamard::new(n).unwrap(), coarse(1, &[3, n + 1], 1));
    let view = upload_as::<2>(&x[0], &flex_or_gpu(), dtype).narrow(1, 1, n);
    for call in MatrixCall::both(&matrix, -1) {
        let expected = call.on_cpu(&[download(view.clone())]);
        let actual = call.on_tensors(vec![view.clone()]);
        assert_eq!(actual[0].dtype(), dtype);
        assert_accurate(&download_parts(actual), &expected, dtype, "odd pitch");
    }
}

#[rstest]
fn a_rotation_with_learned_scales(#[values(F16, BF16)] dtype: DType) {
    let (matrix, device) = (Hadamard::new(96).unwrap(), flex_or_gpu());
    let layer = HadamardRotationConfig::new(96).init(&device);
    for call in MatrixCall::both(&matrix, -1) {
        call.check_layer(layer.clone(), 5, (&device, dtype));
    }
}

#[test]
fn the_gradient_of_a_scale_may_pass_the_largest_f16() {
    let device = flex_or_gpu().autodiff();
    let config = HadamardRotationConfig::new(4).with_scale(Some(Initializer::Ones));
    let layer = config.init(&device);
    let output = layer.forward(Tensor::<2>::ones([70_000, 4], (&device, F16)));
    assert_eq!(output.dtype(), F16);
    let gradients = output.backward();
    let gradient = layer.scale.unwrap().val().grad(&gradients).unwrap();
    assert_eq!(gradient.abs().max().into_scalar::<f32>(), 140_000.0);
}

#[rstest]
fn set_operations_round_once(#[values(F16, BF16)] dtype: DType) {
    for (transform, convolution) in TRANSFORMS.into_iter().zip(CONVOLUTIONS) {
        check_float_transform(transform, [3, 16], 1, (&flex_or_gpu(), dtype));
        check_float_convolution(convolution, [[3, 16], [1, 16]], 1, (&flex_or_gpu(), dtype));
    }
}
