//! The processor's name, and the allocator's state.

use std::hint::black_box;

/// Just under the most that glibc will keep for reuse.
const WARM_BYTES: usize = 31 << 20;

pub fn cpu_model() -> String {
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let line = info.lines().find(|line| line.starts_with("model name"));
    let model = line.and_then(|line| line.split_once(':'));
    model
        .map_or("unknown", |(_, model)| model.trim())
        .to_owned()
}

/// glibc keeps freed blocks up to the largest that it has seen freed, and returns the others to the
/// kernel. Without this, a case's page faults would depend on which cases ran before it.
pub fn warm_allocator() {
    drop(black_box(Vec::<u8>::with_capacity(WARM_BYTES)));
}
