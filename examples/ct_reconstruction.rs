//! Reconstructs a CT slice by filtered back-projection, with a transform inside a kernel.
//!
//! ```text
//! cargo run --release --example ct_reconstruction --features cuda -- ct.safetensors [slice.png]
//! ```
//!
//! The file holds f32 tensors: a `sinogram` of 256 detectors by 180 angles, one a degree, and the
//! 256×256 `reconstruction` that scikit-image's `iradon` makes of it, which the result must match.

mod support;

use std::f64::consts::PI;
use std::path::{Path, PathBuf};
use std::{env, fs, iter::zip, process::ExitCode};

use burn::tensor::Device;
use burn_butterfly::{Norm, cpu};
use burn_cubecl::cubecl::{self, prelude::*};
use cubecl_butterfly::in_kernel::{CubeConfig, CubeTransform, Fft};
use cubecl_butterfly::{Adjacent, Complex};
use ndarray::Array1;
use safetensors::{Dtype, SafeTensors};

use support::{Outcome, download, slice_of, upload};

/// The detectors, and the pixels along each side of the image.
const SIZE: usize = 256;
const ANGLES: usize = 180;
/// A filtered projection spans the image's diagonal, with the detectors in its middle.
const DIAGONAL: usize = 363;
const MARGIN: usize = DIAGONAL / 2 - SIZE / 2;
/// More than twice the diagonal, so that the filter does not wrap around.
const FFT_LEN: usize = 1024;
/// The angles in a cube. It divides `ANGLES`.
const CUBE_ANGLES: usize = 2;
const TOLERANCE: f32 = 1e-4;

/// Reads a column of the sinogram, pads, transforms, applies the ramp, inverts and cuts.
#[cube(launch)]
#[allow(clippy::manual_range_contains, reason = "a kernel has no `contains`")]
fn filter(fft: &CubeTransform<Fft<f32>>, sinogram: &[f32], ramp: &[f32], filtered: &mut [f32]) {
    let first_angle = CUBE_POS * CUBE_ANGLES;
    let places = fft.signal_places();
    let mut projection = Sequence::new();
    #[unroll]
    for slot in 0..places.len() {
        let (angle, index) = (
            first_angle + places[slot].row as usize,
            places[slot].index as usize,
        );
        let mut sample = 0.0f32;
        if index >= MARGIN && index < MARGIN + SIZE {
            sample = sinogram[(index - MARGIN) * ANGLES + angle];
        }
        projection.push(Complex::<f32>::new(sample, 0.0f32));
    }

    let mut workspace = fft.workspace();
    let spectrum = fft.forward(projection, &mut workspace);
    let bins = fft.spectrum_places();
    let mut product = Sequence::new();
    #[unroll]
    for slot in 0..bins.len() {
        product.push(spectrum[slot].scaled(ramp[bins[slot].index as usize]));
    }
    let result = fft.inverse(product, &mut workspace);

    #[unroll]
    for slot in 0..places.len() {
        let (angle, index) = (
            first_angle + places[slot].row as usize,
            places[slot].index as usize,
        );
        if places[slot].is_held && index < DIAGONAL {
            filtered[angle * DIAGONAL + index] = result[slot].re;
        }
    }
}

/// Sums the rays through each pixel. `directions` holds the cosine and the sine of each angle.
#[cube(launch)]
fn back_project(filtered: &[f32], directions: &[f32], image: &mut [f32]) {
    let radius = comptime![(SIZE / 2) as f32];
    let row = f32::cast_from(CUBE_POS) - radius;
    let column = f32::cast_from(UNIT_POS) - radius;
    let mut sum = 0.0f32;
    // Not every angle sees the pixels outside this circle.
    if row * row + column * column <= radius * radius {
        for angle in 0..ANGLES {
            let offset = column * directions[2 * angle] - row * directions[2 * angle + 1];
            let detector = offset + comptime![(DIAGONAL / 2) as f32];
            // The weight comes from the integer, so the two agree however `detector` is rounded.
            let below = u32::cast_from(detector);
            let weight = detector - f32::cast_from(below);
            let index = angle * DIAGONAL + below as usize;
            sum += filtered[index] + weight * (filtered[index + 1] - filtered[index]);
        }
    }
    image[ABSOLUTE_POS] = sum * comptime![(PI / (2 * ANGLES) as f64) as f32];
}

fn main() -> ExitCode {
    support::on_gpu(run)
}

fn run(_: &Device, client: &Client) -> Outcome {
    let mut paths = env::args_os().skip(1).map(PathBuf::from);
    let scan = paths
        .next()
        .ok_or("usage: ct_reconstruction ct.safetensors [slice.png]")?;
    let picture = paths
        .next()
        .unwrap_or_else(|| env::temp_dir().join("ct_reconstruction.png"));
    let [sinogram, expected] =
        read_scan(&scan).map_err(|error| format!("{}: {error}", scan.display()))?;

    let image = reconstruct(client, &sinogram)?;
    write_png(&picture, &image).map_err(|error| format!("{}: {error}", picture.display()))?;
    println!("wrote {}", picture.display());

    let differences = zip(&image, &expected).map(|(x, y)| (x - y).abs());
    let largest = differences.max_by(f32::total_cmp).unwrap_or(f32::NAN);
    println!("largest difference from `reconstruction`: {largest:.1e}");
    match largest <= TOLERANCE {
        true => Ok(()),
        false => Err(format!("the difference must be at most {TOLERANCE:.0e}").into()),
    }
}

fn reconstruct(client: &Client, sinogram: &[f32]) -> Outcome<Vec<f32>> {
    let plan = CubeConfig::new(FFT_LEN)
        .with_rows(CUBE_ANGLES)
        .with_adjacent(Adjacent::Rows, Adjacent::Values)
        .fft::<f32>(client)?;
    let filtered = client.empty(ANGLES * DIAGONAL * size_of::<f32>());
    filter::launch(
        client,
        CubeCount::new_1d((ANGLES / CUBE_ANGLES) as u32),
        plan.cube_dim(),
        plan.arg(),
        slice_of::<f32>(&upload(client, sinogram)),
        slice_of::<f32>(&upload(client, &ramp())),
        slice_of::<f32>(&filtered),
    );

    let angles = (0..ANGLES).map(|angle| PI * angle as f64 / ANGLES as f64);
    let directions = angles.flat_map(|angle| [angle.cos() as f32, angle.sin() as f32]);
    let image = client.empty(SIZE * SIZE * size_of::<f32>());
    back_project::launch(
        client,
        CubeCount::new_1d(SIZE as u32),
        CubeDim::new_1d(SIZE as u32),
        slice_of::<f32>(&filtered),
        slice_of::<f32>(&upload(client, &Vec::from_iter(directions))),
        slice_of::<f32>(&image),
    );
    download(client, &image)
}

/// The ramp's response, with the 1/n that the kernel's inverse leaves out. It is the transform of
/// the sampled filter, because sampling |f| itself would zero bin 0 and darken the image.
fn ramp() -> Vec<f32> {
    let taps = Array1::from_shape_fn(FFT_LEN, |j| match j.min(FFT_LEN - j) {
        0 => 0.25,
        distance if distance % 2 == 1 => -(PI * distance as f64).powi(-2),
        _ => 0.0,
    });
    let response = cpu::rfft(&taps, -1, None, Norm::Forward);
    let bins = (0..FFT_LEN).map(|k| 2.0 * response[k.min(FFT_LEN - k)].re as f32);
    bins.collect()
}

fn read_scan(path: &Path) -> Outcome<[Vec<f32>; 2]> {
    let bytes = fs::read(path)?;
    let file = SafeTensors::deserialize(&bytes)?;
    let read = |name: &str, shape: [usize; 2]| -> Outcome<Vec<f32>> {
        let tensor = file.tensor(name)?;
        if tensor.dtype() != Dtype::F32 || tensor.shape() != shape {
            return Err(format!("`{name}` must be f32 of shape {shape:?}").into());
        }
        let (numbers, _) = tensor.data().as_chunks();
        Ok(numbers.iter().copied().map(f32::from_le_bytes).collect())
    };
    Ok([
        read("sinogram", [SIZE, ANGLES])?,
        read("reconstruction", [SIZE, SIZE])?,
    ])
}

fn write_png(path: &Path, image: &[f32]) -> Outcome {
    let mut encoder = png::Encoder::new(fs::File::create(path)?, SIZE as u32, SIZE as u32);
    encoder.set_color(png::ColorType::Grayscale);
    let greys: Vec<u8> = image.iter().map(|x| (x * 255.0).round() as u8).collect();
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&greys)?;
    Ok(writer.finish()?)
}
