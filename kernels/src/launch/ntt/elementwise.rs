//! Sums and products of residues, one element or one pair at a time.

use std::sync::Arc;

use cubecl::{prelude::*, std::tensor::TensorHandle};

use super::words::{Input, Operands, Output, layered, limb_table_arg, with_words};
use crate::{
    Error,
    algebra::{LimbTable, Word},
    io::{Integers, WordsLaunch},
    launch::{
        cache::prepare,
        flat::{Elements, Flat, list},
        prepared::{Prepared, Tables},
        view::{Binding, View},
    },
    plan::Request,
    tables::{Constant, Limbs, Roots},
};

/// What [`modular_elementwise`] does to two residues.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ElementOperation {
    /// a + b.
    Add,
    /// a - b.
    Subtract,
    /// a·b.
    Multiply,
}

/// Writes the result for `inputs`, which may hold any integers of one type, to `output` in
/// \[0, p). The index along `limb_dim` picks p from `moduli`; without that axis there is one.
pub fn modular_elementwise(
    client: &Client,
    operation: ElementOperation,
    (moduli, limb_dim): (&[u64], Option<usize>),
    inputs: &[TensorHandle; 2],
    output: &TensorHandle,
) -> Result<(), Error> {
    let limbs = without_roots(moduli.iter().copied());
    let operands = Operands::new(client, (inputs, output), (None, limb_dim), &limbs.roots)?;
    if operands.rows.count() == 0 {
        return Ok(());
    }
    let (prepared, work) = (prepare_moduli(client, &limbs), Work::Elements(operation));
    let element = operands.integers.word;
    with_words!(
        element,
        limbs.arithmetic(),
        launch(client, work, &operands, &prepared, &limbs)
    )
}

/// Multiplies two spectra in pairs. `prepared` is their transform.
pub(super) fn pair_products(
    client: &Client,
    operands: &Operands,
    prepared: &Prepared,
    limbs: &Limbs,
) -> Result<(), Error> {
    let work = Work::Pairs {
        points: prepared.plan.passes[0].table_len,
    };
    with_words!(
        operands.integers.word,
        limbs.arithmetic(),
        launch(client, work, operands, prepared, limbs)
    )
}

/// The limbs of a transform of one value, whose tables hold only the constants of the moduli.
pub(super) fn without_roots(moduli: impl Iterator<Item = u64>) -> Limbs {
    let roots = |modulus| Roots {
        modulus,
        root: 1,
        shift: 1,
    };
    Limbs {
        roots: moduli.map(roots).collect(),
        in_pairs: false,
    }
}

pub(super) fn prepare_moduli(client: &Client, limbs: &Limbs) -> Arc<Prepared> {
    let bytes = limbs.arithmetic().bytes();
    let request = Request {
        lens: vec![1],
        value_bytes: bytes,
        element_bytes: bytes,
        signal_neighbours: 1,
        spectrum_neighbours: 1,
        ..Request::default()
    };
    prepare(client, request, Tables::Ntt(limbs.clone())).expect("one value has a plan")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Work {
    Elements(ElementOperation),
    /// The pairs' points start at this twiddle.
    Pairs {
        points: usize,
    },
}

fn launch<R: Word, W: Word>(
    client: &Client,
    work: Work,
    operands: &Operands,
    prepared: &Prepared,
    limbs: &Limbs,
) -> Result<(), Error> {
    let Operands { inputs, output, .. } = operands;
    let reach: Vec<usize> = output.axes.iter().map(|axis| axis.len).collect();
    let pairs = matches!(work, Work::Pairs { .. }).then(|| reach[0] / 2);
    let extents = pairs.into_iter().chain(operands.rows.extents());
    let flat = Flat::new(client, extents, inputs.iter().chain([output]))?;
    let reader = |view: &View| WordsLaunch::new(view.plane(&reach, Binding::Own));
    // SAFETY: each view lies inside its buffer, the kernel keeps to the output's rows and lengths,
    // a plane guards them against its own, and the table was made for these limbs.
    unsafe {
        elementwise_kernel::launch_unchecked::<R, W>(
            client,
            layered(flat.cube_count(), limbs.roots.len()),
            flat.cube_dim(),
            flat.address_type,
            inputs.iter().map(reader).collect(),
            WordsLaunch::new(output.plane(&reach, Binding::Own)),
            operands.integers_arg::<R>(),
            limb_table_arg::<W>(&prepared.tables[0][0], limbs),
            flat.arg(),
            work,
        );
    }
    Ok(())
}

#[cube(launch_unchecked, address_type = "dynamic")]
fn elementwise_kernel<R: Word, W: Word>(
    inputs: &Sequence<Input>,
    output: &mut Output,
    integers: &Integers,
    table: &LimbTable<W>,
    elements: &Elements,
    #[comptime] work: Work,
) {
    let modulus = table.modulus();
    let mut rows = Sequence::<Sequence<u32>>::new();
    let mut positions = Sequence::<Sequence<u32>>::new();
    #[unroll]
    for turn in 0..Elements::turns() {
        let coordinates = elements.coordinates(turn);
        if comptime![matches!(work, Work::Pairs { .. })] {
            let mut row = Sequence::<u32>::new();
            #[unroll]
            for axis in 1..coordinates.len() {
                row.push(coordinates[axis]);
            }
            rows.push(row.clone());
            rows.push(row);
            positions.push(list(2 * coordinates[0]));
            positions.push(list(2 * coordinates[0] + 1));
        } else {
            rows.push(coordinates);
            positions.push(Sequence::<u32>::new());
        }
    }

    let places = rows.len().comptime();
    let mut words = Sequence::<R>::new();
    #[unroll]
    for index in 0..2 * places {
        let place = comptime![index % places];
        let input = inputs.index(comptime![index / places]);
        words.push(input.read::<R>(rows.index(place), positions.index(place)));
    }
    let values = integers.residues::<R, W>(&words, table);

    #[unroll]
    for turn in 0..Elements::turns() {
        if elements.has(turn) {
            match work {
                Work::Elements(operation) => {
                    let (a, b) = (values[turn], values[comptime![places + turn]]);
                    let result = match operation {
                        ElementOperation::Add => modulus.canonical(modulus.fold(modulus.sum(a, b))),
                        ElementOperation::Subtract => {
                            modulus.canonical(modulus.fold(modulus.difference(a, b)))
                        }
                        ElementOperation::Multiply => {
                            table.scaled(modulus.montgomery(a, b), Constant::Radix)
                        }
                    };
                    output.write::<W>(rows.index(turn), positions.index(turn), result);
                }
                Work::Pairs { points } => {
                    let (low, high) = comptime![(2 * turn, 2 * turn + 1)];
                    let product = modulus.pair_product(
                        (values[low], values[high]),
                        (
                            values[comptime![places + low]],
                            values[comptime![places + high]],
                        ),
                        table.twiddle(positions[low][0] / 2, points),
                        false,
                    );
                    let row = rows.index(low);
                    let first = table.scaled(product.0, Constant::Radix);
                    let second = table.scaled(product.1, Constant::Radix);
                    output.write::<W>(row, positions.index(low), first);
                    output.write::<W>(row, positions.index(high), second);
                }
            }
        }
    }
}
