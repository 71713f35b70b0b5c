//! The one description of each operation. The public functions build it, and every backend runs it.

mod base;
mod bases;
mod bilinear;
mod cosine;
mod distances;
mod envelope;
mod exact;
pub mod limits;
mod linear;
mod powers;
mod quantized;
mod residues;
mod splice;
mod stages;
mod sums;
mod validate;

pub use base::{Base, Factors, MAX_ORDER};
pub use bases::{BaseConversion, Division, MixedLimb, Mixing};
pub use bilinear::{BilinearMap, Convolution, Filter, Form, Frames, Operand, Rotation};
pub use cosine::{Cosine, CosineKind};
pub use distances::{Distances, Side};
pub use envelope::Envelope;
pub use exact::{ElementOp, ExactConvolution, ExactMap, ExactOp, Limb, NttMap, NttParameters};
pub use linear::{Direction, LinearMap, MapAxis, Transform};
pub use powers::{Bank, PowerMap};
pub use quantized::{Code, Minifloat, Quantization, QuantizedMap, ScaleType};
pub use residues::{Permutation, UnaryOp};
pub use splice::Splice;
pub use stages::StageMap;
pub use sums::{HadamardShape, Rule, SignMatrix, Zeta};

use crate::{Element, Error};

/// One call. A complex operand is two inputs or outputs, the real part first.
#[derive(Clone, Debug, PartialEq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Op {
    /// A fixed linear map of floats. A real-to-complex map along one axis also takes integers, at
    /// their value, and then gives F32.
    Linear(LinearMap),
    /// A map that is linear in each of two operands. If one is empty, the output is empty or zeros.
    Bilinear(BilinearMap),
    /// Learned stages, from the signal and the weights.
    Stages(StageMap),
    /// The gradients of the signal and of the weights, from those two and the output's gradient.
    StageGradients(StageMap),
    /// An exact map of integers.
    Exact(ExactMap),
    /// The powers of an STFT, from the signal and the window.
    Powers(PowerMap),
    /// The gradient of the signal, from those two and the output's gradient.
    PowerGradient(PowerMap),
    /// The terms of an STFT loss, from two spectrograms.
    Distances(Distances),
    /// The gradient of one of those, from both, the terms and their gradient.
    DistanceGradient(Distances, Side),
    /// The weights and the factors of an inverse STFT, from its window.
    Envelope(Envelope),
    /// An inverse STFT: the signal of a map of [`Frames`], divided by the [`Envelope`] of its window.
    /// It has no gradient.
    Istft(BilinearMap),
    /// The largest float along this axis, or a NaN if there is one. It has no gradient. Burn's own
    /// reductions are tuned at run time, which takes seconds for each new size.
    Largest(usize),
    /// The values that a quantised rotation stands for, as floats. Its gradient is the rotation's.
    Quantized(QuantizedMap),
    /// Parts of a sum of shifted inputs. Its gradient swaps the inputs and the outputs.
    Splice(Splice),
}

// A valid operation holds no NaN.
impl Eq for Op {}

macro_rules! from_maps {
    ($($variant:ident($map:ty)),*) => {
        $(impl From<&$map> for Op {
            fn from(map: &$map) -> Self {
                Self::$variant(map.clone())
            }
        })*
    };
}

from_maps!(
    Linear(LinearMap),
    Bilinear(BilinearMap),
    Stages(StageMap),
    Exact(ExactMap),
    Powers(PowerMap)
);

/// The type and the shape of an input.
#[derive(Clone, Copy, Debug)]
pub struct TensorType<'a> {
    /// The type of its numbers.
    pub element: Element,
    /// The length of each axis.
    pub shape: &'a [usize],
}

impl Op {
    /// Checks the operation, and the number, types and shapes of its inputs. Backends rely on all
    /// that this checks, and on nothing else.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`], with the cause.
    pub fn validate(&self, inputs: &[TensorType]) -> Result<(), Error> {
        validate::op(self, inputs)
    }

    /// The type that all outputs share, and the shape of each, for valid inputs.
    pub fn outputs(&self, inputs: &[TensorType]) -> (Element, Vec<Vec<usize>>) {
        let (first, last) = (inputs[0], inputs[inputs.len() - 1]);
        let shapes = match self {
            Self::Linear(map) => vec![map.output_shape(first.shape); map.output_parts()],
            Self::Bilinear(map) | Self::Istft(map) => {
                vec![map.shape(map.output).to_vec(); map.parts(map.output)]
            }
            Self::Stages(_)
            | Self::Quantized(_)
            | Self::PowerGradient(_)
            | Self::DistanceGradient(..) => {
                vec![first.shape.to_vec()]
            }
            Self::StageGradients(_) => vec![first.shape.to_vec(), inputs[1].shape.to_vec()],
            Self::Exact(map) => vec![map.output_shape(first.shape)],
            Self::Powers(map) => vec![map.output_shape(first.shape[0]).into()],
            Self::Envelope(map) => vec![first.shape.to_vec(), vec![1, map.samples]],
            Self::Largest(dim) => {
                let mut shape = first.shape.to_vec();
                shape[*dim] = 1;
                vec![shape]
            }
            Self::Splice(map) => map.output_shapes(first.shape),
            Self::Distances(_) => vec![vec![Distances::TERMS]],
        };
        match self {
            Self::Linear(_) if !first.element.is_float() => (Element::F32, shapes),
            _ => (last.element, shapes),
        }
    }
}

/// Bits that equal floats share. Adding zero makes a negative zero positive.
fn hashable(value: f64) -> u64 {
    (value + 0.0).to_bits()
}

/// The operands of a list whose length the operation fixes.
pub fn parts<T, const N: usize>(operands: Vec<T>) -> [T; N] {
    operands
        .try_into()
        .unwrap_or_else(|found: Vec<T>| unreachable!("{} parts where {N} belong", found.len()))
}
