use std::fmt::Debug;

use ndarray::{Array1, ArrayD, arr1};
use rstest::rstest;

use super::{random, strided_views};
use crate::cpu::{Word, exact};
use crate::map::{ExactMap, ExactOp, NttMap, NttParameters};
use crate::ntt::{Kind, NttConfig, field};

/// The largest prime below 2^31 with roots of order 2^12.
const LARGE_PRIME: u64 = 0x7ffe_9001;

/// A cyclic transform, a negacyclic one and one on a coset, each in both orders.
fn variants(len: usize, modulus: u64) -> impl Iterator<Item = NttParameters> {
    let of_kind = |kind| NttConfig::new(len, modulus).with_kind(kind).init().unwrap();
    let cyclic = of_kind(Kind::Cyclic).parameters();
    let coset = NttParameters { shift: 7, ..cyclic };
    [cyclic, of_kind(Kind::Negacyclic).parameters(), coset]
        .into_iter()
        .flat_map(|ntt| {
            [false, true].map(|bit_reversed| NttParameters {
                bit_reversed,
                ..ntt
            })
        })
}

fn run<I: Word>(op: ExactOp, ntt: NttParameters, rows: &[&[I]]) -> Vec<I> {
    let rows: Vec<_> = rows
        .iter()
        .map(|row| ndarray::aview1(row).into_dyn())
        .collect();
    exact(&ExactMap::Ntt(NttMap { op, ntt, dim: 0 }), &rows)
        .into_iter()
        .collect()
}

fn random_residues(ntt: NttParameters, seed: u64) -> Vec<u64> {
    random::<u64>(&[ntt.len], seed)
        .iter()
        .map(|x| x % ntt.modulus)
        .collect()
}

/// The value at `index` of the spectrum, by Horner's rule.
fn spectrum_at(ntt: NttParameters, x: &[u64], index: usize) -> u64 {
    let p = ntt.modulus;
    let k = match ntt.bit_reversed {
        true => index.reverse_bits().rotate_left(ntt.len.ilog2()),
        false => index,
    };
    let point = ntt.shift * field::pow(ntt.root, k as u64, p) % p;
    x.iter().rev().fold(0, |sum, x| (sum * point + x) % p)
}

/// The product modulo xⁿ - shiftⁿ.
fn schoolbook(ntt: NttParameters, a: &[u64], b: &[u64]) -> Vec<u64> {
    let (n, p) = (ntt.len, ntt.modulus);
    let wrap = field::pow(ntt.shift, n as u64, p);
    let mut product = vec![0; n];
    for (i, a) in a.iter().enumerate() {
        for (j, b) in b.iter().enumerate() {
            let term = a * b % p * if i + j < n { 1 } else { wrap };
            product[(i + j) % n] = (product[(i + j) % n] + term) % p;
        }
    }
    product
}

#[rstest]
fn operations_match_their_definitions(#[values(7681, 0x3ffc_0001, LARGE_PRIME)] p: u64) {
    for ntt in (0..=8).flat_map(|log| variants(1 << log, p)) {
        let b = random_residues(ntt, 1);
        for a in [random_residues(ntt, 2), vec![p - 1; ntt.len]] {
            let spectrum: Vec<_> = (0..ntt.len).map(|k| spectrum_at(ntt, &a, k)).collect();
            let products: Vec<_> = a.iter().zip(&b).map(|(a, b)| a * b % p).collect();
            assert_eq!(run(ExactOp::Forward, ntt, &[&a]), spectrum, "{ntt:?}");
            assert_eq!(run(ExactOp::Inverse, ntt, &[&spectrum]), a, "{ntt:?}");
            assert_eq!(run(ExactOp::Pointwise, ntt, &[&a, &b]), products, "{ntt:?}");
            assert_eq!(
                run(ExactOp::Multiply, ntt, &[&a, &b]),
                schoolbook(ntt, &a, &b),
                "{ntt:?}"
            );
        }
    }
}

#[test]
fn rows_of_many_tiles_match_the_definition() {
    for ntt in variants(1 << 14, 0x7f00_0001) {
        let x = random_residues(ntt, 3);
        let spectrum = run(ExactOp::Forward, ntt, &[&x]);
        for index in (0..ntt.len).step_by(331) {
            assert_eq!(spectrum[index], spectrum_at(ntt, &x, index), "{ntt:?}");
        }
        assert!(run(ExactOp::Inverse, ntt, &[&spectrum]) == x, "{ntt:?}");
    }
}

#[test]
fn a_square_that_needs_the_last_subtraction() {
    let ntt = NttConfig::new(1, 0x7fe0_1001).init().unwrap().parameters();
    let x: &[u32] = &[0x6e63_593a];
    assert_eq!(run(ExactOp::Pointwise, ntt, &[x, x]), [364_272_609]);
    assert_eq!(run(ExactOp::Multiply, ntt, &[x, x]), [364_272_609]);
}

fn assert_reduces<I: Word + Debug + Into<i128>>(p: u64, extremes: &[I], others: ArrayD<I>) {
    // A transform of one point only reduces.
    let ntt = NttConfig::new(1, p).init().unwrap().parameters();
    let words: Array1<I> = arr1(extremes).into_iter().chain(others).collect();
    let column = words.view().insert_axis(ndarray::Axis(1)).into_dyn();
    let map = ExactMap::Ntt(NttMap {
        op: ExactOp::Forward,
        ntt,
        dim: 1,
    });
    for (residue, &word) in exact(&map, &[column]).into_iter().zip(&words) {
        assert_eq!(residue.into(), word.into().rem_euclid(p.into()), "{word:?}");
    }
}

#[rstest]
fn any_value_is_taken_modulo_the_prime(#[values(3, 12289, 0x7fff_ffff)] p: u64) {
    let q = p as i32;
    assert_reduces(p, &[i32::MIN, -q, -1, 0, q, i32::MAX], random(&[99], 1));
    assert_reduces(p, &[p as u32, 2 * p as u32, u32::MAX], random(&[99], 2));
    assert_reduces(p, &[i64::MIN, -1 << 32, -1, 0, i64::MAX], random(&[99], 3));
    assert_reduces(p, &[p, 1 << 32, p << 32, u64::MAX], random(&[99], 4));
}

#[rstest]
fn views_give_the_products_of_their_rows(#[values(0, 1, 2)] dim: usize) {
    let ntt = NttConfig::new(8, 12289).init().unwrap().parameters();
    let map = ExactMap::Ntt(NttMap {
        op: ExactOp::Multiply,
        ntt,
        dim,
    });
    let array = random::<u64>(&[16; 3], 5).mapv(|x| x % ntt.modulus);
    let views = strided_views(&array);
    let axis = ndarray::Axis(dim);
    for (a, b) in views.iter().zip(views.iter().rev()) {
        let product = exact(&map, &[a.view(), b.view()]);
        let operands = a.lanes(axis).into_iter().zip(b.lanes(axis));
        for (row, (a, b)) in product.lanes(axis).into_iter().zip(operands) {
            assert_eq!(row.to_vec(), schoolbook(ntt, &a.to_vec(), &b.to_vec()));
        }
    }
}
