//! Number-theoretic transforms, and the arithmetic on residues that goes with them.

mod convolution;
mod elementwise;
mod kernel;
mod transform;
mod words;

pub use convolution::{ExactConvolution, exact_convolve};
pub use elementwise::{ElementOperation, modular_elementwise};
pub use transform::{NttOperation, NttTransform, ntt};
pub use words::limb_table_arg;
