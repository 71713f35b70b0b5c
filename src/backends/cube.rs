//! The adapter for the CubeCL backend, which every GPU runtime shares.
