//! Number-theoretic transforms: exact Fourier transforms and polynomial products modulo a prime.
//!
//! | For | Use |
//! |---|---|
//! | Any odd prime below 2^64 | [`NttConfig`], which is checked once and gives an [`Ntt`] |
//! | FIPS 203 and FIPS 204 | [`Ntt::ml_kem`] and [`Ntt::ml_dsa`] |
//! | One prime for each index along an axis | [`Rns`], and [`find_primes`] |
//! | Key switching and rescaling | [`Rns::dot_mod`], [`Rns::convert_digits`], [`Rns::mod_down`] and [`Rns::rescale`] |
//! | Rotations of slots | [`Rns::automorphism`] |
//! | Products modulo 2^32 or 2^64, as in TFHE | [`negacyclic_multiply`] |
//! | Low-degree extension | [`Ntt::extend`] |
//! | Convolution of integers, with no modulus | [`convolve`] |
//!
//! # Secrets
//!
//! Nothing here is constant-time, and no memory is wiped after use. Timing and memory may reveal
//! the values of a tensor, so do not pass secret keys where someone else can observe either.

mod arithmetic;
mod automorphism;
mod bases;
mod call;
mod config;
mod convolve;
mod primes;
mod rns;
mod tensor;
mod transform;

pub(crate) use self::call::{Call, Words};
pub use self::config::{Domain, Kind, NttConfig, Order, Root};
pub(crate) use self::convolve::convolve_bounded;
pub use self::convolve::{convolve, negacyclic_multiply};
pub use self::primes::find_primes;
pub use self::rns::Rns;
pub use self::transform::Ntt;

/// The prime 15·2^27 + 1, which serves cyclic transforms of up to 2^27 points.
pub const BABY_BEAR: u64 = 0x7800_0001;

/// The prime 127·2^24 + 1, which serves cyclic transforms of up to 2^24 points.
pub const KOALA_BEAR: u64 = 0x7f00_0001;

/// The prime 2^64 - 2^32 + 1, which serves every length. Its tensors must be U64.
pub const GOLDILOCKS: u64 = 0xffff_ffff_0000_0001;
