//! The factors of the NTT's butterflies.
//!
//! A stage splits a row into blocks, each a polynomial modulo x^(2h) - t². It replaces that by its
//! remainders modulo x^h - t and x^h + t, so one twiddle t serves a whole block. For block i of m,
//! t = (shift·root^rev(i))^h, where rev reverses log m bits. The shift thus costs no arithmetic.
//!
//! Each bit of i adds one factor to t. So the late stages of a long row, whose tables would outgrow
//! the row, make their twiddles as they go from one table for the low bits and one for the high.

use std::iter::{successors, zip};
use std::sync::Arc;

use butterfly_plan::field;
use butterfly_plan::op::{Direction, Limb};

use super::dispatch::Transform;
use super::lanes::Residue;
use super::modulus::{Factor, Modulus};
use super::residues::with_products;
use crate::cpu::cache::{self, Key};
use crate::cpu::memory::Aligned;

/// Stages of more blocks than this are not stored, which keeps a table near 16 MiB at most.
const MAX_STORED_BLOCKS: usize = 1 << 19;
/// The most twiddles that are asked for at once, and the length of the table for the low bits.
pub(super) const MAX_RUN: usize = 1 << 12;

/// The twiddles of one direction. The inverse's are the reciprocals of the forward ones.
pub(super) struct Twiddles<W> {
    pub modulus: Modulus<W>,
    stored: Factor<Aligned<W>>,
    /// The number of blocks in the last stage that is stored.
    stored_blocks: usize,
    /// Without a shift each stage's twiddles begin the next's, so only the last stage is stored.
    is_shifted: bool,
    /// root^(h·rev(i)) for i below [`MAX_RUN`] and for its multiples, in Montgomery form.
    low_roots: Vec<W>,
    high_roots: Vec<W>,
    /// shift^h for each stage, in Montgomery form.
    twists: Vec<W>,
}

impl<W: Residue> Twiddles<W> {
    pub fn cached(limb: Limb, len: usize, direction: Direction) -> Arc<Self>
    where
        W: Transform,
    {
        let stored_blocks = MAX_STORED_BLOCKS.min(len / 2);
        let factors = stored_blocks * if limb.shift == 1 { 1 } else { 2 };
        let words = 2 * factors + MAX_RUN.min(len / 2) + len / 2 / MAX_RUN;
        let key = Key::Ntt(limb, len, direction);
        cache::get_or_build(key, words * size_of::<W>(), || {
            Self::new(
                W::modulus(limb.modulus, len),
                limb,
                len,
                direction,
                stored_blocks,
            )
        })
    }

    /// `stored_blocks` is a power of two up to `len`/2, or 0 if that is.
    pub fn new(
        modulus: Modulus<W>,
        limb: Limb,
        len: usize,
        direction: Direction,
        stored_blocks: usize,
    ) -> Self {
        // The powers by len/2, len/4 and so on down to 1.
        let [roots, twists] = [limb.root, limb.shift].map(|base| {
            let base = modulus.times_r(W::from_low(match direction {
                Direction::Forward => base,
                Direction::Inverse => field::inverse(base, limb.modulus),
            }));
            let squares = successors(Some(base), |&x| Some(modulus.montgomery(x, x)));
            let mut powers: Vec<_> = squares.take(len.ilog2() as usize).collect();
            powers.reverse();
            powers
        });
        let steps = roots.get(1..).unwrap_or_default();
        let (low_steps, high_steps) = steps.split_at(steps.len().min(MAX_RUN.ilog2() as usize));
        let mut twiddles = Self {
            modulus,
            stored: Factor {
                value: Aligned::default(),
                quotient: Aligned::default(),
            },
            stored_blocks,
            is_shifted: limb.shift != 1,
            low_roots: subset_products(modulus, low_steps),
            high_roots: subset_products(modulus, high_steps),
            twists,
        };
        if stored_blocks > 0 {
            twiddles.stored = twiddles.table();
        }
        twiddles
    }

    fn table(&self) -> Factor<Aligned<W>> {
        let last = self.stored_blocks;
        let [mut value, mut quotient] = [self.start_of(last) + last; 2].map(Aligned::zeros);
        let first_stage = if self.is_shifted { 0 } else { last.ilog2() };
        for blocks in (first_stage..=last.ilog2()).map(|stage| 1 << stage) {
            for first in (0..blocks).step_by(MAX_RUN) {
                let start = self.start_of(blocks) + first;
                let run = start..start + MAX_RUN.min(blocks);
                self.make(blocks, first, &mut value[run.clone()], &mut quotient[run]);
            }
        }
        Factor { value, quotient }
    }

    /// A multiple of `blocks`, so that no vector of twiddles straddles two cache lines.
    #[inline(always)]
    fn start_of(&self, blocks: usize) -> usize {
        if self.is_shifted { blocks } else { 0 }
    }

    /// The twiddles of `count` blocks from `first` on, in the stage that has `blocks` of them.
    /// `count` is a power of two up to [`MAX_RUN`] that divides `first`.
    #[inline(always)]
    pub fn of_blocks<'a>(
        &'a self,
        blocks: usize,
        first: usize,
        count: usize,
        spare: &'a mut Vec<W>,
    ) -> Factor<&'a [W]> {
        let (value, quotient) = if blocks <= self.stored_blocks {
            let start = self.start_of(blocks) + first;
            (&self.stored.value[start..], &self.stored.quotient[start..])
        } else {
            self.made_in(spare, blocks, first, count)
        };
        Factor {
            value: &value[..count],
            quotient: &quotient[..count],
        }
    }

    /// The twiddle of block `index` of `blocks`.
    #[inline(always)]
    pub fn of_block(&self, blocks: usize, index: usize) -> Factor<W> {
        if blocks > self.stored_blocks {
            return self.modulus.factor(self.form(blocks, index));
        }
        let at = self.start_of(blocks) + index;
        Factor {
            value: self.stored.value[at],
            quotient: self.stored.quotient[at],
        }
    }

    #[inline(never)]
    fn made_in<'a>(
        &self,
        spare: &'a mut Vec<W>,
        blocks: usize,
        first: usize,
        count: usize,
    ) -> (&'a [W], &'a [W]) {
        spare.resize(spare.len().max(2 * count), W::default());
        let (values, quotients) = spare[..2 * count].split_at_mut(count);
        self.make(blocks, first, values, quotients);
        (values, quotients)
    }

    /// The Montgomery form of the twiddle of block `index` of `blocks`.
    pub fn form(&self, blocks: usize, index: usize) -> W {
        let (high, low) = (index / MAX_RUN, index % MAX_RUN);
        let modulus = self.modulus;
        let root = modulus.montgomery(self.high_roots[high], self.low_roots[low]);
        modulus.montgomery(root, self.twists[blocks.ilog2() as usize])
    }

    fn make(&self, blocks: usize, first: usize, values: &mut [W], quotients: &mut [W]) {
        let (modulus, base) = (self.modulus, self.form(blocks, first));
        let roots = &self.low_roots[..values.len()];
        with_products::<W>(
            #[inline(always)]
            move || {
                for ((value, quotient), &root) in zip(zip(values, quotients), roots) {
                    let factor = modulus.factor(modulus.montgomery(root, base));
                    (*value, *quotient) = (factor.value, factor.quotient);
                }
            },
        );
    }
}

/// Entry i is the product of the `steps` that the bits of i pick. All are in Montgomery form.
fn subset_products<W: Residue>(modulus: Modulus<W>, steps: &[W]) -> Vec<W> {
    let mut products = vec![modulus.r];
    for &step in steps {
        let half = products.len();
        products.extend_from_within(..);
        for product in &mut products[half..] {
            *product = modulus.montgomery(*product, step);
        }
    }
    products
}
