//! Both ways in which `SpectralConv2d`'s documentation brings weights from PyTorch.

use burn::module::Param;
use burn::store::{ModuleSnapshot, SafetensorsStore};
use burn::tensor::{Tensor, TensorData};
use burn_butterfly::ComplexTensor;
use burn_butterfly::nn::{SpectralConv2d, SpectralConv2dConfig};
use safetensors::SafeTensors;

use super::LAYER_TOLERANCE;
use crate::support::*;

/// Written by `scripts/export-spectral-conv.py`, with `modes1` = 2 and `modes2` = 3.
const FILE: &[u8] = include_bytes!("../../data/pytorch/spectral_conv2d.safetensors");

fn tensor<const D: usize>(name: &str) -> Tensor<D> {
    let file = SafeTensors::deserialize(FILE).unwrap();
    let view = file.tensor(name).unwrap();
    let (words, _) = view.data().as_chunks();
    let values = words.iter().copied().map(f32::from_le_bytes).collect();
    Tensor::from_data(TensorData::new(values, view.shape()), &device())
}

fn layer() -> SpectralConv2d {
    SpectralConv2dConfig::new([3, 2], [4, 3]).init(&device())
}

#[track_caller]
fn assert_gives_pytorchs_output(layer: &SpectralConv2d) {
    let actual = download(layer.forward(tensor("input")));
    let expected = download(tensor::<4>("output"));
    assert_close(&[actual], &[expected], LAYER_TOLERANCE, "output");
}

#[test]
fn weights_converted_in_python_load_through_burns_store() {
    let mut layer = layer();
    let mut store = SafetensorsStore::from_bytes(Some(FILE.to_vec()));
    layer.load_from(&mut store).unwrap();
    assert_gives_pytorchs_output(&layer);
}

#[test]
fn interleaved_weights_are_joined_here() {
    let weight = Tensor::<5>::cat(vec![tensor("weights2"), tensor("weights1")], 2);
    let (re, im) = ComplexTensor::<4>::from_interleaved(weight).into_parts();
    let mut layer = layer();
    (layer.weight_re, layer.weight_im) = (Param::from_tensor(re), Param::from_tensor(im));
    assert_gives_pytorchs_output(&layer);
}
