//! The two formats that a module is saved in.

use burn::module::Module;
use burn::store::{ModuleRecord, ModuleSnapshot, SafetensorsStore};
use burn::tensor::Bytes;

#[derive(Clone, Copy, Debug)]
pub enum Route {
    Record,
    Safetensors,
}

pub const ROUTES: [Route; 2] = [Route::Record, Route::Safetensors];

impl Route {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Record => "bpk",
            Self::Safetensors => "safetensors",
        }
    }

    pub fn save(self, module: &impl Module) -> Vec<u8> {
        match self {
            Self::Record => module.clone().into_record().into_bytes().unwrap().to_vec(),
            Self::Safetensors => {
                let mut store = SafetensorsStore::from_bytes(None);
                module.save_into(&mut store).unwrap();
                store.get_bytes().unwrap()
            }
        }
    }

    /// Loads as `docs/layers.md` advises: a tensor that no parameter takes is an error.
    pub fn load<M: Module>(self, mut module: M, bytes: Vec<u8>) -> Result<M, String> {
        match self {
            Self::Record => ModuleRecord::from_bytes(Bytes::from_bytes_vec(bytes))
                .and_then(|record| module.try_load_record(record))
                .map_err(|error| error.to_string()),
            Self::Safetensors => {
                let loaded = module.load_from(&mut SafetensorsStore::from_bytes(Some(bytes)));
                let unused = loaded.map_err(|error| error.to_string())?.unused;
                match unused.is_empty() {
                    true => Ok(module),
                    false => Err(format!("left over: {unused:?}")),
                }
            }
        }
    }
}
