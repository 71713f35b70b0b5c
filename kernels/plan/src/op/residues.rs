//! Maps of residues that need no transform.

use std::sync::Arc;

/// What an [`ExactMap::Unary`](super::ExactMap::Unary) does. A list has one number for each limb.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum UnaryOp {
    /// Multiplies each element by a residue.
    Scale(Arc<[u64]>),
    /// Raises each element to a power below its modulus. 0⁰ is 1.
    Power(Arc<[u64]>),
    /// Permutes each row.
    Permute(Permutation),
}

/// With n the length along `dim`, a power of two, value i of the result is value t = `step`·i +
/// `offset` modulo n of the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Permutation {
    /// The permuted axis.
    pub dim: usize,
    /// Odd.
    pub step: u32,
    /// Any number.
    pub offset: u32,
    /// Whether the value is negated where t modulo 2n is at least n.
    pub has_signs: bool,
    /// Whether both sides store value i at the bit reversal of i.
    pub bit_reversed: bool,
}
