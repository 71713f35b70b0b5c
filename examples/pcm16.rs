//! Spectra of 16-bit audio, converted by a load callback and written to pitched rows.
//!
//! ```text
//! cargo run --release --example pcm16 --features cuda [-- ROWS LEN]
//! ```
//!
//! It is timed beside a separate conversion kernel, and beside a transform that is given floats.
//! [`in_burn`] is the same with no kernel code.

mod support;

use std::process::ExitCode;

use burn::tensor::{DType, Device, Int, Tensor, TensorData};
use burn_butterfly::{ComplexTensor, Norm, cpu, fft};
use burn_cubecl::cubecl::{self, prelude::*, server::Handle};
use cubecl_butterfly::fft::{Callback, DeviceArray, FftConfig, Load, LoadExpand};
use ndarray::Array2;

use support::{F32, Outcome, check, download, noise, slice_of, time, upload};

const FULL_SCALE: f32 = 32768.0;
/// The complex values in a cache line, at which each row of the output starts.
const LINE: usize = 16;

/// With Burn's fusion on, a large call converts and scales each sample as the transform loads it.
fn in_burn(samples: Tensor<2, Int>) -> ComplexTensor<2> {
    fft::rfft(samples.float() / FULL_SCALE, -1, None, Norm::Backward)
}

/// Rows of samples, two to a word.
#[derive(CubeType, CubeLaunch)]
struct Pcm {
    words: Box<[u32]>,
    pitch: usize,
}

/// A real transform asks for neighbouring samples together, and the compiler then loads their word
/// once. That is faster than two loads from an `[i16]`.
#[cube]
impl Load<f32> for Pcm {
    fn load(&self, row: u32, index: u32) -> f32 {
        let word = self.words[row as usize * self.pitch + index as usize / 2];
        sample(word, index % 2)
    }
}

/// Sample 0 or 1 of a word. It moves to the top, where its sign is the word's.
#[cube]
fn sample(word: u32, half: u32) -> f32 {
    let on_top = i32::reinterpret((word >> (16 * half)) << 16);
    f32::cast_from(on_top) * comptime![1.0 / (65536.0 * FULL_SCALE)]
}

/// What the callback replaces.
#[cube(launch)]
fn convert(words: &[u32], pairs: &mut [Vector<f32, Const<2>>]) {
    for index in range_stepped(ABSOLUTE_POS, words.len(), CUBE_COUNT * CUBE_DIM as usize) {
        let mut pair = Vector::new(sample(words[index], 0u32));
        pair.insert(1usize, sample(words[index], 1u32));
        pairs[index] = pair;
    }
}

fn main() -> ExitCode {
    support::on_gpu(run)
}

fn run(device: &Device, client: &Client) -> Outcome {
    let [rows, len] = shape()?;
    let plan = FftConfig::new(len, rows).real_to_complex::<f32>(client)?;
    let quantise = |x: f32| (x * FULL_SCALE) as i16;
    let audio: Vec<i16> = noise(rows * len).into_iter().map(quantise).collect();
    let (samples, floats) = (upload(client, &audio), client.empty(4 * audio.len()));
    let scratch = client.empty(plan.scratch_bytes());

    let bins = len / 2 + 1;
    let pitch = bins.next_multiple_of(LINE);
    let spectra = [(); 2].map(|()| upload(client, &vec![f32::NAN; rows * pitch * 2]));
    let pitched = |buffer: &Handle| DeviceArray::interleaved(buffer, F32).with_strides(1, pitch);

    println!("{rows} rows of {len} samples");
    time("load callback", client, || {
        let arguments = PcmLaunch::new(slice_of::<u32>(&samples), len / 2);
        // SAFETY: `samples` holds `rows` rows of `len`, and nothing writes it.
        let pcm = unsafe { Callback::<Pcm>::new(arguments) };
        Ok(plan.launch(pcm, pitched(&spectra[0]), Some(&scratch))?)
    })?;
    let of_floats = || {
        let input = DeviceArray::real(&floats, F32);
        Ok(plan.launch(input, pitched(&spectra[1]), Some(&scratch))?)
    };
    time("conversion, then transform", client, || {
        convert::launch(
            client,
            CubeCount::new_1d(audio.len().div_ceil(1024).min(u16::MAX.into()) as u32),
            CubeDim::new_1d(256),
            slice_of::<u32>(&samples),
            slice_of::<[f32; 2]>(&floats),
        );
        of_floats()
    })?;
    time("transform of floats alone", client, of_floats)?;

    let signal = Array2::from_shape_vec([rows, len], audio.clone())?;
    let signal = signal.mapv(|sample| f64::from(sample) / f64::from(FULL_SCALE));
    let expected = cpu::rfft(&signal, -1, None, Norm::Backward);
    let expected: Vec<f64> = expected.iter().flat_map(|z| [z.re, z.im]).collect();
    for (what, buffer) in [("load callback", &spectra[0]), ("conversion", &spectra[1])] {
        let mut found = Vec::new();
        for row in download(client, buffer)?.chunks(2 * pitch) {
            let (values, padding) = row.split_at(2 * bins);
            if !padding.iter().all(|x| x.is_nan()) {
                return Err(format!("{what}: the padding of a row was written").into());
            }
            found.extend_from_slice(values);
        }
        check(what, &found, &expected)?;
    }

    // WGSL has no 16-bit integers.
    let dtype = if device.supports_dtype(DType::I16) {
        DType::I16
    } else {
        DType::I32
    };
    let samples = Tensor::from_data(TensorData::new(audio, [rows, len]), (device, dtype));
    let spectra = in_burn(samples).into_interleaved::<3>().into_data();
    check(
        "plain Burn code",
        &Vec::from_iter(spectra.iter()),
        &expected,
    )
}

fn shape() -> Outcome<[usize; 2]> {
    let numbers = std::env::args().skip(1).map(|text| text.parse().ok());
    match numbers.collect::<Vec<_>>()[..] {
        [] => Ok([32, 32768]),
        [Some(rows @ 1..), Some(len @ 1..)] if len % 2 == 0 => Ok([rows, len]),
        _ => Err("usage: pcm16 [ROWS LEN], both positive and LEN even".into()),
    }
}
