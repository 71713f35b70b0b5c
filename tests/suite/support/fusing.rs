//! Fusing calls that are too small to fuse by default.

use burn::tensor::Device;

/// The device that `BUTTERFLY_DEVICE` names. With `BUTTERFLY_FUSE_ALL` set, every call on it fuses.
pub fn device() -> Device {
    if std::env::var_os("BUTTERFLY_FUSE_ALL").is_some() {
        fuse_small_calls();
    }
    super::device::device()
}

/// Makes this thread's calls take the expressions beside them into their kernels, as large ones do.
pub fn fuse_small_calls() {
    fuse_from(0);
}

/// The same for calls of at least so many `elements`.
pub fn fuse_from(elements: usize) {
    #[cfg(feature = "_gpu")]
    burn_butterfly::__fuse_from(elements);
    #[cfg(not(feature = "_gpu"))]
    let _ = elements;
}
