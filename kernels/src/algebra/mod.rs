//! The arithmetic of each kind of transform.

mod complex;

mod fourier;
mod hadamard;
mod modular;
mod ntt;
mod short_dft;

pub use complex::{Complex, ComplexExpand, Pair, constant, nothing};
pub use fourier::{Fourier, FourierLaunch, swapped};
pub use hadamard::{Hadamard, HadamardLaunch};
pub use modular::{Modulus, ModulusLaunch, Multiplier, MultiplierLaunch};
pub use ntt::{Ntt, NttLaunch};
pub use short_dft::dft;
