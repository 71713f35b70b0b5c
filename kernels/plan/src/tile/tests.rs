//! Plans, checked with no device.

use rand::{RngExt, SeedableRng, rngs::StdRng};
use rstest::rstest;

use super::exchange::{Padder, SAMPLED_WAVES};
use super::{
    Algebra, Distribution, LinearForm, Pass, Plan, Request, Side, SignalMemory, TICKET_BYTES, Trip,
};
use crate::Profile;
use crate::tests::profiles::{h100, lavapipe, tiny, webgpu};

const BIT_REVERSED: Algebra = Algebra::Ntt {
    bit_reversed: true,
    merged_twiddles: 0,
};

fn complex(len: usize) -> Request {
    Request::new(Algebra::ComplexFourier, &[len], [8, 4])
}

fn real(len: usize) -> Request {
    Request::new(Algebra::RealFourier, &[len], [8, 4])
}

fn words(len: usize, algebra: Algebra) -> Request {
    Request::new(algebra, &[len], [4, 4])
}

fn round_trip(request: Request) -> Request {
    Request {
        trip: Trip::Round,
        ..request
    }
}

fn strided(request: Request, neighbours: usize) -> Request {
    Request {
        neighbours: [neighbours; 2],
        ..request
    }
}

/// As f16, f32 and f64.
fn in_every_precision(request: Request) -> [Request; 3] {
    [(8, 2), (8, 4), (16, 8)].map(|(value_bytes, element_bytes)| Request {
        value_bytes,
        element_bytes,
        ..request.clone()
    })
}

/// Every kind of request that a power of two can be.
fn requests(len: usize) -> impl Iterator<Item = Request> {
    let natural = Algebra::Ntt {
        bit_reversed: false,
        merged_twiddles: 0,
    };
    [complex(len), real(len)]
        .into_iter()
        .flat_map(in_every_precision)
        .chain([natural, BIT_REVERSED, Algebra::Sums].map(|algebra| words(len, algebra)))
        .chain([round_trip(words(len, natural))])
        .flat_map(|request| [1, 2, 64].map(|neighbours| strided(request.clone(), neighbours)))
}

/// `form` at every value of a distribution whose blocks have `block_len` values, in rising order.
fn sorted_values(distribution: &Distribution, block_len: usize, form: &LinearForm) -> Vec<usize> {
    let block = |block| {
        let first = distribution.evaluate(form, block);
        (0..block_len).map(move |slot| first + slot * distribution.stride(form))
    };
    let mut values: Vec<usize> = (0..distribution.blocks()).flat_map(block).collect();
    values.sort_unstable();
    values
}

fn assert_fits(plan: &Plan, request: &Request, profile: &Profile) {
    for pass in &plan.passes {
        let context = format!("{request:?}\n{plan}");
        assert!(pass.tile.units <= profile.limits.max_units, "{context}");
        let is_level = pass.tile.units == plan.passes[0].tile.units;
        assert!(is_level || !plan.is_chained, "{context}");
        let ticket = usize::from(plan.is_chained) * TICKET_BYTES;
        assert!(
            pass.tile.shared_len() * request.value_bytes + ticket <= profile.limits.shared_bytes,
            "{context}"
        );
    }
    let points: usize = plan
        .passes
        .iter()
        .flat_map(|pass| pass.tile.rounds())
        .map(|round| round.radix)
        .product();
    let pairs = 1 + usize::from(request.packs_pairs());
    assert_eq!(
        points * pairs,
        request.lens.iter().product::<usize>(),
        "{request:?}\n{plan}"
    );
}

pub(crate) fn assert_sound(plan: &Plan, request: &Request, profile: &Profile) {
    assert_fits(plan, request, profile);
    for pass in &plan.passes {
        assert_exchanges_lose_nothing(pass);
    }
}

/// Each exchange gives every value an address of its own, and hands on the same addresses.
fn assert_exchanges_lose_nothing(pass: &Pass) {
    for (phases, exchange) in pass.tile.phases.windows(2).zip(&pass.tile.exchanges) {
        let written = sorted_values(
            &phases[0].distribution,
            phases[0].spectrum_len(),
            &exchange.addresses,
        );
        let read = sorted_values(
            &phases[1].distribution,
            phases[1].signal_len(),
            &exchange.addresses,
        );
        assert!(written.is_sorted_by(|a, b| a < b), "{}", pass.tile);
        assert!(written[written.len() - 1] < exchange.len, "{}", pass.tile);
        assert_eq!(written, read, "{}", pass.tile);
    }
}

/// The positions that a pass touches in one row, in rising order.
fn positions(
    pass: &Pass,
    side: &Side,
    distribution: &Distribution,
    block_len: usize,
) -> Vec<usize> {
    let mut locals = sorted_values(distribution, block_len, &side.local[0]);
    locals.dedup();
    let mut positions: Vec<usize> = locals.iter().map(|local| local * side.spacing).collect();
    for (&extent, &weight) in pass.outer.iter().zip(&side.origin) {
        let shifted = |digit| {
            positions
                .iter()
                .map(move |position| position + digit * weight)
        };
        positions = (0..extent).flat_map(shifted).collect();
    }
    positions.sort_unstable();
    positions
}

#[rstest]
fn every_power_of_two_has_a_plan_that_fits(
    #[values(h100(), lavapipe(), webgpu(), tiny())] profile: Profile,
) {
    for request in (0..=31).flat_map(|bits| requests(1 << bits)) {
        let plan =
            Plan::new(&request, &profile).unwrap_or_else(|| panic!("no plan for {request:?}"));
        assert_sound(&plan, &request, &profile);
    }
}

#[rstest]
fn each_pass_reads_and_writes_every_position_once(
    #[values(lavapipe(), tiny())] profile: Profile,
    #[values(1, 8, 60, 1024, 4096, 44100, 1 << 16)] len: usize,
) {
    let plan = Plan::new(&complex(len), &profile).unwrap();
    let all: Vec<usize> = (0..len).collect();
    for pass in &plan.passes {
        let (first, last) = (&pass.tile.phases[0], &pass.tile.phases[pass.tile.last()]);
        assert_eq!(
            positions(pass, &pass.signal, &first.distribution, first.signal_len()),
            all
        );
        assert_eq!(
            positions(
                pass,
                &pass.spectrum,
                &last.distribution,
                last.spectrum_len()
            ),
            all
        );
    }
}

#[rstest]
#[case(lavapipe(), 6144)]
#[case(h100(), 28_800)]
#[case(h100(), 1 << 15)]
fn twins_each_read_the_whole_row_and_write_half_of_its_bins(
    #[case] profile: Profile,
    #[case] len: usize,
) {
    let request = Request {
        signal_memory: SignalMemory::Preserved,
        ..complex(len)
    };
    let plan = Plan::new(&request, &profile).unwrap();
    assert_fits(&plan, &request, &profile);
    let [pass] = &plan.passes[..] else {
        panic!("{plan}")
    };
    assert_exchanges_lose_nothing(pass);
    let (first, last) = (&pass.tile.phases[0], &pass.tile.phases[pass.tile.last()]);
    let read = positions(pass, &pass.signal, &first.distribution, first.signal_len());
    assert_eq!(
        read,
        Vec::from_iter((0..len).flat_map(|position| [position; 2]))
    );
    let written = positions(
        pass,
        &pass.spectrum,
        &last.distribution,
        last.spectrum_len(),
    );
    assert_eq!(written, Vec::from_iter(0..len));
}

#[rstest]
#[case(complex(1 << 14), 1)]
#[case::only_in_small_blocks(complex(16_000), 1)]
#[case::only_closely_fitted(complex(18_000), 1)]
#[case(complex(24_000), 1)]
#[case(complex(1 << 15), 2)]
#[case(complex(1 << 22), 2)]
#[case(complex(1 << 24), 3)]
#[case(real(1 << 15), 1)]
#[case(real(1 << 23), 2)]
#[case(words(1 << 15, BIT_REVERSED), 1)]
#[case(words(1 << 24, Algebra::Sums), 2)]
#[case(words(1 << 27, BIT_REVERSED), 2)]
#[case(in_every_precision(complex(1 << 13))[2].clone(), 1)]
#[case(in_every_precision(complex(1 << 22))[2].clone(), 2)]
#[case(strided(complex(1 << 22), 64), 2)]
#[case(strided(complex(1 << 11), 64), 1)]
#[case(strided(complex(1 << 12), 64), 2)]
#[case(strided(complex(1 << 12), 2), 1)]
fn an_h100_takes_the_fewest_passes(#[case] request: Request, #[case] passes: usize) {
    let plan = Plan::new(&request, &h100()).unwrap();
    assert_eq!(plan.passes.len(), passes, "{plan}");
}

#[rstest]
#[case(complex(1 << 15), h100(), true)]
#[case(complex(44_100), h100(), true)]
#[case(real(1 << 20), h100(), true)]
#[case(words(1 << 20, Algebra::Sums), h100(), true)]
#[case::one_pass(complex(1 << 14), h100(), false)]
#[case::larger_than_the_cache(complex(1 << 23), h100(), false)]
#[case::there_and_back(round_trip(complex(1 << 18)), h100(), false)]
#[case::interleaved(strided(complex(1 << 15), 64), h100(), false)]
#[case::may_not_wait(complex(1 << 15), lavapipe(), false)]
fn passes_share_a_launch_where_a_row_stays_in_the_cache(
    #[case] request: Request,
    #[case] profile: Profile,
    #[case] is_chained: bool,
) {
    let plan = Plan::new(&request, &profile).unwrap();
    assert_fits(&plan, &request, &profile);
    assert_eq!(plan.is_chained, is_chained, "{plan}");
}

#[rstest]
fn chains_fit_a_smaller_cuda_device(#[values(48, 64, 99)] kilobytes: usize) {
    let mut profile = h100();
    profile.limits.shared_bytes = kilobytes << 10;
    let mut chained = 0;
    for len in (1..=64).map(|multiple| multiple * 7680) {
        for request in [complex(len), real(len)] {
            if let Some(plan) = Plan::new(&request, &profile) {
                assert_fits(&plan, &request, &profile);
                chained += usize::from(plan.is_chained);
            }
        }
    }
    assert!(chained > 0);
}

/// In place, a low digit of 8 leads the units on one side of an exchange and a digit of 16 on the
/// other. No padding suits both, so each sampled wave of one side may take a second cycle.
#[rstest]
#[case(complex, 0)]
#[case(|len| real(2 * len), 0)]
#[case(|len| words(len, BIT_REVERSED), SAMPLED_WAVES)]
#[case(|len| words(len, Algebra::Sums), SAMPLED_WAVES)]
fn padding_keeps_long_rows_clear_of_bank_conflicts(
    #[case] kind: fn(usize) -> Request,
    #[case] allowed: usize,
) {
    for request in (8..=24).map(|bits| kind(1 << bits)) {
        let plan = Plan::new(&request, &h100()).unwrap();
        for tile in plan.passes.iter().map(|pass| &pass.tile) {
            for (phases, exchange) in tile.phases.windows(2).zip(&tile.exchanges) {
                let padder = Padder {
                    distributions: [&phases[0].distribution, &phases[1].distribution],
                    digits: exchange.addresses.len(),
                    banks: 128 / request.value_bytes,
                    budget: usize::MAX,
                };
                assert!(
                    padder.conflicts(&exchange.addresses) <= allowed,
                    "{request:?}\n{plan}{exchange:?}"
                );
            }
        }
    }
}

#[rstest]
fn sampled_smooth_lengths_to_2_31_have_plans_that_fit(
    #[values(h100(), lavapipe(), webgpu())] profile: Profile,
) {
    let mut random = StdRng::seed_from_u64(7);
    for _ in 0..40 {
        let bound: usize = 1 << random.random_range(2..=31);
        let mut len = 1;
        while let longer = len * [2, 2, 3, 3, 5, 7, 11, 13][random.random_range(0..8)]
            && longer <= bound
        {
            len = longer;
        }
        let requests = [complex(len), strided(real(len), 64)];
        for request in requests.into_iter().flat_map(in_every_precision) {
            let plan = Plan::new(&request, &profile).unwrap_or_else(|| panic!("{request:?}"));
            assert_sound(&plan, &request, &profile);
        }
    }
}

#[rstest]
#[case(complex(128), 128, true)]
#[case(real(256), 128, true)]
#[case(strided(real(7), 64), 7, true)]
#[case(complex(256), 128, false)]
fn an_image_that_fits_a_tile_takes_one_pass(
    #[case] mut request: Request,
    #[case] height: usize,
    #[case] fits: bool,
) {
    request.lens.push(height);
    assert_eq!(
        Plan::new(&request, &h100()).map(|plan| plan.passes.len()),
        fits.then_some(1)
    );
}

#[rstest]
fn every_image_that_has_a_plan_fits(#[values(h100(), lavapipe(), webgpu())] profile: Profile) {
    let (sides, mut planned) = ([1, 2, 7, 12, 28, 31, 66, 128], 0);
    for (width, height) in sides
        .iter()
        .flat_map(|&width| sides.map(|height| (width, height)))
    {
        for mut request in [complex(width), real(width), strided(real(width), 64)]
            .into_iter()
            .flat_map(in_every_precision)
        {
            request.lens.push(height);
            if let Some(plan) = Plan::new(&request, &profile) {
                assert_fits(&plan, &request, &profile);
                assert_exchanges_lose_nothing(&plan.passes[0]);
                planned += 1;
            }
        }
    }
    assert!(planned > 300, "only {planned} images have a plan");
}

#[test]
fn a_large_prime_factor_has_no_plan() {
    assert!(Plan::new(&complex(37), &h100()).is_none());
    assert!(Plan::new(&complex(37 << 20), &h100()).is_none());
}
