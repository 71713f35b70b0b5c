//! Turning panics into errors. The library refuses a wrong call by a panic, and so does CubeCL a
//! missing driver.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::Outcome;

/// The message of the first panic on any thread. A device's thread knows the cause, and whoever
/// waits for it learns only that it has gone.
fn first_message() -> MutexGuard<'static, Option<String>> {
    static MESSAGE: Mutex<Option<String>> = Mutex::new(None);
    MESSAGE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps messages for [`caught`], in place of printing them.
pub fn keep_messages() {
    panic::set_hook(Box::new(|panic| {
        first_message().get_or_insert_with(|| panic.payload_as_str().unwrap_or_default().into());
    }));
}

/// The outcome of `work`. If it fails after a panic, that panic's message is the error.
pub fn caught<T>(work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    let outcome =
        panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err("a panic".into()));
    let message = first_message().take();
    outcome.map_err(|error| message.map_or(error, Into::into))
}
