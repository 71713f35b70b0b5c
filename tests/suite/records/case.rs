//! One interface to layers of any rank.

use burn::config::Config;
use burn::module::Module;
use burn::tensor::{Device, Tensor};
use ndarray::ArrayD;

use super::parameters::{gradients, seeded};
use crate::support::*;

/// Between two devices, or two orders of summation. A layer chains several transforms.
pub const ROUNDING: f64 = 2e-5;

pub trait Layer: Module {
    type Config: Config + Clone;

    fn init(config: &Self::Config, device: &Device) -> Self;

    /// The flattened output for `input`, which is a flattened tensor of `shape`.
    fn run(&self, input: Tensor<1>, shape: &[usize]) -> Tensor<1>;
}

pub struct Case<L: Layer> {
    /// Names the tests, and the files in `tests/data/records`.
    pub name: &'static str,
    pub config: L::Config,
    /// The shape of the input.
    pub shape: &'static [usize],
}

impl<L: Layer> Case<L> {
    /// As a user gets it, with any lazy parameters still unmade.
    pub fn fresh(&self, device: &Device) -> L {
        L::init(&self.config, device)
    }

    /// The same on every run and device, and unlike a fresh layer in every parameter.
    pub fn seeded(&self, device: &Device) -> L {
        seeded(self.fresh(device))
    }

    pub fn input(&self) -> ArrayD<f64> {
        random(&[self.shape.iter().product()], 1)
    }

    pub fn output(&self, layer: &L, device: &Device) -> Parts {
        let input = upload(&self.input(), device);
        vec![download(layer.run(input, self.shape))]
    }

    /// The output, then the gradients of the input and of each learned parameter.
    pub fn pass(&self, layer: &L, input: Tensor<1>) -> Parts {
        let input = input.require_grad();
        // Checkpointing drops a scaled tensor, so the layer's backward step must ask for it again.
        let output = layer.run(input.clone() * 2.0, self.shape);
        let weights = in_bf16(random(&output.dims(), 2));
        let weights = upload_as(&weights, &output.device(), output.dtype());
        let all = (output.clone() * weights).sum().backward();
        let input_gradient = input.grad(&all).expect("the input has no gradient");
        assert_eq!(input_gradient.dtype(), input.dtype(), "input gradient");
        let mut parts = download_parts([output, input_gradient]);
        parts.extend(gradients(layer, &all));
        parts
    }

    pub fn pass_on(&self, layer: &L, device: &Device) -> Parts {
        self.pass(layer, upload(&self.input(), device))
    }
}

/// The nearest multiples of 1/128, which bf16 holds exactly up to 2.
pub fn in_bf16(values: ArrayD<f64>) -> ArrayD<f64> {
    (values * 128.0).round() / 128.0
}

/// Holds each part to `tolerance` on its own, so that a large one hides no small one.
#[track_caller]
pub fn assert_each_close(actual: &Parts, expected: &Parts, tolerance: f64, what: &str) {
    assert_eq!(actual.len(), expected.len(), "{what}: number of parts");
    for (index, (actual, expected)) in actual.chunks(1).zip(expected.chunks(1)).enumerate() {
        let what = format!("{what}, part {index}");
        assert!(expected[0].iter().any(|&x| x != 0.0), "{what}: all zeros");
        assert_close(actual, expected, tolerance, &what);
    }
}
