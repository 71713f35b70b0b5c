//! Why a launch is refused.

use cubecl::prelude::ElemType;

/// Why a transform cannot run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The arrays do not suit the transform or each other.
    #[error("the arrays do not suit the transform: {0}")]
    Arrays(String),

    /// An array's shape and strides reach past the end of its buffer.
    #[error("an array's shape and strides span {needed} bytes, but its buffer holds {available}")]
    ShortBuffer {
        /// The bytes that the shape and strides span.
        needed: u128,
        /// The bytes in the buffer.
        available: u64,
    },

    /// A buffer starts part of the way through an element, or where the device cannot bind it.
    #[error("a buffer starts at byte {offset}; it must start at a multiple of {alignment}")]
    Misaligned {
        /// The handle's offset, in bytes.
        offset: u64,
        /// What the offset must be a multiple of.
        alignment: usize,
    },

    /// The transform or the device does not take this element type.
    #[error("this transform does not take {0} elements on this device")]
    ElementType(ElemType),

    /// No kernel serves this length.
    #[error("length {len} is not supported: {accepted}")]
    Length {
        /// The length asked for.
        len: usize,
        /// The lengths that are supported.
        accepted: &'static str,
    },

    /// One cube of this device cannot transform these rows.
    #[error(
        "one cube cannot transform {rows} rows of {len}: there must be at least one, they must fit \
         its registers and shared memory, and no prime factor of the length may exceed 31 (13 in f64)"
    )]
    Cube {
        /// The length of a row.
        len: usize,
        /// The rows in a cube.
        rows: usize,
    },

    /// A number-theoretic transform's root does not have the transform's length as its order.
    #[error("root {root} does not have order {len} modulo {modulus}")]
    Root {
        /// The root given.
        root: u64,
        /// The transform's length.
        len: usize,
        /// The prime.
        modulus: u64,
    },

    /// A number-theoretic transform's shift has no inverse.
    #[error("shift {shift} is zero modulo {modulus}; it must not be")]
    Shift {
        /// The shift given.
        shift: u64,
        /// The prime.
        modulus: u64,
    },

    /// The modulus is outside what the kernels' arithmetic holds.
    #[error("modulus {0} is not supported: it must be an odd prime below 2^31")]
    Modulus(u64),

    /// The batch or an array is too large for one launch.
    #[error("the batch is too large: {0}")]
    TooLarge(&'static str),

    /// The kernels do not run on this device.
    #[error("the device is not supported: {0}")]
    Device(String),

    /// The profile that `BUTTERFLY_PROFILE` names cannot be read, or does not suit the device.
    #[error("{0}")]
    Profile(String),

    /// The device did not take a plan's tables, usually for lack of memory. Planning again may succeed.
    #[error("the device did not take the plan's tables: {0}")]
    Upload(String),
}

impl From<butterfly_plan::Error> for Error {
    fn from(error: butterfly_plan::Error) -> Self {
        use butterfly_plan::Error::*;
        match error {
            Invalid(cause) => Self::Arrays(cause),
            Element(element) => Self::ElementType(crate::run::storage(element)),
            Length { len, accepted } => Self::Length { len, accepted },
            TooLarge(limit) => Self::TooLarge(limit),
            Profile(cause) => Self::Profile(cause),
            Unsound(_) => Self::Device(error.to_string()),
        }
    }
}
