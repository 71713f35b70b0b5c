//! The dense factor of a Hadamard matrix.

#[cfg(feature = "remote")]
mod packed;

use std::fmt;
use std::iter::zip;
use std::sync::Arc;

use ndarray::ArrayView2;

pub const MAX_ORDER: usize = 1024;

/// A Hadamard matrix of order K, from 2 to 1024.
#[derive(Clone, PartialEq, Eq)]
#[cfg_attr(feature = "remote", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "remote",
    serde(into = "packed::PackedBase", try_from = "packed::PackedBase")
)]
pub struct Base {
    pub order: usize,
    /// K×K, row-major, each 1 or -1. Clones share it, so its address can key a cache.
    pub signs: Arc<[i8]>,
    /// Whether the matrix meant is the transpose of `signs`.
    pub transposed: bool,
}

/// Leaves out the signs, of which there may be a million.
impl fmt::Debug for Base {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Base")
            .field("order", &self.order)
            .field("transposed", &self.transposed)
            .finish_non_exhaustive()
    }
}

/// The matrix as a base, or what is wrong with it.
pub fn checked_base<T: Copy + Into<f64>>(matrix: ArrayView2<T>) -> Result<Base, String> {
    let (order, shape) = (matrix.nrows(), matrix.shape());
    if !matrix.is_square() || !(2..=MAX_ORDER).contains(&order) {
        return Err(format!(
            "has shape {shape:?}; it must be [K, K] with K from 2 to {MAX_ORDER}"
        ));
    }
    let sign = |((i, j), &entry): (_, &T)| match entry.into() {
        1.0 => Ok(1),
        -1.0 => Ok(-1),
        other => Err(format!(
            "has {other} at [{i}, {j}]; every entry must be 1 or -1"
        )),
    };
    let signs: Arc<[i8]> = matrix.indexed_iter().map(sign).collect::<Result<_, _>>()?;

    // As bits, two rows are orthogonal if they differ in half of their places.
    let word = |signs: &[i8]| {
        signs
            .iter()
            .fold(0u64, |bits, &sign| bits << 1 | u64::from(sign < 0))
    };
    let rows = Vec::from_iter(
        signs
            .chunks(order)
            .map(|row| Vec::from_iter(row.chunks(64).map(word))),
    );
    for (i, row) in rows.iter().enumerate() {
        for (j, earlier) in rows[..i].iter().enumerate() {
            let differences: u32 = zip(row, earlier).map(|(a, b)| (a ^ b).count_ones()).sum();
            if 2 * differences as usize != order {
                return Err(format!(
                    "has rows {j} and {i} that are not orthogonal; H·Hᵀ must be {order}·I"
                ));
            }
        }
    }
    Ok(Base {
        order,
        signs,
        transposed: false,
    })
}
