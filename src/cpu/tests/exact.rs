use std::fmt::Debug;
use std::iter::zip;

use butterfly_plan::field;
use butterfly_plan::op::{ElementOp, ExactMap, ExactOp, Limb, NttMap, NttParameters};
use ndarray::{Array1, ArrayD, Axis};
use rstest::rstest;

use super::primes::{boundary_primes, limb};
use super::{random, strided_views};
use crate::cpu::{Word, exact};
use crate::ntt::{BABY_BEAR, GOLDILOCKS, Ntt};

fn parameters(len: usize, limbs: &[Limb], bit_reversed: bool) -> NttParameters {
    NttParameters {
        len,
        limbs: limbs.into(),
        bit_reversed,
        in_pairs: false,
    }
}

/// A cyclic transform, a negacyclic one and one on a coset, each in both orders.
fn variants(len: usize, p: u64) -> impl Iterator<Item = NttParameters> {
    let shift = limb(p, 2 * len, 1).root;
    let negacyclic = Limb {
        modulus: p,
        root: field::mul(shift, shift, p),
        shift,
    };
    [limb(p, len, 1), negacyclic, limb(p, len, 7)]
        .into_iter()
        .flat_map(move |limb| [false, true].map(|order| parameters(len, &[limb], order)))
}

fn ntt_map(op: ExactOp, ntt: &NttParameters, dim: usize, limb_dim: Option<usize>) -> ExactMap {
    let ntt = ntt.clone();
    ExactMap::Ntt(NttMap {
        op,
        ntt,
        dim,
        limb_dim,
    })
}

fn elementwise(op: ElementOp, moduli: &[u64], limb_dim: Option<usize>) -> ExactMap {
    let moduli = moduli.into();
    ExactMap::Elementwise {
        op,
        moduli,
        limb_dim,
    }
}

fn apply<I: Word>(map: &ExactMap, rows: &[&[I]]) -> Vec<I> {
    let rows: Vec<_> = rows
        .iter()
        .map(|row| ndarray::aview1(row).into_dyn())
        .collect();
    exact(map, &rows).into_iter().collect()
}

fn run<I: Word>(op: ExactOp, ntt: &NttParameters, rows: &[&[I]]) -> Vec<I> {
    apply(&ntt_map(op, ntt, 0, None), rows)
}

fn random_residues(len: usize, p: u64, seed: u64) -> Vec<u64> {
    random::<u64>(&[len], seed).iter().map(|x| x % p).collect()
}

fn mul_add(a: u64, b: u64, c: u64, p: u64) -> u64 {
    ((u128::from(a) * u128::from(b) + u128::from(c)) % u128::from(p)) as u64
}

/// The value at `index` of the spectrum, by Horner's rule.
fn spectrum_at(ntt: &NttParameters, x: &[u64], index: usize) -> u64 {
    let Limb {
        modulus: p,
        root,
        shift,
    } = ntt.limbs[0];
    let width = if ntt.in_pairs { 2 } else { 1 };
    let (bin, bins) = (index / width, ntt.len / width);
    let k = match ntt.bit_reversed {
        true => bin.reverse_bits().rotate_left(bins.ilog2()),
        false => bin,
    };
    let point = field::mul(shift, field::pow(root, k as u64, p), p);
    let coefficients = x[index % width..].iter().step_by(width);
    coefficients
        .rev()
        .fold(0, |sum, &x| mul_add(sum, point, x, p))
}

fn spectrum(ntt: &NttParameters, x: &[u64]) -> Vec<u64> {
    (0..ntt.len).map(|k| spectrum_at(ntt, x, k)).collect()
}

/// The product modulo the polynomial that is zero at every point of the transform.
fn schoolbook(ntt: &NttParameters, a: &[u64], b: &[u64]) -> Vec<u64> {
    let (
        n,
        Limb {
            modulus: p, shift, ..
        },
    ) = (ntt.len, ntt.limbs[0]);
    let wrap = field::pow(shift, if ntt.in_pairs { n / 2 } else { n } as u64, p);
    let mut full = vec![0; 2 * n];
    for (i, &a) in a.iter().enumerate() {
        for (sum, &b) in zip(&mut full[i..], b) {
            *sum = mul_add(a, b, *sum, p);
        }
    }
    (0..n)
        .map(|i| mul_add(full[n + i], wrap, full[i], p))
        .collect()
}

fn assert_definitions(ntt: &NttParameters) {
    let (n, p) = (ntt.len, ntt.limbs[0].modulus);
    let b = random_residues(n, p, 1);
    let b_bins = spectrum(ntt, &b);
    for a in [random_residues(n, p, 2), vec![p - 1; n]] {
        let (bins, product) = (spectrum(ntt, &a), schoolbook(ntt, &a, &b));
        assert_eq!(run(ExactOp::Forward, ntt, &[&a]), bins, "{ntt:?}");
        assert_eq!(run(ExactOp::Inverse, ntt, &[&bins]), a, "{ntt:?}");
        assert_eq!(run(ExactOp::Multiply, ntt, &[&a, &b]), product, "{ntt:?}");
        let pointwise = run(ExactOp::Pointwise, ntt, &[&bins, &b_bins]);
        assert_eq!(pointwise, spectrum(ntt, &product), "{ntt:?}");
    }
}

#[test]
fn operations_match_their_definitions() {
    for p in boundary_primes(256) {
        for ntt in (0..=7).flat_map(|log| variants(1 << log, p)) {
            assert_definitions(&ntt);
        }
    }
    for p in boundary_primes(2) {
        assert_definitions(&parameters(2, &[limb(p, 2, p - 1)], false));
    }
}

#[test]
fn ml_kem_matches_its_definition() {
    assert_definitions(Ntt::ml_kem().parameters());
}

#[track_caller]
fn assert_sampled_bins(ntt: &NttParameters, samples: usize) {
    let x = random_residues(ntt.len, ntt.limbs[0].modulus, 3);
    let bins = run(ExactOp::Forward, ntt, &[&x]);
    for index in random_residues(samples, ntt.len as u64, 4) {
        let index = index as usize;
        assert_eq!(bins[index], spectrum_at(ntt, &x, index), "{ntt:?}");
    }
    assert!(run(ExactOp::Inverse, ntt, &[&bins]) == x, "{ntt:?}");
}

#[rstest]
fn rows_of_many_tiles_match_the_definition(#[values(1 << 13, 1 << 14)] len: usize) {
    for p in boundary_primes(1 << 15) {
        variants(len, p).for_each(|ntt| assert_sampled_bins(&ntt, 6));
    }
}

#[test]
fn a_row_longer_than_its_table_matches_the_definition() {
    let len = 1 << 21;
    assert_sampled_bins(&parameters(len, &[limb(BABY_BEAR, len, 31)], false), 3);
}

#[rstest]
fn short_rows_are_padded(#[values(12289, GOLDILOCKS)] p: u64, #[values(1, 5, 16)] len: usize) {
    // Several rows, so that each finds the last one's spectrum in the scratch.
    let x = random::<u64>(&[3, len], 6);
    for ntt in variants(32, p) {
        let bins = exact(&ntt_map(ExactOp::Forward, &ntt, 1, None), &[x.view()]);
        for (bins, x) in zip(bins.rows(), x.rows()) {
            assert_eq!(bins.to_vec(), spectrum(&ntt, &x.to_vec()));
        }
    }
}

/// Enough rows that each takes a lane, and a count that fills no tile.
#[rstest]
#[case::last_axis(&[37, 2], 1, 2)]
#[case::first_axis(&[8, 531], 0, 8)]
#[case::middle_axis(&[3, 16, 7], 1, 16)]
#[case::padded(&[19, 5], 1, 32)]
#[case::longest(&[17, 128], 1, 128)]
fn many_short_rows_match_the_definition(
    #[case] shape: &[usize],
    #[case] dim: usize,
    #[case] len: usize,
) {
    let x = random::<u64>(shape, 9);
    for p in boundary_primes(256) {
        for ntt in variants(len, p) {
            let bins = exact(&ntt_map(ExactOp::Forward, &ntt, dim, None), &[x.view()]);
            let back = exact(&ntt_map(ExactOp::Inverse, &ntt, dim, None), &[bins.view()]);
            let [x, bins, back] = [&x, &bins, &back].map(|array| array.lanes(Axis(dim)));
            for (x, (bins, back)) in zip(x, zip(bins, back)) {
                let mut residues = Vec::from_iter(x.iter().map(|x| x % p));
                residues.resize(len, 0);
                assert_eq!(bins.to_vec(), spectrum(&ntt, &residues), "{ntt:?}");
                assert_eq!(back.to_vec(), residues, "{ntt:?}");
            }
        }
    }
}

#[test]
fn a_square_that_needs_the_last_subtraction() {
    let p = 0x7fe0_1001;
    let ntt = parameters(1, &[limb(p, 1, 1)], false);
    let x: &[u32] = &[0x6e63_593a];
    assert_eq!(run(ExactOp::Pointwise, &ntt, &[x, x]), [364_272_609]);
    assert_eq!(run(ExactOp::Multiply, &ntt, &[x, x]), [364_272_609]);
    let product = elementwise(ElementOp::Multiply, &[p], None);
    assert_eq!(apply(&product, &[x, x]), [364_272_609]);
}

fn assert_reduces<I>(p: u64, others: ArrayD<I>)
where
    I: Word + Debug + Into<i128> + TryFrom<i128>,
{
    let q = i128::from(p);
    if I::try_from(q - 1).is_err() {
        return;
    }
    let edges = [0, q, 2 * q, 1 << 31, 1 << 32, 1 << 63, 1 << 64].into_iter();
    let edges = edges.flat_map(|x| [x - 1, x, -x, -x - 1]);
    let words: Array1<I> = edges
        .filter_map(|x| I::try_from(x).ok())
        .chain(others)
        .collect();
    let expected: Vec<_> = words.iter().map(|&x| x.into().rem_euclid(q)).collect();
    // A transform of one point only reduces. Alone, a small word takes the short way.
    let ntt = parameters(1, &[limb(p, 1, 1)], false);
    let column = words.view().insert_axis(Axis(1)).into_dyn();
    let alone = exact(&ntt_map(ExactOp::Forward, &ntt, 1, None), &[column]);
    let zeros = ArrayD::default(vec![words.len()]);
    let sum = elementwise(ElementOp::Add, &[p], None);
    let together = exact(&sum, &[words.view().into_dyn(), zeros.view()]);
    for residues in [alone, together] {
        let residues: Vec<i128> = residues.into_iter().map(Into::into).collect();
        assert_eq!(residues, expected, "p = {p}");
    }
}

#[test]
fn any_value_is_taken_modulo_the_prime() {
    for p in boundary_primes(2) {
        assert_reduces::<i32>(p, random(&[99], 1));
        assert_reduces::<u32>(p, random(&[99], 2));
        assert_reduces::<i64>(p, random(&[99], 3));
        assert_reduces::<u64>(p, random(&[99], 4));
    }
}

#[rstest]
#[case(&[18], 0)]
#[case(&[18, 1100], 0)]
#[case(&[3, 18], 1)]
#[case(&[2, 18, 3, 5], 1)]
#[case(&[0, 18, 2], 1)]
fn elementwise_arithmetic_matches_u128(#[case] shape: &[usize], #[case] limb_dim: usize) {
    let moduli = [boundary_primes(2), vec![BABY_BEAR]].concat();
    let (a, b) = (random::<u64>(shape, 7), random::<u64>(shape, 8));
    for op in [ElementOp::Add, ElementOp::Subtract, ElementOp::Multiply] {
        let expected = ArrayD::from_shape_fn(shape, |index| {
            let p = moduli[index[limb_dim]];
            let (a, b) = (a[&index], b[&index]);
            match op {
                ElementOp::Add => mul_add(a, 1, b, p),
                ElementOp::Subtract => mul_add(b, p - 1, a, p),
                ElementOp::Multiply => mul_add(a, b, 0, p),
            }
        });
        let map = elementwise(op, &moduli, Some(limb_dim));
        assert_eq!(exact(&map, &[a.view(), b.view()]), expected, "{op:?}");
    }
}

#[rstest]
fn each_row_of_a_view_takes_its_own_limb(
    #[values(0, 1, 2)] dim: usize,
    #[values(1, 2)] turn: usize,
) {
    let limb_dim = (dim + turn) % 3;
    let limbs: Vec<_> = boundary_primes(8)[..8]
        .iter()
        .map(|&p| limb(p, 8, 3))
        .collect();
    let ntt = parameters(8, &limbs, false);
    let map = ntt_map(ExactOp::Multiply, &ntt, dim, Some(limb_dim));
    let array = random::<u64>(&[16; 3], 5);
    let views = strided_views(&array);
    for (a, b) in zip(&views, views.iter().rev()) {
        let product = exact(&map, &[a.view(), b.view()]);
        for (index, &limb) in limbs.iter().enumerate() {
            let [product, a, b] = [product.view(), a.view(), b.view()].map(|mut x| {
                x.collapse_axis(Axis(limb_dim), index);
                let rows = x.lanes(Axis(dim)).into_iter();
                rows.map(|row| row.to_vec()).collect::<Vec<_>>()
            });
            for (row, (a, b)) in zip(product, zip(a, b)) {
                assert_eq!(row, schoolbook(&parameters(8, &[limb], false), &a, &b));
            }
        }
    }
}
