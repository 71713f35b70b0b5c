//! Exact maps on integer tensors.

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

/// What an [`ExactMap`] computes.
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

/// One modular operation along one axis. Its inputs and its output share a shape and a dtype:
/// the public functions broadcast first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExactMap {
    pub op: ExactOp,
    pub ntt: NttParameters,
    pub dim: usize,
}
