//! Runs the maps whose rows each belong to one prime: transforms, permutations and arithmetic.

use std::iter::zip;
use std::mem::MaybeUninit;

use butterfly_plan::field::reverse_bits;
use butterfly_plan::op::{ElementOp, NttMap, Permutation, UnaryOp};
use ndarray::{ArrayD, ArrayViewD, Axis};

use super::lanes::Residue;
use super::modulus::{Modulus, is_narrow};
use super::plan::{RowOp, Scratch, row_op};
use super::residues::{self, RUN_LEN, with_products};
use super::short;
use crate::cpu::Word;
use crate::cpu::rows::{Inputs, Outputs, Pass, write_numbered_rows};

/// Applies `map` to its operands, which share a shape. The output is in standard layout.
pub(in crate::cpu) fn run_transform<I: Word>(map: &NttMap, inputs: &[ArrayViewD<I>]) -> ArrayD<I> {
    if let Some(output) = short::try_run(map, &inputs[0]) {
        return output;
    }
    let limbs = map.ntt.limbs.iter();
    let ops: Vec<_> = limbs
        .map(|&limb| row_op(map.op, &map.ntt, limb, 0))
        .collect();
    by_limb(
        inputs,
        Pass::whole(map.dim, map.ntt.len),
        map.limb_dim,
        &ops,
    )
}

/// Applies `op` to two operands of one shape. The output is in standard layout.
pub(in crate::cpu) fn run_elementwise<I: Word>(
    op: ElementOp,
    moduli: &[u64],
    limb_dim: Option<usize>,
    inputs: &[ArrayViewD<I>],
) -> ArrayD<I> {
    let of_prime = |&prime: &u64| match is_narrow(prime) {
        true => element_op::<I, u32>(op, prime),
        false => element_op::<I, u64>(op, prime),
    };
    along_any_axis(
        inputs,
        limb_dim,
        &Vec::from_iter(moduli.iter().map(of_prime)),
    )
}

pub(in crate::cpu) fn run_unary<I: Word>(
    op: &UnaryOp,
    moduli: &[u64],
    limb_dim: Option<usize>,
    x: &ArrayViewD<I>,
) -> ArrayD<I> {
    let of_limb = |(limb, &prime): (usize, &u64)| match is_narrow(prime) {
        true => unary_op::<I, u32>(op, limb, prime),
        false => unary_op::<I, u64>(op, limb, prime),
    };
    let (inputs, ops) = (
        [x.view()],
        Vec::from_iter(moduli.iter().enumerate().map(of_limb)),
    );
    match *op {
        UnaryOp::Permute(Permutation { dim, .. }) => {
            by_limb(&inputs, Pass::whole(dim, x.shape()[dim]), limb_dim, &ops)
        }
        _ => along_any_axis(&inputs, limb_dim, &ops),
    }
}

/// For `ops` that take each element on its own.
fn along_any_axis<I: Word>(
    inputs: &[ArrayViewD<I>],
    limb_dim: Option<usize>,
    ops: &[RowOp<I, I>],
) -> ArrayD<I> {
    // Rows must not cross limbs. An added axis serves when every other long one would.
    let (shape, added) = (inputs[0].shape(), inputs[0].ndim());
    let dim = (0..added).rfind(|&axis| shape[axis] > 1 && Some(axis) != limb_dim);
    let pass = dim.map_or(Pass::whole(added, 1), |dim| Pass::whole(dim, shape[dim]));
    let inputs = Vec::from_iter(inputs.iter().map(|x| x.view().insert_axis(Axis(added))));
    by_limb(&inputs, pass, limb_dim, ops).remove_axis(Axis(added))
}

fn element_op<I: Word, W: Residue>(op: ElementOp, prime: u64) -> RowOp<I, I> {
    let modulus = Modulus::<W>::new(prime);
    let combine = match op {
        ElementOp::Add => residues::add,
        ElementOp::Subtract => residues::subtract,
        ElementOp::Multiply => residues::multiply,
    };
    Box::new(move |[a, b], output, [left, right]| {
        assert!(a.len() == output.len() && b.len() == output.len());
        let operands = zip(a.chunks(RUN_LEN), b.chunks(RUN_LEN));
        for ((a, b), output) in zip(operands, output.chunks_mut(RUN_LEN)) {
            let left = residues::load(modulus, a, left.row(output.len()));
            let right = residues::load(modulus, b, right.row(output.len()));
            combine(modulus, left, right);
            residues::store(left, output);
        }
    })
}

fn unary_op<I: Word, W: Residue>(op: &UnaryOp, limb: usize, prime: u64) -> RowOp<I, I> {
    let modulus = Modulus::<W>::new(prime);
    match *op {
        UnaryOp::Scale(ref factors) => {
            let form = modulus.times_r(W::from_low(factors[limb]));
            in_runs(modulus, move |run, _| {
                with_products::<W>(
                    #[inline(always)]
                    move || {
                        run.iter_mut()
                            .for_each(|x| *x = modulus.montgomery(*x, form))
                    },
                );
            })
        }
        UnaryOp::Power(ref exponents) => {
            let exponent = exponents[limb];
            in_runs(modulus, move |run, bases| {
                raise(modulus, run, bases, exponent)
            })
        }
        UnaryOp::Permute(map) => Box::new(move |[x, _], output, [row, _]| {
            let (len, row) = (
                output.len(),
                residues::load(modulus, x, row.row(output.len())),
            );
            let stored = |index| {
                if map.bit_reversed {
                    reverse_bits(index, len)
                } else {
                    index
                }
            };
            for (position, word) in output.iter_mut().enumerate() {
                let index = map.step as usize * stored(position) + map.offset as usize;
                let value = row[stored(index & (len - 1))];
                let value = match map.has_signs && index & len != 0 {
                    true => modulus.sub(W::default(), value),
                    false => value,
                };
                word.write(I::from_wrapped(value.into()));
            }
        }),
    }
}

/// Changes each run of a row's residues in place. `change` also gets room for as many.
fn in_runs<I: Word, W: Residue>(
    modulus: Modulus<W>,
    change: impl Fn(&mut [W], &mut [MaybeUninit<W>]) + Sync + 'static,
) -> RowOp<I, I> {
    Box::new(move |[x, _], output, [run, room]| {
        assert!(x.len() == output.len());
        for (x, output) in zip(x.chunks(RUN_LEN), output.chunks_mut(RUN_LEN)) {
            let run = residues::load(modulus, x, run.row(x.len()));
            change(run, room.row(x.len()));
            residues::store(run, output);
        }
    })
}

/// Squares and multiplies a whole run at a time, so that no product waits for another.
fn raise<W: Residue>(
    modulus: Modulus<W>,
    run: &mut [W],
    room: &mut [MaybeUninit<W>],
    exponent: u64,
) {
    let squares = room.write_copy_of_slice(run);
    residues::times_r(modulus, squares);
    run.fill(W::from_low(1));
    for bit in 0..u64::BITS - exponent.leading_zeros() {
        if exponent >> bit & 1 == 1 {
            residues::multiply_over_r(modulus, run, squares);
        }
        with_products::<W>(
            #[inline(always)]
            || {
                squares
                    .iter_mut()
                    .for_each(|x| *x = modulus.montgomery(*x, *x))
            },
        );
    }
}

/// Gives each row to the one of `ops` that its index along `limb_dim` picks.
fn by_limb<I: Word>(
    inputs: &[ArrayViewD<I>],
    pass: Pass,
    limb_dim: Option<usize>,
    ops: &[RowOp<I, I>],
) -> ArrayD<I> {
    let shape = inputs[0].shape();
    let faster_axes = limb_dim.map_or(shape.len(), |axis| axis + 1)..shape.len();
    let rows_per_limb: usize = faster_axes
        .filter(|&axis| axis != pass.dim)
        .map(|axis| shape[axis])
        .product();
    let new_kernel = || {
        let mut scratch = Scratch::default();
        move |row: usize, inputs: Inputs<I>, [output, _]: Outputs<MaybeUninit<I>>| {
            let limb = if ops.len() == 1 {
                0
            } else {
                row / rows_per_limb % ops.len()
            };
            ops[limb](inputs, output, &mut scratch);
        }
    };
    // SAFETY: a `RowOp` fills its whole row, which is the only output.
    unsafe { write_numbered_rows(inputs, pass, &new_kernel) }.swap_remove(0)
}
