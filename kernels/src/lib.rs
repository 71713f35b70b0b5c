//! CubeCL kernels for butterfly transforms: the GPU path of `burn-butterfly`.
//!
//! One tile engine runs the Fourier, Walsh-Hadamard and number-theoretic transforms, with values
//! in registers and twiddles made on the host. Programs on Burn tensors use `burn-butterfly`. This
//! crate is for joining a transform to CubeCL code of your own, so that the data makes one trip to
//! memory:
//!
//! | Module | Who launches | Lengths |
//! |---|---|---|
//! | [`fft`] | The library, with your code as its loads and stores | Any |
//! | [`in_kernel`] | You: your kernel calls a transform on its registers | What one cube holds |

#[cfg(not(target_pointer_width = "64"))]
compile_error!("cubecl-butterfly needs a 64-bit target, because it counts elements in `usize`");

mod adjacent;
mod algebra;
mod error;
pub mod fft;
pub mod in_kernel;
mod io;
mod launch;
mod plan;
mod precision;
mod tables;
mod tile;

pub use adjacent::Adjacent;
pub use algebra::{Complex, ComplexExpand};
pub use error::Error;
pub use launch::Direction;
pub use precision::Precision;

/// What `burn-butterfly` calls. It is no part of this crate's API and changes without notice; the
/// plugin depends on this exact version.
///
/// Each function checks all of its operands, and returns an [`Error`] rather than leave a buffer.
#[doc(hidden)]
pub mod plugin {
    pub use crate::algebra::Rule;
    pub use crate::error::Error;
    pub use crate::launch::{
        Base, ConvolutionSpec, Diagonal, Direction, ElementOperation, ExactConvolution,
        FixedStages, FourierAxis, FourierKind, FourierTransform, Framing, LearnedStages, LowModes,
        ModeMatrices, NttOperation, NttTransform, analyse, cache_bytes, clear_cache, convolve,
        diagonal_gradient, exact_convolve, exact_product, exact_stages, filter,
        filter_response_gradient, fixed_stages, fourier, learned_gradients, learned_stages,
        low_modes, mix, modular_elementwise, ntt, synthesise, window_gradient,
    };
    pub use crate::launch::{convolve_directly, matmul};
    pub use crate::tables::Roots;
}
