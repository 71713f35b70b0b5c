//! The number-theoretic transform against schoolbook arithmetic, standards and other libraries.
//!
//! Each length, class of prime, word, order and layout is a kernel on a GPU, so most tests keep to
//! [`N`] points and vary the prime, which compiles nothing.

mod arithmetic;
mod convolve;
mod definitions;
mod extend;
mod layouts;
mod peers;
mod primes;
mod rns;
mod standards;

use burn::tensor::{DType, Int, Tensor};
use burn_butterfly::ntt::{BABY_BEAR, GOLDILOCKS, KOALA_BEAR, Kind, Ntt, NttConfig, Order, Rns};
use ndarray::{ArrayD, Axis, Zip};
use rstest::rstest;

use crate::support::device;
use crate::support::modular::*;
use crate::support::ntt_case::*;

const N: usize = 64;
const ROWS: Axis = Axis(1);

fn ntt(n: usize, p: u64, kind: Kind, order: Order) -> Ntt {
    NttConfig::new(n, p)
        .with_kind(kind)
        .with_order(order)
        .init()
        .unwrap()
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
