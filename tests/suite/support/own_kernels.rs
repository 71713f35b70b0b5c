//! Reaching the kernels of large calls with small tensors.

/// Whether `BUTTERFLY_OWN_KERNELS` is set. Small calls then take the kernels of their own lengths.
pub fn has_own_kernels() -> bool {
    std::env::var_os("BUTTERFLY_OWN_KERNELS").is_some()
}

// A device keeps the choice that holds at its first call, whichever test makes that.
ctor::declarative::ctor! {
    // SAFETY: this only reads the environment and sets a flag, before any other thread exists.
    #[ctor(unsafe)]
    fn choose_kernels() {
        if has_own_kernels() {
            burn_butterfly::__use_own_kernels();
        }
    }
}
