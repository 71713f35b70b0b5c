//! The float types that arithmetic is done in.

use cubecl::prelude::*;

/// `f32` or `f64`: the type of a transform's arithmetic and twiddles. It is sealed.
pub trait Precision: Float + sealed::Element {}

impl Precision for f32 {}
impl Precision for f64 {}

pub(crate) mod sealed {
    use butterfly_plan::Element as Type;

    pub trait Element {
        const ELEMENT: Type;
    }

    impl Element for f32 {
        const ELEMENT: Type = Type::F32;
    }

    impl Element for f64 {
        const ELEMENT: Type = Type::F64;
    }
}
