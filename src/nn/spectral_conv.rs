//! spectral_conv.
