//! Counting the kernels that a test launches, while other tests launch theirs.

use std::sync::{Arc, LazyLock, Mutex};

use burn::tensor::{Device, StreamId};
use burn_cubecl::cubecl::logging::{LaunchObservation, LaunchObserver};

/// The kernels that each watched stream has launched.
#[derive(Default)]
struct Watched(Mutex<Vec<(StreamId, Vec<&'static str>)>>);

impl LaunchObserver for Watched {
    fn launched(&self, kernel: &'static str) {
        let mut streams = self.0.lock().unwrap();
        let own = streams
            .iter_mut()
            .filter(|(stream, _)| *stream == StreamId::current());
        own.for_each(|(_, kernels)| kernels.push(kernel));
    }
}

/// The kernels of a stretch of work, by their type's names.
#[derive(Debug)]
pub struct Launches {
    /// Without those that only zero a chain's counters.
    pub ours: Vec<&'static str>,
    pub burns: Vec<&'static str>,
}

/// What `work` returns, and what it launches on `device`.
pub fn of<T>(device: &Device, work: impl FnOnce() -> T) -> (T, Launches) {
    static WATCHED: LazyLock<Arc<Watched>> = LazyLock::new(|| {
        let watched = Arc::<Watched>::default();
        // A process has one observer.
        std::mem::forget(LaunchObservation::new(watched.clone()));
        watched
    });
    device.sync().unwrap();
    WATCHED
        .0
        .lock()
        .unwrap()
        .push((StreamId::current(), Vec::new()));
    let result = work();
    device.sync().unwrap();
    let mut streams = WATCHED.0.lock().unwrap();
    let own = streams.extract_if(.., |(stream, _)| *stream == StreamId::current());
    let kernels = own
        .flat_map(|(_, kernels)| kernels)
        .filter(|kernel| !kernel.contains("clear_kernel"));
    let (ours, burns) = kernels.partition(|kernel| kernel.starts_with("cubecl_butterfly"));
    (result, Launches { ours, burns })
}
