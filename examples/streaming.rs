//! Sends noise through a reverb in blocks, checks the result, and times it against one whole call.
//!
//! ```text
//! cargo run --release --example streaming [-- BLOCK [TAPS [CHANNELS]]]
//! BUTTERFLY_DEVICE=cuda cargo run --release --example streaming --features cuda
//! ```
//!
//! The defaults are a block of 256, 48,000 taps and one channel. Each channel has its own kernel, so
//! a block of 1 is the work of a `LongConv` that generates tokens. It waits for the device after each
//! block, as a live program must.

#[path = "support/device.rs"]
mod device;

use std::error::Error;
use std::process::ExitCode;
use std::{env, time::Instant};

use burn::tensor::{Device, Distribution, Tensor};
use burn_butterfly::filter::{self, Mode};
use burn_butterfly::stream::Convolution;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: streaming [BLOCK [TAPS [CHANNELS]]], each from 1 to 1048576";
/// The blocks on which the slow way is timed.
const SLOW_BLOCKS: usize = 32;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Outcome {
    let mut sizes = [256, 48_000, 1];
    for (index, argument) in env::args_os().skip(1).enumerate() {
        let size = argument.to_str().and_then(|text| text.parse().ok());
        let size = size.filter(|size| (1..=1 << 20).contains(size));
        *sizes.get_mut(index).ok_or(USAGE)? = size.ok_or(USAGE)?;
    }
    let [block, taps, channels]: [usize; 3] = sizes;
    // Several times the stream's longest partition, so that the mean has its share of each.
    let blocks = (4 * taps.next_power_of_two())
        .div_ceil(block)
        .max(SLOW_BLOCKS);
    if channels * blocks * block > 1 << 26 {
        return Err("the signal would have more than 2^26 values; ask for less".into());
    }
    let device = device::from_environment()?;
    let noise = |len| Tensor::<2>::random([channels, len], Distribution::Normal(0.0, 1.0), &device);
    let (kernel, signal) = (noise(taps), noise(blocks * block));
    let whole = || filter::convolve(signal.clone(), kernel.clone(), 1, Mode::Causal);
    let offline = timed(&device, 3, whole)?;
    let (mut stream, chunk) = (Convolution::new(kernel.clone(), 1), noise(block));
    let streamed = timed(&device, blocks, || stream.push(chunk.clone()))?;
    let mut recent = noise(taps - 1 + block);
    let anew = || {
        recent = Tensor::cat(vec![recent.clone().slice_dim(1, block..), chunk.clone()], 1);
        filter::convolve(recent.clone(), kernel.clone(), 1, Mode::Valid)
    };
    let slow = timed(&device, SLOW_BLOCKS, anew)?;

    let rate = mean(&offline) / blocks as f64;
    println!("{blocks} blocks of {block} through {taps} taps, in {channels} channel(s)");
    for (name, time) in [
        ("one call on the whole signal", rate),
        ("stream::Convolution", mean(&streamed)),
        ("one call for each block", mean(&slow)),
    ] {
        println!(
            "{name:<30}{time:10.1} µs a block,{:7.1} times the first",
            time / rate
        );
    }
    let slowest = streamed.into_iter().fold(0.0, f64::max);
    println!("the stream's slowest block took {slowest:.0} µs");

    let largest = |x: Tensor<2>| x.abs().max().into_scalar::<f32>();
    let (expected, mut stream) = (whole(), Convolution::new(kernel.clone(), 1));
    let pieces = signal.clone().split(block, 1).into_iter();
    let pieces = Vec::from_iter(pieces.map(|chunk| stream.push(chunk)));
    let error = largest(Tensor::cat(pieces, 1) - expected.clone()) / largest(expected);
    println!("relative difference from the whole call: {error:.1e}");
    match error < 1e-5 {
        true => Ok(()),
        false => Err("the stream and the whole call disagree".into()),
    }
}

/// The microseconds of each of `count` steps, after as many have warmed the device. No result is kept,
/// because thousands of small tensors would slow each of Burn's allocations.
fn timed(device: &Device, count: usize, mut step: impl FnMut() -> Tensor<2>) -> Outcome<Vec<f64>> {
    let timed_step = |_| {
        let start = Instant::now();
        let _result = step();
        device.sync()?;
        Ok(start.elapsed().as_secs_f64() * 1e6)
    };
    let mut times = (0..2 * count)
        .map(timed_step)
        .collect::<Outcome<Vec<_>>>()?;
    Ok(times.split_off(count))
}

fn mean(times: &[f64]) -> f64 {
    times.iter().sum::<f64>() / times.len() as f64
}
