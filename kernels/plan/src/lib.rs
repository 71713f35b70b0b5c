//! The operations of `burn-butterfly`, and the planner that turns one into GPU launches.
//!
//! An [`Op`], the [`Layout`]s of its inputs and a device's [`Profile`] determine a [`Recipe`]: the
//! buffers, tables and launches of one call. Planning needs no device. `cubecl-butterfly` runs the
//! recipe, and calls CUDA's block, thread and warp a cube, a unit and a plane, as this crate does.
//!
//! This crate's items change without notice.
//!
//! # Example
//!
//! ```
//! use butterfly_plan::op::{Direction, LinearMap, Op, Transform};
//! use butterfly_plan::{Element, Layout, Planner, Profile, profile::Limits};
//!
//! let planner = Planner::new(Profile::cautious(Limits::webgpu_minimum()));
//! let fft = Op::Linear(LinearMap::along(1, 256, Transform::Complex(Direction::Forward), 1.0));
//! let part = Layout::contiguous(Element::F32, &[64, 256]);
//! let recipe = planner.recipe(&fft, &[part.clone(), part])?;
//! assert_eq!(recipe.launches.len(), 1);
//! println!("{recipe}");
//! # Ok::<(), butterfly_plan::Error>(())
//! ```

#![forbid(unsafe_code)]

#[cfg(not(target_pointer_width = "64"))]
compile_error!("burn-butterfly needs a 64-bit target, because it counts elements in `usize`");

/// Returns [`Error::Invalid`] with the message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}

/// The same for [`Error::Profile`].
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Profile(format!($($message)+)));
        }
    };
}

pub mod arithmetic;
mod element;
mod error;
pub mod expression;
pub mod field;
pub mod fused;
mod layout;
pub mod lower;
pub mod op;
mod planner;
pub mod profile;
pub mod recipe;
#[cfg(test)]
mod tests;
pub mod tile;

pub use element::Element;
pub use error::Error;
pub use layout::{Dims, Layout};
pub use op::Op;
pub use planner::Planner;
pub use profile::Profile;
pub use recipe::Recipe;
