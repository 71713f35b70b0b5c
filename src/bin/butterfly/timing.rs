//! The one way that everything here is timed.

use std::{cell::RefCell, time::Instant};

use burn::tensor::capture;

use crate::cases::Case;
use crate::target::{Backend, Target};

/// The calls in one CUDA graph.
pub const GRAPH_CALLS: usize = 16;
const KEPT_RESULTS: usize = 64;

/// How many samples make a time, and how long each lasts.
#[derive(Clone, Copy, PartialEq)]
pub struct Sampling {
    samples: usize,
    sample_ms: f64,
    /// Which sample counts, from the fastest.
    rank: usize,
}

impl Sampling {
    /// The median of samples so long that waiting for the device is a negligible part of them.
    pub const THOROUGH: Self = Self {
        samples: 7,
        sample_ms: 50.0,
        rank: 3,
    };
    pub const QUICK: Self = Self {
        samples: 5,
        sample_ms: 20.0,
        rank: 2,
    };
    /// The fastest of short samples, which other processes of the tuner may have disturbed.
    #[cfg(feature = "_gpu")]
    pub const SCREENING: Self = Self {
        samples: 4,
        sample_ms: 2.5,
        rank: 0,
    };

    /// The time of one `call`, in milliseconds. `wait` returns once the device is idle.
    pub fn ms(self, mut call: impl FnMut(), wait: impl Fn()) -> f64 {
        let mut sample = |calls: usize| {
            let start = Instant::now();
            (0..calls).for_each(|_| call());
            wait();
            start.elapsed().as_secs_f64() * 1e3 / calls as f64
        };
        let estimate = sample(3).min(sample(3));
        let calls = (self.sample_ms / estimate).ceil() as usize;
        let mut samples = Vec::from_iter((0..self.samples).map(|_| sample(calls)));
        samples.sort_by(f64::total_cmp);
        samples[self.rank]
    }

    /// The same for a call through Burn.
    ///
    /// Fusion may skip work whose result is dropped while it is still queued. So results are kept until
    /// their work has been submitted: large ones one at a time, and small ones in groups.
    pub fn through_burn<T>(self, case: &Case, target: &Target, run: impl Fn() -> T) -> f64 {
        if case.has_own_batch() && target.backend == Backend::Cuda {
            let mut graph = capture(&target.device, || [(); GRAPH_CALLS].map(|()| run()));
            assert!(
                graph.is_hardware(),
                "{} was not captured in a CUDA graph",
                case.name
            );
            // SAFETY: `run` borrows the inputs, the graph holds the outputs, and one thread uses both.
            let replay = || _ = unsafe { graph.replay() };
            return self.ms(replay, || target.wait()) / GRAPH_CALLS as f64;
        }
        let kept = RefCell::new(Vec::new());
        let call = || {
            kept.borrow_mut().push(run());
            if !case.is_single_call() || kept.borrow().len() == KEPT_RESULTS {
                target.device.flush().expect("the device runs the case");
                kept.borrow_mut().clear();
            }
        };
        self.ms(call, || {
            target.wait();
            kept.borrow_mut().clear();
        })
    }
}
