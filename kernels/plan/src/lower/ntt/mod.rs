//! Number-theoretic transforms, and the arithmetic on residues that goes with them.

mod bases;
mod convolution;
mod residues;
mod transform;

use std::{slice, sync::Arc};

pub use bases::{conversion, division};
pub use convolution::convolution;
pub use residues::{sum, unary};
pub use transform::transform;

use super::{Array, Builder, rows::Rows};
use crate::Element;
use crate::arithmetic::Arithmetic;
use crate::op::ElementOp;
use crate::recipe::{
    Constant, ElementWork, Elementwise, LimbTable, ResidueOperands, Table, View, ViewAxis,
};

/// The operands of one modular operation, as words. The last axis of each view picks the limb.
struct Words {
    rows: Rows,
    inputs: Vec<View>,
    output: View,
    /// The type of the inputs.
    integers: Element,
}

impl Words {
    fn new(inputs: &[Array], output: &Array, dim: Option<usize>, limb_dim: Option<usize>) -> Self {
        let dims = Vec::from_iter(dim.into_iter().chain(limb_dim));
        let rows = Rows::with_others(&inputs[..1], slice::from_ref(output), &inputs[1..], &dims);
        let view = |array: &Array| {
            let mut view = rows.view(&array.words());
            view.axes.truncate(dims.len());
            if limb_dim.is_none() {
                view.axes.push(ViewAxis { stride: 0, len: 1 });
            }
            view
        };
        Self {
            inputs: inputs.iter().map(view).collect(),
            output: view(output),
            integers: inputs[0].element,
            rows,
        }
    }

    /// For a kernel whose views have a first axis, even if the operation has none.
    fn with_table(mut self, table: LimbTable) -> ResidueOperands {
        for view in self.inputs.iter_mut().chain([&mut self.output]) {
            if view.axes.len() == 1 {
                view.axes.insert(0, ViewAxis { stride: 0, len: 1 });
            }
        }
        ResidueOperands {
            faster_axes: usize::from(self.rows.neighbours[0] > 1),
            inputs: self.inputs,
            integers: self.integers,
            table,
            output: self.output,
            rows: self.rows.extents(),
        }
    }

    fn elementwise(self, work: ElementWork, table: LimbTable) -> Box<Elementwise> {
        Box::new(Elementwise {
            work,
            inputs: crate::op::parts(self.inputs),
            integers: self.integers,
            table,
            output: self.output,
            rows: self.rows.extents(),
        })
    }
}

/// `op` on each pair of elements. The index along `limb_dim` picks the modulus.
pub fn elementwise(
    builder: &mut Builder,
    op: ElementOp,
    (moduli, limb_dim): (&Arc<[u64]>, Option<usize>),
    inputs: &[Array],
    output: &Array,
) {
    let table = moduli_table(builder, moduli.clone(), Vec::new());
    let operands = Words::new(inputs, output, None, limb_dim);
    builder.push(operands.elementwise(ElementWork::Elements(op), table));
}

/// Each limb has an equal share of the `further` entries.
fn moduli_table(builder: &mut Builder, moduli: Arc<[u64]>, further: Vec<[u64; 2]>) -> LimbTable {
    LimbTable {
        arithmetic: Arithmetic::serving(moduli.iter().copied()),
        limbs: moduli.len(),
        entries: Constant::ENTRIES + further.len() / moduli.len(),
        slots: Default::default(),
        buffer: builder.table(Table::Moduli(moduli, further.into())),
    }
}

/// A table whose one further entry for each limb multiplies by its residue in `factors`.
fn factors_table(builder: &mut Builder, moduli: Arc<[u64]>, factors: &[u64]) -> LimbTable {
    let arithmetic = Arithmetic::serving(moduli.iter().copied());
    let pairs = std::iter::zip(factors, &*moduli);
    let entries = pairs.map(|(&factor, &prime)| arithmetic.multiplier(factor, prime));
    let entries = entries.collect();
    moduli_table(builder, moduli, entries)
}
