//! Joining, adding and cutting along one axis.

use std::ops::Range;

/// Lays each input on a line, adds those that overlap, and cuts each output from the sum, which is 0
/// where no input lies. All are F32 or F64, and agree on the other axes.
///
/// It moves a stream's state in one call, where Burn would take one for each slice, sum and piece.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Splice {
    /// The axis of the line.
    pub dim: usize,
    /// Where each input lies. None is empty, and all end by 2^31.
    pub inputs: Vec<Range<usize>>,
    /// The same of each output.
    pub outputs: Vec<Range<usize>>,
}

impl Splice {
    /// The most inputs, and the most outputs.
    pub const MAX_PIECES: usize = 4;
    /// The most of both together, which is what the bindings of every device allow.
    pub const MAX_OPERANDS: usize = 7;

    /// The shape of each output, from that of an input.
    pub fn output_shapes(&self, input: &[usize]) -> Vec<Vec<usize>> {
        let shape = |range: &Range<usize>| {
            let mut shape = input.to_vec();
            shape[self.dim] = range.len();
            shape
        };
        self.outputs.iter().map(shape).collect()
    }
}
