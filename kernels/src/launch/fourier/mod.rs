//! Fourier transforms, complex and real, along any axes.

mod convolve;
mod ends;
mod filter;
mod frames;
mod hop;
mod kernel;
mod modes;
mod pass;
mod products;
mod schedule;
mod stage;
mod transform;

use cubecl::{prelude::*, std::tensor::TensorHandle};

pub use self::{
    convolve::{ConvolutionSpec, convolve},
    filter::{filter, filter_response_gradient},
    frames::{Framing, analyse, synthesise, window_gradient},
    modes::{LowModes, low_modes},
    stage::Stage,
    transform::Transform,
};
use super::{check_arrays, check_len, check_samples, compute_type, rows::Rows};
use crate::Error;

/// The sign of the exponent in a Fourier transform.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Direction {
    /// exp(-2πi·jk/n).
    Forward,
    /// exp(+2πi·jk/n).
    Inverse,
}

/// Which side of a transform is real. The real transforms keep bins k ≤ n/2 of their last axis,
/// and multiply those with 0 < k < n/2 by `interior_weight`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FourierKind {
    /// Two parts in, two out.
    Complex,
    /// One part in, two out.
    RealToComplex {
        /// The factor on interior bins.
        interior_weight: f64,
    },
    /// The real part of the sum over the kept bins, so a weight of 2 inverts `RealToComplex`.
    ComplexToReal {
        /// The factor on interior bins.
        interior_weight: f64,
    },
}

/// One transformed axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FourierAxis {
    /// Which axis of the arrays it is.
    pub dim: usize,
    /// The transform's length. The input is cut or padded to it, and so is the output,
    /// whose padding is left as it was.
    pub len: usize,
}

/// A Fourier transform along some axes.
#[derive(Clone, Debug, PartialEq)]
pub struct FourierTransform {
    /// Which side is real.
    pub kind: FourierKind,
    /// The sign of the exponent.
    pub direction: Direction,
    /// The transformed axes.
    pub axes: Vec<FourierAxis>,
    /// The factor on every result.
    pub scale: f64,
}

impl FourierKind {
    /// How many values a transform of length `len` reads and writes along the axis that it halves.
    pub(crate) fn lens(self, len: usize) -> (usize, usize) {
        match self {
            Self::Complex => (len, len),
            Self::RealToComplex { .. } => (len, len / 2 + 1),
            Self::ComplexToReal { .. } => (len / 2 + 1, len),
        }
    }

    /// How many arrays it reads and writes.
    pub(crate) fn parts(self) -> (usize, usize) {
        match self {
            Self::Complex => (2, 2),
            Self::RealToComplex { .. } => (1, 2),
            Self::ComplexToReal { .. } => (2, 1),
        }
    }
}

/// Writes the transform of `input` to `output`. Each is a real array, or two for complex data.
pub fn fourier(
    client: &Client,
    transform: &FourierTransform,
    input: &[TensorHandle],
    output: &[TensorHandle],
) -> Result<(), Error> {
    check_arrays(client, input.iter().chain(output))?;
    let (kind, parts) = (transform.kind, transform.kind.parts());
    if (input.len(), output.len()) != parts || transform.axes.is_empty() {
        return Err(Error::Arrays(format!(
            "{kind:?} needs an axis, and takes and gives {parts:?} parts"
        )));
    }
    transform
        .axes
        .iter()
        .try_for_each(|axis| check_len(axis.len))?;
    let dims: Vec<usize> = transform.axes.iter().map(|axis| axis.dim).collect();
    let compute = compute_type(client, output[0].dtype)?;
    check_samples(client, input[0].dtype)?;
    if Rows::new(input, output, &dims)?.count() == 0 {
        return Ok(());
    }

    let (mut input, mut output) = (input.to_vec(), output.to_vec());
    for (index, axis) in transform.axes.iter().enumerate() {
        let is_halved = index + 1 == transform.axes.len();
        let (reads, writes) = if is_halved {
            kind
        } else {
            FourierKind::Complex
        }
        .lens(axis.len);
        cut(&mut input, axis.dim, reads);
        cut(&mut output, axis.dim, writes);
    }

    // The halved axis stays with the real data. The others go from the nearest in memory outwards.
    let mut axes = transform.axes.clone();
    let halved = (kind != FourierKind::Complex).then(|| axes.pop()).flatten();
    axes.sort_by_key(|axis| output[0].strides()[axis.dim]);
    axes.splice(..0, halved);
    let whole = Stage::new(
        (kind, transform.direction),
        &axes,
        transform.scale,
        [input[0].dtype, compute],
    );
    schedule::run(client, whole, input, &output)
}

/// Shortens `dim` to at most `len`.
fn cut(arrays: &mut [TensorHandle], dim: usize, len: usize) {
    for array in arrays {
        array.metadata.shape[dim] = len.min(array.shape()[dim]);
    }
}
