//! A layer's side of `Module::visit`.

use std::any::type_name;

use burn::module::{Module, ModuleVisitor, Param, ParamId};
use burn::tensor::{DType, Device, Int, Tensor, TensorData};

use super::{DISPLACED, SETTINGS, Setting, host, stamp};

/// The visitors behind Burn's records and behind its stores. One is private, and the other needs a
/// feature, so they are known by name.
const SAVERS: [&str; 2] = [
    "burn_core::store::Collector",
    "burn_store::collector::Collector",
];

/// Shows a visitor the fields of one layer.
pub struct Writer<'a, V> {
    visitor: &'a mut V,
    /// The layer's type, as Burn's filters and adapters name it.
    container: &'static str,
}

impl<'a, V: ModuleVisitor> Writer<'a, V> {
    pub fn new(visitor: &'a mut V, container: &'static str) -> Self {
        Self { visitor, container }
    }

    pub fn is_saving(&self) -> bool {
        SAVERS.contains(&type_name::<V>())
    }

    pub fn field(&mut self, name: &str, field: &impl Module) {
        self.visitor.enter_module(name, self.container);
        field.visit(self.visitor);
        self.visitor.exit_module(name, self.container);
    }

    /// The layer's first parameter, and its settings. Returns whether those were saved.
    pub fn stamped<const D: usize>(
        &mut self,
        name: &str,
        weight: &Param<Tensor<D>>,
        settings: &[Setting],
    ) -> bool {
        let device = || weight.lazy_device();
        if !self.settings(weight.id, device, settings) {
            self.field(name, weight);
            return false;
        }
        let (id, base, mapper) = weight.clone().consume();
        let (data, displaced) = stamp::apply(mapper.on_save(base).into_data());
        self.integers(DISPLACED, id, device, TensorData::from([displaced as i32]));
        let dtype = data.dtype();
        let stamped = Tensor::from_data(data, (&device(), dtype));
        self.field(name, &weight.clone().save_mapper(move |_| stamped.clone()));
        true
    }

    /// Returns whether they were saved, which a store's filter or a group of parameters may prevent.
    /// Extra tensors take the `id` of the first parameter, to be in the same groups.
    pub fn settings(
        &mut self,
        id: ParamId,
        device: impl FnOnce() -> Device,
        settings: &[Setting],
    ) -> bool {
        if !self.is_saving() {
            return false;
        }
        let device = host(device);
        settings.iter().all(|&(name, value)| {
            let setting = empty(id, &device, value);
            self.extra(name, &setting);
            // The parameter is lazy, so it is made only if the visitor reads it.
            setting.is_initialized()
        })
    }

    pub fn integers(
        &mut self,
        name: &str,
        id: ParamId,
        device: impl FnOnce() -> Device,
        data: TensorData,
    ) {
        let (dtype, count) = (data.dtype(), data.num_elements());
        let data = TensorData::from_bytes(data.into_bytes(), [count], dtype);
        let tensor = Tensor::<1, Int>::from_data(data, (&host(device), dtype));
        self.extra(name, &Param::initialized(id, tensor));
    }

    pub fn extra(&mut self, name: &str, tensor: &impl Module) {
        self.visitor.enter_module(SETTINGS, self.container);
        self.field(name, tensor);
        self.visitor.exit_module(SETTINGS, self.container);
    }
}

/// A lazy parameter of shape `[0, value]`.
pub(super) fn empty(id: ParamId, device: &Device, value: usize) -> Param<Tensor<2, Int>> {
    let init = move |device: &Device, _| {
        let data = TensorData::new(Vec::<i32>::new(), [0, value]);
        Tensor::from_data(data, (device, DType::I32))
    };
    Param::uninitialized(id, init, device.clone(), false, [0, value].into())
}
