//! Loops over rows of residues: into them, out of them, and element by element.

use std::iter::zip;
use std::mem::MaybeUninit;
use std::slice;

use super::lanes::Residue;
use super::modulus::Modulus;
use crate::cpu::memory::{aligned_part, line_len};
use crate::cpu::{Word, threads, vectorized, vectorized_wide};

/// Values that are passed over twice go in runs of this many, which stay in the L1 cache.
pub(super) const RUN_LEN: usize = 1024;
/// Enough to see that a row has negative or large integers throughout.
const SAMPLED_WORDS: usize = 8;

/// Room for one row of either word, from the start of a cache line. It grows when asked.
#[derive(Default)]
pub(super) struct Buffer(Box<[MaybeUninit<u64>]>);

impl Buffer {
    #[inline]
    pub fn row<W: Residue>(&mut self, len: usize) -> &mut [MaybeUninit<W>] {
        let words = (len * size_of::<W>()).div_ceil(size_of::<u64>());
        if self.0.len() < words + line_len::<u64>() {
            self.0 = Box::new_uninit_slice(words + line_len::<u64>());
        }
        let room = aligned_part(&mut self.0, words);
        // SAFETY: `room` has `len` of either word, and is aligned for both.
        unsafe { slice::from_raw_parts_mut(room.as_mut_ptr().cast(), len) }
    }
}

/// A [`Buffer`] for a row of up to 32 KiB, for a call so short that an allocation would show.
#[repr(align(64))]
pub(super) struct StackBuffer(MaybeUninit<[u8; 32 << 10]>);

impl StackBuffer {
    #[inline(always)]
    pub fn new() -> Self {
        Self(MaybeUninit::uninit())
    }

    #[inline]
    pub fn row<W: Residue>(&mut self, len: usize) -> Option<&mut [MaybeUninit<W>]> {
        let fits = len <= size_of_val(&self.0) / size_of::<W>();
        // SAFETY: the buffer has `len` of this word, and is aligned for it.
        fits.then(|| unsafe { slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), len) })
    }
}

/// The same memory as room for residues, if those have the width of its integers.
#[inline]
pub(super) fn in_place<I: Word, W: Residue>(
    words: &mut [MaybeUninit<I>],
) -> Option<&mut [MaybeUninit<W>]> {
    // SAFETY: both are primitive integers, so one width means one layout, and any bits suit both.
    let cast = || unsafe { slice::from_raw_parts_mut(words.as_mut_ptr().cast(), words.len()) };
    (size_of::<I>() == size_of::<W>()).then(cast)
}

/// The same memory as words, if they have the width of residues and the first few are such. Any
/// that is below p then stands for itself.
#[inline]
pub(super) fn likely<I: Word, W: Residue>(modulus: Modulus<W>, words: &[I]) -> Option<&[W]> {
    let hides_signs = I::IS_SIGNED && modulus.prime.into() >> (W::BITS - 1) == 1;
    if size_of::<I>() != size_of::<W>() || hides_signs {
        return None;
    }
    // SAFETY: both are primitive integers, so one width means one layout, and any bits suit both.
    let words: &[W] = unsafe { slice::from_raw_parts(words.as_ptr().cast(), words.len()) };
    let mut first = words.iter().take(SAMPLED_WORDS);
    first.all(|&word| word < modulus.prime).then_some(words)
}

/// Runs a loop that multiplies words. Vectors have no 64-bit product, so only 32-bit ones gain.
#[inline(always)]
pub(super) fn with_products<W: Residue>(work: impl FnOnce()) {
    match W::BITS {
        32 => vectorized(work),
        _ => work(),
    }
}

/// Fills `row` with any integers, taken to \[0, p) and padded with zeros.
#[inline]
pub(super) fn load<'a, I: Word, W: Residue>(
    modulus: Modulus<W>,
    words: &[I],
    row: &'a mut [MaybeUninit<W>],
) -> &'a mut [W] {
    let (values, padding) = row.split_at_mut(words.len());
    padding.fill(MaybeUninit::new(W::default()));
    threads::zip_pieces(values, words, |row, words| load_piece(modulus, words, row));
    // SAFETY: the padding was filled, and `load_small` writes a value for each word, small or not.
    unsafe { row.assume_init_mut() }
}

#[inline]
fn load_piece<I: Word, W: Residue>(modulus: Modulus<W>, words: &[I], row: &mut [MaybeUninit<W>]) {
    for (words, run) in zip(words.chunks(RUN_LEN), row.chunks_mut(RUN_LEN)) {
        if !load_small(modulus.prime, words, run) {
            with_products::<W>(
                #[inline(always)]
                move || {
                    for (residue, &word) in zip(run, words) {
                        residue.write(modulus.residue(word));
                    }
                },
            );
        }
    }
}

/// The usual integers, those in \[-p, p), need no product. Says whether all were such.
fn load_small<I: Word, W: Residue>(prime: W, words: &[I], run: &mut [MaybeUninit<W>]) -> bool {
    let mut all_small = false;
    let result = &mut all_small;
    vectorized_wide(
        #[inline(always)]
        move || {
            let mut any_large = false;
            for (residue, &word) in zip(run, words) {
                let bits = word.wrapped();
                let is_negative = I::IS_SIGNED && (bits as i64) < 0;
                let lifted = bits.wrapping_add(if is_negative { prime.into() } else { 0 });
                let residue = residue.write(W::from_low(lifted));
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

/// Fills `words` from the start of `row`. The integers are wide enough for the residues.
pub(super) fn store<I: Word, W: Residue>(row: &[W], words: &mut [MaybeUninit<I>]) {
    let row = &row[..words.len()];
    vectorized_wide(
        #[inline(always)]
        move || {
            for (word, &residue) in zip(words, row) {
                word.write(I::from_wrapped(residue.into()));
            }
        },
    );
}

/// Defines a function that replaces each value of `left` by an expression in it and in `right`'s.
macro_rules! elementwise {
    ($(#[$doc:meta])* $name:ident, $run:expr, |$modulus:ident, $a:ident, $b:ident| $value:expr) => {
        $(#[$doc])*
        pub(super) fn $name<W: Residue>($modulus: Modulus<W>, left: &mut [W], right: &[W]) {
            threads::zip_pieces(left, right, |left, right| {
                $run(
                    #[inline(always)]
                    move || {
                        for (slot, &$b) in zip(left, right) {
                            let $a = *slot;
                            *slot = $value;
                        }
                    },
                );
            });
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
