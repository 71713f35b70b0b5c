//! What the tool knows of a GPU beyond Burn's API.

use std::path::Path;

use burn::backend::DispatchDevice;
use burn::tensor::Device;
use burn_cubecl::cubecl::config::{CubeClRuntimeConfig, RuntimeConfig};
use burn_cubecl::cubecl::prelude::Client;
use butterfly_plan::profile::Tuning;
use cubecl_butterfly::plugin::{self, Origin};

use crate::Outcome;

pub struct Gpu {
    pub client: Client,
    pub state: &'static plugin::Device,
    /// Which profile it uses, in words.
    pub profile_name: String,
}

/// A first call is timed with its compilation, and processes that share CubeCL's store can panic in it.
pub fn turn_off_disk_caches() {
    let mut config = CubeClRuntimeConfig::from_current_dir().override_from_env();
    config.compilation.cache = false;
    config.autotune.disable_cache = true;
    config.throughput.disable_cache = true;
    CubeClRuntimeConfig::set(config);
}

impl Gpu {
    pub fn of(device: &Device) -> Outcome<Option<Self>> {
        let DispatchDevice::Cube(gpu) = device.as_dispatch() else {
            return Ok(None);
        };
        let client = gpu.client();
        Ok(Some(Self {
            state: plugin::Device::of(&client)?,
            client,
            profile_name: String::new(),
        }))
    }

    /// With the `file` that was selected, with the cautious default, or else with the device's own.
    pub fn with_profile(mut self, file: Option<&Path>, is_untuned: bool) -> Outcome<Self> {
        if is_untuned {
            self.state
                .select(Some(Tuning::new(self.state.identity.clone())))?;
        }
        self.profile_name = match file {
            Some(path) => format!("{path:?}"),
            None if is_untuned => Origin::Cautious.to_string(),
            None => self.state.selection()?.origin.to_string(),
        };
        Ok(self)
    }
}
