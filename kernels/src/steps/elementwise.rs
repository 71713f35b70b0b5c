//! Sums and products of residues, one element or one pair at a time.

use butterfly_plan::op::ElementOp;
use butterfly_plan::recipe::{Constant, ElementWork};
use cubecl::prelude::*;

use super::flat::{Elements, list};
use super::ntt::{Input, Output};
use crate::{
    algebra::{LimbTable, Word},
    io::Integers,
};

#[cube(launch_unchecked, address_type = "dynamic")]
pub fn elementwise_kernel<R: Word, W: Word>(
    inputs: &Sequence<Input>,
    output: &mut Output,
    integers: &Integers,
    table: &LimbTable<W>,
    elements: &Elements,
    #[comptime] work: ElementWork,
) {
    let modulus = table.modulus();
    let mut rows = Sequence::<Sequence<u32>>::new();
    let mut positions = Sequence::<Sequence<u32>>::new();
    #[unroll]
    for turn in 0..Elements::turns() {
        let coordinates = elements.coordinates(turn);
        if comptime![matches!(work, ElementWork::Pairs { .. })] {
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
                ElementWork::Elements(operation) => {
                    let (a, b) = (values[turn], values[comptime![places + turn]]);
                    let result = match operation {
                        ElementOp::Add => modulus.canonical(modulus.fold(modulus.sum(a, b))),
                        ElementOp::Subtract => {
                            modulus.canonical(modulus.fold(modulus.difference(a, b)))
                        }
                        ElementOp::Multiply => {
                            table.scaled(modulus.montgomery(a, b), Constant::Radix)
                        }
                    };
                    output.write::<W>(rows.index(turn), positions.index(turn), result);
                }
                ElementWork::Pairs { points } => {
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
