//! The cyclic NTT, with a spectrum in natural order, against each DFT of p3-dft.

use burn::tensor::{DType, Device, Int, Tensor};
use burn_butterfly::ntt::NttConfig;
use p3_dft::{Radix2Bowers, Radix2DFTSmallBatch, Radix2Dit, Radix2DitParallel, TwoAdicSubgroupDft};
use p3_field::{PrimeField64, TwoAdicField};
use p3_matrix::Matrix;
use p3_matrix::dense::RowMajorMatrix;
use rand::RngExt;

use crate::contest::{Call, Checked, Contest, Prepared, call, check_equal};
use crate::shape::{Shape, swap_last_axes};

const MAX_RATIO: f64 = 1.5;

pub fn prepare<F: TwoAdicField + PrimeField64 + Ord>(&shape: &Shape) -> Prepared {
    let rows = shape.random_rows(|rng| rng.random_range(0..F::ORDER_U64));
    let dtype = match size_of::<F>() {
        4 => DType::U32,
        _ => DType::U64,
    };
    let x = Tensor::<3, Int>::from_data(shape.data(&rows), (&Device::flex(), dtype));
    let ntt = NttConfig::new(shape.len, F::ORDER_U64).init()?;
    let ours = move || ntt.forward(x.clone(), 1);

    // p3-dft transforms columns, whichever axis ours does.
    let as_columns = |rows: &[u64]| {
        let columns = swap_last_axes(rows, [1, shape.rows(), shape.len]);
        RowMajorMatrix::new(columns.into_iter().map(F::from_u64).collect(), shape.rows())
    };
    let input = as_columns(&rows);
    let actual = as_columns(&shape.rows_of(&ours().try_into_vec_as()?));
    let both = [&input, &actual];
    Ok(Contest {
        ours: call(ours),
        peers: vec![
            peer("p3 Radix2Dit", Radix2Dit::default(), both)?,
            peer("p3 Radix2Bowers", Radix2Bowers, both)?,
            peer("p3 Radix2DitParallel", Radix2DitParallel::default(), both)?,
            peer(
                "p3 Radix2DFTSmallBatch",
                Radix2DFTSmallBatch::default(),
                both,
            )?,
        ],
        max_ratio: Some(MAX_RATIO),
        input_bytes: size_of_val(&input.values[..]),
    })
}

/// A DFT consumes its matrix, so each call has a copy. One whose result is a bit-reversed view is
/// not asked to order it.
fn peer<F: TwoAdicField>(
    name: &'static str,
    dft: impl TwoAdicSubgroupDft<F> + Send + 'static,
    [input, ours]: [&RowMajorMatrix<F>; 2],
) -> Checked<(&'static str, Call)> {
    let input = input.clone();
    let transform = move || dft.dft_batch(input.clone());
    check_equal(
        &ours.values,
        &transform().to_row_major_matrix().values,
        name,
    )?;
    Ok((name, call(transform)))
}
