//! The one way that everything here is timed: in turns, so that all sides meet the same machine.

use std::hint::black_box;
use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use crate::contest::{Call, Contest};

/// A sample is as many calls as last this long, or one.
const SAMPLE_MS: f64 = 1.0;
/// Rounds of one sample for each side go on for this long, and for at least [`MIN_ROUNDS`].
const CASE_MS: f64 = 350.0;
const MIN_ROUNDS: usize = 5;
/// A peer whose first sample is this many times the fastest one's is left out of the rounds. One
/// sample is too noisy to choose among those that are closer.
const OUTCLASSED: f64 = 1.5;

pub struct Pools {
    one_thread: ThreadPool,
    two_threads: ThreadPool,
}

impl Pools {
    pub fn new() -> Result<Self, ThreadPoolBuildError> {
        Ok(Self {
            one_thread: ThreadPoolBuilder::new().num_threads(1).build()?,
            two_threads: ThreadPoolBuilder::new().num_threads(2).build()?,
        })
    }
}

/// Milliseconds for one call, in each side's fastest sample.
pub struct Times {
    pub ms: f64,
    pub two_threads_ms: f64,
    pub peer: &'static str,
    pub peer_ms: f64,
    pub copy_ms: f64,
}

pub fn measure(contest: &mut Contest, pools: &Pools) -> Times {
    let (one, two) = (&pools.one_thread, &pools.two_threads);
    let trials = (contest.peers.iter_mut()).map(|(name, call)| (sample(one, call), *name, call));
    let mut peers = Vec::from_iter(trials);
    peers.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (fastest_ms, fastest, _) = peers[0];
    peers.retain(|&(ms, ..)| ms < OUTCLASSED * fastest_ms);
    let (from, mut to) = (vec![1u8; contest.input_bytes], vec![0; contest.input_bytes]);
    let mut copy: Call = Box::new(move || black_box(&mut to).copy_from_slice(&from));

    let mut times = Times {
        ms: f64::INFINITY,
        two_threads_ms: f64::INFINITY,
        peer: fastest,
        peer_ms: f64::INFINITY,
        copy_ms: f64::INFINITY,
    };
    let (start, mut rounds) = (Instant::now(), 0);
    while rounds < MIN_ROUNDS || elapsed_ms(start) < CASE_MS {
        times.ms = times.ms.min(sample(one, &mut contest.ours));
        for (_, name, call) in &mut peers {
            let ms = sample(one, call);
            if ms < times.peer_ms {
                (times.peer, times.peer_ms) = (name, ms);
            }
        }
        times.two_threads_ms = times.two_threads_ms.min(sample(two, &mut contest.ours));
        times.copy_ms = times.copy_ms.min(sample(one, &mut copy));
        rounds += 1;
    }
    times
}

/// The mean time of a call, after one more that warms the caches.
fn sample(pool: &ThreadPool, call: &mut Call) -> f64 {
    pool.install(|| {
        call();
        let (start, mut calls) = (Instant::now(), 0.0);
        loop {
            call();
            calls += 1.0;
            let ms = elapsed_ms(start);
            if ms >= SAMPLE_MS {
                return ms / calls;
            }
        }
    })
}

fn elapsed_ms(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}
