//! Whole recipes, checked with no device.

mod calls;
mod checks;
mod choices;
pub mod profiles;
mod sweeps;
