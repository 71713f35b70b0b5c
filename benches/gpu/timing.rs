//! The one way that everything here is timed.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Instant,
};

const SAMPLES: usize = 7;
/// A sample lasts about this long, so that waiting for the device is a negligible part of it.
const SAMPLE_MS: f64 = 50.0;
const QUICK_SAMPLE_MS: f64 = 5.0;
/// The calls in one CUDA graph.
pub const GRAPH_CALLS: usize = 16;

pub static IS_QUICK: AtomicBool = AtomicBool::new(false);

/// The median time of one `call`, in milliseconds. `wait` returns once the device is idle.
pub fn median_ms(mut call: impl FnMut(), wait: impl Fn()) -> f64 {
    let mut sample = |calls: usize| {
        let start = Instant::now();
        (0..calls).for_each(|_| call());
        wait();
        start.elapsed().as_secs_f64() * 1e3 / calls as f64
    };
    let sample_ms = match IS_QUICK.load(Ordering::Relaxed) {
        true => QUICK_SAMPLE_MS,
        false => SAMPLE_MS,
    };
    sample(3);
    let calls = (sample_ms / sample(3)).ceil() as usize;
    let mut samples: Vec<f64> = (0..SAMPLES).map(|_| sample(calls)).collect();
    samples.sort_by(f64::total_cmp);
    samples[SAMPLES / 2]
}
