//! Runs the maps whose rows each belong to one prime: transforms and elementwise arithmetic.

use std::iter::zip;
use std::mem::MaybeUninit;

use butterfly_plan::op::{ElementOp, NttMap};
use ndarray::{ArrayD, ArrayViewD, Axis};

use super::lanes::Residue;
use super::modulus::{Modulus, is_narrow};
use super::plan::{RowOp, Scratch, row_op};
use super::residues::{self, RUN_LEN};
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
    let ops: Vec<_> = moduli.iter().map(of_prime).collect();
    // Rows must not cross limbs. An added axis serves when every other long one would.
    let (shape, added) = (inputs[0].shape(), inputs[0].ndim());
    let dim = (0..added).rfind(|&axis| shape[axis] > 1 && Some(axis) != limb_dim);
    let pass = dim.map_or(Pass::whole(added, 1), |dim| Pass::whole(dim, shape[dim]));
    let inputs = [0, 1].map(|operand| inputs[operand].view().insert_axis(Axis(added)));
    by_limb(&inputs, pass, limb_dim, &ops).remove_axis(Axis(added))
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
