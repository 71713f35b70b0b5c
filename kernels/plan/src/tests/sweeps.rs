//! Every call has a recipe that fits the device and stays inside its buffers.

use rand::{RngExt, SeedableRng, rngs::StdRng};
use rstest::rstest;

use super::calls::{self, COMPLEX, Call, REAL};
use super::profiles::{amd, apple, least, most, rtx_4090, t4, tuned_h100, webgpu};
use crate::op::ExactOp;
use crate::op::limits::MAX_LIMBS;
use crate::tile::is_smooth;
use crate::{Element, Planner, Profile};

/// Plans each call and its gradients, in two layouts and in every float type of the device. A small
/// call is also planned as a large one is.
fn plan_all(planner: &Planner, calls: impl IntoIterator<Item = Call>) {
    let own = Planner::new(planner.profile().clone().with_own_kernels());
    let mut floats = vec![Element::F16, Element::F32, Element::F64];
    floats.retain(|&float| planner.profile().limits.require(float).is_ok());
    for call in calls.into_iter().flat_map(Call::with_gradients) {
        for &float in &floats {
            let call = call.clone().stored_as(float);
            for planner in [planner, &own] {
                assert!(!call.recipe(planner).launches.is_empty(), "{call:?}");
                call.clone().column_major().recipe(planner);
            }
        }
    }
}

/// A number up to 2^`bits`, which is as likely in one octave as in another.
fn up_to(random: &mut StdRng, bits: u32) -> usize {
    let bound = 1 << random.random_range(0..=bits);
    random.random_range(1..=bound)
}

#[rstest]
fn every_length_to_2_16(#[values(tuned_h100(), webgpu())] profile: Profile) {
    let planner = Planner::new(profile.with_own_kernels());
    for len in 1..=1 << 16 {
        for transform in [COMPLEX, REAL] {
            let recipe = calls::fft(transform, &[3, len], 1).recipe(&planner);
            let has_chirp = recipe.to_string().contains("Bluestein");
            assert!(
                !has_chirp || !is_smooth(len, 13),
                "{len} has no direct plan"
            );
            assert!(has_chirp || is_smooth(len, 31), "{len}: {recipe}");
        }
    }
}

#[rstest]
fn fourier_transforms(
    #[values(
        tuned_h100(),
        rtx_4090(),
        t4(),
        amd(),
        apple(),
        webgpu(),
        least(),
        most()
    )]
    profile: Profile,
) {
    let (planner, random) = (Planner::new(profile), &mut StdRng::seed_from_u64(1));
    for _ in 0..24 {
        let row = [up_to(random, 3), up_to(random, 27)];
        let image = [up_to(random, 6), up_to(random, 10), up_to(random, 10)];
        let volume = [2, up_to(random, 6), up_to(random, 6), up_to(random, 6)];
        for transform in [COMPLEX, REAL] {
            let shapes = [&row[..], &image, &volume];
            plan_all(
                &planner,
                shapes.map(|shape| calls::fft(transform.clone(), shape, shape.len() - 1)),
            );
        }
    }
}

#[rstest]
fn convolutions_filters_and_frames(
    #[values(
        tuned_h100(),
        rtx_4090(),
        t4(),
        amd(),
        apple(),
        webgpu(),
        least(),
        most()
    )]
    profile: Profile,
) {
    let (planner, random) = (Planner::new(profile), &mut StdRng::seed_from_u64(2));
    for _ in 0..24 {
        let (batch, samples, frame) = (up_to(random, 5), up_to(random, 22), up_to(random, 13));
        let smooth = (up_to(random, 20)..)
            .find(|&len| is_smooth(len, 13))
            .unwrap();
        let calls = [
            calls::convolution(batch, samples, up_to(random, 18), random.random()),
            calls::filter(batch, smooth),
            calls::stft(batch, samples + frame, frame),
            calls::powers(batch, samples + frame, frame),
        ];
        plan_all(&planner, calls);
    }
}

#[rstest]
fn stages_and_products(
    #[values(
        tuned_h100(),
        rtx_4090(),
        t4(),
        amd(),
        apple(),
        webgpu(),
        least(),
        most()
    )]
    profile: Profile,
) {
    let (planner, random) = (Planner::new(profile), &mut StdRng::seed_from_u64(3));
    for bits in 1..=20 {
        let (rows, order) = (up_to(random, 7), [1, 2, 12, 28, 172][bits % 5]);
        plan_all(
            &planner,
            [calls::rotation(rows, order, 1 << (bits - 1).min(16))],
        );
        plan_all(&planner, calls::learned(rows, 1 << bits));
        plan_all(
            &planner,
            calls::products([rows, up_to(random, 14), up_to(random, 8)]),
        );
    }
}

#[rstest]
fn exact_maps(
    #[values(
        tuned_h100(),
        rtx_4090(),
        t4(),
        amd(),
        apple(),
        webgpu(),
        least(),
        most()
    )]
    profile: Profile,
) {
    let planner = Planner::new(profile);
    for len in (0..=27).map(|bits| 1usize << bits) {
        let mut calls = Vec::from(calls::integer_maps(3, len));
        for bit_reversed in [false, true] {
            calls.push(calls::ntt(
                ExactOp::Forward,
                [9, len.div_ceil(8)],
                len,
                bit_reversed,
            ));
            let ops = [ExactOp::Forward, ExactOp::Inverse, ExactOp::Multiply];
            calls.extend(ops.map(|op| calls::ntt(op, [3, len], len, bit_reversed)));
        }
        plan_all(&planner, calls);
    }
    for (limbs, len) in [(2, 1), (2, 1 << 22), (30, 1 << 16), (MAX_LIMBS, 64)] {
        for element in [Element::I32, Element::I64] {
            if planner.profile().limits.require(element).is_ok() {
                plan_all(&planner, calls::residue_maps(limbs, len, element));
            }
        }
    }
}
