//! Twiddles and roots, computed on the host. A table of twiddles has about as many entries as one
//! tile has values, however long the transform is.

mod fourier;
mod modular;
mod signs;

use butterfly_plan::{Element, arithmetic::Arithmetic, recipe::Table};
use num_complex::Complex64;

pub use fourier::unit_root;

/// The contents of `table`, without any padding up to [`Table::LEAST_BYTES`].
pub fn compute(table: &Table) -> Vec<u8> {
    let bytes = match *table {
        Table::Twiddles(ref pass, element) => complex(fourier::twiddles(pass), element),
        Table::Chirp { .. } => unreachable!("the device computes a chirp"),
        Table::Roots { ref limbs, .. } => some_roots(table, &Vec::from_iter(0..limbs.each.len())),
        Table::Moduli(ref moduli, ref further) => {
            let arithmetic = Arithmetic::serving(moduli.iter().copied());
            let share = further.len() / moduli.len();
            let entries = |(limb, &prime): (usize, &u64)| {
                let own = further[limb * share..][..share].iter().copied();
                modular::constants(arithmetic, prime, 1, 1)
                    .into_iter()
                    .chain(own)
            };
            words(
                moduli.iter().enumerate().flat_map(entries).collect(),
                arithmetic,
            )
        }
        Table::Signs(ref matrix) => signs::words(matrix).flat_map(u32::to_ne_bytes).collect(),
        Table::BankRuns(ref bank) => {
            let mut weights = 0;
            let pairs = bank.runs.iter().chain([&(0..0)]).flat_map(|run| {
                weights += run.len();
                [run.start, weights - run.len()]
            });
            pairs
                .flat_map(|number| (number as u32).to_ne_bytes())
                .collect()
        }
        Table::BankWeights(ref bank, element) => floats(bank.weights.iter().copied(), element),
    };
    // Recipes are checked against this size.
    assert_eq!(bytes.len().max(Table::LEAST_BYTES), table.bytes());
    bytes
}

/// The part of a table of roots that belongs to the limbs with these `numbers`.
pub fn some_roots(table: &Table, numbers: &[usize]) -> Vec<u8> {
    let Table::Roots {
        pass,
        limbs,
        bit_reversed,
        is_inverse,
    } = table
    else {
        unreachable!("only a table of roots has such parts");
    };
    let entries = modular::roots(pass, (limbs, numbers), *bit_reversed, *is_inverse);
    words(entries, limbs.arithmetic())
}

fn complex(entries: Vec<Complex64>, element: Element) -> Vec<u8> {
    floats(
        entries.into_iter().flat_map(|entry| [entry.re, entry.im]),
        element,
    )
}

fn floats(numbers: impl Iterator<Item = f64>, element: Element) -> Vec<u8> {
    match element {
        Element::F64 => numbers.flat_map(f64::to_ne_bytes).collect(),
        _ => numbers
            .flat_map(|number| (number as f32).to_ne_bytes())
            .collect(),
    }
}

fn words(entries: Vec<[u64; 2]>, arithmetic: Arithmetic) -> Vec<u8> {
    let words = entries.into_iter().flatten();
    match arithmetic.bits {
        32 => words.flat_map(|word| (word as u32).to_ne_bytes()).collect(),
        _ => words.flat_map(u64::to_ne_bytes).collect(),
    }
}
