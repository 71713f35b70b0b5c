//! What the kernel examples share: the device, buffers, checks and timing.

#![allow(dead_code, reason = "each example uses a part")]

mod device;

use std::{env, error::Error, iter::zip, process::ExitCode, time::Instant};

use burn::{backend::DispatchDevice, tensor::Device};
use burn_cubecl::cubecl::{future::block_on, ir::FloatKind, prelude::*, server::Handle};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

pub type Outcome<T = ()> = Result<T, Box<dyn Error>>;

pub const F32: ElemType = ElemType::Float(FloatKind::F32);

/// The calls in a CUDA graph: enough that starting the graph takes a small part of its time.
pub const GRAPH_CALLS: usize = 100;

/// Runs an example on the GPU that `BUTTERFLY_DEVICE` names, or else on CubeCL's default one.
pub fn on_gpu(example: impl FnOnce(&Device, &Client) -> Outcome) -> ExitCode {
    let outcome = device().and_then(|device| {
        let DispatchDevice::Cube(gpu) = device.as_dispatch() else {
            return Err("the device is no GPU".into());
        };
        println!("device: {gpu:?}");
        example(&device, &gpu.client())
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn device() -> Outcome<Device> {
    match env::var_os("BUTTERFLY_DEVICE") {
        Some(_) => Ok(device::from_environment()?),
        None => {
            device::disk_cache::turn_on();
            Ok(Device::new(DispatchDevice::Cube(Default::default())))
        }
    }
}

pub fn is_cuda(client: &Client) -> bool {
    client.name() == "cuda"
}

/// Uniform in [-1, 1).
pub fn noise(len: usize) -> Vec<f32> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    (0..len).map(|_| random.random_range(-1.0..1.0)).collect()
}

pub fn upload<T: CubeElement>(client: &Client, values: &[T]) -> Handle {
    client.create_from_slice(T::as_bytes(values))
}

pub fn download(client: &Client, buffer: &Handle) -> Outcome<Vec<f32>> {
    Ok(f32::from_bytes(&client.read_one(buffer.clone())?).to_vec())
}

/// All of `buffer`, as a kernel's slice of `T`.
pub fn slice_of<T>(buffer: &Handle) -> BufferArg {
    let len = buffer.size_in_used() as usize / size_of::<T>();
    // SAFETY: the length comes from the buffer's own size.
    unsafe { BufferArg::from_raw_parts(buffer.clone(), len) }
}

/// Prints the relative L2 error, and fails if it is more than a few f32 transforms leave.
pub fn check(what: &str, found: &[f32], expected: &[f64]) -> Outcome {
    const TOLERANCE: f64 = 1e-6;
    assert_eq!(found.len(), expected.len(), "{what}: number of values");
    let squares = zip(found, expected).map(|(&x, y)| (f64::from(x) - y).powi(2));
    let error = (squares.sum::<f64>() / expected.iter().map(|y| y * y).sum::<f64>()).sqrt();
    println!("{what}: relative error {error:.1e}");
    match error <= TOLERANCE {
        true => Ok(()),
        false => Err(format!("{what}: the error must be at most {TOLERANCE:.0e}").into()),
    }
}

/// The median time of one `call`, in microseconds. `wait` returns once the device is idle.
pub fn median_us(mut call: impl FnMut() -> Outcome, wait: impl Fn() -> Outcome) -> Outcome<f64> {
    const SAMPLES: usize = 7;
    const SAMPLE_US: f64 = 20_000.0;
    let mut sample = |calls: usize| -> Outcome<f64> {
        let start = Instant::now();
        (0..calls).try_for_each(|_| call())?;
        wait()?;
        Ok(start.elapsed().as_secs_f64() * 1e6 / calls as f64)
    };
    sample(1)?;
    let calls = (SAMPLE_US / sample(3)?).ceil() as usize;
    let mut samples = (0..SAMPLES)
        .map(|_| sample(calls))
        .collect::<Outcome<Vec<_>>>()?;
    samples.sort_by(f64::total_cmp);
    Ok(samples[SAMPLES / 2])
}

/// Prints the time of `call`. A short kernel ends before the host has queued the next, so on CUDA
/// this also replays the calls from a graph, which leaves only the device's time.
pub fn time(what: &str, client: &Client, mut call: impl FnMut() -> Outcome) -> Outcome {
    let wait = || Ok(block_on(client.sync())?);
    let queued = median_us(&mut call, wait)?;
    if !is_cuda(client) {
        report(what, queued, None);
        return Ok(());
    }
    client.graph_prepare()?;
    call()?;
    wait()?;
    client.start_capture()?;
    (0..GRAPH_CALLS).try_for_each(|_| call())?;
    let graph = client.stop_capture()?;
    // SAFETY: `call` borrows its buffers, so they outlive the replays, and no other stream uses them.
    let replayed = median_us(|| Ok(unsafe { graph.replay() }?), wait)?;
    report(what, queued, Some(replayed / GRAPH_CALLS as f64));
    Ok(())
}

pub fn report(what: &str, queued_us: f64, replayed_us: Option<f64>) {
    let replayed = replayed_us.map(|us| format!(", {us:7.1} µs in a graph"));
    println!(
        "{what:<28} {queued_us:9.1} µs{}",
        replayed.unwrap_or_default()
    );
}
