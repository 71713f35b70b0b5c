//! fourier_mix.
