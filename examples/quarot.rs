//! Rotates a `Linear` layer as QuaRot does, at the width of Llama 3's feed-forward block.
//!
//! ```text
//! cargo run --release --example quarot
//! BUTTERFLY_DEVICE=cuda cargo run --release --example quarot --features cuda
//! ```
//!
//! For an orthogonal R, x·W = (R·x)·(R·W): the output stays, while outliers spread over all
//! channels. It fails unless the output is unchanged and the 4-bit error falls by half or more.

#[path = "support/device.rs"]
mod device;

use std::error::Error;

use burn::module::Param;
use burn::nn::LinearConfig;
use burn::tensor::{Distribution, Tensor, TensorData};
use burn_butterfly::nn::HadamardRotationConfig;

/// 28·512.
const WIDTH: usize = 14336;
const OUTPUTS: usize = 128;
const TOKENS: usize = 32;
/// One channel in this many is `OUTLIER_GAIN` times as large as the others.
const OUTLIER_SPACING: usize = 1000;
const OUTLIER_GAIN: f32 = 30.0;

fn main() -> Result<(), Box<dyn Error>> {
    let device = device::from_environment()?;
    device.seed(0);
    let layer = LinearConfig::new(WIDTH, OUTPUTS)
        .with_bias(false)
        .init(&device);
    let gain = |channel| {
        if channel % OUTLIER_SPACING == 0 {
            OUTLIER_GAIN
        } else {
            1.0
        }
    };
    let gains = TensorData::new((0..WIDTH).map(gain).collect(), [1, WIDTH]);
    let x = Tensor::<2>::random([TOKENS, WIDTH], Distribution::Normal(0.0, 1.0), &device)
        * Tensor::from_data(gains, &device);

    // One row of weights for each output, so that they are rotated and rounded as tokens are.
    let weights = layer.weight.val().transpose();
    let output = |x: Tensor<2>, weights: Tensor<2>| {
        let mut layer = layer.clone();
        layer.weight = Param::from_tensor(weights.transpose());
        layer.forward(x)
    };
    let expected = layer.forward(x.clone());
    let error = |actual| norm(actual - expected.clone()) / norm(expected.clone());

    let rotation = HadamardRotationConfig::new(WIDTH).init(&device);
    let (rotated_x, rotated_weights) = (
        rotation.forward(x.clone()),
        rotation.forward(weights.clone()),
    );
    let change = error(output(rotated_x.clone(), rotated_weights.clone()));
    let plain = error(output(four_bits(x), four_bits(weights)));
    let rotated = error(output(four_bits(rotated_x), four_bits(rotated_weights)));
    println!("relative error of the output");
    println!("  rotated:         {change:.1e}");
    println!("  4 bits:          {plain:.3}");
    println!("  rotated, 4 bits: {rotated:.3}");

    // A GPU's matrix product may round its operands to 11 bits.
    match (change < 2e-3, rotated < plain / 2.0) {
        (true, true) => Ok(()),
        (false, _) => Err("the rotation changed the output".into()),
        (_, false) => Err("the rotation did not halve the quantisation error".into()),
    }
}

/// Rounds each row to whole steps from -7 to 7.
fn four_bits(x: Tensor<2>) -> Tensor<2> {
    let step = x.clone().abs().max_dim(1) / 7.0;
    (x / step.clone()).round() * step
}

fn norm(x: Tensor<2>) -> f32 {
    x.square().sum().into_scalar::<f32>().sqrt()
}
