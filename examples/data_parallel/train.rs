//! Data-parallel training of a global filter, on any number of devices.
//!
//! The client keeps the model and the optimiser. Each step copies the weights to every device,
//! which finds the gradient of its share of the batch; the client adds those up.

use burn::module::{Initializer, Module, ModuleVisitor, Param};
use burn::optim::{GradientsAccumulator, GradientsParams, SgdConfig};
use burn::tensor::{Device, ExecutionError, Tensor, TensorData};
use burn_butterfly::filter::{Mode, convolve};
use burn_butterfly::nn::{GlobalFilter1d, GlobalFilter1dConfig};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const BATCH: usize = 32;
const LENGTH: usize = 256;
const CHANNELS: usize = 4;
const TAPS: usize = 16;
const LEARNING_RATE: f64 = 0.3;

/// Learns a hidden circular convolution, and calls `report` with the loss of each step. The data
/// are the same whatever the devices.
pub fn train(
    devices: &[Device],
    steps: usize,
    mut report: impl FnMut(f32),
) -> Result<GlobalFilter1d, ExecutionError> {
    let host = Device::flex();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut noise = |shape: [usize; 3]| {
        let values = (0..shape.iter().product()).map(|_| random.random_range(-1.0f32..1.0));
        Tensor::<3>::from_data(TensorData::new(values.collect(), shape), &host)
    };
    let hidden = noise([1, TAPS, CHANNELS]);
    let mut model = GlobalFilter1dConfig::new(CHANNELS, LENGTH)
        .with_initializer(Initializer::Zeros)
        .init(&host.clone().autodiff());
    let mut optimizer = SgdConfig::new().init();

    for _ in 0..steps {
        let inputs = noise([BATCH, LENGTH, CHANNELS]);
        let targets = convolve(inputs.clone(), hidden.clone(), 1, Mode::Circular);
        let [inputs, targets] = [inputs, targets].map(|batch| batch.chunk(devices.len(), 0));

        // Every device is given its work before any is waited for.
        let mut shares = Vec::new();
        for ((device, input), target) in devices.iter().zip(inputs).zip(targets) {
            let replica = model.clone().fork(device);
            let [input, target] = [input, target].map(|share| share.to_device(device).autodiff());
            // Dividing by the whole batch makes the shares add up, even if their sizes differ.
            let loss = (replica.forward(input) - target).square().sum() / BATCH as f32;
            let gradients = GradientsParams::from_grads(loss.backward(), &replica);
            device.flush()?;
            shares.push((loss, gradients));
        }

        let (mut total, mut sum) = (0.0, GradientsAccumulator::new());
        for (loss, gradients) in shares {
            total += loss.try_into_data()?.iter::<f32>().sum::<f32>();
            let mut download = Download {
                gradients,
                host: &host,
                outcome: Ok(()),
            };
            model.visit(&mut download);
            download.outcome?;
            sum.accumulate(&model, download.gradients);
        }
        model = optimizer.step(LEARNING_RATE, model, sum.grads());
        report(total);
    }
    Ok(model)
}

/// Moves gradients to the host. `GradientsParams::to_device` would panic if a server had died.
struct Download<'a> {
    gradients: GradientsParams,
    host: &'a Device,
    outcome: Result<(), ExecutionError>,
}

impl ModuleVisitor for Download<'_> {
    fn visit_float<const D: usize>(&mut self, param: &Param<Tensor<D>>) {
        match self
            .gradients
            .remove::<D>(param.id)
            .map(Tensor::try_into_data)
        {
            Some(Ok(data)) => {
                let gradient = Tensor::<D>::from_data(data, self.host);
                self.gradients.register(param.id, gradient);
            }
            Some(Err(error)) => self.outcome = Err(error),
            None => {}
        }
    }
}
