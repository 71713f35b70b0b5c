//! Between CubeCL's element types and the planner's.

use butterfly_plan::Element;
use cubecl::ir::{FloatKind, IntKind, UIntKind};
use cubecl::prelude::*;

use crate::Error;

/// CubeCL's name for `element`.
pub fn storage(element: Element) -> ElemType {
    match element {
        Element::F16 => FloatKind::F16.into(),
        Element::BF16 => FloatKind::BF16.into(),
        Element::F32 => FloatKind::F32.into(),
        Element::Flex32 => FloatKind::Flex32.into(),
        Element::F64 => FloatKind::F64.into(),
        Element::I8 => IntKind::I8.into(),
        Element::I16 => IntKind::I16.into(),
        Element::I32 => IntKind::I32.into(),
        Element::I64 => IntKind::I64.into(),
        Element::U8 => UIntKind::U8.into(),
        Element::U16 => UIntKind::U16.into(),
        Element::U32 => UIntKind::U32.into(),
        Element::U64 => UIntKind::U64.into(),
    }
}

/// The planner's name for `stored`, if a kernel takes that type.
pub fn element(stored: ElemType) -> Result<Element, Error> {
    let known = Element::ALL
        .into_iter()
        .find(|&element| storage(element) == stored);
    known.ok_or(Error::ElementType(stored))
}
