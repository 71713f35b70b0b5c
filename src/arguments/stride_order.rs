//! The order of a learned butterfly's stages.

/// The order in which [`butterfly`](crate::butterfly::butterfly) runs the stages of an axis of
/// length 2^m.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StrideOrder {
    /// Step t runs stage t: neighbours are paired first.
    #[default]
    Increasing,
    /// Step t runs stage m - 1 - t: neighbours are paired last.
    Decreasing,
}
