//! Sums over rows, in an order that depends only on how many there are.

use super::{Array, Builder, rows::Rows};
use crate::Element;
use crate::recipe::{Memory, Reduction, RowSum, View, ViewAxis};

/// Rows of complex zeros, among which the terms of each of a batch's sums are shared out.
pub struct PartialSums {
    /// The axes that are kept, and then one that counts the parts of a sum.
    pub rows: Rows,
    pub view: View,
}

impl PartialSums {
    /// For sums of rows of `len` values over all but the first `kept` axes of `terms`.
    pub fn new(
        builder: &mut Builder,
        terms: &Rows,
        kept: usize,
        len: usize,
        compute: Element,
    ) -> Self {
        let sums = terms.truncated(kept, 1).count();
        let each = terms.count() / sums;
        let most = (builder.profile.sums.spectrum_values / (sums * len)).max(1);
        let rows = terms.truncated(kept, each.div_ceil(each.div_ceil(most)));
        let view = rows.scratch(builder, len, compute, 2);
        builder.clear(view.binding.buffer);
        Self { rows, view }
    }

    /// The sums as a kernel adds to them.
    pub fn accumulator(&self) -> Memory {
        Memory {
            accumulates: true,
            ..Memory::from(&self.view)
        }
    }
}

/// Writes the sum of `terms` over the last axis of `rows` to `sums`, for `len` positions.
pub fn sum_rows(
    builder: &mut Builder,
    rows: &Rows,
    len: usize,
    ends: [Memory; 2],
    compute: Element,
) {
    reduce_rows(builder, rows, len, ends, (Reduction::Sum, compute));
}

/// [`Op::Largest`](crate::Op::Largest). Each value is a row of its own.
pub fn largest(builder: &mut Builder, dim: usize, input: &[Array], output: &[Array]) {
    let rows = Rows::new(input, output, &[dim]);
    let mut terms = rows.view(&input[0]);
    let ViewAxis { stride, len } =
        std::mem::replace(&mut terms.axes[0], ViewAxis { stride: 1, len: 1 });
    terms.row_strides.push(stride);
    let ends = [&terms, &rows.view(&output[0])].map(Memory::from);
    let rows = rows.truncated(rows.extents().len(), len);
    reduce_rows(
        builder,
        &rows,
        1,
        ends,
        (Reduction::Largest, input[0].element.compute()),
    );
}

fn reduce_rows(
    builder: &mut Builder,
    rows: &Rows,
    len: usize,
    [terms, mut sums]: [Memory; 2],
    (reduction, compute): (Reduction, Element),
) {
    let extents = rows.extents();
    let (kept, count) = (extents.len() - 1, extents[extents.len() - 1]);
    let groups = count.div_ceil(builder.profile.sums.cube_terms);
    let group_rows = rows.truncated(kept, groups);
    let sum = |sums| RowSum {
        terms,
        count,
        sums,
        rows: group_rows.extents(),
        len,
        reduction,
        compute,
    };
    if groups == 1 {
        for view in &mut sums.values.views {
            view.row_strides.resize(extents.len(), 0);
        }
        return builder.push(Box::new(sum(sums)));
    }
    let partial = Memory::from(&group_rows.scratch(builder, len, compute, 2));
    builder.push(Box::new(sum(partial.clone())));
    reduce_rows(
        builder,
        &group_rows,
        len,
        [partial, sums],
        (reduction, compute),
    );
}
