//! Choosing seeded cases from the environment.

use std::env::{self, VarError};
use std::ops::Range;

/// The range in `variable`, such as `0..900`, if that is set.
pub fn seeds(variable: &str) -> Option<Range<usize>> {
    let range = match env::var(variable) {
        Ok(range) => range,
        Err(VarError::NotPresent) => return None,
        Err(error) => panic!("{variable}: {error}"),
    };
    match range.split_once("..").map(|(a, b)| (a.parse(), b.parse())) {
        Some((Ok(start), Ok(end))) if start < end => Some(start..end),
        _ => panic!("{variable} is `{range}`; it must be a range such as 0..900, and not empty"),
    }
}
