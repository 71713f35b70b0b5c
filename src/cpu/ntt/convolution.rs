//! Runs an [`ExactConvolution`]: a product modulo each prime, joined by Garner's algorithm.

use std::iter::zip;

use butterfly_plan::field;
use butterfly_plan::op::{ExactConvolution, ExactOp, NttParameters};
use ndarray::{ArrayD, ArrayViewD};

use super::modulus::Modulus;
use super::plan::{RowOp, Scratch, row_op};
use crate::cpu::Word;
use crate::cpu::memory::as_uninit;
use crate::cpu::rows::{Pass, map_rows};

/// Convolves two operands that share a shape off the axis. The output is in standard layout.
pub(in crate::cpu) fn run_convolution<I: Word>(
    map: &ExactConvolution,
    inputs: &[ArrayViewD<I>],
) -> ArrayD<I> {
    let pass = Pass {
        reads: map.len,
        ..Pass::whole(map.dim, map.output_len)
    };
    let digits = &Digit::of(map);
    let mut outputs = map_rows(inputs, pass, &|| {
        let mut scratch = Scratch::default();
        let mut rows = vec![vec![0; map.output_len]; digits.len()];
        Box::new(move |operands, [output, _]| {
            for (index, digit) in digits.iter().enumerate() {
                let (lower, rest) = rows.split_at_mut(index);
                // SAFETY: a `RowOp` writes only residues.
                (digit.product)(operands, unsafe { as_uninit(&mut rest[0]) }, &mut scratch);
                digit.remove_lower(lower, &mut rest[0]);
            }
            join(digits, &rows, output);
        })
    });
    outputs.swap_remove(0)
}

/// One place of the mixed radix.
struct Digit<I> {
    modulus: Modulus<u64>,
    product: RowOp<I, u64>,
    /// The Montgomery form of the reciprocal of each earlier prime.
    reciprocals: Vec<u64>,
}

impl<I: Word> Digit<I> {
    fn of(map: &ExactConvolution) -> Vec<Self> {
        let ntt = NttParameters {
            len: map.len,
            limbs: map.limbs.clone(),
            bit_reversed: true,
            in_pairs: false,
        };
        let digits = map.limbs.iter().enumerate().map(|(index, &limb)| {
            let modulus = Modulus::new(limb.modulus);
            let earlier = map.limbs[..index].iter();
            Self {
                modulus,
                product: row_op(ExactOp::Multiply, &ntt, limb, map.start),
                reciprocals: earlier
                    .map(|other| modulus.times_r(field::inverse(other.modulus, limb.modulus)))
                    .collect(),
            }
        });
        digits.collect()
    }

    /// From residues to digits, both in \[0, p), given the `lower` digits, which may exceed p.
    fn remove_lower(&self, lower: &[Vec<u64>], row: &mut [u64]) {
        let modulus = self.modulus;
        for (digits, &reciprocal) in zip(lower, &self.reciprocals) {
            for (value, &digit) in zip(&mut *row, digits) {
                let divided = modulus.montgomery(*value, reciprocal);
                *value = modulus.sub(divided, modulus.montgomery(digit, reciprocal));
            }
        }
    }
}

/// Horner's rule modulo 2^64, from a last digit that carries the sign.
fn join<I: Word>(digits: &[Digit<I>], rows: &[Vec<u64>], output: &mut [I]) {
    let mut places = zip(digits, rows)
        .map(|(digit, row)| (digit.modulus.prime, row))
        .rev();
    let (prime, last) = places.next().expect("there is a prime");
    for (word, &digit) in zip(&mut *output, last) {
        *word = I::from_wrapped(digit.wrapping_sub(if digit > prime / 2 { prime } else { 0 }));
    }
    for (prime, row) in places {
        for (word, &digit) in zip(&mut *output, row) {
            *word = I::from_wrapped(word.wrapped().wrapping_mul(prime).wrapping_add(digit));
        }
    }
}
