//! What a plan reads from and writes to.

use cubecl::prelude::LaunchArg;

use super::{Callback, DeviceArray};
use crate::{
    Adjacent,
    run::{Sink, Source},
};

/// No other crate can name this.
pub trait Sealed {}

impl Sealed for DeviceArray {}
impl<C: LaunchArg> Sealed for Callback<C> {}

/// Where a plan finds values of type `V`: a [`DeviceArray`], or a [`Callback`] that
/// implements [`Load<V>`](super::Load). It is sealed.
pub trait Input<V>: Sealed {
    #[doc(hidden)]
    type Source: Source;

    #[doc(hidden)]
    fn into_parts(self) -> (Option<DeviceArray>, Self::Source);
}

/// Where a plan leaves values of type `V`: a [`DeviceArray`], or a [`Callback`] that
/// implements [`Store<V>`](super::Store). It is sealed.
pub trait Output<V>: Sealed {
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
