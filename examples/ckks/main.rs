//! Applies a linear layer and a square to an encrypted vector with CKKS, and compares the result with
//! Burn's on the plain one.
//!
//! ```text
//! cargo run --release --example ckks
//! BUTTERFLY_DEVICE=cuda cargo run --release --example ckks --features cuda
//! ```
//!
//! **This is no secure implementation.** Its random numbers come from a fixed seed, its parameters were
//! not chosen for security, and nothing in it is constant-time. It shows how the library's arithmetic
//! makes up the scheme.

#[path = "../support/device.rs"]
mod device;
mod encoding;
mod scheme;

use std::error::Error;

use burn::nn::LinearConfig;
use burn::tensor::{Device, Distribution, Tensor};

use self::scheme::{Scheme, SecretKey};

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// A power of two, so that copies of a vector fill the slots.
const FEATURES: usize = 16;
const TOLERANCE: f64 = 1e-5;

fn main() -> Outcome {
    let host = Device::flex();
    host.seed(0);
    let layer = LinearConfig::new(FEATURES, FEATURES).init(&host);
    let x = Tensor::<1>::random([FEATURES], Distribution::Uniform(-2.0, 2.0), &host);
    let expected: Vec<f64> = layer.forward(x.clone()).square().try_into_vec_as()?;
    let weights: Vec<f64> = layer.weight.val().try_into_vec_as()?;
    let bias: Vec<f64> = layer
        .bias
        .ok_or("the layer has no bias")?
        .val()
        .try_into_vec_as()?;

    let scheme = Scheme::new(device::from_environment()?)?;
    let mut secret = SecretKey::new(&scheme);
    let (rotation_key, square_key) = (secret.rotation_key()?, secret.square_key());
    let encrypted = secret.encrypt(&x.try_into_vec_as()?);

    // Output o is the sum over r of input o + r times its weight, so each rotation meets one diagonal.
    let mut rotations = vec![encrypted];
    for last in 0..FEATURES - 1 {
        rotations.push(scheme.rotate(&rotations[last], &rotation_key)?);
    }
    let weight = |r: usize, o: usize| weights[(o + r) % FEATURES * FEATURES + o];
    let diagonal = |r| Vec::from_iter((0..FEATURES).map(|o| weight(r, o)));
    let product = scheme.weighted_sum(&rotations, &Vec::from_iter((0..FEATURES).map(diagonal)))?;
    let result = scheme.square(&scheme.add_plain(&product, &bias)?, &square_key)?;

    let mut largest: f64 = 0.0;
    println!("{:>12} {:>12}", "decrypted", "plain");
    for (found, expected) in secret.decrypt(&result, FEATURES)?.into_iter().zip(expected) {
        println!("{found:12.7} {expected:12.7}");
        largest = largest.max((found - expected).abs());
    }
    println!("largest difference: {largest:.1e}. This is no secure implementation of CKKS.");
    match largest < TOLERANCE {
        true => Ok(()),
        false => Err("the encrypted result and the plain one disagree".into()),
    }
}
