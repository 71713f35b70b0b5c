//! A program that turns on a backend in Burn, and not in this crate.
//!
//! Run it with `--no-default-features --features burn/flex`.

#![cfg(not(feature = "flex"))]

use burn::tensor::{Device, Int, Tensor};
use burn_butterfly::filter::{self, Mode};
use burn_butterfly::{Norm, butterfly, cache, fft, zeta};
use rstest::rstest;

fn ones<const D: usize>(shape: [usize; D]) -> Tensor<D> {
    Tensor::ones(shape, &Device::flex())
}

#[rstest]
#[case::linear(|| drop(fft::rfft(ones([8]), 0, None, Norm::Ortho)))]
#[case::tracked(|| drop(fft::rfft(Tensor::from_inner(ones([8])), 0, None, Norm::Ortho)))]
#[case::bilinear(|| drop(filter::convolve(ones([8]), ones([3]), 0, Mode::Full)))]
#[case::stages(|| drop(butterfly::staged(ones([8]), ones([1, 2, 2]), 0)))]
#[case::exact(|| drop(zeta::subset_zeta(Tensor::<1, Int>::ones([8], &Device::flex()), 0)))]
#[case::cache(|| cache::clear(&Device::flex()))]
#[should_panic(expected = "add \"flex\" to the features of burn-butterfly")]
fn the_message_names_the_feature(#[case] call: fn()) {
    call();
}
