//! An operation together with the element-wise arithmetic around it.

use std::sync::Arc;

use crate::expression::Expression;
use crate::op::{Form, Frames, LinearMap, Operand};
use crate::{Dims, Element, Layout, Op};

/// An operation whose inputs are computed as it loads them, and whose outputs pass through more
/// arithmetic as it stores them.
///
/// The formulas' buffers and scalars are given at each run, as two lists: those of the loads, then the trip's,
/// then the store's.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Fused {
    /// The operation.
    pub op: Op,
    /// One for each of its [operands](Op::operands), with a result for each part.
    pub loads: Vec<Load>,
    /// What follows a linear map, if the spectrum is to stay in registers.
    pub trip: Option<Trip>,
    /// From the parts of the last transform's result, to the numbers of the outputs.
    pub store: Formula,
    /// Each takes the store's next results.
    pub outputs: Vec<Output>,
}

// A valid operation holds no NaN.
impl Eq for Fused {}

/// An operand that is computed.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Load {
    /// The type that it would have in memory.
    pub element: Element,
    /// Its shape.
    pub shape: Dims,
    /// Its parts.
    pub formula: Formula,
}

/// An element-wise step on a spectrum, and the way back from it.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Trip {
    /// From the parts of a bin to those that take their place.
    pub step: Formula,
    /// The inverse transform.
    pub inverse: LinearMap,
}

/// An expression, and what it reads.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Formula {
    /// The arithmetic.
    pub expression: Arc<Expression>,
    /// Its arrays, each in the shape of the operand or result that the formula belongs to.
    pub arrays: Vec<Source>,
    /// The number of its scalars.
    pub scalars: usize,
}

/// An array in a buffer of the caller's.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Source {
    /// The offset of its first element.
    pub start: usize,
    /// How it lies from there on.
    pub layout: Layout,
    /// Whether each element is read together with the number after it. All its offsets are then even.
    pub has_pairs: bool,
}

/// An array that a [`Fused`] operation writes, in the shape of its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Output {
    /// The type of its numbers.
    pub element: Element,
    /// Whether it takes two results, along a further axis of length 2.
    pub is_interleaved: bool,
}

/// Consecutive inputs of an operation that it reads together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OperandKind {
    /// How many inputs: two for a complex operand.
    pub parts: usize,
    /// How often the kernels read each element. `None` for weights, which are never computed there.
    pub reads: Option<usize>,
}

impl Op {
    /// Its operands, or `None` if its kernels take no expressions.
    pub fn operands(&self) -> Option<Vec<OperandKind>> {
        let (kind, weights) = (
            |parts, reads| OperandKind {
                parts,
                reads: Some(reads),
            },
            OperandKind {
                parts: 1,
                reads: None,
            },
        );
        let framed = |frames: &Frames| kind(1, frames.len.div_ceil(frames.hop));
        match self {
            Self::Linear(map) => Some(vec![kind(map.transform.parts()[0], 1)]),
            Self::Bilinear(map) | Self::Istft(map)
                if !matches!(map.form, Form::Mix | Form::Matmul) =>
            {
                let elements = |operand| map.shape(operand).iter().product::<usize>().max(1);
                let own = |operand| match (operand, &map.form) {
                    (Operand::Weights, _) => OperandKind {
                        parts: map.parts(operand),
                        ..weights
                    },
                    (Operand::Signal, Form::Frames(frames)) => framed(frames),
                    // A signal may be broadcast against several filters.
                    _ => kind(
                        map.parts(operand),
                        (elements(Operand::Result) / elements(operand)).max(1),
                    ),
                };
                let gates = map.gated().map(|_| kind(1, 1));
                Some(map.inputs().map(own).into_iter().chain(gates).collect())
            }
            Self::Stages(_) => Some(vec![kind(1, 1), weights]),
            Self::Powers(map) => Some(vec![framed(&map.frames), weights]),
            Self::PowerGradient(map) => Some(vec![framed(&map.frames), weights, weights]),
            _ => None,
        }
    }
}

impl Fused {
    pub(crate) fn formulas(&self) -> impl Iterator<Item = &Formula> {
        let loads = self.loads.iter().map(|load| &load.formula);
        let step = self.trip.iter().map(|trip| &trip.step);
        loads.chain(step).chain([&self.store])
    }
}
