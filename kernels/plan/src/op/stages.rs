//! Stages of real 2×2 matrices.

/// A 2×2 matrix on every pair of each of the m stages of an axis of length n = 2^m, m ≥ 1.
///
/// The weights have the signal's dtype and any strides. Their first axis is the step, unless they
/// are `[stacks, m, n/2, 2, 2]`: the signal is then `[batch, stacks, n]`, and each stack has its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct StageMap {
    /// The transformed axis.
    pub dim: usize,
    /// The weights are `[m, n/2, 2, 2]`, and not `[m, 2, 2]`.
    pub per_pair: bool,
    /// Step t runs stage m - 1 - t, and not stage t.
    pub decreasing: bool,
    /// The transpose of the whole map: the steps backwards, each matrix transposed.
    pub transposed: bool,
}

impl StageMap {
    /// The map that takes the gradient of the output to that of the signal.
    pub fn adjoint(&self) -> Self {
        Self {
            transposed: !self.transposed,
            ..*self
        }
    }
}
