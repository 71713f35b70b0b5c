//! Validated descriptions of the work that crosses from a public function into a backend.
//!
//! A description is checked once, where the call is made. Backends trust it, so nothing fails
//! later inside Burn's deferred execution.

mod bilinear;
mod exact;
mod linear;
mod stages;
mod sums;

pub use bilinear::{BilinearMap, Convolution, Filter, Form, Frames, Operand, Rotation};
pub use exact::{
    ElementOp, ExactConvolution, ExactMap, ExactOp, ExactStage, Limb, NttMap, NttParameters,
};
pub use linear::{Direction, LinearMap, MapAxis, Transform};
pub use stages::StageMap;
pub use sums::{Base, HadamardShape, Zeta};
