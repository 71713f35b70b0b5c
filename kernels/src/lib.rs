//! CubeCL kernels for butterfly transforms: the GPU path of `burn-butterfly`.
//!
//! One tile engine runs the Fourier, Walsh-Hadamard and number-theoretic transforms, with values
//! in registers and twiddles made on the host. Programs reach it through `burn-butterfly`.

mod algebra;
mod error;
mod io;
mod launch;
mod plan;
mod tables;
mod tile;

use error::Error;

/// What `burn-butterfly` calls. It is no part of this crate's API and changes without notice; the
/// plugin depends on this exact version.
#[doc(hidden)]
pub mod plugin {
    pub use crate::error::Error;
    pub use crate::launch::{
        Direction, FourierAxis, FourierKind, FourierTransform, NttOperation, NttTransform,
        cache_bytes, clear_cache, fourier, hadamard, ntt,
    };
}
