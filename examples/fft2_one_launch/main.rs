//! A 512×512 complex FFT in one launch, timed beside two planned launches and cuFFT.
//!
//! ```text
//! cargo run --release --example fft2_one_launch --features cuda
//! ```
//!
//! The one launch relies on how CUDA schedules cubes, so other devices run only the two.

#[cfg(feature = "cuda")]
mod cufft;
#[path = "../support/mod.rs"]
mod support;
mod tickets;

use std::process::ExitCode;

use burn::tensor::Device;
use burn_butterfly::{Norm, cpu};
use burn_cubecl::cubecl::{prelude::*, server::Handle};
use cubecl_butterfly::fft::{DeviceArray, FftConfig};
use cubecl_butterfly::{Adjacent, Direction};
use ndarray::Array2;
use num_complex::Complex64;

use support::{F32, Outcome, check, download, is_cuda, noise, time, upload};
use tickets::OneLaunch;

const SIDE: usize = 512;
/// The real and imaginary parts of an image, interleaved.
const NUMBERS: usize = 2 * SIDE * SIDE;

fn main() -> ExitCode {
    support::on_gpu(run)
}

/// An image on the device, and its spectrum by the CPU path.
struct Image {
    buffer: Handle,
    spectrum: Vec<f64>,
}

fn run(_: &Device, client: &Client) -> Outcome {
    let numbers = noise(2 * NUMBERS);
    let images = [&numbers[..NUMBERS], &numbers[NUMBERS..]].map(|numbers| Image {
        buffer: upload(client, numbers),
        spectrum: on_cpu(numbers),
    });
    two_launches(client, &images[0])?;
    if is_cuda(client) {
        one_launch(client, &images)?;
        #[cfg(feature = "cuda")]
        check(
            "cuFFT",
            &cufft::time(&numbers[..NUMBERS])?,
            &images[0].spectrum,
        )?;
    }
    Ok(())
}

fn two_launches(client: &Client, image: &Image) -> Outcome {
    let config = FftConfig::new(SIDE, SIDE);
    let rows = config.complex::<f32>(client, Direction::Forward)?;
    let columns = config
        .with_adjacent(Adjacent::Rows, Adjacent::Rows)
        .complex::<f32>(client, Direction::Forward)?;
    let output = blank(client);
    let array = |buffer| DeviceArray::interleaved(buffer, F32);
    time("two launches", client, || {
        rows.launch(array(&image.buffer), array(&output), None)?;
        Ok(columns.launch(array(&output), array(&output), None)?)
    })?;
    check("two launches", &download(client, &output)?, &image.spectrum)
}

fn one_launch(client: &Client, images: &[Image; 2]) -> Outcome {
    let mut fft2 = OneLaunch::new(client)?;
    let output = blank(client);
    time("one launch", client, || {
        fft2.launch(&images[0].buffer, &output);
        Ok(())
    })?;

    // A cube that ran ahead would read the last call's values, which only a new image shows up.
    let outputs = [(); 4].map(|()| blank(client));
    let turns = || outputs.iter().zip(images.iter().rev().cycle());
    turns().for_each(|(output, image)| fft2.launch(&image.buffer, output));
    let (mut found, mut expected) = (Vec::new(), Vec::new());
    for (output, image) in turns() {
        found.extend(download(client, output)?);
        expected.extend(&image.spectrum);
    }
    check("one launch", &found, &expected)
}

fn blank(client: &Client) -> Handle {
    upload(client, &vec![f32::NAN; NUMBERS])
}

fn on_cpu(image: &[f32]) -> Vec<f64> {
    let image = Array2::from_shape_fn([SIDE, SIDE], |(row, column)| {
        let at = 2 * (row * SIDE + column);
        Complex64::new(image[at].into(), image[at + 1].into())
    });
    let spectrum = cpu::fft2(&image, None, Norm::Backward);
    spectrum.iter().flat_map(|z| [z.re, z.im]).collect()
}
