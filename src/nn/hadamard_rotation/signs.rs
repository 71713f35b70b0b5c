//! A rotation's signs: the check that they are 1 or -1, and their copies as floats.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use burn::backend::DispatchTensor;
use burn::module::Param;
use burn::tensor::{DType, Device, Int, Tensor, TensorData};

use crate::features;

pub type Signs = Param<Tensor<1, Int>>;

/// What is known of a layer's signs, so that only their first call reads or converts them.
#[derive(Debug)]
pub struct CheckedSigns(Mutex<Known>);

/// `Param::map` keeps an id, so signs are told by the address of their tensor. Clones of a `Param`
/// share that, and the clone kept here stops it from being reused.
#[derive(Clone, Debug)]
struct Known {
    signs: Signs,
    /// Every copy of these signs shares it, on whatever device.
    checked: Arc<Checked>,
}

#[derive(Debug, Default)]
struct Checked {
    /// Set once they have passed.
    values: OnceLock<Vec<f32>>,
    floats: Mutex<Vec<(FloatsKind, DispatchTensor)>>,
}

/// A dtype, a rank and a device.
type FloatsKind = (DType, usize, Device);

impl Known {
    fn new(signs: &Signs) -> Self {
        Self {
            signs: signs.clone(),
            checked: Arc::default(),
        }
    }
}

impl Clone for CheckedSigns {
    fn clone(&self) -> Self {
        Self(Mutex::new(lock(&self.0).clone()))
    }
}

impl CheckedSigns {
    /// For signs that no call has seen yet.
    pub fn new(signs: &Signs) -> Self {
        Self(Mutex::new(Known::new(signs)))
    }

    /// `signs` in `dtype`, along the last axis and outside any graph.
    #[track_caller]
    pub fn floats<const D: usize>(&self, function: &str, signs: &Signs, dtype: DType) -> Tensor<D> {
        let (checked, kind) = (
            self.checked(signs),
            (dtype, D, signs.device().without_autodiff()),
        );
        if let Some((_, floats)) = lock(&checked.floats)
            .iter()
            .find(|(known, _)| *known == kind)
        {
            return Tensor::from_dispatch(floats.clone());
        }
        let (mut shape, device) = ([1; D], &kind.2);
        [shape[D - 1]] = signs.dims();
        let upload =
            |values| Tensor::<D>::from_data(TensorData::new(values, shape), (device, dtype));
        if features::is_in_dry_run(device) {
            return upload(vec![1.0; shape[D - 1]]);
        }
        if checked.values.get().is_none() {
            let data = signs.val().into_data();
            if let Some(fault) = fault(&data) {
                panic!("{function}: `signs` {fault}; it must hold signed integers 1 or -1");
            }
            checked.values.get_or_init(|| data.iter::<f32>().collect());
        }
        let floats = upload(checked.values.wait().clone());
        // A failed upload stays attached to its tensor, so the next call must try again.
        if floats.try_to_data().is_ok() {
            lock(&checked.floats).push((kind, floats.clone().into_dispatch()));
        }
        floats
    }

    /// For `after`, which has the values of `before`.
    pub fn carried(&self, before: &Signs, after: &Signs) -> Self {
        Self(Mutex::new(Known {
            signs: after.clone(),
            checked: self.checked(before),
        }))
    }

    fn checked(&self, signs: &Signs) -> Arc<Checked> {
        let mut known = lock(&self.0);
        if !std::ptr::eq::<Tensor<1, Int>>(&*known.signs, &**signs) {
            *known = Known::new(signs);
        }
        known.checked.clone()
    }
}

/// Each value is replaced or extended whole, so a panic elsewhere cannot leave it half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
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
