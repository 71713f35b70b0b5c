//! The plans and tables that transforms keep between calls.
//!
//! Each GPU has a cache of at most 256 MiB, and the CPU devices share one of about 512 MiB. When
//! one is full, the least recently used entries make room. A transform whose tables alone would
//! overfill it builds them at every call; on a GPU, only lengths of many millions with a large
//! prime factor do that. The caches are safe to use and to clear from any thread.
//!
//! # Example
//!
//! ```
//! use burn::tensor::{Device, Tensor};
//! use burn_butterfly::{Norm, cache, fft};
//!
//! let device = Device::flex();
//! fft::rfft(Tensor::<1>::ones([400], &device), 0, None, Norm::Backward);
//! assert!(cache::bytes(&device) > 0);
//! cache::clear(&device);
//! assert_eq!(cache::bytes(&device), 0);
//! ```

use burn::backend::DispatchDevice;
use burn::tensor::Device;

use crate::{cpu, features};

/// The memory that the cache of `device` holds, in bytes.
///
/// A remote device's cache is its server's. For one of those this counts the CPU cache of this process.
///
/// # Panics
///
/// If this crate's feature for the device's backend is off.
pub fn bytes(device: &Device) -> u64 {
    match owner(device) {
        #[cfg(feature = "_gpu")]
        DispatchDevice::Cube(gpu) => cubecl_butterfly::plugin::cache_bytes(&gpu.client()),
        _ => cpu::cache::bytes(),
    }
}

/// Empties the cache that [`bytes`] counts. Compiled kernels belong to Burn, and stay.
///
/// # Panics
///
/// If this crate's feature for the device's backend is off.
pub fn clear(device: &Device) {
    match owner(device) {
        #[cfg(feature = "_gpu")]
        DispatchDevice::Cube(gpu) => cubecl_butterfly::plugin::clear_cache(&gpu.client()),
        _ => cpu::cache::clear(),
    }
}

fn owner(device: &Device) -> DispatchDevice {
    let device = device.clone().without_autodiff().as_dispatch().clone();
    features::require(&device);
    device
}
