//! Trains a Fourier neural operator on Darcy flow: from a medium's permeability to its pressure.
//!
//! ```text
//! cargo run --release --example fno_darcy -- [darcy.safetensors [plot.png]]
//! BUTTERFLY_DEVICE=cuda cargo run --release --example fno_darcy --features cuda -- darcy.safetensors
//! ```
//!
//! The file holds f32 tensors of shape `[samples, rows, columns]`: inputs `train_16_x`, `test_16_x`
//! and `test_32_x`, and their solutions, whose names end in `_y`. Without one, the example solves a
//! few flows itself and trains a narrower model on them.
//!
//! The plot shows an input, its solution and the prediction at 32×32, a resolution that the model
//! never trains on. The last line gives the mean relative L2 error on each test set.

mod data;
#[path = "../support/device.rs"]
mod device;
mod model;
#[path = "../support/plot.rs"]
mod plot;

use std::env;
use std::error::Error;
use std::f64::consts::PI;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use burn::module::Module;
use burn::optim::{AdamConfig, GradientsParams};
use burn::tensor::{Int, Tensor};
use indicatif::{ProgressBar, ProgressStyle};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use data::{Darcy, Flows};
use model::Fno;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

struct Recipe {
    channels: usize,
    epochs: usize,
    batch: usize,
    learning_rate: f64,
}

const REFERENCE: Recipe = Recipe {
    channels: 32,
    epochs: 20,
    batch: 20,
    learning_rate: 3e-3,
};

const QUICK: Recipe = Recipe {
    channels: 8,
    epochs: 4,
    batch: 4,
    learning_rate: 2e-2,
};

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Outcome {
    let mut paths = env::args_os().skip(1).map(PathBuf::from);
    let (data_path, plot_path) = (paths.next(), paths.next());
    if paths.next().is_some() {
        return Err("usage: fno_darcy [darcy.safetensors [plot.png]]".into());
    }
    let device = device::from_environment()?;
    println!("device: {device:?}");
    device.seed(0);
    let (data, recipe) = match data_path {
        Some(path) => (Darcy::read(&path, &device)?, REFERENCE),
        None => (Darcy::simulate(&device), QUICK),
    };

    let model = Fno::new(recipe.channels, &device.autodiff());
    let model = train(model, &data.train, &recipe)?.valid();

    let plot_path = plot_path.unwrap_or_else(|| env::temp_dir().join("fno_darcy.png"));
    let Flows { x, y } = data.test_32.clone();
    let fields = [x.clone(), y, model.forward(x)];
    let first = fields.map(|field| field.narrow(0, 0, 1).squeeze_dim(0));
    plot::heat_maps(&plot_path, &first)?;
    println!("input, solution and prediction: {}", plot_path.display());

    let [coarse, fine] = [data.test_16, data.test_32]
        .map(|Flows { x, y }| relative_error(model.forward(x), y).into_scalar::<f32>());
    println!("test_16 {coarse:.4} test_32 {fine:.4}");
    Ok(())
}

fn train(mut model: Fno, flows: &Flows, recipe: &Recipe) -> Outcome<Fno> {
    let (samples, device) = (flows.x.dims()[0], flows.x.device());
    let steps = samples.div_ceil(recipe.batch);
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} steps, {eta} left")?;
    let progress = ProgressBar::new((recipe.epochs * steps) as u64).with_style(style);

    // PyTorch's epsilon; Burn's default is 1e-5.
    let mut optimizer = AdamConfig::new().with_epsilon(1e-8).init();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut order = Vec::from_iter(0..samples as i32);
    let start = Instant::now();
    for epoch in 0..recipe.epochs {
        let decay = (1.0 + (PI * epoch as f64 / recipe.epochs as f64).cos()) / 2.0;
        let mut total = Tensor::<1>::zeros([1], &device);
        order.shuffle(&mut random);
        for batch in order.chunks(recipe.batch) {
            let batch = Tensor::<1, Int>::from_ints(batch, &device);
            let pick = |all: &Tensor<3>| all.clone().select(0, batch.clone()).autodiff();
            let loss = relative_error(model.forward(pick(&flows.x)), pick(&flows.y));
            let gradients = GradientsParams::from_grads(loss.backward(), &model);
            model = optimizer.step(recipe.learning_rate * decay, model, gradients);
            total = total + loss.without_autodiff();
            progress.inc(1);
        }
        // Reading a value waits for the device, so it is done once an epoch.
        let loss = total.into_scalar::<f32>() / steps as f32;
        let report = format!("epoch {:2}/{}  loss {loss:.4}", epoch + 1, recipe.epochs);
        progress.suspend(|| println!("{report}"));
    }
    progress.finish_and_clear();
    let (parameters, time) = (model.num_params(), start.elapsed());
    println!("trained {parameters} parameters in {time:.1?}");
    Ok(model)
}

/// The mean over a batch of ‖prediction - solution‖ / ‖solution‖.
fn relative_error(prediction: Tensor<3>, solution: Tensor<3>) -> Tensor<1> {
    let norm = |field: Tensor<3>| field.square().sum_dims(&[1, 2]).sqrt();
    (norm(prediction - solution.clone()) / norm(solution)).mean()
}
