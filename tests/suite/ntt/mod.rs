//! The number-theoretic transform against schoolbook arithmetic, standards and other libraries.
//!
//! Each length, class of prime, word, order and layout is a kernel on a GPU, so most tests keep to
//! [`N`] points and vary the prime, which compiles nothing.

mod arithmetic;
mod automorphisms;
mod bases;
mod convolve;
mod definitions;
mod extend;
mod layouts;
mod negacyclic;
mod peers;
mod primes;
mod residues;
mod rns;
mod standards;

use burn::tensor::{DType, Int, Tensor};
use burn_butterfly::ntt::{BABY_BEAR, GOLDILOCKS, KOALA_BEAR, Kind, Ntt, NttConfig, Order, Rns};
use ndarray::{ArrayD, Axis, Zip};
use rstest::rstest;

use crate::support::device;
use crate::support::modular::*;
use crate::support::ntt_case::*;
use crate::support::sets::Ring;

const N: usize = 64;
const ROWS: Axis = Axis(1);

fn ntt(n: usize, p: u64, kind: Kind, order: Order) -> Ntt {
    NttConfig::new(n, p)
        .with_kind(kind)
        .with_order(order)
        .init()
        .unwrap()
}

/// The powers of two at which the arithmetic of a kernel changes.
const LIMITS: [u32; 7] = [30, 31, 32, 60, 62, 63, 64];

/// The `count` primes that are 1 modulo 2N and nearest to each limit, from below and from above.
fn primes_beside_each_limit(count: usize) -> impl Iterator<Item = Vec<u64>> {
    let sides = LIMITS.into_iter().flat_map(|bits| [(bits, -1), (bits, 1)]);
    let primes = move |(bits, side): (u32, i128)| {
        let candidates = (1..).map(|step| (1 << bits) + side * step * 2 * N as i128 + 1);
        let candidates = candidates.map_while(|number| u64::try_from(number).ok());
        Vec::from_iter(
            candidates
                .filter(|&p| primal_check::miller_rabin(p))
                .take(count),
        )
    };
    sides.map(primes).filter(|primes| !primes.is_empty())
}

fn negacyclic(n: usize, primes: &[u64], order: Order) -> Rns {
    let limbs = primes.iter().map(|&p| ntt(n, p, Kind::Negacyclic, order));
    Rns::new(&Vec::from_iter(limbs)).unwrap()
}

/// `[4, limb, n]`: every residue p - 1, and then words of any value.
fn limb_words(primes: &[u64], n: usize, dtype: DType, seed: u64) -> ArrayD<i128> {
    let of_limb = |&p: &u64| {
        let mut limb = words(&[4, n], p, dtype, seed ^ p);
        limb.index_axis_mut(Axis(0), 0).fill(i128::from(p - 1));
        limb
    };
    let limbs = Vec::from_iter(primes.iter().map(of_limb));
    ndarray::stack(
        Axis(1),
        &Vec::from_iter(limbs.iter().map(|limb| limb.view())),
    )
    .unwrap()
}

/// Each word of `[batch, limb, n]`, modulo the prime of its limb.
fn limb_residues(x: &ArrayD<i128>, primes: &[u64]) -> ArrayD<u64> {
    ArrayD::from_shape_fn(x.shape(), |at| {
        x[&at].rem_euclid(primes[at[1]].into()) as u64
    })
}

fn tensor<const D: usize>(x: &ArrayD<i128>, dtype: DType) -> Tensor<D, Int> {
    Ring(dtype, None).upload(x)
}

fn rows(x: &ArrayD<u64>) -> Tensor<2, Int> {
    upload(x, &device())
}

fn wide<const D: usize>(x: &ArrayD<u64>) -> Tensor<D, Int> {
    upload_as(x, &device(), DType::U64)
}

/// `"add"`, `"sub"` or `"mul"` of residues, in u128.
fn elementwise(op: &str, a: &ArrayD<u64>, b: &ArrayD<u64>, p: u64) -> ArrayD<u64> {
    Zip::from(a).and(b).map_collect(|&a, &b| match op {
        "add" => plus(a, b, p),
        "sub" => plus(a, p - b, p),
        _ => times(a, b, p),
    })
}

fn call_elementwise<const D: usize>(
    op: &str,
    ntt: &Ntt,
    a: Tensor<D, Int>,
    b: Tensor<D, Int>,
) -> Tensor<D, Int> {
    match op {
        "add" => ntt.add_mod(a, b),
        "sub" => ntt.sub_mod(a, b),
        _ => ntt.mul_mod(a, b),
    }
}
