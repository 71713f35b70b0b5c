//! Loads and stores: strides, padding, frames, casts, scaling and the packing of real data.

mod chirp;
mod memory;
mod packed;
mod plane;
mod products;
mod reals;
mod residues;
mod signal;
mod span;
mod spectrum;
mod types;

pub use chirp::ChirpLaunch;
pub use memory::{
    Gated, GatedLaunch, Parts, Read, ReadExpand, Stored, StoredLaunch, Sums, SumsLaunch, Weighted,
    WeightedLaunch, Write, WriteExpand,
};
pub use packed::{EdgePacker, Packer, Unpacker};
pub use plane::{AxisLaunch, Plane, PlaneLaunch};
pub use products::{Filtered, ProductWriter, Unpacked};
pub use reals::{Reals, RealsLaunch};
pub use residues::{Integers, IntegersLaunch, Words, WordsLaunch};
pub use signal::{Samples, Signal, SignalLaunch};
pub use span::{Ends, Span, SpanKind, SpanLaunch};
pub use spectrum::{Folding, GainLaunch, Spectrum, SpectrumLaunch};
pub use types::Types;
