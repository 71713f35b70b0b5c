//! Which backends this build serves, and what a program on another one must add.
//!
//! Cargo lets a program turn on a backend in Burn alone. Burn's dispatch would then say only that
//! the backend is unsupported.

use burn::backend::DispatchDevice;
use burn::tensor::Device;

/// Burn's name for each kind of device, and the feature for it. Without that feature the device's
/// type cannot be named here, so its `Debug` text is all there is to go by.
const FEATURES: [(&str, &str); 8] = [
    ("Remote(", "remote"),
    ("Cube(Cuda", "cuda"),
    ("Cube(Hip", "rocm"),
    ("backend: Vulkan", "vulkan"),
    ("Metal", "metal"),
    ("Cube(Wgpu", "wgpu"),
    ("NdArray(", "ndarray"),
    ("Flex(", "flex"),
];

/// Panics unless this build serves `device`.
#[track_caller]
pub fn require(device: &DispatchDevice) {
    match device {
        DispatchDevice::Autodiff(device) => require(device),
        #[cfg(feature = "flex")]
        DispatchDevice::Flex(_) => {}
        #[cfg(feature = "ndarray")]
        DispatchDevice::NdArray(_) => {}
        #[cfg(feature = "_gpu")]
        DispatchDevice::Cube(gpu) if !matches!(gpu, burn_cubecl::CubeDevice::Cpu(_)) => {}
        #[cfg(feature = "remote")]
        DispatchDevice::Remote(_) => {}
        #[allow(
            unreachable_patterns,
            reason = "Burn may have more backends than this build"
        )]
        _ => panic!("{}", advice(&format!("{device:?}"))),
    }
}

/// The backend's own device, without autodiff. Panics unless this build serves it.
#[track_caller]
pub fn served(device: &Device) -> DispatchDevice {
    let device = device.clone().without_autodiff().as_dispatch().clone();
    require(&device);
    device
}

/// Panics if the environment names a profile that `device` cannot use. Fusion would defer that panic.
#[track_caller]
pub fn require_profile(device: &DispatchDevice) {
    match device {
        DispatchDevice::Autodiff(device) => require_profile(device),
        #[cfg(feature = "_gpu")]
        DispatchDevice::Cube(gpu) if cubecl_butterfly::plugin::is_profile_named() => {
            let gpu = cubecl_butterfly::plugin::Device::of(&gpu.client());
            if let Err(error) = gpu.and_then(|gpu| gpu.selection()) {
                panic!("burn-butterfly: {error}");
            }
        }
        _ => {}
    }
}

/// Whether kernels for `device` may be SPIR-V. A remote server may run on any device.
pub fn may_use_spirv(device: &Device) -> bool {
    matches!(
        feature(&format!("{device:?}")),
        Some("remote" | "vulkan" | "wgpu")
    )
}

/// Whether CubeCL compiles and then drops the launches on `device`, so that what is read is garbage.
pub fn is_in_dry_run(device: &Device) -> bool {
    match device.clone().without_autodiff().as_dispatch() {
        #[cfg(feature = "_gpu")]
        DispatchDevice::Cube(_) => burn_cubecl::cubecl::dry_run::dry_run(),
        _ => false,
    }
}

/// Whether a call runs at once, on this machine's processor.
pub fn is_cpu(device: &Device) -> bool {
    matches!(feature(&format!("{device:?}")), Some("flex" | "ndarray"))
}

fn feature(device: &str) -> Option<&'static str> {
    let found = FEATURES.iter().find(|(name, _)| device.contains(name));
    found.map(|(_, feature)| *feature)
}

fn advice(device: &str) -> String {
    match feature(device) {
        Some(feature) => format!(
            "burn-butterfly was built without the backend of {device}; add \"{feature}\" to the \
             features of burn-butterfly in Cargo.toml"
        ),
        None => format!(
            "burn-butterfly does not run on {device}; move the tensor to a Flex, NdArray, CUDA, \
             ROCm, wgpu or remote device"
        ),
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::advice;

    #[rstest]
    #[case("Cube(Cuda(Cuda(0)))", "add \"cuda\"")]
    #[case("Cube(Hip(AmdDevice(0)))", "add \"rocm\"")]
    #[case(
        "Cube(Wgpu(WgpuDevice { kind: DefaultDevice, backend: Vulkan }))",
        "add \"vulkan\""
    )]
    #[case("Cube(Wgpu(WgpuDevice { kind: Cpu, backend: Auto }))", "add \"wgpu\"")]
    #[case("NdArray(Cpu)", "add \"ndarray\"")]
    #[case("LibTorch(Cuda(0))", "does not run on LibTorch")]
    #[case("Cube(Cpu(CpuDevice))", "does not run on Cube(Cpu")]
    fn the_advice_names_the_feature(#[case] device: &str, #[case] expected: &str) {
        assert!(advice(device).contains(expected), "{}", advice(device));
    }
}
