//! An NTT on some of the primes of another shares its table.

use std::ops::Range;

use rstest::rstest;

use super::profiles::h100;
use crate::op::{ExactMap, ExactOp, Limb, NttMap, NttParameters};
use crate::recipe::{Buffer, Launch, Table};
use crate::{Element, Layout, Op, Planner, Recipe, field};

const LEN: usize = 1 << 16;

fn limbs(runs: &[Range<usize>]) -> Vec<Limb> {
    let candidates = (1u64 << 23..).map(|multiple| multiple * LEN as u64 + 1);
    let primes = Vec::from_iter(
        candidates
            .filter(|&p| primal_check::miller_rabin(p))
            .take(30),
    );
    let limb = |index: usize| {
        let modulus = primes[index];
        let roots = (2..).map(|base| field::pow(base, (modulus - 1) / LEN as u64, modulus));
        let has_full_order = |&root: &u64| field::pow(root, LEN as u64 / 2, modulus) != 1;
        let root = roots.into_iter().find(has_full_order).unwrap();
        Limb {
            modulus,
            root,
            shift: 1,
        }
    };
    runs.iter().cloned().flatten().map(limb).collect()
}

fn recipe(planner: &Planner, limbs: &[Limb]) -> Recipe {
    let map = NttMap {
        op: ExactOp::Forward,
        ntt: NttParameters {
            len: LEN,
            limbs: limbs.into(),
            bit_reversed: true,
            in_pairs: false,
        },
        dim: 1,
        limb_dim: Some(0),
    };
    let input = Layout::contiguous(Element::U64, &[limbs.len(), LEN]);
    planner
        .recipe(&Op::Exact(ExactMap::Ntt(map)), &[input])
        .unwrap()
}

#[rstest]
#[case::a_level(&[0..3, 3..7], true)]
#[case::one_limb(&[23..24, 0..0], true)]
#[case::with_special_primes(&[0..11, 24..30], true)]
#[case::less_a_digit(&[0..6, 12..20, 24..30], true)]
#[case::in_another_order(&[9..12, 0..4], true)]
#[case::scattered(&[0..1, 2..3, 4..5, 6..7], false)]
fn a_few_runs_of_a_held_table(#[case] runs: &[Range<usize>], #[case] are_shared: bool) {
    let (planner, all, own) = (Planner::new(h100()), limbs(&[0..24, 24..30]), limbs(runs));
    let held = Vec::from_iter(recipe(&planner, &all).tables().cloned());
    let mut recipe = recipe(&planner, &own);
    recipe.share_roots(held.iter());
    recipe.check(&planner.profile().limits).unwrap();
    assert_eq!(recipe.tables().eq(&held), are_shared);
    for launch in &recipe.launches {
        let Launch::Ntt(steps) = launch else {
            panic!("{recipe}");
        };
        let table = steps.steps[0].work.tables[0];
        let Buffer::Table(Table::Roots { limbs, .. }) = &recipe.buffers[table.buffer] else {
            panic!("{recipe}");
        };
        let found = (0..table.limbs).map(|limb| limbs.each[table.slots.of(limb)]);
        assert_eq!(Vec::from_iter(found), own);
    }
}

#[rstest]
#[case::one_level_up(&[0..8, 24..30], &[7], 3)]
#[case::scattered(&[0..1, 2..3, 4..5, 6..7], &[], 4)]
#[case::new_primes_between(&[10..12, 24..25, 12..14], &[0, 1, 3, 4], 3)]
fn any_other_table_computes_only_its_new_primes(
    #[case] runs: &[Range<usize>],
    #[case] missing: &[usize],
    #[case] launches: usize,
) {
    let (planner, own) = (Planner::new(h100()), limbs(runs));
    let held = recipe(&planner, &limbs(&[0..7, 24..30]));
    for table in recipe(&planner, &own).tables() {
        let gathering = table.gathering(held.tables()).unwrap();
        gathering.recipe.check(&planner.profile().limits).unwrap();
        assert_eq!(gathering.missing, missing);
        assert_eq!(gathering.recipe.launches.len(), launches);
    }
    let unrelated = recipe(&planner, &limbs(&[14..16, 17..19]));
    assert!(
        unrelated
            .tables()
            .all(|table| table.gathering(held.tables()).is_none())
    );
}
