//! The plans and tables that transforms keep between calls.
//!
//! Each GPU has a cache of 256 MiB, and the CPU devices share one of about 512 MiB, unless you
//! [set another budget](set_budget). When one is full, the least recently used entries make room. A
//! transform whose tables alone would overfill it builds them at every call. The caches are safe to
//! use and to clear from any thread.
//!
//! On a GPU, a small Fourier transform needs no table. A large one with a large prime factor computes
//! its chirp on the device, which costs about one more transform of one row, and a wait for the device.
//!
//! The roots of an NTT are computed once for each prime, while the transform keeps its arithmetic and
//! its passes. An [`Rns`](crate::ntt::Rns) whose primes form at most three runs of a cached table reads
//! that table. Any other copies the known primes on the device, and waits for that once.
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

#[cfg(feature = "_gpu")]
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
    match features::served(device) {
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
    match features::served(device) {
        #[cfg(feature = "_gpu")]
        DispatchDevice::Cube(gpu) => cubecl_butterfly::plugin::clear_cache(&gpu.client()),
        _ => cpu::cache::clear(),
    }
}

/// The most memory that the cache of `device` may hold, in bytes.
///
/// # Panics
///
/// If this crate's feature for the device's backend is off.
pub fn budget(device: &Device) -> u64 {
    match features::served(device) {
        #[cfg(feature = "_gpu")]
        DispatchDevice::Cube(gpu) => cubecl_butterfly::plugin::cache_budget(&gpu.client()),
        _ => cpu::cache::budget(),
    }
}

/// Sets the [`budget`] of the cache that [`bytes`] counts, and drops entries until it fits.
///
/// Capturing a CUDA graph needs room for the tables of all of its calls.
///
/// # Panics
///
/// If this crate's feature for the device's backend is off.
///
/// # Example
///
/// ```
/// use burn::tensor::Device;
/// use burn_butterfly::cache;
///
/// let device = Device::flex();
/// cache::set_budget(&device, 64 << 20);
/// assert!(cache::bytes(&device) <= cache::budget(&device));
/// ```
pub fn set_budget(device: &Device, bytes: u64) {
    match features::served(device) {
        #[cfg(feature = "_gpu")]
        DispatchDevice::Cube(gpu) => {
            cubecl_butterfly::plugin::set_cache_budget(&gpu.client(), bytes)
        }
        _ => cpu::cache::set_budget(bytes),
    }
}
