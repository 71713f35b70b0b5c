//! Number-theoretic transforms: exact Fourier transforms and polynomial products modulo a prime.
//!
//! An [`NttConfig`] is checked once and gives an [`Ntt`], whose methods take integer tensors on
//! any device.

mod config;
pub(crate) mod field;
mod tensor;

pub use config::{Kind, Ntt, NttConfig, Order, Root};

/// The prime 15·2^27 + 1, which serves cyclic transforms of up to 2^27 points.
pub const BABY_BEAR: u64 = 0x7800_0001;

/// The prime 127·2^24 + 1, which serves cyclic transforms of up to 2^24 points.
pub const KOALA_BEAR: u64 = 0x7f00_0001;
