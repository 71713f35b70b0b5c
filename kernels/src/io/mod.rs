//! Loads and stores: strides, padding, casts, scaling and the packing of real data.

mod bins;
mod plane;
mod reals;
mod residues;
mod signal;

pub use bins::{Bins, BinsReader, BinsWriter, GainLaunch, Spectrum, SpectrumLaunch};
pub use plane::{AxisLaunch, Parts, Plane, PlaneLaunch};
pub use reals::{RealWriter, RealWriterLaunch};
pub use residues::{ResidueReader, ResidueReaderLaunch, ResidueWriter, ResidueWriterLaunch, Words};
pub use signal::{Samples, Signal, SignalLaunch};
