//! Loads and stores: strides, padding, casts, scaling and the packing of real data.

mod chirp;
mod packed;
mod plane;
mod reals;
mod residues;
mod response;
mod signal;
mod spectrum;

pub use chirp::ChirpLaunch;
pub use packed::{EdgePacker, Packer, Unpacker};
pub use plane::{AxisLaunch, Parts, Plane, PlaneLaunch};
pub use reals::{RealWriter, RealWriterLaunch};
pub use residues::{ResidueReader, ResidueReaderLaunch, ResidueWriter, ResidueWriterLaunch, Words};
pub use response::{Response, ResponseLaunch};
pub use signal::{Samples, Signal, SignalLaunch};
pub use spectrum::{Folding, GainLaunch, Spectrum, SpectrumLaunch};
