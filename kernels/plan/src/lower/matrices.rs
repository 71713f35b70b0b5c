//! Products of complex matrices.

use super::{Array, Builder, rows::Rows, sum::sum_rows};
use crate::Element;
use crate::op::Operand;
use crate::recipe::{Grid, Matmul, MatmulSide, MatmulTile, Memory, Mix, MixBlock, ViewAxis};

/// The rows, the terms and the columns that one unit of a mix takes at once.
const MIX_BLOCK: usize = 4;
/// The most rows or columns in a tile of a matrix product.
const MAX_SIDE: usize = 64;
/// The most terms that such a tile loads between two barriers: a sector of f32.
const MAX_DEPTH: usize = 8;
/// The fewest terms that repay a partial sum of their own.
const MIN_TERMS: usize = 256;

/// The parts of an array of matrices, and whether each matrix is transposed and conjugated.
type Matrices<'a> = (&'a [Array], bool);

/// The factors and their product. Each gradient is a product with the other factor's adjoint.
fn arrange(output: Operand, operands: [&[Array]; 3]) -> ([Matrices<'_>; 2], &[Array]) {
    let [signal, weights, result] = operands;
    match output {
        Operand::Result => ([(signal, false), (weights, false)], result),
        Operand::Signal => ([(result, false), (weights, true)], signal),
        Operand::Weights => ([(signal, true), (result, false)], weights),
    }
}

fn memory(parts: &[Array], batch: &[Option<usize>], dims: &[usize]) -> Memory {
    Memory::of(&Vec::from_iter(
        parts.iter().map(|part| part.view(batch, dims)),
    ))
}

/// A product at each mode of arrays of shape `[rows, columns, modes...]`.
pub fn mix(builder: &mut Builder, output: Operand, operands: [&[Array]; 3]) {
    let (factors, product) = arrange(output, operands);
    let (shape, (left, sums_batch)) = (&product[0].shape, factors[0]);
    let [rows, terms, columns] = [shape[0], left[0].shape[usize::from(!sums_batch)], shape[1]];
    let dims = Vec::from_iter((2..shape.len()).rev());
    let by_mode = |(parts, is_adjoint): Matrices| {
        let first = usize::from(is_adjoint);
        memory(parts, &[Some(first), Some(1 - first)], &dims)
    };
    // One channel needs no block. The batch has no say, or its size would compile a kernel.
    let block = |is_one_channel: bool| if is_one_channel { 1 } else { MIX_BLOCK };
    builder.push(Box::new(Mix {
        factors: factors.map(by_mode),
        conjugated: factors.map(|(_, is_adjoint)| is_adjoint),
        product: by_mode((product, false)),
        lens: [rows, terms, columns],
        modes: dims.iter().map(|&dim| shape[dim]).collect(),
        block: MixBlock {
            rows: block(sums_batch && rows == 1),
            terms: block(!sums_batch && terms == 1),
            columns: block(columns == 1),
        },
        compute: product[0].element.compute(),
    }));
}

/// A product for each index of arrays of shape `[batch, rows, columns]`.
pub fn matmul(builder: &mut Builder, output: Operand, operands: [&[Array]; 3]) {
    let ([left, right], product) = arrange(output, operands);
    let [batch, rows, columns] = [0, 1, 2].map(|dim| product[0].shape[dim]);
    let compute = product[0].element.compute();
    let with_terms_last = |parts, is_transposed: bool| {
        memory(
            parts,
            &[Some(0)],
            if is_transposed { &[2, 1] } else { &[1, 2] },
        )
    };
    let factors = [
        with_terms_last(left.0, left.1),
        with_terms_last(right.0, !right.1),
    ];
    let axes = |factor: usize| &factors[factor].values.views[0].axes[..];
    let terms = axes(0)[1].len;
    let tile = tile(
        builder,
        [side(axes(0), left.1), side(axes(1), right.1)],
        terms,
        compute,
    );

    let (down, across) = (
        rows.div_ceil(tile.rows.extent()),
        columns.div_ceil(tile.columns.extent()),
    );
    let wanted = builder.profile.sums.matmul_cubes * tile.per_cube / (batch * down * across);
    let loads = terms
        .div_ceil(wanted.max(1))
        .max(MIN_TERMS)
        .min(terms)
        .div_ceil(tile.depth);
    let groups = terms.div_ceil(loads * tile.depth);
    let matmul = |product| Matmul {
        factors,
        product,
        tile,
        extents: [across, down, batch, groups],
        loads,
        compute,
    };
    if groups == 1 {
        return builder.push(Box::new(matmul(memory(product, &[Some(0), None], &[1, 2]))));
    }
    let partial = [(); 2].map(|()| builder.scratch(compute, &[groups, batch, rows, columns]));
    builder.push(Box::new(matmul(memory(
        &partial,
        &[Some(1), Some(0)],
        &[2, 3],
    ))));
    let ends = [
        memory(&partial, &[Some(2), Some(1), Some(0)], &[3]),
        memory(product, &[Some(1), Some(0)], &[2]),
    ];
    sum_rows(
        builder,
        &Rows::with_extents(&[rows, batch, groups]),
        columns,
        ends,
        compute,
    );
}

/// The first of a factor's `axes` is this side, and the second is the terms.
fn side(axes: &[ViewAxis], conjugated: bool) -> MatmulSide {
    let extent = axes[0].len.min(MAX_SIDE).next_power_of_two();
    let block = (extent / 4).clamp(1, 4);
    MatmulSide {
        units: extent / block,
        block,
        terms_are_adjacent: axes[1].stride < axes[0].stride,
        conjugated,
    }
}

fn tile(
    builder: &Builder,
    [rows, columns]: [MatmulSide; 2],
    terms: usize,
    compute: Element,
) -> MatmulTile {
    let mut tile = MatmulTile {
        rows,
        columns,
        depth: terms.min(MAX_DEPTH).next_power_of_two(),
        per_cube: 1,
    };
    let profile = builder.profile;
    while tile.depth > 1 && tile.shared_bytes(compute) > profile.limits.shared_bytes {
        tile.depth /= 2;
    }
    let fitting = profile.sums.matmul_shared_bytes / tile.shared_bytes(compute);
    tile.per_cube = 1 << fitting.clamp(1, Grid::UNITS / tile.units()).ilog2();
    tile
}
