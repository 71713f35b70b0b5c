//! The cache of tables keeps to its budget, and the levels of an RNS share theirs.

use std::ops::Range;

use burn::tensor::{Device, Distribution, Int, Tensor};
use burn_butterfly::ntt::{Kind, NttConfig, Rns, find_primes};
use burn_butterfly::{Norm, cache, fft};

use crate::{assert_close, gpu_alone, noise};

#[test]
fn any_budget_is_kept_and_gives_the_same_results() {
    let (gpu, _turn) = gpu_alone();
    let x = noise([2000, 1009], &Device::flex());
    let spectrum =
        |device: &Device| fft::rfft(x.clone().to_device(device), -1, None, Norm::Ortho).re();
    let expected = spectrum(&Device::flex());
    for device in [gpu, Device::flex()] {
        let default = cache::budget(&device);
        for budget in [default, 0, 1 << 20, default] {
            cache::set_budget(&device, budget);
            assert!(cache::bytes(&device) <= budget);
            cache::clear(&device);
            assert_close(spectrum(&device), expected.clone());
            assert_eq!(cache::budget(&device), budget);
            assert!((budget.min(1)..=budget).contains(&cache::bytes(&device)));
        }
    }
}

#[test]
fn new_lengths_push_old_ones_out() {
    const BUDGET: u64 = 1 << 20;
    let (device, _turn) = gpu_alone();
    let (default, x) = (cache::budget(&device), noise([1, 2], &device));
    cache::clear(&device);
    cache::set_budget(&device, BUDGET);
    let weights = Vec::from_iter((2..400).map(|n| {
        fft::rfft(x.clone(), -1, Some(n), Norm::Ortho)
            .re()
            .into_data();
        cache::bytes(&device)
    }));
    cache::set_budget(&device, default);
    assert!(weights.iter().all(|&bytes| bytes <= BUDGET));
    assert!(weights[200..].iter().all(|&bytes| bytes > BUDGET / 2));
}

/// Squares polynomials modulo these runs of twelve primes, and returns what that adds to the cache.
fn square(device: &Device, runs: &[Range<usize>]) -> u64 {
    const LEN: usize = 1 << 13;
    let primes = find_primes(LEN, &[29; 12]).unwrap();
    let limb = |index: usize| {
        NttConfig::new(LEN, primes[index])
            .with_kind(Kind::Negacyclic)
            .init()
            .unwrap()
    };
    let all = Rns::new(&Vec::from_iter((0..primes.len()).map(limb))).unwrap();
    let (rns, before) = (
        all.subset(runs.iter().cloned().flatten()).unwrap(),
        cache::bytes(device),
    );
    let x = Tensor::<2, Int>::random(
        [rns.moduli().len(), LEN],
        Distribution::Uniform(0.0, 1e8),
        &Device::flex(),
    );
    let [found, expected] = [device, &Device::flex()].map(|device| {
        let spectra = rns.forward(x.clone().to_device(device), 1, 0);
        let squares = rns.inverse(rns.pointwise(spectra.clone(), spectra, 1, 0), 1, 0);
        Vec::from_iter(squares.into_data().iter::<i64>())
    });
    assert!(found == expected, "{runs:?}");
    cache::bytes(device) - before
}

#[test]
fn the_levels_of_an_rns_share_the_tables_of_the_highest() {
    let (device, _turn) = gpu_alone();
    cache::clear(&device);
    let highest = square(&device, &[0..6, 6..12]);
    // A lower level adds only its recipes, and a few constants for each limb.
    for runs in [
        [0..11, 0..0, 0..0],
        [7..9, 0..0, 0..0],
        [0..5, 10..12, 0..0],
        [0..2, 4..7, 9..12],
        [8..12, 1..3, 0..0],
    ] {
        let added = square(&device, &runs);
        assert!(
            added < 70_000 && 4 * added < highest,
            "{added} bytes, and {highest}"
        );
    }
}

#[test]
fn tables_that_are_gathered_from_others_are_right() {
    let (device, _turn) = gpu_alone();
    cache::clear(&device);
    for level in 1..6 {
        square(&device, &[0..level, 10..12]);
    }
    square(&device, &[4..5, 2..3, 11..12, 0..1]);
    square(&device, &[7..9, 3..4, 6..7, 10..11]);
}
