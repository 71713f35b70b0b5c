//! Small calls share a few kernels, whatever their lengths.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

use rstest::rstest;

use super::calls::{self, COMPLEX, Call, REAL};
use super::profiles::{t4, tuned_h100};
use crate::op::Filter;
use crate::recipe::{Launch, Memory};
use crate::{Planner, Profile};

const MOST_KERNELS: usize = 12;

/// What a kernel's code depends on. The `first_calls` tests count those that CubeCL compiles.
fn kernel(launch: &Launch, profile: &Profile) -> u64 {
    let state = &mut DefaultHasher::new();
    let memories = match launch {
        Launch::General(pass) => {
            pass.turn.is_some().hash(state);
            let ends = pass.ends.iter().map(|end| &end.memory);
            ends.chain(pass.turn.iter().map(|turn| &turn.memory))
                .collect()
        }
        // A profile may give a few lengths their own.
        Launch::Fourier(steps) => {
            steps.steps[0].pass.hash(state);
            Vec::new()
        }
        Launch::DirectSum(sum) => {
            (sum.slides, sum.tile).hash(state);
            vec![&sum.signal, &sum.kernel, &sum.output]
        }
        Launch::OverlapAdd(overlap) => vec![&overlap.frames, &overlap.window, &overlap.output],
        Launch::RowSum(sum) => vec![&sum.terms, &sum.sums],
        Launch::SpectrumPowers(powers) => vec![&powers.spectra, &powers.bands.values],
        other => panic!("{} has a kernel for each length", other.kernel()),
    };
    for Memory {
        values, weights, ..
    } in memories
    {
        for stored in weights.iter().chain([values]) {
            let (span, view) = (stored.span, &stored.views[0]);
            let kind = (
                span.hops.map(|(axis, _)| axis),
                span.bounds.is_some(),
                span.ends,
                span.reversed,
            );
            let layout = (
                view.binding.element,
                view.row_strides.len(),
                view.axes[0].stride == 1,
            );
            (stored.parts, span.is_identity(), kind, layout).hash(state);
        }
    }
    let shared = launch.shared_bindings(&profile.limits).len();
    (discriminant(launch), launch.kernel().grid().units, shared).hash(state);
    state.finish()
}

/// The kernels that `calls` take, and those that each of their gradients takes.
fn counts(profile: Profile, calls: impl Iterator<Item = Call>) -> Vec<usize> {
    let (planner, mut kernels) = (Planner::new(profile), Vec::<HashSet<u64>>::new());
    for call in calls {
        let calls = call.with_gradients();
        kernels.resize(calls.len(), HashSet::new());
        for (call, kernels) in calls.iter().zip(&mut kernels) {
            let recipe = call.recipe(&planner);
            kernels.extend(
                recipe
                    .launches
                    .iter()
                    .map(|launch| kernel(launch, planner.profile())),
            );
        }
    }
    kernels.iter().map(HashSet::len).collect()
}

#[track_caller]
fn assert_few(profile: Profile, calls: impl Iterator<Item = Call>) {
    let counts = counts(profile, calls);
    assert!(
        counts
            .iter()
            .all(|count| (1..=MOST_KERNELS).contains(count)),
        "{counts:?}"
    );
}

/// Every length at first, and then a thousand in each octave.
fn lengths(last: usize) -> impl Iterator<Item = usize> {
    let lengths = std::iter::successors(Some(1usize), |len| Some(len + 1 + len / 1500));
    lengths.take_while(move |&len| len < last).chain([last])
}

#[test]
fn every_length_of_one_real_row() {
    let planner = Planner::new(tuned_h100());
    let mut kernels = HashSet::new();
    for len in 1..=1 << 20 {
        let recipe = calls::fft(REAL, &[1, len], 1).recipe(&planner);
        assert_eq!(recipe.tables().count(), 0, "{len}");
        kernels.extend(
            recipe
                .launches
                .iter()
                .map(|launch| kernel(launch, planner.profile())),
        );
    }
    assert!(kernels.len() <= MOST_KERNELS, "{}", kernels.len());
}

#[rstest]
fn transforms_of_rows_and_images(#[values(tuned_h100(), t4())] profile: Profile) {
    for transform in [COMPLEX, REAL] {
        let row = |len| calls::fft(transform.clone(), &[1, len], 1);
        assert_few(profile.clone(), lengths(900_000).map(row));
        let image = |len| calls::fft(transform.clone(), &[2, len, 600 - len], 2);
        assert_few(profile.clone(), (2..599).map(image));
    }
}

#[rstest]
fn convolutions(#[values(3, 129, 8000, 1 << 19)] taps: usize) {
    let call = |samples| calls::convolution(1, samples, taps.min(samples), false);
    assert_few(tuned_h100(), lengths(1 << 18).skip(16).map(call));
}

/// As `LongConv` runs on each prefix of a sequence.
#[test]
fn gated_convolutions_of_every_prefix() {
    assert_few(
        tuned_h100(),
        lengths(1 << 16).map(|len| calls::convolution(8, len, len, true)),
    );
}

#[test]
fn filters() {
    let lengths = (1..=1 << 18).filter(|&len| Filter::takes(len));
    assert_few(tuned_h100(), lengths.map(|len| calls::filter(4, len)));
}

#[rstest]
fn frames(#[values(calls::stft, calls::powers)] call: fn(usize, usize, usize) -> Call) {
    assert_few(
        tuned_h100(),
        lengths(1 << 20).map(|more| call(1, 200 + more, 400)),
    );
    assert_few(
        tuned_h100(),
        lengths(1 << 14).skip(1).map(|len| call(1, 48_000, len)),
    );
}
