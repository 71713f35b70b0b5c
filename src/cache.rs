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

use burn::tensor::Device;

use crate::cpu;

/// The memory that the cache of `device` holds, in bytes.
pub fn bytes(device: &Device) -> u64 {
    match device.clone().without_autodiff().as_dispatch() {
        #[cfg(feature = "_gpu")]
        burn::backend::DispatchDevice::Cube(gpu) => {
            cubecl_butterfly::plugin::cache_bytes(&gpu.client())
        }
        _ => cpu::cache::bytes(),
    }
}

/// Empties the cache of `device`. Compiled kernels belong to Burn, and stay.
pub fn clear(device: &Device) {
    match device.clone().without_autodiff().as_dispatch() {
        #[cfg(feature = "_gpu")]
        burn::backend::DispatchDevice::Cube(gpu) => {
            cubecl_butterfly::plugin::clear_cache(&gpu.client())
        }
        _ => cpu::cache::clear(),
    }
}
