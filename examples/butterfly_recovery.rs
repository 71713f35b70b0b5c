//! Trains a `ButterflyLinear` to recover a hidden butterfly matrix from inputs and their outputs.
//!
//! ```text
//! cargo run --release --example butterfly_recovery
//! BUTTERFLY_DEVICE=cuda cargo run --release --example butterfly_recovery --features cuda
//! ```
//!
//! The layer starts as the identity and every random number is drawn on the host, so all devices
//! solve the same problem. It fails unless the two matrices agree at the end.

#[path = "support/device.rs"]
mod device;

use std::f32::consts::TAU;
use std::process::ExitCode;

use burn::module::Module;
use burn::optim::{AdamConfig, GradientsParams};
use burn::tensor::{Device, Tensor, TensorData};
use burn_butterfly::butterfly::{StrideOrder, butterfly};
use burn_butterfly::nn::{ButterflyInitializer, ButterflyLinear, ButterflyLinearConfig};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const STAGES: usize = 6;
const N: usize = 1 << STAGES;
const BATCH: usize = 128;
const STEPS: usize = 800;
const LEARNING_RATE: f64 = 0.05;
/// The largest relative error, in the Frobenius norm, of a recovered matrix.
const TOLERANCE: f32 = 1e-3;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), String> {
    let device = device::from_environment()?;
    println!("device: {device:?}");
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let twiddles = rotations(&device, &mut random);
    let hidden = |x| butterfly(x, twiddles.clone(), -1, StrideOrder::Increasing);

    let layer = train(hidden, &device, &mut random).valid();

    let identity = Tensor::<2>::eye(N, &device);
    let (learned, expected) = (layer.forward(identity.clone()), hidden(identity));
    let error = (learned - expected.clone()).square().sum() / expected.square().sum();
    let error: f32 = error.sqrt().into_scalar();
    let parameters = layer.num_params();
    println!("relative error of the {N}×{N} matrix, from {parameters} parameters: {error:.1e}");
    match error < TOLERANCE {
        true => Ok(()),
        false => Err(format!("the error is not below {TOLERANCE:.0e}")),
    }
}

fn train(
    hidden: impl Fn(Tensor<2>) -> Tensor<2>,
    device: &Device,
    random: &mut impl RngExt,
) -> ButterflyLinear {
    let mut layer = ButterflyLinearConfig::new(N, N)
        .with_bias(false)
        .with_initializer(ButterflyInitializer::Identity)
        .init(&device.clone().autodiff());
    let mut optimizer = AdamConfig::new().init();
    for step in 1..=STEPS {
        let values = (0..BATCH * N).map(|_| random.random_range(-1.0f32..1.0));
        let x = Tensor::from_data(TensorData::new(values.collect(), [BATCH, N]), device);
        let output = layer.forward(x.clone().autodiff());
        let loss = (output - hidden(x).autodiff()).square().sum() / BATCH as f32;

        let gradients = GradientsParams::from_grads(loss.backward(), &layer);
        let decay = 1.0 - (step - 1) as f64 / STEPS as f64;
        layer = optimizer.step(LEARNING_RATE * decay, layer, gradients);
        if step == 1 || step % (STEPS / 10) == 0 {
            println!(
                "step {step:3}/{STEPS}  loss {:.2e}",
                loss.into_scalar::<f32>()
            );
        }
    }
    layer
}

/// Twiddles that rotate each pair by a uniform angle.
fn rotations(device: &Device, random: &mut impl RngExt) -> Tensor<4> {
    let entries = (0..STAGES * N / 2).flat_map(|_| {
        let (sin, cos) = random.random_range(0.0..TAU).sin_cos();
        [cos, -sin, sin, cos]
    });
    Tensor::from_data(
        TensorData::new(entries.collect(), [STAGES, N / 2, 2, 2]),
        device,
    )
}
