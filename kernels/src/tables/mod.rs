//! Twiddles and roots, computed on the host. A table of twiddles has about as many entries as one
//! tile has values, however long the transform is.

mod chirp;
mod fourier;
mod modular;

pub use chirp::{chirp, chirp_response};
pub use fourier::{fourier_table, unit_root};
pub use modular::{Field, Roots, ntt_table, reverse_bits};
