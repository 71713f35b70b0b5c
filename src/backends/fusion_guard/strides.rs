//! Which strides Burn's fused kernels handle rightly.
//!
//! Burn vectorises an operand along an axis of stride 1, by the largest size that divides that
//! axis's length and the least of the other strides. A kernel works at the widest size of any
//! operand. It handles an operand of that size, or of size 1 unless its buffer is reused in place.

use std::iter::zip;

/// Gives each axis of length 1 a stride that does not narrow the tensor's vectors. No address
/// changes, because the only index along such an axis is 0.
pub fn settle_unit_axes(shape: &[usize], strides: &mut [usize]) {
    let long_axes = || zip(shape, &*strides).filter(|&(&len, _)| len > 1);
    let is_row_major = long_axes().is_sorted_by(|(_, outer), (_, inner)| outer >= inner);
    // In row-major order the axis keeps its place, and otherwise it becomes the outermost.
    let mut span = match is_row_major {
        true => 1,
        false => long_axes().fold(1, |span, (len, stride)| span.max(len * stride)),
    };
    for (&len, stride) in zip(shape, strides).rev() {
        match len {
            1 => *stride = span,
            _ => span = span.max(len * *stride),
        }
    }
}

/// Whether Burn reads the tensor rightly in a kernel whose vectors have at most `widest` elements.
pub fn allows_vectors(shape: &[usize], strides: &[usize], widest: usize) -> bool {
    let common_size = |size: usize, number: usize| size.min(1 << number.trailing_zeros().min(31));
    let is_right_along = |axis: usize| {
        let others = || {
            let others = strides.iter().enumerate();
            others.filter_map(|(other, &stride)| (other != axis && stride > 0).then_some(stride))
        };
        let full = common_size(widest, shape[axis]);
        let chosen = others()
            .min()
            .map_or(full, |least| common_size(full, least));
        chosen == 1 || others().all(|stride| stride.is_multiple_of(full))
    };
    let mut axes = (0..shape.len()).filter(|&axis| strides[axis] == 1);
    axes.all(is_right_along)
}

/// Whether every stride suits any vector, of at most `widest` elements, that a smaller one suits.
/// CubeCL's other kernels look only at the least stride, and take the rest to follow.
pub fn are_nested(shape: &[usize], strides: &[usize], widest: usize) -> bool {
    let suited = |stride: usize| widest.min(1 << stride.trailing_zeros().min(31));
    let follows_smaller = |(&len, &stride): (&usize, &usize)| {
        let mut smaller = strides
            .iter()
            .filter(|&&other| (1..stride).contains(&other));
        len == 1 || smaller.all(|&other| suited(other) <= suited(stride))
    };
    !strides.contains(&1) || zip(shape, strides).all(follows_smaller)
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::{allows_vectors, are_nested, settle_unit_axes};

    #[rstest]
    #[case::contiguous([2, 1, 64], [64, 64, 1], [64, 64, 1])]
    #[case::swapped_inward([2, 1, 64], [64, 1, 1], [64, 64, 1])]
    #[case::swapped_outward([2, 64, 1], [64, 1, 64], [64, 1, 1])]
    #[case::transposed([8, 4, 1], [1, 8, 1], [1, 8, 32])]
    #[case::padded([3, 1, 12], [16, 1, 1], [16, 12, 1])]
    #[case::broadcast([1, 5, 8], [1, 0, 1], [8, 0, 1])]
    #[case::single([1, 1, 1], [0, 7, 3], [1, 1, 1])]
    fn unit_axes_get_the_strides_of_a_new_tensor(
        #[case] shape: [usize; 3],
        #[case] mut strides: [usize; 3],
        #[case] expected: [usize; 3],
    ) {
        settle_unit_axes(&shape, &mut strides);
        assert_eq!(strides, expected);
    }

    #[rstest]
    #[case::contiguous([2, 3, 6], [18, 6, 1], true)]
    #[case::frames([8, 6, 8], [32, 4, 1], true)]
    #[case::frames_of_rows_in_pairs([8, 6, 8], [30, 4, 1], false)]
    #[case::frames_of_one_row([1, 6, 8], [30, 4, 1], true)]
    #[case::never_vectors([8, 6, 8], [30, 4, 2], true)]
    fn a_larger_stride_must_suit_the_vectors_of_a_smaller(
        #[case] shape: [usize; 3],
        #[case] strides: [usize; 3],
        #[case] expected: bool,
    ) {
        assert_eq!(are_nested(&shape, &strides, 4), expected);
    }

    #[rstest]
    #[case::contiguous([2, 3, 512], [1536, 512, 1], true)]
    #[case::short_rows([2, 3, 6], [18, 6, 1], true)]
    #[case::padded([2, 3, 512], [1548, 516, 1], true)]
    #[case::transposed([2, 512, 3], [1536, 1, 512], true)]
    #[case::broadcast([2, 3, 512], [0, 0, 1], true)]
    #[case::read_singly([2, 3, 512], [1539, 513, 1], true)]
    #[case::read_in_pairs([2, 3, 512], [1542, 514, 1], false)]
    #[case::transposed_in_pairs([2, 512, 3], [1542, 1, 514], false)]
    #[case::outer_axis_misaligned([2, 3, 8], [25, 8, 1], false)]
    fn only_partly_aligned_rows_are_refused(
        #[case] shape: [usize; 3],
        #[case] strides: [usize; 3],
        #[case] expected: bool,
    ) {
        assert_eq!(allows_vectors(&shape, &strides, 4), expected);
    }
}
