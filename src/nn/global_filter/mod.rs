//! Learned spectral filters.

mod one_axis;
mod two_axes;

pub use one_axis::{GlobalFilter1d, GlobalFilter1dConfig};
pub use two_axes::{GlobalFilter2d, GlobalFilter2dConfig};
