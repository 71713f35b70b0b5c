//! Validated descriptions of the work that crosses from a public function into a backend.
//!
//! A description is checked once, where the call is made. Backends trust it, so nothing fails
//! later inside Burn's deferred execution.

mod base;
mod bilinear;
mod exact;
pub mod field;
mod linear;
mod stages;
mod sums;

pub use base::{Base, MAX_ORDER, checked_base};
pub use bilinear::{BilinearMap, Convolution, Filter, Form, Frames, Operand, Rotation};
pub use exact::{
    ElementOp, ExactConvolution, ExactMap, ExactOp, ExactStage, Limb, MAX_LIMBS, MAX_NTT_LEN,
    NttMap, NttParameters,
};
pub use linear::{Direction, LinearMap, MapAxis, Transform};
pub use stages::{StageMap, StrideOrder};
pub use sums::{HadamardShape, Zeta};
