//! Runs a [`PowerMap`] and its gradient.

use std::iter::zip;

use butterfly_plan::op::{Bank, Operand, PowerMap, parts};
use ndarray::{ArrayD, ArrayViewD, Zip};
use rayon::prelude::*;

use super::threads::MIN_VALUES_PER_WORKER;
use super::{Float, bilinear};

/// The inputs are the signal and the window.
pub(crate) fn powers<F: Float>(map: &PowerMap, inputs: &[ArrayViewD<F>]) -> ArrayD<F> {
    let [mut powers, im] = spectra(map, inputs);
    let (exponent, least) = (map.exponent, F::ELEMENT.least_normal());
    Zip::from(&mut powers).and(&im).par_for_each(|re, &im| {
        *re = F::rounded(match (*re * *re + im * im).widened() {
            square if exponent == 2.0 => square,
            square if square < least => 0.0,
            square if exponent == 1.0 => square.sqrt(),
            square => square.powf(exponent / 2.0),
        });
    });
    match &map.bank {
        Some(bank) => product(bank, powers.view()),
        None => powers,
    }
}

/// The inputs are the signal, the window and the gradient of the bands.
pub(crate) fn power_gradient<F: Float>(map: &PowerMap, inputs: &[ArrayViewD<F>]) -> ArrayD<F> {
    let [mut re, mut im] = spectra(map, inputs);
    let of_bins = map
        .bank
        .as_ref()
        .map(|bank| product(&bank.transposed(map.bins()), inputs[2].view()));
    let of_bins = of_bins
        .as_ref()
        .map_or(inputs[2].view(), |product| product.view());
    let (exponent, least) = (map.exponent, F::ELEMENT.least_normal());
    Zip::from(&mut re)
        .and(&mut im)
        .and(of_bins)
        .par_for_each(|re, im, &gradient| {
            let slope = F::rounded(match (*re * *re + *im * *im).widened() {
                _ if exponent == 2.0 => exponent,
                square if square < least => 0.0,
                square => exponent * square.powf(exponent / 2.0 - 1.0),
            });
            (*re, *im) = (*re * (slope * gradient), *im * (slope * gradient));
        });
    let adjoint = map.stft([inputs[0].shape(), inputs[1].shape()], Operand::Signal);
    bilinear(&adjoint, &[inputs[1].view(), re.view(), im.view()]).remove(0)
}

fn spectra<F: Float>(map: &PowerMap, inputs: &[ArrayViewD<F>]) -> [ArrayD<F>; 2] {
    let stft = map.stft([inputs[0].shape(), inputs[1].shape()], Operand::Result);
    parts(bilinear(&stft, &inputs[..2]))
}

/// `bank` times each frame of `x`, which is `[batch, frames, columns]`.
fn product<F: Float>(bank: &Bank, x: ArrayViewD<F>) -> ArrayD<F> {
    let mut output = ArrayD::zeros([x.shape()[0], x.shape()[1], bank.runs.len()].as_slice());
    if x.is_empty() || output.is_empty() {
        return output;
    }
    let (columns, x) = (x.shape()[2], x.as_standard_layout());
    let frames = x
        .as_slice()
        .expect("it has the standard layout")
        .par_chunks(columns);
    let sums = output
        .as_slice_mut()
        .expect("a new array is contiguous")
        .par_chunks_mut(bank.runs.len());
    let tasks = sums
        .zip(frames)
        .with_min_len(MIN_VALUES_PER_WORKER.div_ceil(columns));
    tasks.for_each(|(sums, frame)| {
        for (sum, (run, weights)) in zip(sums, bank.rows()) {
            *sum = F::rounded(
                zip(&frame[run], weights)
                    .map(|(&x, weight)| x.widened() * weight)
                    .sum(),
            );
        }
    });
    output
}
