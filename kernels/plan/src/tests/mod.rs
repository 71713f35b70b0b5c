//! Whole recipes, checked with no device.

mod calls;
mod checks;
mod choices;
mod few_kernels;
pub mod profiles;
mod roots;
mod sweeps;
