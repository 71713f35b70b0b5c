//! What can be done with a call, whether it takes one axis or several.

use std::fmt::Debug;
use std::iter::zip;

use burn::tensor::{DType, Device, Tensor};
use ndarray::ArrayD;

use super::floats::*;

pub trait Transform: Copy + Debug {
    fn on_tensors<const D: usize>(self, parts: Vec<Tensor<D>>) -> Vec<Tensor<D>>;

    /// The public CPU path, in f64.
    fn on_cpu(self, input: &[ArrayD<f64>]) -> Parts;

    /// The O(n²) sum, which shares nothing with the library.
    fn by_definition(self, input: &[ArrayD<f64>]) -> Parts;

    fn on_device<const D: usize>(self, input: &[ArrayD<f64>], device: &Device) -> Parts {
        download_parts(self.on_tensors::<D>(upload_parts(input, device)))
    }

    /// Also checks that the result has the dtype of the input.
    fn on_device_as<const D: usize>(
        self,
        input: &[ArrayD<f64>],
        device: &Device,
        dtype: DType,
    ) -> Parts {
        let output = self.on_tensors::<D>(upload_parts_as(input, device, dtype));
        assert!(
            output.iter().all(|part| part.dtype() == dtype),
            "{self:?}: dtype"
        );
        download_parts(output)
    }

    /// The gradients of `⟨output, weights⟩`. A part without weights stays out of the loss.
    fn gradients<const D: usize>(
        self,
        input: Vec<Tensor<D>>,
        weights: Vec<Option<Tensor<D>>>,
    ) -> Parts {
        let input: Vec<_> = input.into_iter().map(Tensor::require_grad).collect();
        let terms = zip(self.on_tensors(input.clone()), weights);
        let terms = terms.filter_map(|(part, weights)| Some(part * weights?));
        let gradients = terms.reduce(Tensor::add).unwrap().sum().backward();
        download_parts(input.iter().map(|part| part.grad(&gradients).unwrap()))
    }

    /// Checks the call on `device` against its definition.
    #[track_caller]
    fn assert_matches_definition<const D: usize>(self, input: &[ArrayD<f64>], device: &Device) {
        let (actual, expected) = (
            self.on_device::<D>(input, device),
            self.by_definition(input),
        );
        assert_close(&actual, &expected, TOLERANCE, &format!("{self:?}"));
    }

    /// Checks the call on `device` against the CPU path, where the definition would take too long.
    #[track_caller]
    fn assert_matches_cpu<const D: usize>(self, input: &[ArrayD<f64>], device: &Device) {
        let (actual, expected) = (self.on_device::<D>(input, device), self.on_cpu(input));
        assert_close(&actual, &expected, TOLERANCE, &format!("{self:?}"));
    }

    /// Checks the gradient Aᵀy of ⟨Ax, y⟩ by ⟨Ax, y⟩ = ⟨x, Aᵀy⟩, at `x` and at another point.
    #[track_caller]
    fn assert_adjoint_identity<const D: usize>(self, x: &[ArrayD<f64>], device: &Device) {
        let device = device.clone().autodiff();
        // With y = Ax the products add up and do not cancel, so their relative error means something.
        let y = self.on_cpu(x);
        let weights = upload_parts::<D>(&y, &device).into_iter().map(Some);
        let gradient = self.gradients(upload_parts(x, &device), weights.collect());
        assert_eq!(gradient[0].shape(), x[0].shape(), "{self:?}: shape");

        let ratio = dot(x, &gradient) / dot(&y, &y);
        assert!(
            (ratio - 1.0).abs() < TOLERANCE,
            "{self:?}: ⟨x, Aᵀy⟩ / ⟨Ax, y⟩ is {ratio}"
        );
        let other = random_parts(x.len(), x[0].shape(), 7);
        let gap = dot(&other, &gradient) - dot(&self.on_cpu(&other), &y);
        // A random vector with entries below 1 picks up about the L2 norm of the gradient's error.
        let allowed = 4.0 * TOLERANCE * dot(&gradient, &gradient).sqrt();
        assert!(gap.abs() < allowed, "{self:?}: off by {gap}");
    }
}
