//! What the tests share: the device, seeded data, and the references.

mod call;
mod device;
mod floats;
pub mod known_answers;
pub mod modular;
mod nd_call;
mod transform;

pub use call::{Call, Op};
pub use device::{device, flex_or_gpu, host_device, is_cpu};
pub use floats::*;
pub use nd_call::NdCall;
pub use transform::Transform;
