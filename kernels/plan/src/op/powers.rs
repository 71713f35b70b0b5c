//! The power of each bin of an STFT, summed in bands.

use std::hash::{Hash, Hasher};
use std::iter::zip;
use std::ops::Range;
use std::sync::Arc;

use super::{BilinearMap, Form, Frames, Operand, hashable};

/// result\[b, f, m\] = Σ bank\[m, k\]·|X\[b, f, k\]|^`exponent`, where X is the result of `frames`.
///
/// Its inputs are the signal and the window. Unless the exponent is 2, a bin whose squared magnitude
/// is below the least normal number counts as 0, and has no gradient.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PowerMap {
    /// The STFT. Its scale and its interior weight are 1.
    pub frames: Frames,
    /// The frames of each row.
    pub count: usize,
    /// Positive.
    pub exponent: f64,
    /// `None` if each bin is a band.
    pub bank: Option<Arc<Bank>>,
}

/// A matrix whose every row is zero but for one run of columns. No run starts or ends before the
/// one above it.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Bank {
    /// The columns of each row's run.
    pub runs: Vec<Range<usize>>,
    /// The entries of all runs, one after another.
    pub weights: Vec<f64>,
}

// A valid bank holds no NaN. With this, two pointers to one bank compare at once.
impl Eq for Bank {}

impl Hash for Bank {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let middle = self.weights.get(self.weights.len() / 2).copied();
        (self.runs.len(), self.weights.len(), middle.map(hashable)).hash(state);
    }
}

impl Hash for PowerMap {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.frames, self.count, &self.bank).hash(state);
    }
}

impl PowerMap {
    /// The bins of a frame.
    pub fn bins(&self) -> usize {
        self.frames.len / 2 + 1
    }

    /// The shape of the result, for so many rows.
    pub fn output_shape(&self, batch: usize) -> [usize; 3] {
        let bands = self
            .bank
            .as_ref()
            .map_or(self.bins(), |bank| bank.runs.len());
        [batch, self.count, bands]
    }

    /// The STFT of a signal and a window of these shapes, or an adjoint of it.
    pub fn stft(&self, [signal, window]: [&[usize]; 2], output: Operand) -> BilinearMap {
        BilinearMap {
            form: Form::Frames(self.frames),
            shapes: [
                signal.into(),
                window.into(),
                vec![signal[0], self.count, self.bins()],
            ],
            output,
        }
    }
}

impl Bank {
    /// Each row's run, with its entries.
    pub fn rows(&self) -> impl Iterator<Item = (Range<usize>, &[f64])> {
        let mut rest = &self.weights[..];
        self.runs.iter().map(move |run| {
            let own;
            (own, rest) = rest.split_at(run.len());
            (run.clone(), own)
        })
    }

    /// The transpose, for a matrix of so many `columns`.
    pub fn transposed(&self, columns: usize) -> Self {
        let rows = Vec::from_iter(self.rows());
        let run = |column: usize| {
            self.runs.partition_point(|run| run.end <= column)
                ..self.runs.partition_point(|run| run.start <= column)
        };
        let runs = Vec::from_iter((0..columns).map(run));
        let entries = |(column, run): (usize, &Range<usize>)| {
            rows[run.clone()]
                .iter()
                .map(move |(run, weights)| weights[column - run.start])
        };
        let weights = zip(0.., &runs).flat_map(entries).collect();
        Self { runs, weights }
    }
}
