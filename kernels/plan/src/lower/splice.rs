//! A [`Splice`], in one launch.

use std::{iter::zip, ops::Range};

use super::{Array, Builder, rows::Rows};
use crate::op::Splice;
use crate::recipe::SplicedRows;

pub fn lower(builder: &mut Builder, map: &Splice, inputs: &[Array], outputs: &[Array]) {
    let rows = Rows::new(inputs, outputs, &[map.dim]);
    let placed = |ranges: &[Range<usize>], arrays| {
        zip(ranges.iter().map(|range| range.start), rows.views(arrays)).collect()
    };
    builder.push(SplicedRows {
        inputs: placed(&map.inputs, inputs),
        outputs: placed(&map.outputs, outputs),
        rows: rows.extents(),
        faster_axes: usize::from(rows.neighbours[1] > 1),
    });
}
