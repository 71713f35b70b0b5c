//! The adapter for Burn's kernel fusion.
