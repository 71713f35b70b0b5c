//! The kernels, and the host code that checks, plans and launches them. All unsafe code is here.

mod cache;
mod fourier;

mod grid;
mod hadamard;
mod ntt;

mod rows;
mod view;

pub use cache::{cache_bytes, clear_cache};
pub use fourier::{Direction, FourierAxis, FourierKind, FourierTransform, fourier};
pub use hadamard::hadamard;
pub use ntt::{NttOperation, NttTransform, ntt};

use cubecl::{ir::FloatKind, prelude::*};

use crate::Error;

/// Positions along an axis are 32-bit numbers, and kernels pad them to twice the length and double that.
const MAX_LEN: usize = 1 << 28;

/// The type that arithmetic, shared memory and scratch use for floats stored as `storage`.
fn compute_type(client: &Client, storage: ElemType) -> Result<ElemType, Error> {
    match storage {
        _ if !client.properties().supports_type(storage) => Err(Error::ElementType(storage)),
        ElemType::Float(FloatKind::F64) => Ok(storage),
        ElemType::Float(FloatKind::F32 | FloatKind::Flex32 | FloatKind::F16 | FloatKind::BF16) => {
            Ok(FloatKind::F32.into())
        }
        _ => Err(Error::ElementType(storage)),
    }
}

fn check_power_of_two(len: usize) -> Result<(), Error> {
    match len.is_power_of_two() && len <= MAX_LEN {
        true => Ok(()),
        false => Err(Error::Length {
            len,
            accepted: "it must be a power of two, at most 2^28",
        }),
    }
}
