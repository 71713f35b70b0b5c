//! Exact maps on integer tensors.

use super::Zeta;

/// A checked number-theoretic transform: X\[k\] = Σ x\[j\]·(shift·root^k)^j mod `modulus`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NttParameters {
    /// A power of two.
    pub len: usize,
    /// An odd prime.
    pub modulus: u64,
    /// Of order `len`.
    pub root: u64,
    /// 1 when cyclic, and a square root of `root` when negacyclic.
    pub shift: u64,
    /// Whether X\[k\] is stored at the bit reversal of k.
    pub bit_reversed: bool,
}

/// What an [`NttMap`] computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ExactOp {
    /// Coefficients to spectrum, of one tensor.
    Forward,
    /// Spectrum to coefficients, of one tensor.
    Inverse,
    /// The product of two spectra.
    Pointwise,
    /// The product of two polynomials, as coefficients.
    Multiply,
}

/// One operation of a number-theoretic transform along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NttMap {
    pub op: ExactOp,
    pub ntt: NttParameters,
    pub dim: usize,
}

/// What every stage of an [`ExactMap::Stages`] does to a pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ExactStage {
    /// (a + b, a - b).
    Hadamard,
    Zeta(Zeta),
}

/// One operation on integers. Its inputs and its output share a shape and a dtype: the public
/// functions broadcast first.
///
/// Without a `modulus`, arithmetic wraps in the width of the dtype. A modulus is an odd prime p
/// whose p - 1 fits the dtype; inputs of any value are taken modulo p, and outputs lie in [0, p).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ExactMap {
    Ntt(NttMap),
    /// Every stage of one input along `dim`, whose length is a power of two. Nothing is scaled.
    Stages {
        dim: usize,
        stage: ExactStage,
        modulus: Option<u64>,
    },
    /// `scale`·a·b for each element, or out\[r\] = `scale`·Σ a\[i\]·b\[r - i\] over i ≤ r along the
    /// axis `ranks`. `scale` is below the modulus.
    Product {
        modulus: Option<u64>,
        scale: u64,
        ranks: Option<usize>,
    },
}
