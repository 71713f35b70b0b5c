//! Layers built on the transforms, in the style of [`burn::nn`].
//!
//! A layer's record holds its learned parameters and random signs, and no table that can be
//! rebuilt. The names and shapes of those fields are stable, so saved models keep loading.

mod butterfly_linear;
mod global_filter;
mod hadamard_rotation;
mod ntt_conv;

pub use butterfly_linear::{ButterflyInitializer, ButterflyLinear, ButterflyLinearConfig};
pub use global_filter::{GlobalFilter1d, GlobalFilter1dConfig};
pub use hadamard_rotation::{HadamardRotation, HadamardRotationConfig};
pub use ntt_conv::{NttConv1d, NttConv1dConfig};
