//! Shares work among the threads of the current `rayon` pool, when there is enough of it.

use std::iter::zip;
use std::sync::Mutex;

/// Fewer values than this do not repay waking a thread.
pub(super) const MIN_VALUES_PER_WORKER: usize = 1 << 15;
/// The same for work that costs little more than a copy.
pub(super) const MIN_COPIES_PER_WORKER: usize = 1 << 17;

/// The number of workers for work that could occupy `useful` of them.
#[inline]
pub(super) fn at_most(useful: usize) -> usize {
    match useful {
        // Asking for the size of rayon's pool would start it.
        0 | 1 => 1,
        _ => useful.min(rayon::current_num_threads()),
    }
}

/// Calls `work` once for each worker. Between them, their iterators yield every task once, so a
/// worker that is held up leaves its share to the others.
pub(super) fn share<T>(
    workers: usize,
    mut tasks: impl Iterator<Item = T> + Send,
    work: impl Fn(&mut dyn Iterator<Item = T>) + Sync,
) {
    if workers == 1 {
        return work(&mut tasks);
    }
    let tasks = Mutex::new(tasks.fuse());
    on_each_worker(workers, &|| {
        // A poisoned lock means that another worker panicked, which rayon passes on.
        work(&mut std::iter::from_fn(|| tasks.lock().ok()?.next()));
    });
}

/// The caller is one of the workers, so work starts before any other thread has woken.
fn on_each_worker(workers: usize, work: &(dyn Fn() + Sync)) {
    rayon::in_place_scope(|scope| {
        (1..workers).for_each(|_| scope.spawn(|_| work()));
        work();
    });
}

/// [`share`] for workers that keep nothing between tasks.
pub(super) fn for_each<T>(
    workers: usize,
    tasks: impl Iterator<Item = T> + Send,
    work: impl Fn(T) + Sync,
) {
    share(workers, tasks, |tasks| tasks.for_each(&work));
}

/// Calls `work` on matching pieces of two rows of one length. A short row is one piece.
#[inline]
pub(super) fn zip_pieces<A: Send, B: Sync>(
    left: &mut [A],
    right: &[B],
    work: impl Fn(&mut [A], &[B]) + Sync,
) {
    const PIECE: usize = MIN_VALUES_PER_WORKER;
    match at_most(left.len() / PIECE) {
        1 => work(left, right),
        workers => {
            let pieces = zip(left.chunks_mut(PIECE), right.chunks(PIECE));
            for_each(workers, pieces, |(left, right)| work(left, right));
        }
    }
}

/// Cuts `row` into `LINES` equal lines, and yields `width` columns of all of them at a time.
pub(super) fn columns<T, const LINES: usize>(
    row: &mut [T],
    width: usize,
) -> impl Iterator<Item = [&mut [T]; LINES]> {
    let mut lines = lines::<T, LINES>(row).map(|line| line.chunks_mut(width));
    std::iter::from_fn(move || {
        let pieces = lines.each_mut().map(|line| line.next().unwrap_or_default());
        (!pieces[0].is_empty()).then_some(pieces)
    })
}

/// Cuts `row` into `LINES` equal lines.
#[inline]
pub(super) fn lines<T, const LINES: usize>(row: &mut [T]) -> [&mut [T]; LINES] {
    let mut lines = row.chunks_exact_mut(row.len() / LINES);
    std::array::from_fn(|_| lines.next().expect("the row has this many lines"))
}

/// A pointer that workers follow to parts that no slices can describe.
#[derive(Clone, Copy)]
pub(super) struct Shared<T>(*mut T);

// SAFETY: following the pointer is itself unsafe, and whoever does so keeps the writers apart.
unsafe impl<T: Send + Sync> Sync for Shared<T> {}

impl<T> Shared<T> {
    pub fn new(pointer: *mut T) -> Self {
        Self(pointer)
    }

    pub fn get(&self) -> *mut T {
        self.0
    }
}
