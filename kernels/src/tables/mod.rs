//! Twiddles and roots, computed on the host. A table has about as many entries as one tile has
//! values, however long the transform is.

mod fourier;
mod modular;

pub use fourier::{fourier_table, unit_root};
pub use modular::{Field, Roots, ntt_table, reverse_bits};
