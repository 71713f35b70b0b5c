//! A Hadamard base on the wire: a bit for each sign.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::{Base, checked_base};

/// The bases that were last received, newest first. A GPU finds a base's table by the address of
/// its signs, so equal signs must come out as one allocation. They are then checked once, too.
static RECENT: Mutex<VecDeque<(Vec<u64>, Base)>> = Mutex::new(VecDeque::new());
const MAX_RECENT: usize = 32;

#[derive(Serialize, Deserialize)]
pub struct PackedBase {
    order: usize,
    /// Row-major, from the lowest bit of each word. A set bit is -1.
    bits: Vec<u64>,
    transposed: bool,
}

impl From<Base> for PackedBase {
    fn from(base: Base) -> Self {
        let push = |word: u64, &sign: &i8| word << 1 | u64::from(sign < 0);
        let word = |signs: &[i8]| signs.iter().rev().fold(0, push);
        Self {
            order: base.order,
            bits: base.signs.chunks(64).map(word).collect(),
            transposed: base.transposed,
        }
    }
}

impl TryFrom<PackedBase> for Base {
    type Error = String;

    fn try_from(packed: PackedBase) -> Result<Self, String> {
        let mut recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
        let is_same = |(bits, base): &(_, Base)| base.order == packed.order && *bits == packed.bits;
        let known = recent.iter().position(is_same);
        let base = match known.and_then(|index| recent.remove(index)) {
            Some((_, base)) => base,
            None => unpack(packed.order, &packed.bits)?,
        };
        recent.push_front((packed.bits, base.clone()));
        recent.truncate(MAX_RECENT);
        Ok(Self {
            transposed: packed.transposed,
            ..base
        })
    }
}

fn unpack(order: usize, bits: &[u64]) -> Result<Base, String> {
    if order.saturating_mul(order).div_ceil(64) != bits.len() {
        let words = bits.len();
        return Err(format!("a base of order {order} came in {words} words"));
    }
    let signs = Array2::from_shape_fn([order; 2], |(row, column)| {
        let index = row * order + column;
        1 - 2 * (bits[index / 64] >> (index % 64) & 1) as i8
    });
    checked_base(signs.view()).map_err(|reason| format!("the Hadamard base {reason}"))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::hadamard::Hadamard;

    #[test]
    fn a_base_that_is_sent_twice_arrives_at_one_address() {
        let sent = Hadamard::new(20).unwrap().blocks().1.clone();
        let [first, second] = [sent.clone(), sent.transposed()].map(|shape| {
            let base = shape.base.unwrap();
            let received = Base::try_from(PackedBase::from(base.clone())).unwrap();
            assert_eq!(received, base);
            received
        });
        assert!(Arc::ptr_eq(&first.signs, &second.signs));
    }
}
