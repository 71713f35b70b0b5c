//! Element-wise arithmetic that a kernel evaluates as it loads or stores.

use crate::Element;

/// The index of a node in [`Expression::nodes`].
pub type NodeId = usize;

/// A function of one number. A test gives 1 or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names are those of Rust's floats")]
pub enum Unary {
    Abs,
    Acos,
    Acosh,
    Asin,
    Asinh,
    Atan,
    Atanh,
    Ceil,
    Cos,
    Cosh,
    Erf,
    Exp,
    Floor,
    IsInfinite,
    IsNan,
    Ln,
    Ln1p,
    Recip,
    RoundTiesEven,
    Sin,
    Sinh,
    Sqrt,
    Tan,
    Tanh,
    Trunc,
}

/// A function of two numbers. A test gives 1 or 0, and takes any number but 0 as true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names are those of Rust's floats")]
pub enum Binary {
    Add,
    And,
    Atan2,
    Div,
    Equal,
    Hypot,
    Less,
    LessEqual,
    Mul,
    NotEqual,
    Or,
    Pow,
    /// With the sign of the divisor.
    Rem,
    Sub,
}

/// One value of an [`Expression`], made from earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// What the transform gives: 0 for the real part, and 1 for the imaginary one.
    Part(usize),
    /// The element of the array with this number.
    Array(usize),
    /// The first or the second number of an element, in an array of [pairs](crate::fused::Source::has_pairs).
    Paired(usize, usize),
    /// The scalar with this number, which is given at each run.
    Scalar(usize),
    /// A whole number.
    Constant(u8),
    /// A value as this type holds it.
    Rounded(Element, NodeId),
    /// A function of one value.
    Unary(Unary, NodeId),
    /// A function of two values.
    Binary(Binary, [NodeId; 2]),
    /// The first value, held between the second and the third. A NaN stays one.
    Clamp([NodeId; 3]),
    /// The second value where the first is not 0, and elsewhere the third.
    Select([NodeId; 3]),
}

impl Node {
    /// Roughly how many instructions it takes.
    pub fn cost(self) -> usize {
        use {Binary::*, Unary::*};
        match self {
            Self::Part(_) | Self::Scalar(_) | Self::Constant(_) | Self::Rounded(..) => 0,
            Self::Unary(Abs | Ceil | Floor | IsInfinite | IsNan | RoundTiesEven | Trunc, _) => 1,
            Self::Unary(..) | Self::Binary(Atan2 | Div | Hypot | Pow | Rem, _) => 20,
            Self::Binary(..) | Self::Select(_) => 1,
            Self::Array(_) | Self::Paired(..) | Self::Clamp(_) => 3,
        }
    }
}

/// The same arithmetic on each element. It is compiled into a kernel.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expression {
    /// Each comes after those that it names.
    pub nodes: Vec<Node>,
    /// The values that it gives.
    pub results: Vec<NodeId>,
    /// The type of the arithmetic: F32 or F64.
    pub compute: Element,
}

impl Expression {
    /// Whether every node names earlier ones, and no more than so many parts, arrays and scalars.
    pub(crate) fn is_closed(&self, [parts, arrays, scalars]: [usize; 3]) -> bool {
        let is_closed = |(id, node): (NodeId, &Node)| match *node {
            Node::Part(part) => part < parts,
            Node::Array(array) => array < arrays,
            Node::Paired(array, lane) => array < arrays && lane < 2,
            Node::Scalar(scalar) => scalar < scalars,
            Node::Constant(_) => true,
            Node::Rounded(_, a) | Node::Unary(_, a) => a < id,
            Node::Binary(_, [a, b]) => a.max(b) < id,
            Node::Clamp([a, b, c]) | Node::Select([a, b, c]) => a.max(b).max(c) < id,
        };
        self.nodes.iter().enumerate().all(is_closed)
            && self.results.iter().all(|&result| result < self.nodes.len())
    }
}
