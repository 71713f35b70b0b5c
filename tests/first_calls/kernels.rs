//! A new length usually compiles nothing. The planner's own tests take far more lengths.

use burn::tensor::{Device, Tensor};
use burn_butterfly::filter::{self, Mode};
use burn_butterfly::nn::{FourierMixConfig, LongConvConfig, MelSpectrogramConfig, NttConv1dConfig};
use burn_butterfly::stft::{self, StftConfig};
use burn_butterfly::{Norm, fft};
use burn_cubecl::cubecl::launched::LaunchedKernels;
use rstest::rstest;

use crate::{gpu_alone, noise};

/// From a length to results that the test holds, so that fusion skips none.
type Work = fn(usize, &Device) -> Vec<Tensor<3>>;

/// The kernels that `work` takes over many lengths from `least` on.
fn kernels(least: usize, work: impl Fn(usize, &Device) -> Vec<Tensor<3>>) -> usize {
    let (device, _turn) = gpu_alone();
    let collection = LaunchedKernels::new();
    for step in 0..60 {
        let _results = work(least + step * step * step / 7 + step, &device);
        device.sync().unwrap();
    }
    collection.finish().len()
}

fn parts(z: burn_butterfly::ComplexTensor<3>) -> Vec<Tensor<3>> {
    <[_; 2]>::from(z.into_parts()).into()
}

#[rstest]
#[case::rfft(1, |n, device: &Device| parts(fft::rfft(noise([1, 1, n], device), -1, None, Norm::Ortho)))]
#[case::padded_there_and_back(1, |n, device: &Device| {
    let n = Some(fft::next_fast_len(n));
    let bins = fft::rfft(noise([1, 1, 1], device), -1, n, Norm::Ortho);
    vec![fft::irfft(bins, -1, n, Norm::Ortho)]
})]
#[case::convolve(100, |n, device: &Device| {
    vec![filter::convolve(noise([1, 1, n], device), noise([1, 1, n / 3], device), -1, Mode::Full)]
})]
#[case::stft_of_any_signal(300, |n, device: &Device| {
    let (window, config) = (noise([400], device), StftConfig::new(400, 160));
    let spectra = stft::stft(noise([1, n], device), window.clone(), &config);
    vec![stft::istft(spectra, window, &config, Some(n)).unsqueeze()]
})]
#[case::stft_of_any_frame(2, |n, device: &Device| {
    parts(stft::stft(noise([1, 2 * n], device), noise([n], device), &StftConfig::new(n, n)))
})]
#[case::mel(300, |n, device: &Device| {
    vec![MelSpectrogramConfig::new(16_000, 400, 160, 80).init(device).forward(noise([1, n], device))]
})]
fn an_operation_takes_a_dozen_kernels_at_most(#[case] least: usize, #[case] work: Work) {
    let count = kernels(least, work);
    assert!((1..=12).contains(&count), "{count} kernels");
}

/// Burn's own kernels count too, and it has one for each width of vector.
#[rstest]
#[case::long_conv(|x: Tensor<3>| LongConvConfig::new(2, 4096).init(&x.device()).forward(x))]
#[case::fourier_mix(|x: Tensor<3>| FourierMixConfig::new().init().forward(x.swap_dims(1, 2)))]
fn a_training_step_takes_a_few_dozen(#[case] layer: fn(Tensor<3>) -> Tensor<3>) {
    let count = kernels(17, |n, device| {
        let x = noise([1, 2, n], &device.clone().autodiff()).require_grad();
        let output = layer(x.clone());
        vec![x.grad(&output.backward()).unwrap()]
    });
    assert!((1..=48).contains(&count), "{count} kernels");
}

/// Most are Burn's. It takes 55 if our fuser keeps Burn's search open until that gives up.
#[test]
fn an_ntt_conv_is_mostly_fused() {
    let (device, _turn) = gpu_alone();
    let (conv, x) = (
        NttConv1dConfig::new(16, 33).init(&device),
        noise([8, 16, 1000], &device),
    );
    conv.weight.val();
    device.sync().unwrap();
    let collection = LaunchedKernels::new();
    conv.forward(x).into_data();
    let count = collection.finish().len();
    assert!((1..=42).contains(&count), "{count} kernels");
}
