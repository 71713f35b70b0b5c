//! A chunk takes a few launches, however long the kernel or the stream.

use burn::tensor::Tensor;
use burn_butterfly::stft::StftConfig;
use burn_butterfly::stream::{Convolution, Istft, Stft};
use rstest::rstest;

use crate::support::*;

/// The mean number of kernels that a `step` launches, once the stream has settled.
fn for_each_chunk<T>(mut step: impl FnMut() -> T) -> f64 {
    const CHUNKS: usize = 128;
    let device = device();
    let mut run = || {
        for _ in 0..CHUNKS {
            // Fusion would skip a result that nobody holds.
            let _held = step();
            device.sync().unwrap();
        }
    };
    run();
    let ((), launches) = launches::of(&device, run);
    (launches.ours.len() + launches.burns.len()) as f64 / CHUNKS as f64
}

#[rstest]
#[case::blocks(256, 48_000, 5.0)]
#[case::tokens(1, 4096, 2.5)]
fn of_a_convolution(#[case] len: usize, #[case] taps: usize, #[case] most: f64) {
    if is_cpu() {
        return;
    }
    let draw = |len| upload::<2>(&random(&[1, len], 0), &device());
    let (mut stream, x) = (Convolution::new(draw(taps), 1), draw(len));
    let launches = for_each_chunk(|| stream.push(x.clone()));
    assert!((1.0..=most).contains(&launches), "{launches} launches");
}

#[test]
fn of_an_stft_and_its_inverse() {
    if is_cpu() {
        return;
    }
    let (window, config) = (upload::<1>(&hann(64), &device()), StftConfig::new(64, 16));
    let x: Tensor<2> = upload(&random(&[2, 16], 0), &device());
    let mut analysis = Stft::new(window.clone(), &config);
    let launches = for_each_chunk(|| analysis.push(x.clone()));
    assert!((1.0..=2.0).contains(&launches), "{launches} launches");

    let (mut synthesis, frame) = (Istft::new(window, &config), analysis.push(x));
    let launches = for_each_chunk(|| synthesis.push(frame.clone()));
    assert!((1.0..=4.0).contains(&launches), "{launches} launches");
}
