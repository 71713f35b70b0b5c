//! The queued calls that are worth fusing. Burn shows a fuser no more of a call than its description,
//! so that carries a key to this list.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use burn_ir::{CustomOpIr, ScalarIr};
use butterfly_plan::Op;
use butterfly_plan::profile::LEAST_FUSED_ELEMENTS;

/// The id of such a call. Burn's plans for the others are then never mixed up with these.
pub const ID: &str = "burn_butterfly::fuse";

/// The id of `istft`'s envelope, which is queued between the user's expression and the transform. A block
/// takes it unfused, so that those two can still fuse.
pub const PREPARING_ID: &str = "burn_butterfly::prepare";

thread_local! {
    static LEAST_ELEMENTS: Cell<usize> = const { Cell::new(LEAST_FUSED_ELEMENTS) };
}

/// Makes this thread's calls fuse from so many elements on, so that tests can use small tensors.
pub fn fuse_from(elements: usize) {
    LEAST_ELEMENTS.set(elements);
}

fn listed() -> MutexGuard<'static, BTreeMap<u64, Op>> {
    static LISTED: Mutex<BTreeMap<u64, Op>> = Mutex::new(BTreeMap::new());
    LISTED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps a call on the list while it is queued.
#[derive(Debug)]
pub struct Listing(u64);

impl Listing {
    /// Lists `op` and marks its `description`, if it is worth fusing.
    pub fn new(op: &Op, description: &mut CustomOpIr) -> Option<Self> {
        static NEXT_KEY: AtomicU64 = AtomicU64::new(0);
        if let Op::Envelope(_) = op {
            description.id = PREPARING_ID.into();
        }
        let tensors = description.inputs.iter().chain(&description.outputs);
        let mut sizes = tensors.map(|tensor| tensor.shape.num_elements());
        let elements = sizes.try_fold(0usize, |sum, size| {
            (size > 0).then(|| sum.saturating_add(size))
        })?;
        if elements < LEAST_ELEMENTS.get() || op.operands().is_none() {
            return None;
        }
        let key = NEXT_KEY.fetch_add(1, Ordering::Relaxed);
        listed().insert(key, op.clone());
        (description.id, description.scalars) = (ID.into(), vec![ScalarIr::UInt(key)]);
        Some(Self(key))
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        listed().remove(&self.0);
    }
}

/// The call whose description has `key`.
pub fn find(key: ScalarIr) -> Op {
    let found = listed().get(&key.elem::<u64>()).cloned();
    found.expect("a call is listed until it has run")
}
