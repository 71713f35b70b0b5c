//! What the tests share: the device, seeded data, and the references.

mod call;
mod device;
mod floats;
pub mod modular;

pub use call::{Call, Op};
pub use device::{device, host_device, is_cpu};
pub use floats::*;
