//! One thin adapter for each of Burn's backends: its implementation of [`crate::ops::Execute`].
//!
//! That of remote devices is in `remote`, with the protocol that it speaks.

mod autodiff;
#[cfg(any(feature = "flex", feature = "ndarray"))]
mod cpu;
#[cfg(feature = "_gpu")]
mod cube;
#[cfg(any(feature = "_gpu", feature = "remote"))]
pub(crate) mod custom;
#[cfg(feature = "_gpu")]
pub(crate) mod fuser;
#[cfg(any(feature = "_gpu", feature = "remote"))]
mod fusion;
#[cfg(feature = "_gpu")]
mod fusion_guard;
#[cfg(feature = "_gpu")]
mod registry;
