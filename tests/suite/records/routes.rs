//! The ways in which Burn saves and loads a module.

use burn::module::Module;
use burn::store::{BurnpackStore, ModuleRecord, ModuleSnapshot, ModuleStore, SafetensorsStore};
use burn::tensor::Bytes;

#[derive(Clone, Copy, Debug)]
pub enum Route {
    Record,
    /// The format of a record, through a store.
    Burnpack,
    Safetensors,
}

pub const ROUTES: [Route; 3] = [Route::Record, Route::Burnpack, Route::Safetensors];

impl Route {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Record | Self::Burnpack => "bpk",
            Self::Safetensors => "safetensors",
        }
    }

    pub fn save(self, module: &impl Module) -> Vec<u8> {
        match self {
            Self::Record => module.clone().into_record().into_bytes().unwrap().to_vec(),
            Self::Burnpack => {
                let mut store = BurnpackStore::from_bytes(None);
                module.save_into(&mut store).unwrap();
                store.get_bytes().unwrap().to_vec()
            }
            Self::Safetensors => {
                let mut store = SafetensorsStore::from_bytes(None);
                module.save_into(&mut store).unwrap();
                store.get_bytes().unwrap()
            }
        }
    }

    /// Any error is Burn's own. A store that succeeds must also have used every tensor.
    pub fn load<M: Module>(self, module: M, bytes: Vec<u8>) -> Result<M, String> {
        match self {
            Self::Record => {
                (module.try_load_record(record(bytes))).map_err(|error| error.to_string())
            }
            Self::Burnpack => {
                let bytes = Bytes::from_bytes_vec(bytes);
                load_from(module, BurnpackStore::from_bytes(Some(bytes)))
            }
            Self::Safetensors => load_from(module, SafetensorsStore::from_bytes(Some(bytes))),
        }
    }
}

pub fn record(bytes: Vec<u8>) -> ModuleRecord {
    ModuleRecord::from_bytes(Bytes::from_bytes_vec(bytes)).unwrap()
}

fn load_from<M: Module>(mut module: M, mut store: impl ModuleStore) -> Result<M, String> {
    let loaded = module
        .load_from(&mut store)
        .map_err(|error| error.to_string())?;
    assert_eq!(loaded.unused, [""; 0], "tensors were left over");
    Ok(module)
}
