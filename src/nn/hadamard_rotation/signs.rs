//! The check that a rotation's signs are 1 or -1.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use burn::module::Param;
use burn::tensor::{Int, Tensor, TensorData};

pub type Signs = Param<Tensor<1, Int>>;

/// The signs that last passed, so that only their first call reads them from the device.
///
/// `Param::map` keeps an id, so signs are told by the address of their tensor. Clones of a `Param`
/// share that, and the clone kept here stops it from being reused.
#[derive(Clone, Debug, Default)]
pub struct CheckedSigns(Arc<Mutex<Option<Signs>>>);

impl CheckedSigns {
    #[track_caller]
    pub fn check(&self, function: &str, signs: &Signs) {
        if self.has_passed(signs) {
            return;
        }
        if let Some(fault) = fault(&signs.val().into_data()) {
            panic!("{function}: `signs` {fault}; it must hold signed integers 1 or -1");
        }
        *self.passed() = Some(signs.clone());
    }

    /// What holds of `after`, which has the values of `before`.
    pub fn carried(&self, before: &Signs, after: &Signs) -> Self {
        Self(Arc::new(Mutex::new(
            self.has_passed(before).then(|| after.clone()),
        )))
    }

    fn has_passed(&self, signs: &Signs) -> bool {
        let passed = self.passed();
        passed
            .as_deref()
            .is_some_and(|passed| std::ptr::eq(passed, &**signs))
    }

    fn passed(&self) -> MutexGuard<'_, Option<Signs>> {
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
