//! The transforms on [`ndarray`] views, with no Burn tensor.
//!
//! This is the code that runs for tensors on a CPU device. The functions have the names and the
//! meanings of the tensor functions. Each takes a view with any strides, or a reference to an
//! array, and returns a new array in standard layout. A negative `dim` counts from the last axis.
//! A result has the shape of `x` unless its function says otherwise, and the limits on sizes are
//! [the crate's](crate#rules-for-every-operation).
//!
//! The set convolutions, `zeta::Modular`, the integer Hadamard transform, the MDCT, quantisation,
//! `staged_inverse` and `butterfly_transposed` take only tensors.
//!
//! Work is shared among the threads of the current `rayon` pool, and a result does not depend on
//! how many there are. Plans and tables are kept between calls, up to about 512 MiB in all.
//!
//! # Example
//!
//! ```
//! use burn_butterfly::{Norm, cpu};
//! use ndarray::array;
//!
//! let signals = array![[1.0f32, 2.0, 3.0, 4.0], [0.0, 1.0, 0.0, -1.0]];
//! let spectra = cpu::rfft(&signals, -1, None, Norm::Backward);
//! assert_eq!(spectra.dim(), (2, 3));
//! assert_eq!(cpu::irfft(&spectra, -1, None, Norm::Backward), signals);
//! ```

#[cfg(target_arch = "x86_64")]
mod avx512;
mod bilinear;
pub(crate) mod cache;
mod complex_stft;
mod convolution_nd;
mod cosine;
mod distances;
mod element;
mod exact;
mod fft;
mod filter;
mod fourier;
mod hadamard;
mod largest;
mod linear;
mod memory;
pub mod ntt;
mod powers;
mod quantized;
mod rows;
mod signal;
mod splice;
mod stages;
mod stft;
mod storage;
mod sums;
#[cfg(test)]
mod tests;
mod threads;
mod transpose;
mod zeta;

pub(crate) use bilinear::bilinear;
pub use complex_stft::{istft_complex, stft_complex};
pub use convolution_nd::{
    convolve_complex, convolve_nd, convolve_nd_complex, correlate_complex, correlate_nd,
    correlate_nd_complex,
};
pub use cosine::{dct, dctn, dst, dstn, idct, idctn, idst, idstn};
pub(crate) use distances::{distance_gradient, distances};
pub(crate) use element::Float;
pub use element::{Real, Word};
pub(crate) use exact::exact;
pub use fft::{
    fft, fft2, fftn, hfft, ifft, ifft2, ifftn, ihfft, irfft, irfft2, irfftn, rfft, rfft2, rfftn,
};
pub use filter::{convolve, correlate, filter};
pub use hadamard::{fwht, hadamard, ifwht, inverse_hadamard};
pub(crate) use largest::largest;
pub(crate) use linear::linear;
pub(crate) use powers::{power_gradient, powers};
pub(crate) use quantized::{codes, quantized};
pub use signal::{hilbert, resample};
pub(crate) use splice::splice;
pub use stages::{butterfly, staged};
pub(crate) use stages::{stage_gradients, stages};
pub(crate) use stft::{envelope, over_envelope};
pub use stft::{istft, stft};
pub use zeta::{Summand, subset_mobius, subset_zeta, superset_mobius, superset_zeta};

/// Runs `work` compiled for AVX2, if this processor has it. Only what is inlined into it gains, so
/// mark the closure and what it calls `#[inline(always)]`.
#[inline(always)]
fn vectorized(work: impl FnOnce()) {
    // Not `pulp::Arch`, whose choice changes with the features that other crates give `pulp`.
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = pulp::x86::V3::try_new() {
        return simd.vectorize(work);
    }
    work();
}

/// [`vectorized`], in AVX-512 if this processor has it.
#[inline(always)]
fn vectorized_wide(work: impl FnOnce()) {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = avx512::Avx512::try_new() {
        return simd.vectorize(work);
    }
    vectorized(work);
}

/// The output of a map, with the rank that its caller knows.
fn with_rank<T, D: ndarray::Dimension>(output: ndarray::ArrayD<T>) -> ndarray::Array<T, D> {
    output.into_dimensionality().expect("a map keeps the rank")
}
