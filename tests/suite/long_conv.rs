//! long_conv.
