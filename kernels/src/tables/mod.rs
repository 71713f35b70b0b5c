//! Twiddles and roots, computed on the host. A table of twiddles has about as many entries as one
//! tile has values, however long the transform is.

mod fourier;
mod modular;

use butterfly_plan::{Element, arithmetic::Arithmetic, recipe::Table};
use num_complex::Complex64;

pub use fourier::unit_root;

/// The contents of `table`, in as many bytes as it says.
pub fn compute(table: &Table) -> Vec<u8> {
    let mut bytes = match *table {
        Table::Twiddles(ref pass, element) => complex(fourier::twiddles(pass), element),
        Table::Chirp { .. } => unreachable!("the device computes a chirp"),
        Table::Roots {
            ref pass,
            ref limbs,
            bit_reversed,
            is_inverse,
        } => words(
            modular::roots(pass, limbs, bit_reversed, is_inverse),
            limbs.arithmetic(),
        ),
        Table::Moduli(ref moduli) => {
            let arithmetic = Arithmetic::serving(moduli.iter().copied());
            let constants = |&prime: &u64| modular::constants(arithmetic, prime, 1);
            words(moduli.iter().flat_map(constants).collect(), arithmetic)
        }
        Table::Signs {
            ref base,
            pitch,
            element,
        } => {
            let sign = |index: usize| match (index % pitch, index / pitch) {
                (row, column) if row < base.order && base.is_negative(row, column) => -1.0,
                _ => 1.0,
            };
            floats((0..pitch * base.order).map(sign), element)
        }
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
    if bytes.len() < Table::LEAST_BYTES {
        bytes.resize(Table::LEAST_BYTES, 0);
    }
    // Recipes are checked against this size.
    assert_eq!(bytes.len(), table.bytes());
    bytes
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
