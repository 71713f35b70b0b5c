//! What is kept for each device, and what the planner is told about it.

use std::cell::RefCell;
use std::collections::{HashMap, hash_map::Entry};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use butterfly_plan::profile::Limits;
use butterfly_plan::{Element, Planner, Profile};
use cubecl::prelude::*;
use cubecl_common::device::ServiceId;

use super::cache::{Cache, Call};
use super::{Executable, storage};
use crate::Error;

static USES_OWN_KERNELS: AtomicBool = AtomicBool::new(false);

/// Makes every device that has run no call yet give small calls the kernels of large ones, so that
/// tests can reach those with small tensors.
pub fn use_own_kernels() {
    USES_OWN_KERNELS.store(true, Ordering::Relaxed);
}

/// A device's planner and cache. They last as long as the process, as the device does.
pub struct Device {
    pub planner: Planner,
    /// A buffer can be bound only at a multiple of this many bytes.
    pub binding_alignment: usize,
    cache: Mutex<Cache>,
}

impl Device {
    /// A thread takes the lock that all devices share only the first time that it asks for each.
    pub fn of(client: &Client) -> Result<&'static Self, Error> {
        type Devices = HashMap<ServiceId, &'static Device>;
        static ALL: LazyLock<Mutex<Devices>> = LazyLock::new(Mutex::default);
        thread_local! {
            static KNOWN: RefCell<Devices> = RefCell::default();
        }
        let id = client.service_id();
        if let Some(device) = KNOWN.with_borrow(|known| known.get(&id).copied()) {
            return Ok(device);
        }
        let device = match ALL.lock().unwrap_or_else(PoisonError::into_inner).entry(id) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => *entry.insert(Box::leak(Box::new(Self::new(client)?))),
        };
        KNOWN.with_borrow_mut(|known| known.insert(id, device));
        Ok(device)
    }

    fn new(client: &Client) -> Result<Self, Error> {
        let properties = client.properties();
        let hardware = &properties.hardware;
        check(client.name(), hardware.max_bindings as usize)?;
        let has = |element: &Element| properties.supports_type(storage(*element));
        let limits = Limits {
            shared_bytes: hardware.max_shared_memory_size,
            max_units: hardware.max_units_per_cube.min(hardware.max_cube_dim.0) as usize,
            plane_size: hardware.plane_size_max as usize,
            max_bindings: hardware.max_bindings as usize,
            has_wide_addresses: properties.supports_address(AddressType::U64),
            // Only CUDA promises that a started cube keeps running.
            cubes_may_wait: client.name() == "cuda" && client.features().device_memory_scope,
            elements: Element::ALL.into_iter().filter(has).collect(),
        };
        let profile = Profile::new(&properties.identity.name, limits);
        Ok(Self {
            planner: Planner::new(match USES_OWN_KERNELS.load(Ordering::Relaxed) {
                true => profile.with_own_kernels(),
                false => profile,
            }),
            // The other compilers take any address.
            binding_alignment: match client.name() {
                "wgpu<wgsl>" | "wgpu<msl>" => properties.memory.alignment as usize,
                _ => 1,
            },
            cache: Mutex::default(),
        })
    }

    pub fn limits(&self) -> &Limits {
        &self.planner.profile().limits
    }

    pub(super) fn cache(&self) -> MutexGuard<'_, Cache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The executable of `call`. A new one takes any table that `sibling` or the cache holds.
    pub fn executable(
        &'static self,
        client: &Client,
        call: Call,
        sibling: Option<&Executable>,
    ) -> Result<Arc<Executable>, Error> {
        if let Some(known) = self.cache().get(&call) {
            return Ok(known);
        }
        // This is outside the lock. Two threads may both build it, but neither holds up the others.
        let known_table = |table: &_| {
            let held = sibling.and_then(|sibling| sibling.table(table).cloned());
            held.or_else(|| self.cache().table(table))
        };
        let mut recipe = call.recipe(&self.planner)?;
        recipe.share_roots(self.cache().tables());
        let executable = Arc::new(Executable::new(client, self, recipe, known_table)?);
        // The next call must try a failed upload again, since memory may be free by then.
        if executable.uploaded.is_ok() {
            self.cache().insert(call, executable.clone());
        }
        Ok(executable)
    }
}

/// Refuses a device that the kernels do not serve.
fn check(runtime: &str, max_bindings: usize) -> Result<(), Error> {
    // That runtime gives every unit of a cube a spinning thread, and a cube has hundreds.
    if runtime == "cpu" {
        return Err(Error::Device(
            "it is CubeCL's CPU runtime, and the kernels need a GPU".into(),
        ));
    }
    if max_bindings < Limits::LEAST_BINDINGS {
        return Err(Error::Device(format!(
            "it lets a kernel bind {max_bindings} buffers, and the kernels need {}",
            Limits::LEAST_BINDINGS
        )));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::check;

    #[rstest]
    #[case("cpu", usize::MAX, "CPU runtime")]
    #[case("wgpu<wgsl>", 3, "bind 3 buffers, and the kernels need 7")]
    fn a_refusal_names_its_cause(
        #[case] runtime: &str,
        #[case] bindings: usize,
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
