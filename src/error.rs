//! The crate's error type.

/// Why a set of parameters was refused.
///
/// Parameters that may come from a file are checked by functions that return this. A wrong call to
/// a tensor function panics instead, as Burn's own do.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The length of a number-theoretic transform is not a power of two.
    #[error("the NTT length n = {n} is not a power of two")]
    #[non_exhaustive]
    LengthNotPowerOfTwo {
        /// The length that was asked for.
        n: usize,
    },

    /// The modulus is not an odd prime, or is one that the arithmetic cannot hold.
    #[error("the modulus {modulus} {reason}")]
    #[non_exhaustive]
    UnsupportedModulus {
        /// The modulus that was asked for.
        modulus: u64,
        /// What is wrong with it, in words that may change.
        reason: &'static str,
    },

    /// The field has no root of unity for a transform this long.
    #[error(
        "the modulus {modulus} has no root of unity for n = {n}: n, or 2n when negacyclic, must \
         divide modulus - 1, so the longest transform of this kind has n = {max_n}"
    )]
    #[non_exhaustive]
    NoRootOfUnity {
        /// The length that was asked for.
        n: usize,
        /// The modulus that was asked for.
        modulus: u64,
        /// The longest transform of the same kind that the modulus allows.
        max_n: u64,
    },

    /// The given root is not a residue of the order that the transform needs.
    #[error("the root {root} must be below the modulus {modulus} and have order exactly {order}")]
    #[non_exhaustive]
    WrongRoot {
        /// The root that was given.
        root: u64,
        /// The order it must have: n, or 2n when negacyclic.
        order: u64,
        /// The modulus that was asked for.
        modulus: u64,
    },

    /// No Hadamard matrix of this order is constructed.
    #[error(
        "no Hadamard matrix of order {n} is constructed: it must be K·2^m, where K is 1 or an order \
         up to 1024 of Paley's constructions; {}",
        other_matrices(*.block)
    )]
    #[non_exhaustive]
    NoHadamardMatrix {
        /// The order that was asked for.
        n: usize,
        /// The largest power of two that divides it.
        block: usize,
    },

    /// The length of a Hadamard transform is out of range, or does not suit its base or its blocks.
    #[error("the Hadamard length {n} {reason}")]
    #[non_exhaustive]
    HadamardLength {
        /// The length that was asked for.
        n: usize,
        /// What is wrong with it, in words that may change.
        reason: String,
    },

    /// The given base is not a Hadamard matrix of order 2 to 1024.
    #[error("the Hadamard base {reason}")]
    #[non_exhaustive]
    HadamardBase {
        /// What is wrong with it, in words that may change.
        reason: String,
    },
}

/// What else serves a width whose largest power-of-two factor is `block`.
fn other_matrices(block: usize) -> String {
    let blocks = format!("`Hadamard::block_diagonal` serves this width with blocks of {block}");
    match block {
        1 => "none of an odd order exists, so pad the width".to_owned(),
        2 => blocks,
        _ => format!("{blocks}, and `Hadamard::with_base` takes a matrix of your own"),
    }
}
