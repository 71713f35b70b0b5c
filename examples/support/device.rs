//! The device of the examples that run on a CPU too.

#[path = "disk_cache.rs"]
pub mod disk_cache;

use burn::tensor::Device;

/// The device that `BUTTERFLY_DEVICE` names, or else Flex.
pub fn from_environment() -> Result<Device, String> {
    disk_cache::turn_on();
    let name = std::env::var_os("BUTTERFLY_DEVICE").unwrap_or("flex".into());
    match name.to_string_lossy().as_ref() {
        "flex" => Ok(Device::flex()),
        #[cfg(feature = "cuda")]
        "cuda" => Ok(Device::cuda(0)),
        #[cfg(feature = "vulkan")]
        "vulkan" => Ok(Device::vulkan(Default::default())),
        #[cfg(feature = "wgpu")]
        "wgpu" => Ok(Device::wgpu(Default::default())),
        other => Err(format!(
            "BUTTERFLY_DEVICE is `{other}`; it must be flex, cuda, vulkan or wgpu, \
             and the example must be built with the feature of that name"
        )),
    }
}
