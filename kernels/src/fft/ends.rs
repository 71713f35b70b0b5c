//! What a plan reads from and writes to.

use super::DeviceArray;
use crate::{
    Adjacent,
    run::{Sink, Source},
};

/// Where a plan finds values of type `V`: a [`DeviceArray`], or a [`Callback`](super::Callback) that
/// implements [`Load<V>`](super::Load). It is sealed.
pub trait Input<V> {
    #[doc(hidden)]
    type Source: Source;

    #[doc(hidden)]
    fn into_parts(self) -> (Option<DeviceArray>, Self::Source);
}

/// Where a plan leaves values of type `V`: a [`DeviceArray`], or a [`Callback`](super::Callback) that
/// implements [`Store<V>`](super::Store). It is sealed.
pub trait Output<V> {
    #[doc(hidden)]
    type Sink: Sink;

    #[doc(hidden)]
    fn into_parts(self) -> (Option<DeviceArray>, Self::Sink);
}

/// The values at one end of a plan.
#[derive(Clone, Copy)]
pub(super) struct End {
    pub rows: usize,
    pub len: usize,
    pub is_complex: bool,
    pub adjacent: Adjacent,
}
