//! One thin adapter for each of Burn's backends: its implementation of [`crate::ops::Execute`].

mod autodiff;
#[cfg(feature = "_gpu")]
mod cube;
#[cfg(feature = "flex")]
mod flex;
#[cfg(feature = "_gpu")]
mod fusion;
#[cfg(feature = "ndarray")]
mod ndarray;
