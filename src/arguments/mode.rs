//! The part of a convolution that a call returns.

/// Which values of a convolution or a correlation to return, for a signal of length N and a kernel
/// of length K.
///
/// `Full`, `Same` and `Valid` are those of `scipy.signal`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// All N + K - 1 values at which the two overlap.
    Full,
    /// The middle N values of `Full`, from index (K - 1)/2.
    Same,
    /// The |N - K| + 1 values at which the shorter lies wholly inside the longer.
    Valid,
    /// The first N values of `Full`, so that none has a later sample as a term.
    ///
    /// In floats that is causal only up to rounding. A transform's error is relative to the whole
    /// row, so a later sample changes the last bits of earlier values, by more the larger it is, and
    /// a NaN may reach them. A [direct sum](crate::filter) of a short kernel is exactly causal, as
    /// is a convolution of integers.
    Causal,
    /// N values, with the signal's index taken modulo N. K must be at most N.
    Circular,
}
