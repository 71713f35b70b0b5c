//! Devices, with the limits that their makers state.

use crate::profile::Limits;
use crate::{Element, Profile};

fn cuda(name: &str, shared_kibibytes: usize) -> Profile {
    let limits = Limits {
        shared_bytes: shared_kibibytes << 10,
        max_units: 1024,
        plane_size: 32,
        max_bindings: 1024,
        has_wide_addresses: true,
        cubes_may_wait: true,
        elements: Element::ALL.into(),
    };
    Profile::new(name, limits)
}

/// A device with every type, whose cubes may not wait for each other.
fn other(name: &str, shared_bytes: usize, max_units: usize, plane_size: usize) -> Profile {
    let limits = Limits {
        shared_bytes,
        max_units,
        plane_size,
        max_bindings: 31,
        cubes_may_wait: false,
        ..h100().limits
    };
    Profile::new(name, limits)
}

pub fn h100() -> Profile {
    cuda("NVIDIA H100 80GB HBM3", 227)
}

pub fn rtx_4090() -> Profile {
    cuda("NVIDIA GeForce RTX 4090", 99)
}

pub fn t4() -> Profile {
    cuda("Tesla T4", 64)
}

pub fn unknown_cuda() -> Profile {
    cuda("A card of next year", 227)
}

pub fn amd() -> Profile {
    other("AMD Instinct MI300X", 64 << 10, 1024, 64)
}

pub fn apple() -> Profile {
    let mut profile = other("Apple M2", 32 << 10, 1024, 32);
    profile
        .limits
        .elements
        .retain(|&element| element != Element::F64);
    profile
}

pub fn lavapipe() -> Profile {
    other("llvmpipe", 32 << 10, 1024, 8)
}

pub fn webgpu() -> Profile {
    Profile::new("", Limits::webgpu_minimum())
}

/// No such device exists. It makes short lengths take many passes.
pub fn tiny() -> Profile {
    other("", 1 << 10, 16, 4)
}
