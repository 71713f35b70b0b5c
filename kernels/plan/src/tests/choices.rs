//! What the planner chooses for each device.

use rstest::rstest;

use super::calls::{self, COMPLEX, REAL};
use super::profiles::{amd, apple, h100, rtx_4090, t4, tuned_h100, webgpu};
use crate::op::ExactOp;
use crate::recipe::{Kernel, Launch};
use crate::{Planner, Profile};

#[test]
fn a_recipe_prints_as_a_few_lines() {
    let recipe = calls::fft(COMPLEX, &[1024, 4096], 1).recipe(&Planner::new(h100()));
    let lines = [
        "1 launch, 0 KiB of scratch memory, 32 KiB of tables",
        "1. FFT (radices 16·16·16)",
        "   1024 cubes of 256 units and 33 KiB; reads input 0, input 1; writes output 0, output 1",
    ];
    assert_eq!(recipe.to_string(), lines.join("\n"));
}

#[rstest]
#[case(tuned_h100(), true)]
#[case(rtx_4090(), true)]
#[case(t4(), false)]
#[case(amd(), false)]
#[case(apple(), false)]
#[case(webgpu(), false)]
fn only_a_card_with_a_known_cache_gets_chains(#[case] profile: Profile, #[case] has_chains: bool) {
    let planner = Planner::new(profile);
    let calls = [
        calls::fft(COMPLEX, &[256, 1 << 16], 1),
        calls::fft(REAL, &[64, 512, 512], 2),
        calls::rotation(64, 1, 1 << 18),
    ];
    for call in calls {
        let text = call.recipe(&planner).to_string();
        assert_eq!(text.contains("a chain of"), has_chains, "{text}");
    }
}

#[test]
fn a_chain_keeps_a_ring_that_fits_the_cache() {
    let call = calls::fft(COMPLEX, &[4096, 1 << 16], 1);
    let [chained, apart] = [h100(), t4()].map(|profile| call.recipe(&Planner::new(profile)));
    assert!(chained.peak_scratch_bytes() < 25 << 20, "{chained}");
    assert_eq!(apart.peak_scratch_bytes(), (4096 * 8) << 16);
}

/// One launch makes the kernel's spectrum, and one filters every segment.
#[rstest]
#[case(h100(), 16384)]
#[case(t4(), 8192)]
#[case(apple(), 4096)]
#[case(webgpu(), 2048)]
fn the_block_of_a_fir_fits_one_tile(#[case] profile: Profile, #[case] longest: usize) {
    let call = calls::convolution(4, 1 << 20, longest / 4, false);
    let recipe = call.recipe(&Planner::new(profile));
    let [_, Launch::Fourier(filter)] = &recipe.launches[..] else {
        panic!("{recipe}");
    };
    assert_eq!(2 * filter.steps[0].pass.lens[0], longest, "{recipe}");
}

#[rstest]
#[case::bit_reversed(true, 8)]
#[case::natural(false, 1)]
fn a_padded_ntt_is_split_into_cosets_if_each_writes_runs(
    #[case] bit_reversed: bool,
    #[case] cosets: usize,
) {
    let call = calls::ntt(ExactOp::Forward, [4, 512], 4096, bit_reversed);
    let recipe = call.recipe(&Planner::new(h100()));
    let [Launch::Ntt(only)] = &recipe.launches[..] else {
        panic!("{recipe}");
    };
    assert_eq!(only.grid().layers, cosets);
}

#[test]
fn an_inverse_stft_of_a_prime_length_holds_only_a_chunk_of_its_frames() {
    let calls = calls::stft(64, 1 << 22, 1021).with_gradients();
    let recipe = calls[1].recipe(&Planner::new(h100()));
    assert!(recipe.peak_scratch_bytes() < 80 << 20, "{recipe}");
    assert!(recipe.scratch_bytes() > 3 << 30);
}

#[test]
fn an_empty_sum_only_clears_its_output() {
    let calls = calls::convolution(0, 100, 50, false).with_gradients();
    let planner = Planner::new(h100());
    assert!(calls[0].recipe(&planner).launches.is_empty());
    assert!(matches!(
        calls[2].recipe(&planner).launches[..],
        [Launch::Clear(_)]
    ));
}

#[rstest]
fn frames_and_their_spectra_stay_out_of_memory(
    #[values(h100(), t4())] profile: Profile,
    #[values(16, 40, 256, 400, 512, 1024)] len: usize,
    #[values(1, 64)] batch: usize,
) {
    let planner = Planner::new(profile.with_own_kernels());
    let inverse = calls::stft(batch, 480_000, len).with_gradients().remove(1);
    let mut interleaved = inverse.clone();
    for part in &mut interleaved.inputs[1..] {
        (part.strides[1], part.strides[2]) = (1, part.shape[1]);
    }
    for call in [
        calls::powers(batch, 480_000, len).with_gradients(),
        vec![inverse, interleaved],
    ]
    .concat()
    {
        let recipe = call.recipe(&planner);
        assert_eq!(
            (recipe.launches.len(), recipe.scratch_bytes()),
            (1, 0),
            "{recipe}"
        );
    }
}
