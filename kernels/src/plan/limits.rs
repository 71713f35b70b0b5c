//! What the planner knows of a device.

/// Registers and shared memory both end near this many bytes of values for each cube: an H100
/// has 256 KiB of registers, and the arithmetic needs nearly as many as the values do.
const REGISTER_BYTES: usize = 144 << 10;

/// The limits of a device, as plain data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DeviceLimits {
    /// The most shared memory that one cube may use.
    pub shared_bytes: usize,
    /// The most units in one cube.
    pub max_units: usize,
    /// The units that run in lockstep. Only speed depends on it.
    pub plane_size: usize,
    /// Whether a cube that has started keeps running, so that a later one may wait for it.
    pub cubes_may_wait: bool,
}

impl DeviceLimits {
    /// The most values that one tile holds, leaving room to pad its shared memory.
    pub(super) fn tile_capacity(&self, value_bytes: usize) -> usize {
        (self.shared_bytes * 8 / 9).min(REGISTER_BYTES) / value_bytes
    }

    /// The most values that a cube's registers hold, used or not.
    pub(super) fn register_capacity(&self, value_bytes: usize) -> usize {
        REGISTER_BYTES / value_bytes
    }
}
