//! The factors of the NTT's butterflies.
//!
//! A stage splits a row into blocks, each a polynomial modulo x^(2h) - t². It replaces that by its
//! remainders modulo x^h - t and x^h + t, so one twiddle t serves a whole block. For block i of m,
//! t = (shift·root^rev(i))^h, where rev reverses log m bits. The shift thus costs no arithmetic.

use std::sync::Arc;

use super::modulus::{Factor, Modulus};
use crate::cpu::cache::{self, Key};
use crate::map::{Direction, NttParameters};
use crate::ntt::field;

/// The twiddles of one direction. The inverse's are the reciprocals of the forward ones.
pub(super) struct Twiddles {
    pub modulus: Modulus,
    values: Vec<u32>,
    quotients: Vec<u32>,
    /// Without a shift each stage's twiddles begin the next's, so only the last stage is stored.
    is_shifted: bool,
}

impl Twiddles {
    pub fn cached(ntt: NttParameters, direction: Direction) -> Arc<Self> {
        // Both orders use the same table.
        let ntt = NttParameters {
            bit_reversed: false,
            ..ntt
        };
        let count = if ntt.shift == 1 { ntt.len / 2 } else { ntt.len };
        let bytes = count * size_of::<Factor>();
        cache::get_or_build(Key::Ntt(ntt, direction), bytes, || {
            Self::new(ntt, direction)
        })
    }

    fn new(ntt: NttParameters, direction: Direction) -> Self {
        let modulus = Modulus::new(ntt.modulus);
        let [root, shift] = [ntt.root, ntt.shift].map(|value| match direction {
            Direction::Forward => value,
            Direction::Inverse => field::inverse(value, ntt.modulus),
        });
        let power = |base, exponent: usize| {
            modulus.factor(field::pow(base, exponent as u64, ntt.modulus) as u32)
        };
        let block_counts = (0..ntt.len.ilog2()).map(|stage| 1 << stage);

        // root^rev(i) for i < n/2, by doubling: setting the next bit of i sets a lower bit of rev(i).
        let mut values = vec![1];
        for blocks in block_counts.clone().skip(1) {
            let step = power(root, ntt.len / (2 * blocks));
            values.extend_from_within(..);
            for value in &mut values[blocks / 2..] {
                *value = modulus.mul(*value, step);
            }
        }

        let is_shifted = ntt.shift != 1;
        if is_shifted {
            let roots = std::mem::replace(&mut values, Vec::with_capacity(ntt.len));
            for blocks in block_counts {
                let twist = power(shift, ntt.len / (2 * blocks));
                values.extend(roots[..blocks].iter().map(|&root| modulus.mul(root, twist)));
            }
        }
        let quotient = |&value| modulus.factor(value).quotient;
        Self {
            modulus,
            quotients: values.iter().map(quotient).collect(),
            values,
            is_shifted,
        }
    }

    /// The twiddles of `count` blocks from `first` on, in the stage that has `blocks` of them.
    #[inline(always)]
    pub fn of_blocks(&self, blocks: usize, first: usize, count: usize) -> Factor<&[u32]> {
        let start = first + if self.is_shifted { blocks - 1 } else { 0 };
        Factor {
            value: &self.values[start..][..count],
            quotient: &self.quotients[start..][..count],
        }
    }
}
