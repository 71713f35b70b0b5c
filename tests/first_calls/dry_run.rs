//! A dry run compiles what the real one needs, and leaves nothing wrong behind.

use burn::module::Module;
use burn::tensor::{Device, Tensor};
use burn_butterfly::nn::{HadamardRotationConfig, NttConv1dConfig};
use burn_butterfly::{Norm, cache, fft};
use burn_cubecl::cubecl::{dry_run::DryRun, launched::LaunchedKernels};

use crate::{assert_close, gpu_alone, noise};

/// As the guide does it.
fn warm_up<T>(device: &Device, work: impl FnOnce() -> T) {
    device.sync().unwrap();
    let _dry_run = DryRun::new();
    let _results = work();
    device.sync().unwrap();
}

/// The second batch is large, so that its length has kernels and a table of its own.
#[test]
fn the_real_run_needs_no_other_kernel() {
    let (device, _turn) = gpu_alone();
    let inputs = [[1, 1009], [2000, 1009]].map(|shape| noise(shape, &device));
    let power = |x: Tensor<2>| fft::rfft(x, -1, None, Norm::Ortho).norm_sqr();
    cache::clear(&device);
    let collection = LaunchedKernels::new();
    warm_up(&device, || inputs.clone().map(power));
    let (compiled, collection) = (collection.finish(), LaunchedKernels::new());
    let results = inputs.clone().map(power);
    device.sync().unwrap();
    let launched = collection.finish();
    assert!(!launched.is_empty() && launched.is_subset(&compiled));
    for (result, x) in results.into_iter().zip(inputs) {
        assert_close(result, power(x.to_device(&Device::flex())));
    }
}

#[test]
fn layers_learn_nothing_from_it() {
    let (device, _turn) = gpu_alone();
    let on_the_cpu = HadamardRotationConfig::new(64).init(&Device::flex());
    let (rotation, x) = (
        on_the_cpu.clone().to_device(&device),
        noise([2, 4, 64], &device),
    );
    let conv = NttConv1dConfig::new(4, 3).init(&device);
    conv.weight.val();
    warm_up(&device, || {
        let made_here = HadamardRotationConfig::new(64).init(&device);
        conv.forward(made_here.forward(rotation.forward(x.clone())))
    });
    assert!(conv.input_range().is_none());
    let expected = on_the_cpu.forward(x.clone().to_device(&Device::flex()));
    assert_close(rotation.forward(x), expected);
}
