//! Loops over rows of residues: into them, out of them, and element by element.

use std::iter::zip;

use bytemuck::cast_slice_mut;

use super::lanes::Residue;
use super::modulus::Modulus;
use crate::cpu::{Word, vectorized};

/// Values that are passed over twice go in runs of this many, which stay in the L1 cache.
pub(super) const RUN_LEN: usize = 1024;

/// Room for one row of either word. It grows when asked, and holds whatever was left in it.
#[derive(Default)]
pub(super) struct Buffer(Vec<u64>);

impl Buffer {
    pub fn row<W: Residue>(&mut self, len: usize) -> &mut [W] {
        let words = (len * size_of::<W>()).div_ceil(size_of::<u64>());
        if self.0.len() < words {
            self.0 = vec![0; words];
        }
        &mut cast_slice_mut(&mut self.0)[..len]
    }
}

/// Runs a loop that multiplies words. Vectors have no 64-bit product, so only 32-bit ones gain.
#[inline(always)]
pub(super) fn with_products<W: Residue>(work: impl FnOnce()) {
    match W::BITS {
        32 => vectorized(work),
        _ => work(),
    }
}

/// Takes any integers to \[0, p), and pads them with zeros.
pub(super) fn load<I: Word, W: Residue>(modulus: Modulus<W>, words: &[I], row: &mut [W]) {
    let (row, padding) = row.split_at_mut(words.len());
    padding.fill(W::default());
    for (words, run) in zip(words.chunks(RUN_LEN), row.chunks_mut(RUN_LEN)) {
        if !load_small(modulus.prime, words, run) {
            with_products::<W>(
                #[inline(always)]
                move || {
                    for (residue, &word) in zip(run, words) {
                        *residue = modulus.residue(word);
                    }
                },
            );
        }
    }
}

/// The usual integers, those in \[-p, p), need no product. Says whether all were such.
fn load_small<I: Word, W: Residue>(prime: W, words: &[I], run: &mut [W]) -> bool {
    let mut all_small = false;
    let result = &mut all_small;
    vectorized(
        #[inline(always)]
        move || {
            let mut any_large = false;
            for (residue, &word) in zip(run, words) {
                let bits = word.wrapped();
                let is_negative = I::IS_SIGNED && (bits as i64) < 0;
                let lifted = bits.wrapping_add(if is_negative { prime.into() } else { 0 });
                *residue = W::from_low(lifted);
                // One that is still negative has its top bit set, and p then has not.
                any_large |= match size_of::<I>() > size_of::<W>() {
                    true => lifted >= prime.into(),
                    false => *residue >= prime,
                };
            }
            *result = !any_large;
        },
    );
    all_small
}

/// Writes residues as integers that are wide enough for them.
pub(super) fn store<I: Word, W: Residue>(row: &[W], words: &mut [I]) {
    vectorized(
        #[inline(always)]
        move || {
            for (word, &residue) in zip(words, row) {
                *word = I::from_wrapped(residue.into());
            }
        },
    );
}

/// Defines a function that replaces each value of `left` by an expression in it and in `right`'s.
macro_rules! elementwise {
    ($(#[$doc:meta])* $name:ident, $run:expr, |$modulus:ident, $a:ident, $b:ident| $value:expr) => {
        $(#[$doc])*
        pub(super) fn $name<W: Residue>($modulus: Modulus<W>, left: &mut [W], right: &[W]) {
            $run(
                #[inline(always)]
                move || {
                    for (slot, &$b) in zip(left, right) {
                        let $a = *slot;
                        *slot = $value;
                    }
                },
            );
        }
    };
}

elementwise! {
    /// left + right, within \[0, p).
    add, vectorized, |modulus, a, b| modulus.add(a, b)
}
elementwise! {
    /// left - right, within \[0, p).
    subtract, vectorized, |modulus, a, b| modulus.sub(a, b)
}
elementwise! {
    /// left·right, within \[0, p).
    multiply, with_products::<W>, |modulus, a, b| modulus.times_r(modulus.montgomery(a, b))
}
elementwise! {
    /// left·right / R, within \[0, p).
    multiply_over_r, with_products::<W>, |modulus, a, b| modulus.montgomery(a, b)
}

/// Replaces each value by its Montgomery form, in \[0, p).
pub(super) fn times_r<W: Residue>(modulus: Modulus<W>, row: &mut [W]) {
    with_products::<W>(
        #[inline(always)]
        move || {
            for value in row {
                *value = modulus.times_r(*value);
            }
        },
    );
}
