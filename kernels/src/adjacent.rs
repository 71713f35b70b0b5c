//! What a plan is told of the memory around it.

use butterfly_plan::tile::Request;

/// What lies side by side in memory. A plan makes neighbouring units touch those values together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Adjacent {
    /// The values of one row, as along the last axis of a matrix.
    #[default]
    Values,
    /// The same value of consecutive rows, as when a matrix's columns are transformed.
    Rows,
}

impl Adjacent {
    /// How many of `rows` interleave, as a [`Request`] counts them.
    pub(crate) fn neighbours(self, rows: usize) -> usize {
        match self {
            Self::Values => 1,
            Self::Rows => Request::round_neighbours(rows),
        }
    }
}
