//! What the kernels need of a device, and what they ask about it.

use cubecl::prelude::*;

use crate::{Error, plan::DeviceLimits};

/// The most buffers that one kernel binds on a device with few, counting that of its scalars.
/// CubeCL reports this many where WebGPU's guaranteed 8 are all there is.
const LEAST_BINDINGS: u32 = 7;
/// With this many, a kernel may bind a table for each use of it, and leave room for callbacks.
const AMPLE_BINDINGS: u32 = 24;

/// Refuses a device that the kernels do not serve.
pub fn check_device(client: &Client) -> Result<(), Error> {
    check(client.name(), client.properties().hardware.max_bindings)
}

fn check(runtime: &str, max_bindings: u32) -> Result<(), Error> {
    // That runtime gives every unit of a cube a spinning thread, and a cube has hundreds.
    if runtime == "cpu" {
        return Err(Error::Device(
            "it is CubeCL's CPU runtime, and the kernels need a GPU".into(),
        ));
    }
    if max_bindings < LEAST_BINDINGS {
        return Err(Error::Device(format!(
            "it lets a kernel bind {max_bindings} buffers, and the kernels need {LEAST_BINDINGS}"
        )));
    }
    Ok(())
}

/// Whether a kernel must bind each of its tables only once.
pub fn has_few_bindings(client: &Client) -> bool {
    client.properties().hardware.max_bindings < AMPLE_BINDINGS
}

/// See [`DeviceLimits::cubes_may_wait`]. Only CUDA promises that a started cube keeps running.
pub fn cubes_may_wait(client: &Client) -> bool {
    client.name() == "cuda" && client.features().device_memory_scope
}

pub fn limits(client: &Client) -> DeviceLimits {
    let hardware = &client.properties().hardware;
    DeviceLimits {
        shared_bytes: hardware.max_shared_memory_size,
        max_units: hardware.max_units_per_cube.min(hardware.max_cube_dim.0) as usize,
        plane_size: hardware.plane_size_max as usize,
        cubes_may_wait: cubes_may_wait(client),
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::check;

    #[rstest]
    #[case("cpu", u32::MAX, "CPU runtime")]
    #[case("wgpu<wgsl>", 3, "bind 3 buffers, and the kernels need 7")]
    fn a_refusal_names_its_cause(
        #[case] runtime: &str,
        #[case] bindings: u32,
        #[case] cause: &str,
    ) {
        let message = check(runtime, bindings).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }

    #[test]
    fn the_minimum_of_webgpu_is_served() {
        assert_eq!(check("wgpu<wgsl>", 7), Ok(()));
    }
}
