//! The check that a rotation's signs are 1 or -1.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use burn::module::Param;
use burn::tensor::{Int, Tensor, TensorData};

pub type Signs = Param<Tensor<1, Int>>;

/// Whether a layer's signs have passed, so that only their first call reads them from the device.
#[derive(Debug)]
pub struct CheckedSigns(Mutex<Known>);

/// `Param::map` keeps an id, so signs are told by the address of their tensor. Clones of a `Param`
/// share that, and the clone kept here stops it from being reused.
#[derive(Clone, Debug)]
struct Known {
    signs: Signs,
    /// Every copy of these signs shares it.
    has_passed: Arc<AtomicBool>,
}

impl Known {
    fn new(signs: &Signs) -> Self {
        Self {
            signs: signs.clone(),
            has_passed: Arc::default(),
        }
    }
}

impl Clone for CheckedSigns {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.known().clone()))
    }
}

impl CheckedSigns {
    /// For signs that no call has seen yet.
    pub fn new(signs: &Signs) -> Self {
        Self(Mutex::new(Known::new(signs)))
    }

    #[track_caller]
    pub fn check(&self, function: &str, signs: &Signs) {
        let has_passed = self.verdict_on(signs);
        if has_passed.load(Ordering::Relaxed) {
            return;
        }
        if let Some(fault) = fault(&signs.val().into_data()) {
            panic!("{function}: `signs` {fault}; it must hold signed integers 1 or -1");
        }
        has_passed.store(true, Ordering::Relaxed);
    }

    /// For `after`, which has the values of `before`.
    pub fn carried(&self, before: &Signs, after: &Signs) -> Self {
        Self(Mutex::new(Known {
            signs: after.clone(),
            has_passed: self.verdict_on(before),
        }))
    }

    fn verdict_on(&self, signs: &Signs) -> Arc<AtomicBool> {
        let mut known = self.known();
        if !std::ptr::eq::<Tensor<1, Int>>(&*known.signs, &**signs) {
            *known = Known::new(signs);
        }
        known.has_passed.clone()
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What is wrong with `signs`, if anything is.
pub fn fault(signs: &TensorData) -> Option<String> {
    if !signs.dtype().is_int() {
        return Some(format!("has dtype {:?}", signs.dtype()));
    }
    let mut entries = signs.iter::<i64>().enumerate();
    let (index, value) = entries.find(|(_, sign)| !matches!(sign, 1 | -1))?;
    Some(format!("has {value} at index {index}"))
}
