//! The device that a command works on.

use std::error::Error;
use std::path::PathBuf;
use std::{ffi::OsString, fmt};

use burn::tensor::Device;
use burn_butterfly::profile::{self, Profile};
use clap::{Args, ValueEnum};

#[cfg(feature = "_gpu")]
use crate::gpu::Gpu;
use crate::{Outcome, panics::caught};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Backend {
    Cuda,
    Vulkan,
    Wgpu,
    Flex,
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = self.to_possible_value().ok_or(fmt::Error)?;
        f.write_str(value.get_name())
    }
}

const DEFAULT_BACKEND: Backend = match () {
    _ if cfg!(feature = "cuda") => Backend::Cuda,
    _ if cfg!(feature = "vulkan") => Backend::Vulkan,
    _ if cfg!(feature = "wgpu") => Backend::Wgpu,
    _ => Backend::Flex,
};

#[derive(Args)]
pub struct DeviceOption {
    /// The backend, whose first device is used
    #[arg(long, value_name = "D", default_value_t = DEFAULT_BACKEND)]
    pub device: Backend,
}

#[derive(Args)]
pub struct TargetOptions {
    #[command(flatten)]
    device: DeviceOption,
    /// Use this profile, in place of the one that BUTTERFLY_PROFILE names or the one that is shipped
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// Use the cautious default, as a device with no profile does
    #[arg(long, conflicts_with = "profile")]
    untuned: bool,
}

pub struct Target {
    pub backend: Backend,
    pub device: Device,
    #[cfg(feature = "_gpu")]
    pub gpu: Option<Gpu>,
}

impl DeviceOption {
    pub fn open(&self) -> Outcome<Target> {
        let backend = self.device;
        let device = match backend {
            #[cfg(feature = "cuda")]
            Backend::Cuda => || Device::cuda(0),
            #[cfg(feature = "vulkan")]
            Backend::Vulkan => || Device::vulkan(Default::default()),
            #[cfg(feature = "wgpu")]
            Backend::Wgpu => || Device::wgpu(Default::default()),
            Backend::Flex => Device::flex,
            #[allow(unreachable_patterns, reason = "a build may have every backend")]
            _ => {
                let advice = format!("install it with `--features tool,{backend}`");
                return Err(format!("this program was built without {backend}; {advice}").into());
            }
        };
        let opened = caught(|| {
            let device: Device = device();
            device.sync()?;
            Ok(Target {
                backend,
                #[cfg(feature = "_gpu")]
                gpu: Gpu::of(&device)?,
                device,
            })
        });
        opened.map_err(|cause| {
            format!("no {backend} device opens, and `--device flex` needs none. The cause: {cause}")
                .into()
        })
    }
}

impl TargetOptions {
    pub fn open(&self) -> Outcome<Target> {
        let chosen = self.profile.as_ref().map(Profile::read).transpose()?;
        let target = self.device.open()?;
        if let Some(chosen) = &chosen {
            profile::select(&target.device, chosen)?;
        }
        #[cfg(feature = "_gpu")]
        let target = Target {
            gpu: target
                .gpu
                .map(|gpu| gpu.with_profile(self.profile.as_deref(), self.untuned))
                .transpose()?,
            ..target
        };
        Ok(target)
    }

    /// The arguments that give another process the same target.
    pub fn arguments(&self) -> Vec<OsString> {
        let mut arguments = vec!["--device".into(), self.device.device.to_string().into()];
        if let Some(path) = &self.profile {
            arguments.push(OsString::from_iter([
                "--profile=".as_ref(),
                path.as_os_str(),
            ]));
        }
        arguments.extend(self.untuned.then(|| "--untuned".into()));
        arguments
    }
}

impl Target {
    /// As its driver names it.
    pub fn name(&self) -> &str {
        #[cfg(feature = "_gpu")]
        if let Some(gpu) = &self.gpu {
            return &gpu.state.identity.name;
        }
        "CPU"
    }

    pub fn wait(&self) {
        if let Err(error) = self.device.sync() {
            panic!("the device failed: {error}");
        }
    }

    pub fn lacks_a_gpu(&self, work: &str) -> Box<dyn Error + Send + Sync> {
        format!(
            "`{work}` needs a GPU, and {} runs the CPU path",
            self.backend
        )
        .into()
    }
}
