//! [`Form::Matmul`](butterfly_plan::op::Form::Matmul): a batch of products of complex matrices.

use butterfly_plan::op::{BilinearMap, Operand};
use ndarray::linalg::general_mat_mul;
use ndarray::{Array3, ArrayD, ArrayView2, ArrayView3, ArrayViewD, ArrayViewMut3, Axis, Ix3};

use crate::cpu::Float;

/// A product of fewer terms than this does not repay packing its matrices.
const MIN_PACKED_TERMS: usize = 256;
/// Work is halved among threads while it has this many terms, and a matrix while it has this many
/// rows or columns.
const MIN_SPLIT_TERMS: usize = 1 << 18;
const MIN_SPLIT_LEN: usize = 256;

/// A batch of matrices, and the sign of their imaginary part.
#[derive(Clone, Copy)]
struct Matrices<'a, F> {
    parts: [ArrayView3<'a, F>; 2],
    sign: F,
}

pub(super) fn matmul<F: Float>(map: &BilinearMap, inputs: &[ArrayViewD<F>]) -> Vec<ArrayD<F>> {
    let plain = |first: usize| Matrices {
        parts: [first, first + 1].map(|part| {
            let view = inputs[part].view().into_dimensionality::<Ix3>();
            view.expect("the form fixes the rank")
        }),
        sign: F::one(),
    };
    let adjoint = |first| Matrices {
        parts: plain(first).parts.map(|part| part.permuted_axes([0, 2, 1])),
        sign: -F::one(),
    };
    let (left, right) = match map.output {
        Operand::Result => (plain(0), plain(2)),
        Operand::Signal => (plain(2), adjoint(0)),
        Operand::Weights => (adjoint(0), plain(2)),
    };
    let shape = map.shape(map.output);
    let [mut re, mut im] = [(); 2].map(|()| Array3::zeros([shape[0], shape[1], shape[2]]));
    fill((re.view_mut(), im.view_mut()), left, right);
    vec![re.into_dyn(), im.into_dyn()]
}

impl<F: Float> Matrices<'_, F> {
    /// The two sides of `at` along `axis`, or the whole twice if the factor `lacks` that axis.
    fn split(self, axis: Axis, at: usize, lacks: bool) -> [Self; 2] {
        if lacks {
            return [self; 2];
        }
        let [re, im] = self.parts.map(|part| part.split_at(axis, at));
        [[re.0, im.0], [re.1, im.1]].map(|parts| Self { parts, ..self })
    }

    fn matrix(&self, index: usize) -> [ArrayView2<'_, F>; 2] {
        let parts = self.parts.each_ref();
        parts.map(|part| part.index_axis(Axis(0), index))
    }
}

/// Threads share the product and never a sum, and the shapes alone say how.
fn fill<F: Float>(
    (mut re, mut im): (ArrayViewMut3<F>, ArrayViewMut3<F>),
    left: Matrices<F>,
    right: Matrices<F>,
) {
    let ((batch, rows, columns), terms) = (re.dim(), left.parts[0].dim().2);
    if re.len().saturating_mul(terms) >= MIN_SPLIT_TERMS
        && (batch > 1 || rows.max(columns) >= MIN_SPLIT_LEN)
    {
        let axis = match batch {
            1 if rows >= columns => Axis(1),
            1 => Axis(2),
            _ => Axis(0),
        };
        let half = re.len_of(axis) / 2;
        let (re, im) = (re.split_at(axis, half), im.split_at(axis, half));
        let left = left.split(axis, half, axis == Axis(2));
        let right = right.split(axis, half, axis == Axis(1));
        rayon::join(
            || fill((re.0, im.0), left[0], right[0]),
            || fill((re.1, im.1), left[1], right[1]),
        );
        return;
    }
    for index in 0..batch {
        let ([a, b], [c, d]) = (left.matrix(index), right.matrix(index));
        let mut sums = [
            re.index_axis_mut(Axis(0), index),
            im.index_axis_mut(Axis(0), index),
        ];
        let products = [
            (0, F::one(), a, c),
            (0, -left.sign * right.sign, b, d),
            (1, right.sign, a, d),
            (1, left.sign, b, c),
        ];
        for (part, sign, x, y) in products {
            if rows * columns * terms >= MIN_PACKED_TERMS {
                general_mat_mul(sign, &x, &y, F::one(), &mut sums[part]);
                continue;
            }
            for ((row, column), sum) in sums[part].indexed_iter_mut() {
                let add = |total, term| total + x[[row, term]] * y[[term, column]];
                *sum = *sum + sign * (0..terms).fold(F::zero(), add);
            }
        }
    }
}
