//! The arithmetic of each kind of transform.

mod base;
mod complex;
mod fixed;
mod fourier;
pub mod halves;
mod limb_table;
pub mod logarithm;
mod matrices;
mod modular;
mod ntt;
mod residues;
pub mod roots;
mod short_dft;
mod wide;

use cubecl::prelude::*;

pub use complex::{Complex, ComplexExpand, Pair, constant, nothing};
pub use fixed::{Fixed, FixedLaunch};
pub use fourier::{Fourier, FourierLaunch, swapped};
pub use limb_table::{LimbTable, LimbTableLaunch};
pub use matrices::{BlockPair, Matrices, MatricesLaunch, Matrix, position, without_digit};
pub use modular::{Modulus, Multiplier, Word};
pub use ntt::{Ntt, NttLaunch};
pub use residues::{Residues, ResiduesLaunch};
pub use short_dft::dft;
pub use wide::Wide;

use crate::tile::Algebra;

/// An algebra of radix-2 stages on real numbers or words, which leaves each value where it was.
#[cube]
pub trait Stages<T: Numeric, N: Size>:
    Algebra<Value = Vector<T, N>> + LaunchArg + Send + Sync
{
    /// From a value of the caller's input to one that the rounds take.
    fn enter(&self, value: Vector<T, N>) -> Vector<T, N>;
}
