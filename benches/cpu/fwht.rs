//! `fwht` in f32 against RustFFT's complex transform of the same length.

use std::hint::black_box;
use std::iter::zip;

use burn::tensor::{Device, Tensor};
use burn_butterfly::{Norm, hadamard};
use num_complex::Complex32;
use rand::RngExt;
use rustfft::FftPlanner;

use crate::contest::{Call, Contest, Prepared, call, check_close};
use crate::shape::Shape;

const MAX_RATIO: f64 = 0.25;

pub fn prepare(&shape: &Shape) -> Prepared {
    let rows = shape.random_rows(|rng| rng.random_range(-1.0f32..1.0));
    let ours_on = |shape: Shape| {
        let x = Tensor::<3>::from_data(shape.data(&rows), &Device::flex());
        move || hadamard::fwht(x.clone(), 1, Norm::Backward)
    };

    let ours = ours_on(shape);
    let actual = shape.rows_of(&ours().try_into_vec_as()?);
    let mut expected: Vec<f64> = rows.iter().map(|&value| value.into()).collect();
    expected.chunks_mut(shape.len).for_each(by_recursion);
    check_close(&actual, expected.into_iter())?;

    let contest = Contest {
        ours: call(ours),
        peers: rustfft(&rows, shape.len),
        max_ratio: Some(MAX_RATIO),
        input_bytes: size_of_val(&rows[..]),
    };
    Ok(contest.or_against_last_axis(shape, |shape| call(ours_on(shape))))
}

/// Sylvester's construction, as the reference.
fn by_recursion(row: &mut [f64]) {
    if row.len() > 1 {
        let (low, high) = row.split_at_mut(row.len() / 2);
        by_recursion(low);
        by_recursion(high);
        for (a, b) in zip(low, high) {
            (*a, *b) = (*a + *b, *a - *b);
        }
    }
}

/// RustFFT's two ways to keep its input.
fn rustfft(rows: &[f32], len: usize) -> Vec<(&'static str, Call)> {
    let plan = FftPlanner::<f32>::new().plan_fft_forward(len);
    let buffers = |scratch_len| {
        let input: Vec<_> = rows.iter().map(|&x| Complex32::new(x, -x)).collect();
        let zeros = |len| vec![Complex32::ZERO; len];
        (plan.clone(), input, zeros(rows.len()), zeros(scratch_len))
    };

    let (fft, input, mut output, mut scratch) = buffers(plan.get_immutable_scratch_len());
    let immutable = call(move || {
        fft.process_immutable_with_scratch(&input, black_box(&mut output), &mut scratch);
    });
    let (fft, input, mut output, mut scratch) = buffers(plan.get_inplace_scratch_len());
    let in_place = call(move || {
        let outputs = black_box(&mut output).chunks_exact_mut(len);
        for (row, spectrum) in zip(input.chunks_exact(len), outputs) {
            spectrum.copy_from_slice(row);
            fft.process_with_scratch(spectrum, &mut scratch);
        }
    });
    vec![
        ("rustfft immutable", immutable),
        ("rustfft in place", in_place),
    ]
}
