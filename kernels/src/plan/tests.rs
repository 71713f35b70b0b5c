//! Plans, checked with no device.
