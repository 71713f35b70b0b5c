//! The cache of plans and tables.

use burn::tensor::Tensor;
use burn_butterfly::{Norm, cache, fft};

use crate::support::{Op::*, *};

/// The caps that the `cache` module states.
fn cap() -> u64 {
    if is_cpu() { 512 << 20 } else { 256 << 20 }
}

#[test]
fn two_thousand_lengths_stay_under_the_cap_and_can_be_cleared() {
    let device = device();
    let impulse = Tensor::<1>::from_floats([1.0], &device);
    // Each has a prime factor above 31 and pads to one length, so that all share their kernels.
    // With own kernels their tables add up to five times the cap.
    let is_smooth = |n: &usize| (2..=31).fold(*n, without_factor) == 1;
    let lengths = (30_000..32_768).filter(|n| !is_smooth(n)).take(2000);

    let (mut peak, mut count) = (0, 0);
    for n in lengths {
        let spectrum = fft::fft(impulse.clone(), 0, Some(n), Norm::Backward);
        let last_bin = download(spectrum.re())[n - 1];
        assert!((last_bin - 1.0).abs() < 1e-5, "n = {n} gave {last_bin}");
        peak = peak.max(cache::bytes(&device));
        count += 1;
    }
    assert_eq!(count, 2000);
    assert!(
        (16 << 20..=cap()).contains(&peak),
        "the cache peaked at {peak} bytes"
    );

    // Other tests add entries at any moment, but not in every one of these gaps.
    let is_empty_once_cleared = |_| {
        cache::clear(&device);
        cache::bytes(&device) == 0
    };
    assert!((0..100).any(is_empty_once_cleared));
    let call = Call::new(Fft, 37);
    call.assert_matches_definition::<2>(&call.random_input(&[3, 37]), &device);
}

fn without_factor(mut n: usize, factor: usize) -> usize {
    while n.is_multiple_of(factor) {
        n /= factor;
    }
    n
}
