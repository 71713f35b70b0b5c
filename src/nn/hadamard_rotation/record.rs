//! Saving and loading a rotation: its signs, which are checked, and its matrix.
//!
//! Signs have no low bits to spare for a stamp. In Burn's own format their id is the mark that the
//! settings follow. Safetensors has no ids, so there the mark is their dtype, I16.

use burn::module::{Devices, Module, ModuleMapper, ModuleVisitor, Param, ParamId};
use burn::tensor::{DType, Device, Int, Tensor, TensorData};
use butterfly_plan::op::MAX_ORDER;
use ndarray::Array2;

use super::HadamardRotation;
use super::signs::{CheckedSigns, Signs, fault};
use crate::hadamard::Hadamard;
use crate::nn::record::{Loaded, Reader, Setting, Writer, host};

type Scale = Option<Param<Tensor<1>>>;

const CONTAINER: &str = "Struct:HadamardRotation";
const MARKED_DTYPE: DType = DType::I16;
/// The upper half of a marked id.
const MARK: u64 = 0x5B3C_7A69;
/// The length of a block, and the order of `base`. That is 0 if `Hadamard::new` gives the block.
const MATRIX: &str = "matrix";
/// The signs of a given H_K, row by row.
const BASE: &str = "base";

/// No optimiser keeps state for integers, so their id is free to change.
pub(super) fn marked(id: ParamId) -> ParamId {
    ParamId::from(MARK << 32 | id.val() & u64::from(u32::MAX))
}

impl Module for HadamardRotation {
    fn collect_devices(&self, devices: Devices) -> Devices {
        self.scale
            .collect_devices(self.signs.collect_devices(devices))
    }

    fn fork(self, device: &Device) -> Self {
        self.moved(|signs, scale| (signs.fork(device), scale.fork(device)))
    }

    fn to_device(self, device: &Device) -> Self {
        self.moved(|signs, scale| (signs.to_device(device), scale.to_device(device)))
    }

    fn train(self) -> Self {
        self.moved(|signs, scale| (signs.train(), scale.train()))
    }

    fn valid(&self) -> Self {
        // This layer learns of signs that were put in its field, so that its copies share one check.
        let checked = self.checked.carried(&self.signs, &self.signs);
        Self {
            checked,
            ..self.clone()
        }
        .moved(|signs, scale| (signs.valid(), scale.valid()))
    }

    fn materialize(self) -> Self {
        self.moved(|signs, scale| (signs.materialize(), scale.materialize()))
    }

    fn visit<V: ModuleVisitor>(&self, visitor: &mut V) {
        let mut writer = Writer::new(visitor, CONTAINER);
        let (id, device) = (marked(self.signs.id), || self.signs.lazy_device());
        if writer.settings(id, device, &self.settings()) {
            self.save_matrix(&mut writer, id);
            let data = self.signs.transform_for_save().val().into_data();
            let signs = Tensor::<1, Int>::from_data(data, (&host(device), MARKED_DTYPE));
            writer.field("signs", &Param::initialized(id, signs));
        } else {
            writer.field("signs", &self.signs);
        }
        writer.field("scale", &self.scale);
    }

    fn map<M: ModuleMapper>(mut self, mapper: &mut M) -> Self {
        let mut reader = Reader::new(mapper, CONTAINER);
        match reader.is_loading() {
            true => self.load_signs(&mut reader),
            false => self.signs = reader.field("signs", self.signs),
        }
        self.scale = reader.field("scale", self.scale);
        self
    }
}

impl HadamardRotation {
    /// Replaces the parameters by ones of the same values, so that the signs need no new check.
    fn moved(self, change: impl FnOnce(Signs, Scale) -> (Signs, Scale)) -> Self {
        let (signs, scale) = change(self.signs.clone(), self.scale);
        Self {
            checked: self.checked.carried(&self.signs, &signs),
            signs,
            scale,
            matrix: self.matrix,
        }
    }

    fn settings(&self) -> [Setting; 1] {
        [("scale", self.scale.is_some().into())]
    }

    fn save_matrix(&self, writer: &mut Writer<impl ModuleVisitor>, id: ParamId) {
        let (d_model, shape) = self.matrix.blocks();
        let standard = Hadamard::block_diagonal(d_model, shape.block);
        let is_standard = standard.is_ok_and(|standard| standard == self.matrix);
        let base = shape.base.as_ref().filter(|_| !is_standard);
        let device = || self.signs.lazy_device();
        let sizes = [shape.block, base.map_or(0, |base| base.order)];
        writer.integers(MATRIX, id, device, sizes.map(|size| size as i32).into());
        if let Some(base) = base {
            writer.integers(BASE, id, device, TensorData::from(&base.signs[..]));
        }
    }

    fn load_signs(&mut self, reader: &mut Reader<impl ModuleMapper>) {
        let (device, shape) = (self.signs.lazy_device(), self.signs.lazy_shape());
        let like = (host(|| device.clone()), DType::I32);
        let no_id = ParamId::new();
        let read = reader.read::<1, Int>("signs", no_id, shape, like);
        let Some(Loaded {
            tensor,
            id,
            is_cast,
        }) = read
        else {
            return;
        };
        let mut data = tensor.into_data();
        let (id, is_marked) = match id == no_id {
            true => (self.signs.id, data.dtype() == MARKED_DTYPE),
            false => (id, id == marked(id)),
        };
        if is_marked {
            reader.settings(&device, &self.settings());
            self.load_matrix(reader, &device);
        }
        if let Some(fault) = fault(&data) {
            reader.refuse(
                &device,
                &format!("signs that are integers 1 or -1; the file {fault}"),
            );
            // A partial load goes on, and `forward` then refuses these.
            data = TensorData::zeros::<i32, _>(data.shape().clone());
        }
        let dtype = if is_marked || is_cast {
            self.signs.dtype()
        } else {
            data.dtype()
        };
        let signs = Tensor::from_data(data, (&device, dtype));
        self.signs = self.signs.clone().transform_for_load(signs, marked(id));
        self.checked = CheckedSigns::new(&self.signs);
    }

    fn load_matrix(&mut self, reader: &mut Reader<impl ModuleMapper>, device: &Device) {
        let Some(sizes) = reader.integers(MATRIX, device, 2) else {
            return;
        };
        let [block, order] =
            [0, 1].map(|index| usize::try_from(sizes[index]).unwrap_or(usize::MAX));
        let d_model = self.matrix.length();
        let matrix = match order {
            0 => Hadamard::block_diagonal(d_model, block),
            1..=MAX_ORDER => {
                let Some(signs) = reader.integers(BASE, device, order * order) else {
                    return;
                };
                let base =
                    Array2::from_shape_fn((order, order), |(i, j)| signs[i * order + j] as f64);
                Hadamard::with_base(block, &base).and_then(|block| block.tiled(d_model))
            }
            _ => {
                let reason = format!(
                    "{MATRIX} whose base has an order up to {MAX_ORDER}, not {}",
                    sizes[1]
                );
                return reader.refuse(device, &reason);
            }
        };
        match matrix {
            Ok(matrix) => self.matrix = matrix,
            Err(error) => reader.refuse(device, &format!("{MATRIX} that is valid; {error}")),
        }
    }
}
