//! Runs an [`NttMap`]: each row is reduced to 32-bit residues, transformed, and widened again.

use ndarray::{ArrayD, ArrayViewD};

use super::butterflies;
use super::modulus::{Factor, Modulus};
use super::twiddles::Twiddles;
use crate::cpu::rows::{Kernel, Pass, map_rows};
use crate::cpu::{Word, vectorized};
use crate::map::{Direction, ExactOp, NttMap, NttParameters};

/// Applies `map` to its operands, which share a shape. The output is in standard layout.
pub(in crate::cpu) fn run<I: Word>(map: &NttMap, inputs: &[ArrayViewD<I>]) -> ArrayD<I> {
    let NttMap { op, ntt, dim } = *map;
    let pass = Pass::whole(dim, ntt.len);
    let mut outputs = map_rows(inputs, pass, &|| match op {
        ExactOp::Forward => forward(ntt),
        ExactOp::Inverse => inverse(ntt),
        ExactOp::Pointwise => pointwise(ntt),
        ExactOp::Multiply => multiply(ntt),
    });
    outputs.swap_remove(0)
}

fn forward<I: Word>(ntt: NttParameters) -> Kernel<'static, I, I> {
    let twiddles = Twiddles::cached(ntt, Direction::Forward);
    let modulus = twiddles.modulus;
    let mut row = vec![0; ntt.len];
    Box::new(move |[input, _], [output, _]| {
        load(input, modulus, &mut row);
        butterflies::forward(&mut row, &twiddles);
        if !ntt.bit_reversed {
            butterflies::reverse_bits(&mut row, modulus);
        }
        for (word, &residue) in output.iter_mut().zip(&row) {
            *word = I::from_residue(residue);
        }
    })
}

fn inverse<I: Word>(ntt: NttParameters) -> Kernel<'static, I, I> {
    let twiddles = Twiddles::cached(ntt, Direction::Inverse);
    let modulus = twiddles.modulus;
    let scale = modulus.factor(reciprocal_len(ntt));
    let mut row = vec![0; ntt.len];
    Box::new(move |[input, _], [output, _]| {
        load(input, modulus, &mut row);
        if !ntt.bit_reversed {
            butterflies::reverse_bits(&mut row, modulus);
        }
        butterflies::inverse(&mut row, &twiddles);
        store_scaled(&row, modulus, scale, output);
    })
}

fn pointwise<I: Word>(ntt: NttParameters) -> Kernel<'static, I, I> {
    let modulus = Modulus::new(ntt.modulus);
    let (mut left, mut right) = (vec![0; ntt.len], vec![0; ntt.len]);
    Box::new(move |[a, b], [output, _]| {
        load(a, modulus, &mut left);
        load(b, modulus, &mut right);
        montgomery_products(&mut left, &right, modulus);
        store_scaled(&left, modulus, modulus.two_to_32(), output);
    })
}

/// The spectra stay bit-reversed, since their order does not matter to the product.
fn multiply<I: Word>(ntt: NttParameters) -> Kernel<'static, I, I> {
    let forward = Twiddles::cached(ntt, Direction::Forward);
    let inverse = Twiddles::cached(ntt, Direction::Inverse);
    let modulus = forward.modulus;
    let scale = modulus.factor(modulus.mul(reciprocal_len(ntt), modulus.two_to_32()));
    let (mut left, mut right) = (vec![0; ntt.len], vec![0; ntt.len]);
    Box::new(move |[a, b], [output, _]| {
        for (operand, row) in [(a, &mut left), (b, &mut right)] {
            load(operand, modulus, row);
            butterflies::forward(row, &forward);
        }
        montgomery_products(&mut left, &right, modulus);
        butterflies::inverse(&mut left, &inverse);
        store_scaled(&left, modulus, scale, output);
    })
}

/// 1/n mod p. As n divides p - 1, it is -(p - 1)/n.
fn reciprocal_len(ntt: NttParameters) -> u32 {
    (ntt.modulus - (ntt.modulus - 1) / ntt.len as u64) as u32
}

fn load<I: Word>(words: &[I], modulus: Modulus, residues: &mut [u32]) {
    vectorized(
        #[inline(always)]
        move || {
            for (residue, &word) in residues.iter_mut().zip(words) {
                *residue = modulus.residue(word);
            }
        },
    );
}

fn store_scaled<I: Word>(residues: &[u32], modulus: Modulus, scale: Factor, words: &mut [I]) {
    vectorized(
        #[inline(always)]
        move || {
            for (word, &residue) in words.iter_mut().zip(residues) {
                *word = I::from_residue(modulus.mul(residue, scale));
            }
        },
    );
}

/// Replaces `left` by left·right / 2^32.
fn montgomery_products(left: &mut [u32], right: &[u32], modulus: Modulus) {
    vectorized(
        #[inline(always)]
        move || {
            for (a, &b) in left.iter_mut().zip(right) {
                *a = modulus.montgomery(*a, b);
            }
        },
    );
}
