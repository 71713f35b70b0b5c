//! Butterfly transforms for Burn.

mod map;
