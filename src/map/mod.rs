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

/// The tensors of a list whose length the map fixes.
pub fn parts<T, const N: usize>(tensors: Vec<T>) -> [T; N] {
    tensors
        .try_into()
        .unwrap_or_else(|found: Vec<T>| unreachable!("{} parts where {N} belong", found.len()))
}
