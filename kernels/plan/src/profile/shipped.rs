//! The profiles that come with the library.

use super::{Identity, Tuning};

/// Each device's name and runtime, and its file. A program parses only its own device's.
pub(crate) const SHIPPED: [(&str, &str, &str); 3] = [
    (
        "NVIDIA H100 80GB HBM3",
        "cuda",
        include_str!("../../profiles/h100-cuda.toml"),
    ),
    (
        "NVIDIA H100 80GB HBM3",
        "wgpu<spirv>",
        include_str!("../../profiles/h100-vulkan.toml"),
    ),
    (
        "NVIDIA H200",
        "cuda",
        include_str!("../../profiles/h200-cuda.toml"),
    ),
];

impl Tuning {
    /// The one that comes with the library for `device`, if there is one.
    pub fn shipped(device: &Identity) -> Option<Self> {
        let found = SHIPPED
            .iter()
            .find(|(name, runtime, _)| *name == device.name && *runtime == device.runtime);
        found.map(|(.., text)| text.parse().expect("a shipped profile parses"))
    }
}
