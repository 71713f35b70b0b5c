//! Seeded random programs, against the CPU. `BUTTERFLY_PROGRAMS=0..5000` runs those seeds.

use std::iter::zip;
use std::panic::{AssertUnwindSafe, catch_unwind};

use burn::tensor::Device;

use super::program::Outcome;
use crate::support::{device, fuse_from, is_cpu, seeds};

#[test]
fn programs_match_the_cpu() {
    // A GPU compiles several kernels for each.
    let seeds = seeds("BUTTERFLY_PROGRAMS").unwrap_or(if is_cpu() { 0..200 } else { 0..40 });
    let fails = |&seed: &usize| {
        // Some programs mix calls that fuse with smaller ones that do not.
        fuse_from([0, 0, 0, 400][seed % 4]);
        let expected = Outcome::of(seed, &Device::flex());
        let found = || difference(&Outcome::of(seed, &device()), &expected);
        let failure = catch_unwind(AssertUnwindSafe(found)).unwrap_or(Some("it panicked".into()));
        let report = |failure: &_| println!("program {seed}: {failure}\n{}", expected.listing);
        failure.inspect(report).is_some()
    };
    let failed = Vec::from_iter(seeds.clone().filter(fails));
    println!("{} of programs {seeds:?} failed", failed.len());
    assert!(failed.is_empty(), "programs {failed:?} failed");
}

#[test]
fn one_wrong_value_fails_a_program() {
    let [mut spoilt, expected] = [0; 2].map(|seed| Outcome::of(seed, &Device::flex()));
    assert_eq!(difference(&spoilt, &expected), None);
    *spoilt.arrays.last_mut().unwrap().1.last_mut().unwrap() += 0.5;
    assert!(difference(&spoilt, &expected).is_some());
}

/// Names the first array that differs by more than rounding. A program's values are near 1.
fn difference(found: &Outcome, expected: &Outcome) -> Option<String> {
    assert_eq!(found.arrays.len(), expected.arrays.len());
    zip(&found.arrays, &expected.arrays).find_map(|((_, found), (name, right))| {
        assert_eq!(found.shape(), right.shape(), "{name}");
        let size = right.iter().fold(1.0, |size, x| x.abs().max(size));
        let errors = zip(found, right).map(|(found, right)| (found - right).abs());
        let error = errors.max_by(f64::total_cmp)?;
        let is_right = error <= expected.tolerance * size;
        (!is_right).then(|| format!("{name} is off by {error:.2e}"))
    })
}
