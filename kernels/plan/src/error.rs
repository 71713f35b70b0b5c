//! Why there is no recipe.

use crate::Element;

/// Why a call is refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The operation is wrong in itself, or does not suit its inputs.
    #[error("{0}")]
    Invalid(String),

    /// The device has no such type.
    #[error("the device has no {0:?} elements")]
    Element(Element),

    /// No kernel serves this length.
    #[error("length {len} is not supported: {accepted}")]
    Length {
        /// The length that was asked for.
        len: usize,
        /// The lengths that are supported.
        accepted: &'static str,
    },

    /// The batch or an array is too large for one launch.
    #[error("the batch is too large: {0}")]
    TooLarge(&'static str),

    /// A profile's file is damaged, or does not suit the device.
    #[error("{0}")]
    Profile(String),

    /// The recipe failed [`Recipe::check`](crate::Recipe::check), which is a fault of the planner.
    #[error("the planner made an unsound launch: {0}")]
    Unsound(String),
}
