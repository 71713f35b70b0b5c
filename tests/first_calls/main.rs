//! What first calls compile and keep. Each test looks at the whole process, so they take turns.

#[allow(dead_code, reason = "the suite uses the rest")]
#[path = "../suite/support/device.rs"]
mod device;
mod disk;
mod dry_run;
mod kernels;
mod tables;

use std::sync::{Mutex, MutexGuard, PoisonError};

use burn::tensor::{Device, Distribution, Tensor};

/// The GPU, for as long as the guard lives.
fn gpu_alone() -> (Device, MutexGuard<'static, ()>) {
    static TURN: Mutex<()> = Mutex::new(());
    assert!(!device::is_cpu(), "BUTTERFLY_DEVICE must name a GPU");
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    (device::device(), turn)
}

/// It is uploaded, so it takes no kernel.
fn noise<const D: usize>(shape: [usize; D], device: &Device) -> Tensor<D> {
    let values = Tensor::<D>::random(shape, Distribution::Uniform(-1.0, 1.0), &Device::flex());
    Tensor::from_data(values.into_data(), device)
}

#[track_caller]
fn assert_close<const D: usize>(found: Tensor<D>, expected: Tensor<D>) {
    let found = Tensor::from_data(found.into_data(), &expected.device());
    let [error, size] =
        [found - expected.clone(), expected].map(|x| x.square().sum().into_scalar::<f32>());
    assert!(error <= 1e-11 * size, "off by {}", (error / size).sqrt());
}
