//! How far one power spectrogram is from another.

use std::hash::{Hash, Hasher};

use super::hashable;

/// The terms of an STFT loss, from the powers of the prediction and of the target.
///
/// P and T are the roots of those, each power first raised to at least `min_power`. The result is
/// `‖T - P‖/‖T‖`, `mean |ln T - ln P|`, `‖T - P‖` and `‖T‖`, or zeros if the inputs are empty. The last two
/// only serve the gradient, and have none. `‖T - P‖` counts as 0 if its square is below the least normal number.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Distances {
    /// Positive. A power below it has no gradient.
    pub min_power: f64,
}

impl Distances {
    /// The length of the result.
    pub const TERMS: usize = 4;
}

impl Hash for Distances {
    fn hash<H: Hasher>(&self, state: &mut H) {
        hashable(self.min_power).hash(state);
    }
}

/// One input of [`Distances`]. Its number is that input's position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Side {
    /// The first.
    Prediction,
    /// The second.
    Target,
}
