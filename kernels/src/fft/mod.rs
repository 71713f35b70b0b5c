//! Planned Fourier transforms of any length, between arrays or callbacks.
//!
//! An [`FftConfig`] makes an [`FftPlan`], which [launches](FftPlan::launch) from an [`Input`] to an
//! [`Output`]. Either is a [`DeviceArray`] in memory, or a [`Callback`]: your own [`Load`] or [`Store`],
//! which is compiled into the transform's first or last pass.
//!
//! # Example
//!
//! Spectra of 16-bit samples, scaled as they are read.
//!
//! ```no_run
//! use cubecl::{ir::FloatKind, prelude::*, server::Handle};
//! use cubecl_butterfly::Error;
//! use cubecl_butterfly::fft::{DeviceArray, Callback, FftConfig, Load, LoadExpand};
//!
//! #[derive(CubeType, CubeLaunch)]
//! struct Pcm {
//!     samples: Box<[i16]>,
//!     pitch: usize,
//! }
//!
//! #[cube]
//! impl Load<f32> for Pcm {
//!     fn load(&self, row: u32, index: u32) -> f32 {
//!         f32::cast_from(self.samples[row as usize * self.pitch + index as usize]) / 32768.0
//!     }
//! }
//!
//! fn spectra(client: &Client, samples: &[i16], len: usize) -> Result<Handle, Error> {
//!     let rows = samples.len() / len;
//!     let plan = FftConfig::new(len, rows).real_to_complex::<f32>(client)?;
//!     let uploaded = client.create_from_slice(i16::as_bytes(samples));
//!     // SAFETY: the buffer holds `rows` rows of `len` samples, and the callback reads no others.
//!     let input = unsafe {
//!         let buffer = BufferArg::from_raw_parts(uploaded, samples.len());
//!         Callback::<Pcm>::new(PcmLaunch::new(buffer, len))
//!     };
//!     let bins = client.empty(rows * (len / 2 + 1) * 2 * size_of::<f32>());
//!     plan.launch(input, DeviceArray::interleaved(&bins, FloatKind::F32.into()), None)?;
//!     Ok(bins)
//! }
//! # fn main() {}
//! ```

mod array;
mod callback;
mod ends;
mod overlap;
mod plan;

pub use array::DeviceArray;
pub use callback::{Callback, Load, LoadExpand, Store, StoreExpand};
pub use ends::{Input, Output};
pub use plan::{FftConfig, FftPlan};
