//! The `butterfly` program, run as a user runs it, and the profiles that it writes.
//!
//! A GPU feature adds the tests that need the GPU which `BUTTERFLY_DEVICE` names.

mod commands;
#[cfg(feature = "_gpu")]
#[allow(dead_code, reason = "the suite uses the rest")]
#[path = "../suite/support/device.rs"]
mod device;
#[cfg(feature = "_gpu")]
mod profiles;
#[cfg(feature = "_gpu")]
mod tuning;

use std::path::Path;
use std::process::Command;

/// The program in `folder`, with arguments that have no spaces.
fn butterfly(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_butterfly"));
    command
        .current_dir(folder)
        .env_remove("BUTTERFLY_PROFILE")
        .args(arguments.split_whitespace());
    command
}

/// What it prints if it succeeds, or else its message.
fn outcome(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap();
    let [printed, message] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(!message.contains("panicked"), "{message}");
    if output.status.success() {
        Ok(printed)
    } else {
        Err(message)
    }
}

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
