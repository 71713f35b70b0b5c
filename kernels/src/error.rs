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

    /// The modulus is outside what the kernels' arithmetic holds.
    #[error("modulus {0} is not supported: it must be an odd prime below 2^31")]
    Modulus(u64),

    /// The batch is too large for one launch.
    #[error("the batch is too large: {0}")]
    TooLarge(&'static str),
}
