//! `rfft` in f32 against RealFFT.

use std::hint::black_box;
use std::iter::zip;

use burn::tensor::{Device, Tensor};
use burn_butterfly::{Norm, fft};
use num_complex::Complex32;
use rand::RngExt;
use realfft::RealFftPlanner;

use crate::contest::{Contest, Prepared, call, check_close};
use crate::shape::Shape;

const MAX_RATIO: f64 = 1.15;

pub fn prepare(&shape: &Shape) -> Prepared {
    let rows = shape.random_rows(|rng| rng.random_range(-1.0f32..1.0));
    let ours_on = |shape: Shape| {
        let x = Tensor::<3>::from_data(shape.data(&rows), &Device::flex());
        move || fft::rfft(x.clone(), 1, None, Norm::Backward)
    };

    let plan = RealFftPlanner::<f32>::new().plan_fft_forward(shape.len);
    let mut spectra = vec![Complex32::ZERO; shape.rows() * plan.complex_len()];
    let (mut signal, mut scratch) = (plan.make_input_vec(), plan.make_scratch_vec());
    let input = rows.clone();
    let mut realfft = move |spectra: &mut [Complex32]| {
        let outputs = spectra.chunks_exact_mut(plan.complex_len());
        for (row, spectrum) in zip(input.chunks_exact(shape.len), outputs) {
            // RealFFT overwrites its input.
            signal.copy_from_slice(row);
            plan.process_with_scratch(&mut signal, spectrum, &mut scratch)
                .expect("the buffers were made for this plan");
        }
    };

    realfft(&mut spectra);
    let ours = ours_on(shape);
    let (re, im) = ours().into_parts();
    let re = shape.rows_of(&re.try_into_vec_as()?);
    let im = shape.rows_of(&im.try_into_vec_as()?);
    check_close(&re, spectra.iter().map(|bin| bin.re.into()))?;
    check_close(&im, spectra.iter().map(|bin| bin.im.into()))?;

    let contest = Contest {
        ours: call(ours),
        peers: vec![("realfft", call(move || realfft(black_box(&mut spectra))))],
        max_ratio: Some(MAX_RATIO),
        input_bytes: size_of_val(&rows[..]),
    };
    Ok(contest.or_against_last_axis(shape, |shape| call(ours_on(shape))))
}
