//! Twiddles and roots, computed on the host. A table of twiddles has about as many entries as one
//! tile has values, however long the transform is.

mod chirp;
mod field;
mod fourier;
mod modular;

pub use chirp::{chirp, chirp_response};
pub use field::{Arithmetic, Class, Field};
pub use fourier::{fourier_table, unit_root};
pub use modular::{CONSTANTS, Constant, Limbs, Roots, reverse_bits};
