//! A Hadamard base on the wire: a bit for each sign.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::Base;

/// The bases that were last received, newest first. Equal signs then come out as one allocation,
/// which is checked once and is quick to find in a cache.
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
    let sign = |index: usize| 1.0 - 2.0 * (bits[index / 64] >> (index % 64) & 1) as f64;
    Base::new([order; 2], (0..order * order).map(sign))
        .map_err(|reason| format!("the Hadamard base {reason}"))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;

    #[test]
    fn a_base_that_is_sent_twice_arrives_at_one_address() {
        let sent = Base::new([2; 2], [1.0, -1.0, 1.0, 1.0].into_iter()).unwrap();
        let [first, second] = [false, true].map(|transposed| {
            let base = Base {
                transposed,
                ..sent.clone()
            };
            let received = Base::try_from(PackedBase::from(base.clone())).unwrap();
            assert_eq!(received, base);
            received
        });
        assert!(Arc::ptr_eq(&first.signs, &second.signs));
    }
}
