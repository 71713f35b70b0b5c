//! Loads and stores: strides, padding, frames, casts, scaling and the packing of real data.

mod chirp;
mod memory;
mod packed;
mod products;
mod reals;
mod residues;
mod signal;
mod span;
mod spectrum;
mod strided;
mod types;

pub use chirp::ChirpLaunch;
pub use memory::{
    Memory, MemoryLaunch, Read, ReadExpand, Stored, StoredLaunch, Write, WriteExpand,
};
pub use packed::{EdgePacker, Packer, Unpacker};
pub use products::{Filtered, ProductWriter, Unpacked};
pub use reals::{Reals, RealsLaunch};
pub use residues::{Integers, IntegersLaunch, Words, WordsLaunch};
pub use signal::{Signal, SignalLaunch};
pub use span::{Span, SpanKind, SpanLaunch};
pub use spectrum::{GainLaunch, Spectrum, SpectrumLaunch};
pub use strided::{AxisLaunch, Strided, StridedLaunch};
pub use types::Types;
