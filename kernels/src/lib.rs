//! CubeCL kernels for butterfly transforms.
