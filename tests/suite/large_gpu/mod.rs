//! What needs a CUDA device of 80 GB to itself. Run these with `--test-threads 1`.

mod addresses;
mod memory;
mod ntt;
mod out_of_memory;
