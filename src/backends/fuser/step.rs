//! What each of Burn's operations means to an expression.

use burn::tensor::{BoolStore, DType};
use burn_ir::{
    BaseOperationIr as Base, BinaryOpIr, BoolOperationIr as Bool, FloatOperationIr as Float,
    IntOperationIr, NumericOperationIr as Numeric, OperationIr, ScalarIr, ScalarOpIr, TensorId,
    TensorIr, UnaryOpIr,
};
use butterfly_plan::Element;
use butterfly_plan::expression::{Binary, Unary};

use super::listing;
use crate::backends::fusion_guard::base;
use crate::ops;

/// An operation that a block can hold.
pub enum Step {
    /// A function of each element. Axes of length 1 broadcast.
    Compute(Function, Vec<Operand>),
    /// The same elements at other indices.
    View,
    /// Two tensors, side by side along a last axis of length 2.
    Interleave,
    /// Only Burn runs it: any other `cat`, a call that prepares another, or element-wise work on
    /// integers, for which floats cannot stand in.
    Opaque,
    /// One of our operations. The scalar is its key.
    Call(ScalarIr),
    /// It only ends or starts a tensor's life.
    Nothing,
}

#[derive(Clone, Copy)]
pub enum Function {
    /// The same value in the result's dtype.
    Cast,
    Unary(Unary),
    Binary(Binary),
    Clamp,
    Select,
}

#[derive(Clone, Copy)]
pub enum Operand {
    Tensor(TensorId),
    /// The placeholder of a scalar, and the dtype that it is rounded to.
    Scalar(ScalarIr, DType),
    Constant(u8),
}

/// How a kernel stores a tensor of `dtype`, if it can.
pub fn element(dtype: DType) -> Option<Element> {
    match dtype {
        DType::Bool(BoolStore::U8) => Some(Element::U8),
        DType::Bool(BoolStore::U32) => Some(Element::U32),
        _ => ops::element(dtype),
    }
}

impl Step {
    /// `operation` has relative shapes, in which 0 stands for a length of 1.
    pub fn of(operation: &OperationIr) -> Option<Self> {
        if let OperationIr::Drop(_) | OperationIr::Init(_) = operation {
            return Some(Self::Nothing);
        }
        operation
            .nodes()
            .iter()
            .try_for_each(|tensor| element(tensor.dtype).map(drop))?;
        match operation {
            OperationIr::Custom(call) if call.id == listing::ID => {
                Some(Self::Call(call.scalars[0]))
            }
            OperationIr::Custom(call) if call.id == listing::PREPARING_ID => Some(Self::Opaque),
            _ if base(operation).is_some_and(is_view) => Some(Self::View),
            OperationIr::BaseInt(base) => of_base(base).map(|_| Self::Opaque),
            OperationIr::NumericInt(_, numeric) => of_numeric(numeric).map(|_| Self::Opaque),
            OperationIr::BaseFloat(base) | OperationIr::BaseBool(base) => of_base(base),
            OperationIr::NumericFloat(_, numeric) => of_numeric(numeric),
            OperationIr::Float(_, float) => of_float(float),
            OperationIr::Bool(logic) => Some(of_bool(logic)),
            OperationIr::Int(IntOperationIr::IntoFloat(op)) => Some(cast(tensor(&op.input))),
            _ => None,
        }
    }
}

fn is_view(operation: &Base) -> bool {
    match operation {
        Base::SwapDims(_) | Base::Permute(_) | Base::Expand(_) | Base::Slice(_) => true,
        Base::Reshape(op) => {
            let [from, to] =
                [&op.input, &op.out].map(|end| end.shape.iter().filter(|&&len| len != 0));
            from.eq(to)
        }
        _ => false,
    }
}

fn of_base(operation: &Base) -> Option<Step> {
    let select = |mask, chosen, other| {
        Step::Compute(Function::Select, vec![tensor(mask), chosen, tensor(other)])
    };
    Some(match operation {
        Base::Cast(op) => cast(tensor(&op.input)),
        Base::Zeros(_) => cast(Operand::Constant(0)),
        Base::Ones(_) => cast(Operand::Constant(1)),
        Base::Equal(op) => binary(Binary::Equal, both(op)),
        Base::EqualElem(op) => binary(Binary::Equal, with_scalar(op)),
        Base::MaskWhere(op) => select(&op.mask, tensor(&op.value), &op.tensor),
        Base::MaskFill(op) => select(
            &op.mask,
            Operand::Scalar(op.value, op.out.dtype),
            &op.tensor,
        ),
        Base::Cat(op) => {
            let is_part =
                |part: &TensorIr| op.dim + 1 == part.shape.rank() && part.shape[op.dim] == 0;
            match op.tensors.len() == 2 && op.tensors.iter().all(is_part) {
                true => Step::Interleave,
                false => Step::Opaque,
            }
        }
        _ => return None,
    })
}

fn of_numeric(operation: &Numeric) -> Option<Step> {
    let reversed = |[a, b]: [Operand; 2]| [b, a];
    Some(match operation {
        Numeric::Add(op) => binary(Binary::Add, both(op)),
        Numeric::AddScalar(op) => binary(Binary::Add, with_scalar(op)),
        Numeric::Sub(op) => binary(Binary::Sub, both(op)),
        Numeric::SubScalar(op) => binary(Binary::Sub, with_scalar(op)),
        Numeric::Mul(op) => binary(Binary::Mul, both(op)),
        Numeric::MulScalar(op) => binary(Binary::Mul, with_scalar(op)),
        Numeric::Div(op) => binary(Binary::Div, both(op)),
        Numeric::DivScalar(op) => binary(Binary::Div, with_scalar(op)),
        Numeric::Rem(op) => binary(Binary::Rem, both(op)),
        Numeric::RemScalar(op) => binary(Binary::Rem, with_scalar(op)),
        Numeric::Lower(op) => binary(Binary::Less, both(op)),
        Numeric::LowerElem(op) => binary(Binary::Less, with_scalar(op)),
        Numeric::LowerEqual(op) => binary(Binary::LessEqual, both(op)),
        Numeric::LowerEqualElem(op) => binary(Binary::LessEqual, with_scalar(op)),
        Numeric::Greater(op) => binary(Binary::Less, reversed(both(op))),
        Numeric::GreaterElem(op) => binary(Binary::Less, reversed(with_scalar(op))),
        Numeric::GreaterEqual(op) => binary(Binary::LessEqual, reversed(both(op))),
        Numeric::GreaterEqualElem(op) => binary(Binary::LessEqual, reversed(with_scalar(op))),
        Numeric::Abs(op) => unary(Unary::Abs, op),
        Numeric::Full(op) => cast(Operand::Scalar(op.value, op.out.dtype)),
        Numeric::Clamp(op) => {
            let [min, max] = [op.min, op.max].map(|bound| Operand::Scalar(bound, op.out.dtype));
            Step::Compute(Function::Clamp, vec![tensor(&op.tensor), min, max])
        }
        _ => return None,
    })
}

fn of_float(operation: &Float) -> Option<Step> {
    Some(match operation {
        Float::Exp(op) => unary(Unary::Exp, op),
        Float::Log(op) => unary(Unary::Ln, op),
        Float::Log1p(op) => unary(Unary::Ln1p, op),
        Float::Erf(op) => unary(Unary::Erf, op),
        Float::Sqrt(op) => unary(Unary::Sqrt, op),
        Float::Cos(op) => unary(Unary::Cos, op),
        Float::Cosh(op) => unary(Unary::Cosh, op),
        Float::Sin(op) => unary(Unary::Sin, op),
        Float::Sinh(op) => unary(Unary::Sinh, op),
        Float::Tan(op) => unary(Unary::Tan, op),
        Float::Tanh(op) => unary(Unary::Tanh, op),
        Float::ArcCos(op) => unary(Unary::Acos, op),
        Float::ArcCosh(op) => unary(Unary::Acosh, op),
        Float::ArcSin(op) => unary(Unary::Asin, op),
        Float::ArcSinh(op) => unary(Unary::Asinh, op),
        Float::ArcTan(op) => unary(Unary::Atan, op),
        Float::ArcTanh(op) => unary(Unary::Atanh, op),
        Float::Round(op) => unary(Unary::RoundTiesEven, op),
        Float::Floor(op) => unary(Unary::Floor, op),
        Float::Ceil(op) => unary(Unary::Ceil, op),
        Float::Trunc(op) => unary(Unary::Trunc, op),
        Float::Recip(op) => unary(Unary::Recip, op),
        Float::IsNan(op) => unary(Unary::IsNan, op),
        Float::IsInf(op) => unary(Unary::IsInfinite, op),
        Float::ArcTan2(op) => binary(Binary::Atan2, both(op)),
        Float::Hypot(op) => binary(Binary::Hypot, both(op)),
        Float::Powf(op) => binary(Binary::Pow, both(op)),
        Float::PowfScalar(op) => binary(Binary::Pow, with_scalar(op)),
        Float::IntoInt(op) => cast(tensor(&op.input)),
        _ => return None,
    })
}

fn of_bool(operation: &Bool) -> Step {
    match operation {
        Bool::IntoFloat(op) | Bool::IntoInt(op) => cast(tensor(&op.input)),
        Bool::Not(op) => binary(Binary::Equal, [tensor(&op.input), Operand::Constant(0)]),
        Bool::And(op) => binary(Binary::And, both(op)),
        Bool::Or(op) => binary(Binary::Or, both(op)),
        Bool::Xor(op) => binary(Binary::NotEqual, both(op)),
    }
}

fn cast(operand: Operand) -> Step {
    Step::Compute(Function::Cast, vec![operand])
}

fn unary(function: Unary, op: &UnaryOpIr) -> Step {
    Step::Compute(Function::Unary(function), vec![tensor(&op.input)])
}

fn binary(function: Binary, operands: [Operand; 2]) -> Step {
    Step::Compute(Function::Binary(function), operands.into())
}

fn tensor(tensor: &TensorIr) -> Operand {
    Operand::Tensor(tensor.id)
}

fn both(op: &BinaryOpIr) -> [Operand; 2] {
    [tensor(&op.lhs), tensor(&op.rhs)]
}

fn with_scalar(op: &ScalarOpIr) -> [Operand; 2] {
    [tensor(&op.lhs), Operand::Scalar(op.rhs, op.lhs.dtype)]
}
