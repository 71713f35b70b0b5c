//! Seeded calls of every operation, against the CPU path.
//!
//! A case is a number. It fixes the operation, the dtype and the length, which sixteen cases in a
//! row share so that they share kernels; and then the shape, the axis, the views and the arguments.
//! `BUTTERFLY_CASES=0..900` runs those cases of each family.

use std::panic::{AssertUnwindSafe, catch_unwind};

use burn::tensor::{DType, Device};
use rstest::rstest;

use crate::catalogue::{Choice, Family, Loss, Site, Trial, Values, View, every_family};
use crate::support::{device, is_cpu, seeds};

const CASES_OF_ONE_LENGTH: usize = 16;

/// Keeps the reference quick. A row that is longer still has a few neighbours.
const ELEMENTS: usize = 1 << 15;

every_family!(drawn_calls_match_the_cpu_path);

fn drawn_calls_match_the_cpu_path(family: Family) {
    let (device, cases) = (device(), cases());
    let fails = |&case: &usize| {
        let trial = draw(family, case, &device);
        let outcome = catch_unwind(AssertUnwindSafe(|| trial.check(&device)));
        let failure = outcome.inspect_err(|_| println!("case {case} failed: {trial:?}"));
        failure.is_err()
    };
    let failed = Vec::from_iter(cases.into_iter().filter(fails));
    assert!(failed.is_empty(), "cases {failed:?} of {family:?} failed");
}

/// In the output of an exact operation, and then in the last gradient of one on floats.
#[rstest]
#[should_panic(expected = "the output of")]
#[case(Family::Ntt)]
#[should_panic(expected = "the second gradient of")]
#[case(Family::Filters)]
fn one_wrong_value_fails_a_case(#[case] family: Family) {
    let operation = family.operations()[0];
    let trial = operation.plain(7, 8, operation.dtypes(&Device::flex())[0]);
    let mut outcome = trial.run(&Device::flex());
    match outcome.gradients.last_mut().unwrap_or(&mut outcome.output) {
        Values::Floats(parts) => *parts[0].last_mut().unwrap() += 1e-3,
        Values::Words(words) => *words.last_mut().unwrap() ^= 1,
    }
    trial.assert_right(&outcome);
}

fn cases() -> Vec<usize> {
    match seeds("BUTTERFLY_CASES") {
        Some(range) => range.collect(),
        None if is_cpu() => (0..400).step_by(4).collect(),
        // A GPU compiles kernels for nearly every one.
        None => (0..64).step_by(CASES_OF_ONE_LENGTH).collect(),
    }
}

fn draw(family: Family, case: usize, device: &Device) -> Trial {
    let (group, operations) = (case / CASES_OF_ONE_LENGTH, family.operations());
    let operation = operations[group % operations.len()];
    let seed = |salt: u64, number: usize| salt << 48 | (family as u64) << 40 | number as u64;

    let shared = &mut Choice::seeded(seed(0, group));
    let dtypes = operation.dtypes(device);
    let dtype = shared.pick(&[&dtypes[..1], &dtypes].concat());
    // A sum of a longer broadcast row would pass the largest f16.
    let longest = if dtype == DType::F16 {
        1 << 11
    } else {
        usize::MAX
    };
    let len = operation.length(length(shared).min(longest), shared);

    let choice = &mut Choice::seeded(seed(1, case));
    let dim = choice.pick(&[3, 3, 3, 2, 1, 0]);
    let (mut shape, mut room) = ([len; 4], (ELEMENTS / len).max(3));
    let first = choice.within(0..=2);
    for step in 0..3 {
        let side = choice
            .pick(&[1, 1, 2, 3, 4, 5, 8, 12, 33, 64, 100])
            .min(room);
        shape[(dim + 1 + (first + step) % 3) % 4] = side;
        room /= side;
    }
    let trial = operation.trial(Site { shape, dim, dtype }, choice);
    let mut trial = trial.with_views(|rank| View::draw(rank, choice));
    let losses = [
        Loss::Whole,
        Loss::Whole,
        Loss::FirstPart,
        Loss::LastPart,
        Loss::None,
    ];
    trial.loss = choice.pick(&losses);
    trial
}

fn length(choice: &mut Choice) -> usize {
    match choice.within(0..=9) {
        0 | 1 => choice.within(1..=40),
        2 | 3 => choice.within(41..=600),
        4 | 5 => 1 << choice.within(0..=13),
        6 | 7 => (0..choice.within(2..=6))
            .map(|_| choice.pick(&[2, 3, 4, 5, 7]))
            .product(),
        8 => choice.within(601..=10_000),
        _ => choice.pick(&[1, 3, 5, 11]) * choice.pick(&[4096, 6000, 8192, 10_007, 16_384]),
    }
}
