//! The kernels, and the host code that checks, plans and launches them. All unsafe code is here.

mod bounds;
mod cache;
mod convolution;
mod device;
mod direct;
mod flat;
mod fourier;
mod grid;
mod integers;
mod matmul;
mod memory;
mod mix;
mod ntt;
mod overlap;
mod prepared;
mod rows;
mod stages;
mod step;
mod sum;
mod view;

use bounds::{check_arrays, new_array};
pub use bounds::{check_binding, check_buffer};
pub use cache::{cache_bytes, clear_cache, prepare};
pub use device::check_device;
pub use direct::convolve_directly;
pub use fourier::{
    ConvolutionSpec, Direction, FourierAxis, FourierKind, FourierTransform, Framing, LowModes,
    Stage, Transform, analyse, convolve, filter, filter_response_gradient, fourier, low_modes,
    synthesise, window_gradient,
};
pub use grid::{Grid, check_rows};
use integers::IntegerType;
pub use matmul::matmul;
pub use memory::{Memory, Sink, Source};
pub use mix::{ModeMatrices, mix};
pub use ntt::{
    ElementOperation, ExactConvolution, NttOperation, NttTransform, exact_convolve, limb_table_arg,
    modular_elementwise, ntt,
};
pub use prepared::{Prepared, Tables};
pub use rows::Rows;
pub use stages::{
    Base, Diagonal, FixedStages, LearnedStages, diagonal_gradient, exact_product, exact_stages,
    fixed_stages, learned_gradients, learned_stages,
};
pub use view::{View, ViewAxis, table_arg};

use cubecl::{ir::FloatKind, prelude::*};

use crate::Error;

/// Positions along an axis are 32-bit numbers, and kernels pad them to twice the length and double that.
const MAX_LEN: usize = 1 << 28;

/// The type that arithmetic, shared memory and scratch use for floats stored as `storage`.
pub fn compute_type(client: &Client, storage: ElemType) -> Result<ElemType, Error> {
    match storage {
        _ if !client.properties().supports_type(storage) => Err(Error::ElementType(storage)),
        ElemType::Float(FloatKind::F64) => Ok(storage),
        ElemType::Float(FloatKind::F32 | FloatKind::Flex32 | FloatKind::F16 | FloatKind::BF16) => {
            Ok(FloatKind::F32.into())
        }
        _ => Err(Error::ElementType(storage)),
    }
}

/// Checks that a transform can read `storage`: a float, or an integer that it converts.
pub fn check_samples(client: &Client, storage: ElemType) -> Result<(), Error> {
    match storage {
        ElemType::Int(_) | ElemType::UInt(_) if client.properties().supports_type(storage) => {
            Ok(())
        }
        _ => compute_type(client, storage).map(drop),
    }
}

/// The size that a plan assumes for `storage`: that of a float which `compute` serves.
fn element_bytes(storage: ElemType, compute: ElemType) -> usize {
    storage.size().clamp(compute.size() / 2, compute.size())
}

pub fn check_len(len: usize) -> Result<(), Error> {
    match (1..=MAX_LEN).contains(&len) {
        true => Ok(()),
        false => Err(Error::Length {
            len,
            accepted: "it must be from 1 to 2^28",
        }),
    }
}

pub fn check_power_of_two(len: usize) -> Result<(), Error> {
    match len.is_power_of_two() && len <= MAX_LEN {
        true => Ok(()),
        false => Err(Error::Length {
            len,
            accepted: "it must be a power of two, at most 2^28",
        }),
    }
}
