//! The crate's error type.

use butterfly_plan::op::MAX_ORDER;

/// Why a set of parameters was refused.
///
/// Parameters that may come from a file are checked by functions that return this. A wrong call to
/// a tensor function panics instead, as Burn's own do.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The length of a number-theoretic transform is not a power of two.
    #[error("the NTT length n = {n} is not a power of two: it must be one from 1 to 2^28")]
    #[non_exhaustive]
    LengthNotPowerOfTwo {
        /// The length that was asked for.
        n: usize,
    },

    /// A number-theoretic transform is longer than 2^28.
    #[error("the NTT length n = {n} is too large: it must be at most 2^28")]
    #[non_exhaustive]
    LengthTooLarge {
        /// The length that was asked for.
        n: usize,
    },

    /// The modulus is not an odd prime.
    #[error("the modulus {modulus} is not an odd prime")]
    #[non_exhaustive]
    UnsupportedModulus {
        /// The modulus that was asked for.
        modulus: u64,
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

    /// The shift of a coset is a multiple of the modulus.
    #[error("the coset shift {shift} is zero modulo {modulus}: it must be any other residue")]
    #[non_exhaustive]
    ZeroShift {
        /// The shift that was given.
        shift: u64,
        /// The modulus that was asked for.
        modulus: u64,
    },

    /// The transforms of a residue number system are too few or too many, do not match, or do not suit a
    /// change of base.
    #[error("the RNS {reason}")]
    #[non_exhaustive]
    RnsLimbs {
        /// What is wrong with them, in words that may change.
        reason: String,
    },

    /// The map x → xᵏ is no automorphism of a transform's ring.
    #[error("x → x^k with k = {k} is no automorphism: {reason}")]
    #[non_exhaustive]
    NoAutomorphism {
        /// The exponent that was asked for.
        k: i64,
        /// Why not, in words that may change.
        reason: String,
    },

    /// More primes were asked for than a residue number system can have.
    #[error("`bits` asks for {count} primes: it must have at most 1024 entries")]
    #[non_exhaustive]
    TooManyPrimes {
        /// How many were asked for.
        count: usize,
    },

    /// The size of a prime is out of range.
    #[error("a prime of {bits} bits was asked for: the size must be from 2 to 64")]
    #[non_exhaustive]
    PrimeSize {
        /// The size that was asked for.
        bits: u32,
    },

    /// A size has fewer primes that are 1 modulo 2n than were asked for.
    #[error(
        "too few primes of {bits} bits are 1 modulo 2n for n = {n}: {wanted} asked for, and {found} \
         found; ask for more bits or a shorter transform"
    )]
    #[non_exhaustive]
    TooFewPrimes {
        /// The length that was asked for.
        n: usize,
        /// The size that has too few.
        bits: u32,
        /// How many were asked for.
        wanted: usize,
        /// How many there are.
        found: usize,
    },

    /// No Hadamard matrix of this order is constructed.
    #[error(
        "no Hadamard matrix of order {n} is constructed: it must be K·2^m, where K is 1 or an order \
         up to 1024 of Paley's constructions; {}",
        other_matrices(*.n, *.largest_block)
    )]
    #[non_exhaustive]
    NoHadamardMatrix {
        /// The order that was asked for.
        n: usize,
        /// The largest power of two that divides it.
        block: usize,
        /// The largest block that [`Hadamard::block_diagonal`] accepts at this width.
        ///
        /// [`Hadamard::block_diagonal`]: crate::hadamard::Hadamard::block_diagonal
        largest_block: usize,
    },

    /// The length of a Hadamard transform is out of range, or does not suit its base or its blocks.
    #[error("the Hadamard length n = {n} {reason}")]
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

    /// The window or the bank that was given to a mel spectrogram does not fit its sizes, or has a
    /// value that is not finite.
    #[error("{reason}")]
    #[non_exhaustive]
    MelWeights {
        /// Which it is and what is wrong with it, in words that may change.
        reason: String,
    },

    /// A [profile](crate::profile) cannot be read, or does not suit the device.
    #[error("{reason}")]
    #[non_exhaustive]
    Profile {
        /// Which profile it is and what is wrong with it, in words that may change.
        reason: String,
    },
}

/// What else serves the width `n`, whose largest block is `block`.
fn other_matrices(n: usize, block: usize) -> String {
    // A base's order is a multiple of 4, and holds every odd factor of the width.
    let has_room_for_a_base = n.is_multiple_of(4) && 4 * (n >> n.trailing_zeros()) <= MAX_ORDER;
    let blocks = format!("`Hadamard::block_diagonal` serves this width with blocks of {block}");
    match block {
        1 => "none of an odd order exists, so pad the width".to_owned(),
        _ if has_room_for_a_base => {
            format!("{blocks}, and `Hadamard::with_base` takes a matrix of your own")
        }
        _ => blocks,
    }
}
