//! mel.
