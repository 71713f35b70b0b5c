//! What a plan reads from and writes to.

use super::DeviceArray;
use crate::{
    Adjacent,
    launch::{Sink, Source},
};

/// Where a plan finds values of type `V`: a [`DeviceArray`], or a [`Callback`](super::Callback) that
/// implements [`Load<V>`](super::Load). It is sealed.
pub trait Input<V> {
    #[doc(hidden)]
    type Source: Source;

    #[doc(hidden)]
    fn array(&self) -> Option<&DeviceArray> {
        None
    }

    #[doc(hidden)]
    fn source(self, end: &End) -> Self::Source;
}

/// Where a plan leaves values of type `V`: a [`DeviceArray`], or a [`Callback`](super::Callback) that
/// implements [`Store<V>`](super::Store). It is sealed.
pub trait Output<V> {
    #[doc(hidden)]
    type Sink: Sink;

    #[doc(hidden)]
    fn array(&self) -> Option<&DeviceArray> {
        None
    }

    #[doc(hidden)]
    fn sink(self, end: &End) -> Self::Sink;
}

/// The values at one end of a plan. No other crate can name it, which seals the two traits.
#[derive(Clone, Copy)]
pub struct End {
    pub(super) rows: usize,
    pub(super) len: usize,
    pub(super) is_complex: bool,
    pub(super) adjacent: Adjacent,
    pub(super) batch_axes: usize,
    /// Whether an interleaved array may be accessed a complex number at a time.
    pub(super) takes_vectors: bool,
    /// Whether the other end is the same memory.
    pub(super) is_in_place: bool,
}
