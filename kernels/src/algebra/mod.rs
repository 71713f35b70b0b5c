//! The arithmetic of each kind of transform.

mod complex;
mod dft;
mod fourier;
mod hadamard;
mod modular;
mod ntt;

pub use complex::{Complex, Pair, constant};
pub use fourier::{Fourier, FourierLaunch};
pub use hadamard::Hadamard;
pub use modular::{Modulus, ModulusLaunch, Multiplier, MultiplierLaunch};
pub use ntt::{Ntt, NttLaunch};
