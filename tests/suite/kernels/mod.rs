//! The public API of `cubecl-butterfly`, called as another crate's CubeCL code would call it.
//!
//! These need a GPU, and fail on any other device: skip them there with `--skip kernels::`.

mod arrays;
mod callbacks;
mod case;
mod executor;
mod grid;
mod in_cube;
mod in_unit;

mod refusals;
mod scratch;

use burn::backend::DispatchDevice;
use burn_butterfly::ntt::Kind;
use burn_cubecl::cubecl::{ir::FloatKind, prelude::*, server::Handle};
use cubecl_butterfly::in_kernel::NttRoots;

use crate::support::modular::power;

const F32: ElemType = ElemType::Float(FloatKind::F32);

/// 119·2^23 + 1, and its smallest primitive root.
const FIELD: (u64, u64) = (998_244_353, 3);

fn client() -> Client {
    match crate::support::device().as_dispatch() {
        DispatchDevice::Cube(gpu) => gpu.client(),
        other => panic!("{other:?} is no GPU: set BUTTERFLY_DEVICE, or pass `--skip kernels::`"),
    }
}

/// What every buffer's offset must be a multiple of, on a device that takes no addresses.
fn binding_alignment() -> Option<usize> {
    let client = client();
    let binds = matches!(client.name(), "wgpu<wgsl>" | "wgpu<msl>");
    binds.then(|| client.properties().memory.alignment as usize)
}

fn upload<T: CubeElement>(values: &[T]) -> Handle {
    client().create_from_slice(T::as_bytes(values))
}

fn download<T: CubeElement>(buffer: &Handle) -> Vec<T> {
    T::from_bytes(&client().read_one(buffer.clone()).unwrap()).to_vec()
}

/// All of `buffer`, as a kernel's slice of `T`.
fn slice_of<T>(buffer: &Handle) -> BufferArg {
    let len = buffer.size_in_used() as usize / size_of::<T>();
    // SAFETY: the length comes from the buffer's own size.
    unsafe { BufferArg::from_raw_parts(buffer.clone(), len) }
}

/// The roots of the transform that `modular::transform` computes in `FIELD`.
fn roots(len: usize, kind: Kind) -> NttRoots {
    let (prime, generator) = FIELD;
    let of_order = |order: usize| power(generator, (prime - 1) / order as u64, prime);
    let roots = NttRoots::new(prime, of_order(len));
    match kind {
        Kind::Cyclic => roots,
        _ => roots.with_shift(of_order(2 * len)),
    }
}
