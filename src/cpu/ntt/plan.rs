//! One operation modulo one prime, on one row: integers are reduced, transformed and written back.

use std::mem::MaybeUninit;
use std::sync::Arc;

use butterfly_plan::op::{Direction, ExactOp, Limb, NttParameters};

use super::dispatch::Transform;
use super::modulus::{Modulus, is_narrow};
use super::pairs;
use super::residues::{self, Buffer};
use super::transform;
use super::twiddles::Twiddles;
use crate::cpu::Word;
use crate::cpu::rows::Inputs;

/// An output row may not be aligned, which slows every stage. Up to this size, they run in a buffer.
pub(super) const MAX_BUFFERED_BYTES: usize = 128 << 10;

/// One thread's rows of residues.
pub(super) type Scratch = [Buffer; 2];

/// Fills the whole of a row of residues in \[0, p) from rows of any integers. Unsafe code relies on
/// each one to write every value, and nothing uninitialised.
pub(super) type RowOp<I, O> = Box<dyn Fn(Inputs<I>, &mut [MaybeUninit<O>], &mut Scratch) + Sync>;

/// `op` modulo one limb of `ntt`. Its output row is the part of the result from `start` on.
pub(super) fn row_op<I: Word, O: Word>(
    op: ExactOp,
    ntt: &NttParameters,
    limb: Limb,
    start: usize,
) -> RowOp<I, O> {
    match is_narrow(limb.modulus) {
        true => Plan::<u32>::new(op, ntt, limb).boxed(start),
        false => Plan::<u64>::new(op, ntt, limb).boxed(start),
    }
}

struct Plan<W> {
    op: ExactOp,
    len: usize,
    modulus: Modulus<W>,
    /// Whether a spectrum is in natural order. A product's own spectra never need to be.
    reorders: bool,
    in_pairs: bool,
    /// Each table is there only if `op` reads it.
    forward: Option<Arc<Twiddles<W>>>,
    inverse: Option<Arc<Twiddles<W>>>,
    points: Vec<W>,
    /// The Montgomery form of the inverse's factor.
    scale: W,
}

impl<W: Transform> Plan<W> {
    fn new(op: ExactOp, ntt: &NttParameters, limb: Limb) -> Self {
        let modulus = Modulus::new(limb.modulus);
        let bins = if ntt.in_pairs { ntt.len / 2 } else { ntt.len };
        let table = |direction| Twiddles::cached(limb, bins, direction);
        let is_product = matches!(op, ExactOp::Pointwise | ExactOp::Multiply);
        let points = match ntt.in_pairs && is_product {
            true => pairs::points(&table(Direction::Forward)),
            false => Vec::new(),
        };
        let scale = modulus.reciprocal_form(bins);
        let table_for =
            |own, direction| (op == own || op == ExactOp::Multiply).then(|| table(direction));
        Self {
            op,
            len: ntt.len,
            modulus,
            reorders: !ntt.bit_reversed && !is_product,
            in_pairs: ntt.in_pairs,
            forward: table_for(ExactOp::Forward, Direction::Forward),
            inverse: table_for(ExactOp::Inverse, Direction::Inverse),
            points,
            // A product also makes up for its division by R.
            scale: if is_product {
                modulus.times_r(scale)
            } else {
                scale
            },
        }
    }

    fn boxed<I: Word, O: Word>(self, start: usize) -> RowOp<I, O> {
        Box::new(move |inputs, output, [first, second]| {
            let is_whole = output.len() == self.len;
            let is_long = is_whole && size_of_val(output) > MAX_BUFFERED_BYTES;
            if let Some(row) = residues::in_place(output).filter(|_| is_long) {
                self.run(inputs, row, second);
            } else if let Some(target) = residues::in_place(output).filter(|_| is_whole)
                && let Some((twiddles, scale)) = self.only_transform()
            {
                let room = first.row(self.len);
                transform::of_words(inputs[0], room, Some(target), self.len, twiddles, scale);
            } else {
                let row = self.run(inputs, first.row(self.len), second);
                residues::store(&row[start..], output);
            }
        })
    }

    /// The table and the scale of an operation that is just one transform, on one thread.
    fn only_transform(&self) -> Option<(&Twiddles<W>, Option<W>)> {
        match self.op {
            _ if self.reorders || !self.is_direct() => None,
            ExactOp::Forward => Some((self.forward.as_ref()?, None)),
            ExactOp::Inverse => Some((self.inverse.as_ref()?, Some(self.scale))),
            ExactOp::Pointwise | ExactOp::Multiply => None,
        }
    }

    fn is_direct(&self) -> bool {
        !self.in_pairs && transform::is_direct(self.len)
    }

    fn run<'a, I: Word>(
        &self,
        [a, b]: Inputs<I>,
        row: &'a mut [MaybeUninit<W>],
        spare: &mut Buffer,
    ) -> &'a [W] {
        match self.op {
            ExactOp::Forward => self.forward(a, row),
            ExactOp::Inverse => {
                if let Some((twiddles, scale)) = self.only_transform() {
                    return Self::direct(a, row, twiddles, scale);
                }
                let row = residues::load(self.modulus, a, row);
                self.inverse(row);
                row
            }
            ExactOp::Pointwise => {
                let row = residues::load(self.modulus, a, row);
                let other = residues::load(self.modulus, b, spare.row(self.len));
                residues::times_r(self.modulus, other);
                self.multiply_over_r(row, other);
                row
            }
            ExactOp::Multiply => {
                let row = self.forward(a, row);
                self.multiply_over_r(row, self.forward(b, spare.row(self.len)));
                self.inverse(row);
                row
            }
        }
    }

    fn direct<'a, I: Word>(
        words: &[I],
        row: &'a mut [MaybeUninit<W>],
        twiddles: &Twiddles<W>,
        scale: Option<W>,
    ) -> &'a mut [W] {
        transform::of_words(words, row, None, row.len(), twiddles, scale);
        // SAFETY: that initialised the row.
        unsafe { row.assume_init_mut() }
    }

    fn forward<'a, I: Word>(&self, words: &[I], row: &'a mut [MaybeUninit<W>]) -> &'a mut [W] {
        let twiddles = self.forward.as_ref().expect("the operation has a table");
        let row = if self.is_direct() {
            Self::direct(words, row, twiddles, None)
        } else {
            let row = residues::load(self.modulus, words, row);
            match self.in_pairs {
                true => pairs::on_each_half(row, |half| transform::forward(half, twiddles)),
                false => transform::forward(row, twiddles),
            }
            row
        };
        if self.reorders {
            transform::reverse_bits(row);
        }
        row
    }

    fn inverse(&self, row: &mut [W]) {
        let twiddles = self.inverse.as_ref().expect("the operation has a table");
        if self.reorders {
            transform::reverse_bits(row);
        }
        match self.in_pairs {
            true => pairs::on_each_half(row, |half| transform::inverse(half, twiddles, self.scale)),
            false => transform::inverse(row, twiddles, self.scale),
        }
    }

    fn multiply_over_r(&self, left: &mut [W], right: &[W]) {
        match self.in_pairs {
            true => pairs::multiply_over_r(self.modulus, &self.points, left, right),
            false => residues::multiply_over_r(self.modulus, left, right),
        }
    }
}
