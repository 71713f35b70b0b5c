//! `staged`, `butterfly` and their layer.

use burn::tensor::DType::{self, BF16, F16};
use burn_butterfly::butterfly::StrideOrder::{Decreasing, Increasing};
use burn_butterfly::nn::ButterflyLinearConfig;
use rstest::rstest;

use crate::support::Staging::{self, *};
use crate::support::*;

#[rstest]
#[case(Staged, [5, 1024])]
#[case(Inverse, [5, 64])]
#[case(Butterfly(Increasing), [3001, 8])]
#[case(Butterfly(Decreasing), [5, 1024])]
#[case(Transposed(Decreasing), [2, 1 << 15])]
fn the_output_and_gradients_are_rounded_once(
    #[case] staging: Staging,
    #[case] shape: [usize; 2],
    #[values(F16, BF16)] dtype: DType,
) {
    staging.check(shape, 1, (&flex_or_gpu(), dtype));
}

#[rstest]
fn the_layer_keeps_the_dtype_of_its_input(#[values(F16, BF16)] dtype: DType) {
    let (x, device) = (coarse(1, &[3, 5], 1).remove(0), flex_or_gpu());
    let layer = ButterflyLinearConfig::new(5, 19)
        .with_blocks(2)
        .init(&device);
    let output = layer.forward::<2>(upload_as(&x, &device, dtype));
    assert_eq!(output.dtype(), dtype);
    let expected = download(layer.forward::<2>(upload(&x, &device)));
    assert_accurate(&[download(output)], &[expected], dtype, "layer");
}
