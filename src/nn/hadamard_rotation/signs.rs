//! The check that a rotation's signs are 1 or -1.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

use burn::module::{Param, ParamId};
use burn::tensor::{Int, Tensor, TensorData};

/// The signs that have passed, so that only their first call reads them from the device.
#[derive(Clone, Debug, Default)]
pub struct CheckedSigns(Arc<Mutex<HashSet<ParamId>>>);

impl CheckedSigns {
    #[track_caller]
    pub fn check(&self, function: &str, signs: &Param<Tensor<1, Int>>) {
        let mut passed = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if passed.contains(&signs.id) {
            return;
        }
        if let Some(fault) = fault(&signs.val().into_data()) {
            panic!("{function}: `signs` {fault}; it must hold signed integers 1 or -1");
        }
        passed.insert(signs.id);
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
