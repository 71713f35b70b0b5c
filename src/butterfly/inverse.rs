//! Inverts the 2×2 matrices of [`staged`](super::staged).

use burn::tensor::{DType, Tensor, TensorData};

/// The inverse of each F32 or F64 matrix, by tensor operations, so that gradients reach it.
#[track_caller]
pub(super) fn invert(function: &str, matrices: Tensor<3>) -> Tensor<3> {
    let ([count, ..], dtype, device) = (matrices.dims(), matrices.dtype(), matrices.device());
    let entries = Vec::from_iter(matrices.to_data().iter::<f64>());
    let (mut rows, mut columns) = (Vec::new(), Vec::new());
    for (stage, &[a, b, c, d]) in entries.as_chunks().0.iter().enumerate() {
        let matrix = [[a, b], [c, d]];
        assert!(
            [a, b, c, d].iter().all(|entry| entry.is_finite()),
            "{function}: `matrices` holds {matrix:?} for stage {stage}; its entries must be finite"
        );
        let Some([row_scales, column_scales]) = scales(matrix, dtype) else {
            panic!(
                "{function}: `matrices` holds {matrix:?} for stage {stage}, which is singular in \
                 {dtype:?}; it must have an inverse"
            );
        };
        rows.extend(row_scales);
        columns.extend(column_scales);
    }

    let constant = |values: Vec<f64>, shape: [usize; 3]| {
        Tensor::<3>::from_data(TensorData::new(values, shape), (&device, dtype))
    };
    let (rows, columns) = (
        constant(rows, [count, 2, 1]),
        constant(columns, [count, 1, 2]),
    );
    let scaled = matrices / rows.clone() / columns.clone();
    let cofactors = scaled.clone().flip([1, 2]) * constant(vec![1.0, -1.0, -1.0, 1.0], [1, 2, 2]);
    let determinants = (scaled * cofactors.clone()).sum_dim(2);
    (cofactors / determinants / rows / columns).swap_dims(1, 2)
}

/// Powers of two for the rows and the columns, which divide the matrix so that its determinant
/// neither overflows nor underflows. `None` if it has no inverse in `dtype`.
fn scales([[a, b], [c, d]]: [[f64; 2]; 2], dtype: DType) -> Option<[[f64; 2]; 2]> {
    let [epsilon, smallest, largest] = match dtype {
        DType::F64 => [f64::EPSILON, f64::MIN_POSITIVE, f64::MAX],
        _ => [f32::EPSILON, f32::MIN_POSITIVE, f32::MAX].map(f64::from),
    };
    let scale = |x: f64, y: f64| {
        let size = x.abs().max(y.abs()).max(smallest);
        // Infinity's bits are those of the exponent.
        f64::from_bits(size.to_bits() & f64::INFINITY.to_bits())
    };
    let [top, bottom] = [scale(a, b), scale(c, d)];
    let [a, b, c, d] = [a / top, b / top, c / bottom, d / bottom];
    let [left, right] = [scale(a, c), scale(b, d)];
    let [a, b, c, d] = [a / left, b / right, c / left, d / right];

    let determinant = a * d - b * c;
    let is_regular = determinant.abs() > 4.0 * epsilon * ((a * d).abs() + (b * c).abs());
    let inverse = [
        d / top / left,
        c / top / right,
        b / bottom / left,
        a / bottom / right,
    ];
    let fits = |entry: &f64| (entry / determinant).abs() <= largest;
    (is_regular && inverse.iter().all(fits)).then_some([[top, bottom], [left, right]])
}
