//! The settings of a layer that has no parameter, and so nothing to stamp.
//!
//! Inside a model such a layer cannot learn whether the file has its settings, so it saves none. On
//! its own it sees the whole record, and an empty one has none.

use burn::module::{Module, ModuleMapper, ModuleVisitor, Param, ParamId};
use burn::store::{ModuleRecord, RecordError};
use burn::tensor::{Int, Tensor};

use super::writer::empty;
use super::{Reader, SETTINGS, Writer, host, pass_on_to};

const CONTAINER: &str = "Struct:SettingNames";

/// Settings as the names of empty tensors, such as `settings.power=2`, since not all are integers.
#[derive(Clone, Debug)]
pub struct SettingNames {
    names: Vec<String>,
    tensor: Param<Tensor<2, Int>>,
}

impl SettingNames {
    pub fn new(settings: &[(&str, &dyn std::fmt::Debug)], layer: &impl Module) -> Self {
        let name = |(name, value): &(_, _)| format!("{SETTINGS}.{name}={value:?}");
        let device = host(|| layer.devices().pop().unwrap_or_default());
        Self {
            names: settings.iter().map(name).collect(),
            tensor: empty(ParamId::new(), &device, 0),
        }
    }

    /// Fails with the layer's settings that `record` does not share.
    pub fn check(self, record: ModuleRecord) -> Result<(), RecordError> {
        if !record.is_empty() {
            self.try_load_record(record.allow_partial(false))?;
        }
        Ok(())
    }
}

impl Module for SettingNames {
    fn visit<V: ModuleVisitor>(&self, visitor: &mut V) {
        let mut writer = Writer::new(visitor, CONTAINER);
        for name in &self.names {
            writer.field(name, &self.tensor);
        }
    }

    fn map<M: ModuleMapper>(self, mapper: &mut M) -> Self {
        let mut reader = Reader::new(mapper, CONTAINER);
        for name in &self.names {
            reader.field(name, self.tensor.clone());
        }
        self
    }

    pass_on_to!(tensor);
}
