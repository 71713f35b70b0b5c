//! A profile's entries choose a call's passes, and every candidate for one has a sound recipe.

use rand::{SeedableRng, rngs::StdRng, seq::IndexedRandom};
use rstest::rstest;

use super::calls::{self, COMPLEX, Call, REAL};
use super::profiles::{h100, lavapipe, t4, webgpu};
use super::random_choice::random_choice;
use crate::op::ExactOp;
use crate::profile::Entry;
use crate::recipe::{Decision, Launch};
use crate::tile::{Aspect, Candidates, Choice, Plan, tests::assert_sound};
use crate::{Planner, Profile};

fn with_entry(profile: &Profile, decision: &Decision, choice: &Choice) -> Planner {
    let entry = Entry {
        subject: decision.subject.clone(),
        choice: choice.clone(),
    };
    entry
        .check(profile)
        .unwrap_or_else(|error| panic!("{entry}: {error}"));
    let mut profile = profile.clone();
    profile.entries.push(entry);
    Planner::new(profile)
}

fn calls() -> Vec<Call> {
    let mut calls = vec![
        calls::fft(COMPLEX, &[9000, 64, 48], 2),
        calls::fft(REAL, &[9000, 30, 28], 2),
        calls::fft(COMPLEX, &[9000, 4096], 1).column_major(),
        calls::convolution(64, 1 << 16, 1 << 16, true),
        calls::convolution(4096, 4096, 129, false),
        calls::filter(4096, 6000),
        calls::rotation(4096, 28, 64),
        calls::rotation(4, 1, 1 << 20),
    ];
    for len in [2, 17, 243, 1009, 18_000, 44_100, 1 << 22] {
        for rows in [1, (1 << 26) / len] {
            calls.extend([COMPLEX, REAL].map(|transform| calls::fft(transform, &[rows, len], 1)));
        }
    }
    for op in [ExactOp::Forward, ExactOp::Inverse, ExactOp::Multiply] {
        calls.extend([256, 1 << 18].map(|len| calls::ntt(op, [3, len], len, len > 256)));
    }
    calls.into_iter().flat_map(Call::with_gradients).collect()
}

fn assert_taken(call: &Call, profile: &Profile, decision: &Decision, choice: &Choice) {
    let planner = with_entry(profile, decision, choice);
    let taken = call.recipe(&planner).decisions;
    let taken = taken
        .iter()
        .find(|taken| taken.subject == decision.subject)
        .unwrap_or_else(|| panic!("{choice} for {} is lost in {call:?}", decision.subject));
    assert_eq!(
        (&taken.choice, taken.is_from_entry),
        (choice, true),
        "{call:?}"
    );
    if !choice.is_general() {
        let request = decision.subject.request();
        assert_sound(
            &Plan::new(&request, planner.profile()).unwrap(),
            &request,
            profile,
        );
    }
}

#[rstest]
fn any_entry_that_is_accepted_is_sound(#[values(h100(), webgpu())] profile: Profile) {
    let profile = profile.with_own_kernels();
    let (planner, random, mut tried) = (
        Planner::new(profile.clone()),
        &mut StdRng::seed_from_u64(6),
        0,
    );
    for call in calls() {
        for decision in call.recipe(&planner).decisions {
            let entry = |_| Entry {
                subject: decision.subject.clone(),
                choice: random_choice(&decision.subject, random),
            };
            let accepted = (0..200)
                .map(entry)
                .filter(|entry| entry.check(&profile).is_ok());
            // A call that cannot run an entry's chain or twins does without.
            let serves = |Entry { choice, .. }: &Entry| {
                (decision.may_chain || !choice.chain) && (decision.may_have_twins || !choice.twins)
            };
            for entry in accepted.filter(serves).take(8) {
                assert_taken(&call, &profile, &decision, &entry.choice);
                tried += 1;
            }
        }
    }
    assert!(tried > 300, "{tried}");
}

/// Walks as a tuner does, but takes a random candidate as the best.
#[rstest]
fn every_candidate_is_taken_and_sound(
    #[values(h100(), t4(), lavapipe(), webgpu())] profile: Profile,
) {
    let (planner, random, mut tried) = (
        Planner::new(profile.clone()),
        &mut StdRng::seed_from_u64(5),
        0,
    );
    for call in calls() {
        for decision in call.recipe(&planner).decisions {
            let candidates = Candidates::new(&decision, &profile);
            let (mut best, mut aspects) = (decision.choice.clone(), vec![Aspect::Split]);
            while let Some(aspect) = aspects.pop() {
                let choices = candidates.around(&best, aspect);
                for choice in choices.sample(random, 2) {
                    assert_taken(&call, &profile, &decision, choice);
                    (best, tried) = (choice.clone(), tried + 1);
                }
                if aspect == Aspect::Split {
                    aspects = Aspect::within(&best);
                }
            }
        }
    }
    assert!(tried > 300, "{tried}");
}

#[test]
fn an_entry_for_few_rows_serves_no_more() {
    let (profile, call) = (h100(), |rows| calls::fft(COMPLEX, &[rows, 1000], 1));
    let decision = call(16)
        .recipe(&Planner::new(profile.clone()))
        .decisions
        .remove(0);
    assert!(decision.choice.is_general() && !decision.is_from_entry);
    let own = Candidates::new(&decision, &profile)
        .around(&decision.choice, Aspect::Split)
        .remove(0);
    let planner = with_entry(&profile, &decision, &own);
    for (rows, is_served) in [(1, true), (16, true), (17, false), (1 << 16, false)] {
        let recipe = call(rows).recipe(&planner);
        assert_eq!(recipe.decisions[0].is_from_entry, is_served, "{rows}");
        assert_eq!(matches!(recipe.launches[0], Launch::General(_)), rows == 17);
    }
}

#[test]
fn a_recipe_counts_the_bytes_that_it_moves() {
    let (planner, data) = (Planner::new(t4()), 8 << 26);
    for (len, passes) in [(4096, 1), (1 << 16, 2)] {
        let recipe = calls::fft(COMPLEX, &[(1 << 26) / len, len], 1).recipe(&planner);
        let tables = recipe.bytes_moved() - 2 * passes * data;
        assert!(tables < 1 << 16, "{recipe}");
    }
}
