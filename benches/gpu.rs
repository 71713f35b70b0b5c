//! Times the GPU path on CUDA, and prints one JSON object for each case.
//!
//! It runs `butterfly bench`, which holds the cases, and takes that command's filters and flags.

use std::env;
use std::process::{Command, ExitCode};

fn main() -> std::io::Result<ExitCode> {
    // Cargo passes `--bench` to every benchmark.
    let arguments = env::args_os()
        .skip(1)
        .filter(|argument| argument != "--bench");
    let status = Command::new(env!("CARGO_BIN_EXE_butterfly"))
        .args(["bench", "--device", "cuda", "--verify", "--json"])
        .args(arguments)
        .status()?;
    Ok(ExitCode::from(u8::from(!status.success())))
}
