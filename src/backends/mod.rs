//! One thin adapter for each of Burn's backends: its implementation of [`crate::ops::Execute`].

mod autodiff;
#[cfg(feature = "_gpu")]
mod cube;
#[cfg(any(feature = "_gpu", feature = "remote"))]
pub(crate) mod custom;
#[cfg(feature = "flex")]
mod flex;
#[cfg(any(feature = "_gpu", feature = "remote"))]
mod fusion;
#[cfg(feature = "ndarray")]
mod ndarray;
#[cfg(feature = "remote")]
mod router;
