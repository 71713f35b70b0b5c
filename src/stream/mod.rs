//! Transforms of a signal that arrives in chunks.
//!
//! | Stream | Its results, joined, are those of |
//! |---|---|
//! | [`Stft`] | [`stft::stft`](crate::stft::stft) |
//! | [`Istft`] | [`stft::istft`](crate::stft::istft) |
//! | [`Convolution`] | [`filter::convolve`](crate::filter::convolve) |
//! | [`nn::LongConvStream`](crate::nn::LongConvStream) | [`nn::LongConv`](crate::nn::LongConv) |
//!
//! A stream is a value that holds all of its state. `push` takes a chunk of any length, even 0, and
//! returns the results that it completes. `finish` returns the rest. The first chunk fixes the lengths
//! of the other axes. A clone copies no tensor, and goes its own way from there.
//!
//! The state is F32 for half precision, so a result is rounded once. Gradients pass through the state
//! to earlier chunks, so a stream of tracked tensors serves one backward pass, and its graph grows
//! until then. Otherwise neither the state nor the cost of a chunk grows with the stream.
//!
//! # Example
//!
//! ```
//! use burn::tensor::{Device, Tensor};
//! use burn_butterfly::stft::StftConfig;
//! use burn_butterfly::stream::{Istft, Stft};
//!
//! let (device, config) = (Device::flex(), StftConfig::new(64, 16));
//! let window = Tensor::<1>::ones([64], &device);
//! let mut analysis = Stft::new(window.clone(), &config);
//! let mut synthesis = Istft::new(window, &config);
//!
//! let mut pieces = Vec::new();
//! for _ in 0..10 {
//!     let spectra = analysis.push(Tensor::ones([1, 25], &device));
//!     pieces.push(synthesis.push(spectra * 0.5));
//! }
//! pieces.push(synthesis.push(analysis.finish() * 0.5));
//! pieces.push(synthesis.finish(Some(250)));
//! assert!((Tensor::cat(pieces, 1) - 0.5).abs().max().into_scalar::<f32>() < 1e-6);
//! ```

mod block;
mod chunk;
mod convolution;
mod history;
mod istft;
mod partitions;
mod stft;

pub(crate) use self::chunk::MAX_CHUNK;
pub use self::convolution::Convolution;
pub use self::istft::Istft;
pub use self::stft::Stft;
