//! The Fourier neural operator.

use burn::module::{Initializer, Module};
use burn::nn::conv::{Conv2d, Conv2dConfig};
use burn::tensor::activation::gelu;
use burn::tensor::{Device, Int, Tensor};
use burn_butterfly::nn::{SpectralConv2d, SpectralConv2dConfig};

const BLOCKS: usize = 4;
/// Rows -6..6 and columns 0..6 of the spectrum.
const MODES: [usize; 2] = [12, 6];

#[derive(Module, Debug)]
pub struct Fno {
    lift: Conv2d,
    blocks: Vec<Block>,
    project: Conv2d,
}

#[derive(Module, Debug)]
struct Block {
    spectral: SpectralConv2d,
    /// Carries the frequencies that `spectral` drops.
    pointwise: Conv2d,
}

impl Fno {
    pub fn new(channels: usize, device: &Device) -> Self {
        let pointwise = |from, to| Conv2dConfig::new([from, to], [1, 1]).init(device);
        let max = 1.0 / (channels * channels) as f64;
        let spectral = SpectralConv2dConfig::new([channels, channels], MODES)
            .with_initializer(Initializer::Uniform { min: 0.0, max });
        let block = |_| Block {
            spectral: spectral.init(device),
            pointwise: pointwise(channels, channels),
        };
        Self {
            lift: pointwise(3, channels),
            blocks: (0..BLOCKS).map(block).collect(),
            project: pointwise(channels, 1),
        }
    }

    /// From permeability to pressure, both `[batch, rows, columns]` at any resolution.
    pub fn forward(&self, permeability: Tensor<3>) -> Tensor<3> {
        let mut x = self.lift.forward(with_coordinates(permeability));
        for block in &self.blocks {
            x = gelu(block.spectral.forward(x.clone()) + block.pointwise.forward(x));
        }
        self.project.forward(x).squeeze_dim(1)
    }
}

/// Adds a point's position as two channels, since a convolution cannot tell where the walls are.
fn with_coordinates(field: Tensor<3>) -> Tensor<4> {
    let (shape @ [_, rows, columns], device) = (field.dims(), field.device());
    let ramp = |len: usize| Tensor::<1, Int>::arange(0..len as i64, &device).float() / len as f32;
    let down = ramp(rows).reshape([1, rows, 1]).expand(shape);
    let across = ramp(columns).reshape([1, 1, columns]).expand(shape);
    Tensor::stack(vec![field, down, across], 1)
}
