//! Transforms that your own kernel calls, on values in its registers.
//!
//! | The values of a row lie in | Fourier | Walsh-Hadamard | Number-theoretic |
//! |---|---|---|---|
//! | One unit | [`fft()`], [`ifft()`] | [`fwht()`] | [`UnitTransform`] of [`Ntt`] |
//! | One cube | [`CubeTransform`] of [`Fft`] | of [`Fwht`] | of [`Ntt`] |
//!
//! For a cube, a [`CubeConfig`] makes a [`CubePlan`]. The plan tells the host what cube shape and
//! shared memory to allow for, and becomes the kernel's [`CubeTransform`] argument, which tells each
//! unit the [`Place`]s of its values.
//!
//! Values are a `Sequence`, which stays in registers: index it in `#[unroll]` loops.
//!
//! # Example
//!
//! The power spectrum of each row of a real matrix.
//!
//! ```no_run
//! use cubecl::{prelude::*, server::Handle};
//! use cubecl_butterfly::in_kernel::{CubeConfig, CubeTransform, Fft};
//! use cubecl_butterfly::{Complex, Error};
//!
//! #[cube(launch)]
//! fn power(fft: &CubeTransform<Fft<f32>>, rows: &mut [f32], len: u32) {
//!     let start = CUBE_POS_X * len;
//!     let places = fft.signal_places();
//!     let mut signal = Sequence::new();
//!     #[unroll]
//!     for slot in 0..places.len() {
//!         let sample = rows[(start + places[slot].index) as usize];
//!         signal.push(Complex::<f32>::new(sample, 0.0));
//!     }
//!
//!     let mut workspace = fft.workspace();
//!     let spectrum = fft.forward(signal, &mut workspace);
//!
//!     let places = fft.spectrum_places();
//!     #[unroll]
//!     for slot in 0..places.len() {
//!         let (place, bin) = (places[slot], spectrum[slot]);
//!         if place.is_held {
//!             rows[(start + place.index) as usize] = bin.re * bin.re + bin.im * bin.im;
//!         }
//!     }
//! }
//!
//! fn powers(client: &Client, matrix: &[f32], len: usize) -> Result<Handle, Error> {
//!     let plan = CubeConfig::new(len).with_rows(1).fft::<f32>(client)?;
//!     let rows = client.create_from_slice(f32::as_bytes(matrix));
//!     // SAFETY: the buffer holds as many numbers as the matrix.
//!     let buffer = unsafe { BufferArg::from_raw_parts(rows.clone(), matrix.len()) };
//!     let cubes = CubeCount::new_1d((matrix.len() / len) as u32);
//!     power::launch(client, cubes, plan.cube_dim(), plan.arg(), buffer, len as u32);
//!     Ok(rows)
//! }
//! # fn main() {}
//! ```

mod cube;
mod kinds;
mod plan;
mod roots;
mod unit;
mod units;

pub use cube::{CubeTransform, Place, Workspace};
pub use kinds::{Fft, Fwht, Kind, Ntt};
pub use plan::{CubeConfig, CubePlan, UnitPlan};
pub use roots::NttRoots;
pub use unit::{UnitTransform, fft, fwht, ifft};
